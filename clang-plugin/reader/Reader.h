// Reads a loop from the IR of the original code, after LLVM has inlined its
// abstractions, and leaves the proof that it is parallel to the runtime.
//
//                                         enter(state, &i, &n, &v);
//   for (i = 0; i < n; i++)        =>     for (; i < n; i++)
//     v[i] = f(v[to[i]]);                   v[i] = f(v[to[i]]);
//
// The entry function has kernels make as many iterations as they can, and moves
// the variables on by as many. The original loop then makes the rest: none, all
// if a test has failed, or those from the first rare path on.
//
// The stages, in order:
//
//   Iteration   copies one iteration into a function
//   Calls       inlines, and cuts off rare paths
//   Cells       keeps variables, and whatever else stays in place, in registers
//   Count       computes counters from the iteration's number, and bounds that
//   Results     finds reductions and final values, with Chains
//   Survey      lists the accesses, with Forms and Guards; it finds Scratch
//               arrays, and a Band of inner loops that are parallel too
//   Scans       builds what finds addresses and rare paths from data, with
//   Slice Kernel      makes a Region of the rest

#ifndef ACCEL_CLANG_PLUGIN_READER_READER_H
#define ACCEL_CLANG_PLUGIN_READER_READER_H

#include "emit/programs/Programs.h"
#include "reader/Iteration.h"

namespace accel::reader {

struct Request {
  llvm::CallInst &Note;
  /// Of the region around the loop.
  const llvm::CallBase &Marker;
  const Region &Whole;
  const Declarations &Declared;
  const ConstantLoads &Constants;
  const Options &Chosen;
  /// Its functions do not matter.
  const Surroundings &Site;
  /// As for emitEntry.
  bool IsPaced;
  /// Whether OpenMP's version is there, for what kernels would do no better.
  bool HasFallback;
  /// Of accel_region_flags, beside those that the loop itself needs.
  int64_t Flags;
};

struct ReadLoop {
  Region Model;
  CompiledRegion Compiled;
  /// Before the loop: whether kernels have made any of its iterations.
  llvm::Value *Started = nullptr;
};

/// Puts the call of an entry function before the loop, unless the result is a
/// refusal. Throws Unsupported if the loop cannot even be read. Either way the
/// caller then removes the functions that were added.
ReadLoop readLoop(const Request &Given, isl::ctx Isl);

} // namespace accel::reader

#endif
