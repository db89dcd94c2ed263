// The functions through which the runtime learns what data makes a loop do; see
// accel_survey.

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
