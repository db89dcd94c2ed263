// Finds the definitions of the routines that a program calls.

#ifndef ACCEL_RUNTIME_DEVICE_ROUTINES_H
#define ACCEL_RUNTIME_DEVICE_ROUTINES_H

#include "accel/abi.h"

#include <string>
#include <vector>

namespace accel::runtime {

/// The routines of a list of imports, with all that they call in turn.
class Routines {
public:
  /// \p Imports may be null.
  explicit Routines(const accel_import *Imports) { add(Imports); }

  /// Why no kernel may serve \p Request, or null.
  const char *refusal(const accel_request &Request) const;
  /// The same for CUDA's kernels alone.
  const char *gpuRefusal(const accel_request &Request) const;

  bool havePtx() const { return Unchecked.empty() && Unportable.empty(); }
  /// Whether a GPU may compute other bits with them than a CPU.
  bool areInexact() const { return IsInexact; }

  /// The module \p Ptx, with the definitions after it.
  std::string link(std::string Ptx) const;

private:
  void add(const accel_import *Imports);
  void add(const accel_import &Import);

  /// Each comes after those that it calls.
  std::vector<const accel_routine *> Definitions;
  std::vector<const accel_routine *> Callers;
  /// Reasons, each about one routine.
  std::string Unchecked, Unconfined, Unportable;
  bool IsInexact = false;
};

/// Whose bits \p Program has, given the routines that it is linked with.
inline int64_t resultsOf(const accel_program &Program) {
  return Program.kind == ACCEL_PROGRAM_CUDA &&
                 Routines(Program.imports).areInexact()
             ? int64_t(ACCEL_RESULTS_OWN)
             : Program.results;
}

} // namespace accel::runtime

#endif
