// Resolves the functions marked `#pragma accel routine` that a program's
// kernels call in other files, and appends their PTX to the program's.

#ifndef ACCEL_RUNTIME_DEVICE_ROUTINES_H
#define ACCEL_RUNTIME_DEVICE_ROUTINES_H

#include "accel/abi.h"

#include <string>
#include <vector>

namespace accel::runtime {

/// The routines in a list of imports, with all that they call in turn.
class Routines {
public:
  /// \p Imports may be null.
  explicit Routines(const accel_import *Imports) { add(Imports); }

  /// Why no kernel may serve \p Request, or null.
  const char *refusal(const accel_request &Request) const;
  /// Why the CUDA kernels may not serve \p Request, or null.
  const char *gpuRefusal(const accel_request &Request) const;
  /// Why nothing is known of what one of them touches, or null.
  const char *unchecked() const {
    return Unchecked.empty() ? nullptr : Unchecked.c_str();
  }

  bool havePtx() const { return Unchecked.empty() && Unportable.empty(); }
  /// Whether these routines may round differently on a GPU than on a CPU.
  bool areInexact() const { return IsInexact; }

  /// The module \p Ptx, with the routines' definitions appended.
  std::string link(std::string Ptx) const;

private:
  void add(const accel_import *Imports);
  void add(const accel_import &Import);

  /// In post-order: each routine comes after those that it calls.
  std::vector<const accel_routine *> Definitions;
  std::vector<const accel_routine *> Callers;
  /// Why some routine is unusable: it has no valid record, it may touch any
  /// memory or not return, or it cannot run on a GPU. Empty if there is none
  /// such.
  std::string Unchecked, Unconfined, Unportable;
  bool IsInexact = false;
};

/// The accel_results of \p Program, given the routines that it is linked with.
inline int64_t resultsOf(const accel_program &Program) {
  return Program.kind == ACCEL_PROGRAM_CUDA &&
                 Routines(Program.imports).areInexact()
             ? int64_t(ACCEL_RESULTS_OWN)
             : Program.results;
}

} // namespace accel::runtime

#endif
