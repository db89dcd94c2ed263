// Builds the inspector's functions, each from a slice of the iteration; see
// accel_survey.
//
// For `a[index[i]] = ...`, the scan finds the least and greatest `index[i]` of
// a range of iterations, and the trace reports it for one. The search finds the
// first iteration that takes a rare path.

#ifndef ACCEL_CLANG_PLUGIN_READER_SCANS_H
#define ACCEL_CLANG_PLUGIN_READER_SCANS_H

#include "reader/Frame.h"
#include "reader/Slice.h"

namespace accel::reader {

/// \p Recording computes the survey's placeholders for \p Count scanned values.
llvm::Function *buildScan(Iteration &Loop, Frame &Inputs,
                          const Slice &Recording, int64_t Count);
llvm::Function *buildTrace(Iteration &Loop, Frame &Inputs,
                           const Slice &Recording);

/// \p Leaving decides whether an iteration takes a rare path.
llvm::Function *buildFind(Iteration &Loop, Frame &Inputs, const Slice &Leaving);

} // namespace accel::reader

#endif
