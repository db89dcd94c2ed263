// The inspector-executor path, for loops that are not affine. It reads a loop
// from the IR of the original code, after LLVM has inlined its abstractions,
// and leaves the proof that it is parallel to the runtime.
//
//                                  enter(state, &i, &n, &v);
//   for (i = 0; i < n; i++)   =>   for (; i < n; i++)
//     v[i] = f(w[to[i]]);            v[i] = f(w[to[i]]);
//
// The entry function has kernels run as many iterations as they can, and
// advances the variables past them. The original loop then runs the rest: none,
// all if a test has failed, or those from the first rare path on.
//
// The stages, in order:
//
//   Iteration  copies one iteration into a function
//   Calls      inlines, and cuts off rare paths
//   Cells      promotes memory at invariant addresses to registers
//   Count      finds the induction variables and the trip count
//   Results    finds reductions and last values, with Chains
//   Survey     lists the accesses, with Forms and Guards; it privatizes
//              Scratch arrays, and finds a Band of inner parallel loops
//   Scans      builds the inspector's functions, with Slice
//   Kernel     makes a Region of what is left

#ifndef ACCEL_CLANG_PLUGIN_READER_READER_H
#define ACCEL_CLANG_PLUGIN_READER_READER_H

#include "emit/programs/Programs.h"
#include "reader/Iteration.h"

namespace accel::reader {

struct Request {
  llvm::CallInst &Note;
  /// The marker call of the region around the loop.
  const llvm::CallBase &Marker;
  const Region &Whole;
  const Declarations &Declared;
  const ConstantLoads &Constants;
  const Options &Chosen;
  /// Its Functions are ignored.
  const Surroundings &Site;
  /// As for emitEntry.
  bool IsPaced;
  /// Whether OpenMP's version is there, for what kernels would do no better.
  bool HasFallback;
  /// The accel_region_flags to set, besides those that the loop itself needs.
  int64_t Flags;
};

struct ReadLoop {
  Region Model;
  CompiledRegion Compiled;
  /// Before the loop: whether kernels have made any of its iterations.
  llvm::CallInst *Started = nullptr;
};

/// Inserts the call of an entry function before the loop, unless the result is
/// a refusal. Throws Unsupported if the loop cannot even be read. After either
/// failure the caller must remove the functions that were added.
ReadLoop readLoop(const Request &Given, isl::ctx Isl);

} // namespace accel::reader

#endif
