// Array privatization: finds the arrays that each iteration fills before it
// reads them.
//
//   double row[100];
//   for (i) {
//     for (j = 0; j < m; j++) row[j] = ...;      fills [0, 8m)
//     for (j = 1; j < m; j++) ... row[j - 1];    tested to be inside
//   }
//
// No value passes between iterations through such an array, so each can have
// its own copy. If other code may read it, the original code runs the last
// iteration, which must overwrite all that the others write.

#ifndef ACCEL_CLANG_PLUGIN_READER_SCRATCH_H
#define ACCEL_CLANG_PLUGIN_READER_SCRATCH_H

#include "reader/Cells.h"
#include "reader/Guards.h"

namespace accel::reader {

struct Scratch {
  /// The input that holds its address.
  unsigned Base;
  int64_t Bytes;
  /// Whether other code may read it, so that the original code must run the
  /// last iteration.
  bool IsShared;
  /// The limits that must hold in some blocks for no value to pass between
  /// iterations.
  std::vector<std::pair<const llvm::BasicBlock *, Limits>> Required;
};

std::vector<Scratch> findScratch(Iteration &Loop, const Cells &Memory,
                                 FunctionAnalyses &Known, Forms &Linear,
                                 Guards &Conditions);

} // namespace accel::reader

#endif
