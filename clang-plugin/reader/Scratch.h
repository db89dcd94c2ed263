// Finds the arrays that each iteration fills before it reads them, and of which
// it can therefore have a copy.
//
//   double row[100];
//   for (i) {
//     for (j = 0; j < m; j++) row[j] = ...;     fills [0, 8m)
//     for (j = 1; j < m; j++) ... row[j - 1];   tested to be inside
//   }

#ifndef ACCEL_CLANG_PLUGIN_READER_SCRATCH_H
#define ACCEL_CLANG_PLUGIN_READER_SCRATCH_H

#include "reader/Cells.h"
#include "reader/Guards.h"

namespace accel::reader {

struct Scratch {
  /// The input that holds its address.
  unsigned Base;
  int64_t Bytes;
  /// Whether other code may see it, so that the original code must make the
  /// last iteration.
  bool IsShared;
  /// What must hold in some blocks for no value to pass between iterations.
  std::vector<std::pair<const llvm::BasicBlock *, Limits>> Needs;
};

std::vector<Scratch> findScratch(Iteration &Loop, const Cells &Memory,
                                 FunctionAnalyses &Known, Forms &Linear,
                                 Guards &Conditions);

} // namespace accel::reader

#endif
