// Checks and exports the functions that `#pragma accel routine` marks, so that
// kernels in other files can call them; see accel/routines.h.
//
// A routine gets a record with its PTX and a hash of its signature. It must
// touch only its own memory, constants and what its arguments lead to. That is
// what lets a caller's kernel run it in parallel without seeing its body.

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
