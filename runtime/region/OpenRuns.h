// Tracks the runs whose original code this thread is executing, and cleans up
// after those that a longjmp has left.
//
// That code runs in the user's own frame, where the runtime has one word and no
// room for an UnwindRecord. So a longjmp out of it is detected afterwards: the
// word then lies below the stack pointer, or has been overwritten.

#ifndef ACCEL_RUNTIME_REGION_OPENRUNS_H
#define ACCEL_RUNTIME_REGION_OPENRUNS_H

namespace accel::runtime {

class OpenRun {
public:
  /// Stores this run's address in the frame's word, State.
  void open(void **State);

  void close();

  /// Closes a run whose code has come to its end, and destroys it.
  virtual void end();
  /// Whether its code must be the serial code, though OpenMP has a version.
  virtual bool isSerial() const { return false; }
  /// The open run that State stands for, or null.
  static OpenRun *find(void **State);

  /// Disposes of the runs whose frames have gone, as seen from the caller's.
  static void sweep(const void *Frame = __builtin_frame_address(0));

protected:
  ~OpenRun() = default;

private:
  /// Undoes what the run holds, and destroys it.
  virtual void dispose() = 0;

  static void disposeOfAll();
  bool isFrameGone(const void *Frame) const;

  void **State = nullptr;
  OpenRun *Outer = nullptr;
};

} // namespace accel::runtime

#endif
