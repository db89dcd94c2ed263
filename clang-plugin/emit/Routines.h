// The functions that `#pragma accel routine` marks; see accel/routines.h.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_ROUTINES_H
#define ACCEL_CLANG_PLUGIN_EMIT_ROUTINES_H

#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

#include <string>
#include <vector>

namespace accel {

/// Marks the routines that \p M declares, and checks and exports those that it
/// defines. Returns whether there were any.
bool lowerRoutines(llvm::Module &M);

} // namespace accel

#endif
