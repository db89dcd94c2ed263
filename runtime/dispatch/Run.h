// One call of a program's host function, and the services that the function
// calls back: allocations, uploads and launches.

#ifndef ACCEL_RUNTIME_DISPATCH_RUN_H
#define ACCEL_RUNTIME_DISPATCH_RUN_H

#include "device/Device.h"

#include <exception>

namespace accel::runtime {

/// Thrown when speculative kernels have set the abandon flag, after their
/// writes have been undone.
struct WrongGuess {};

} // namespace accel::runtime

/// The callbacks of abi.h forward to these virtual functions, all of which but
/// release may throw. No exception may unwind generated code, so the first is
/// kept in Failure until the host function has returned.
struct accel_run { // NOLINT(readability-identifier-naming)
  using Address = accel::runtime::Address;

  accel_run(const accel_request &Request, const accel_program &Program,
            accel::runtime::Target Where)
      : Request(Request), Program(Program), Where(Where) {}
  virtual ~accel_run() = default;

  /// Calls the host function. Throws DeviceError.
  void execute(void *const *Arrays, int64_t WorkerCount);

  virtual void launch(const accel::runtime::Launch &What) = 0;
  virtual Address allocate(size_t Bytes) = 0;
  virtual void release(Address Buffer) = 0;
  virtual void upload(Address To, const void *From, size_t Bytes) = 0;
  virtual void setConstant(int64_t Index, size_t Offset, Address From,
                           size_t Bytes) = 0;
  virtual accel::runtime::VariantTuner *tuner() { return nullptr; }

  const accel_request &Request;
  const accel_program &Program;
  accel::runtime::Target Where;
  /// In the device's memory, once the host function has asked for it.
  Address AbandonFlag = 0;
  /// Whether a kernel may have written something.
  bool HasLaunched = false;
  std::exception_ptr Failure;
  /// Until when the calling thread leaves the CPU's workers alone.
  int64_t AloneUntil = 0;
  /// Valid during execute.
  accel::runtime::Team *Workers = nullptr;
};

#endif
