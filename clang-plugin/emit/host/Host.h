// Translates a program's host code: the allocations and loops around its
// launches.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_HOST_HOST_H
#define ACCEL_CLANG_PLUGIN_EMIT_HOST_HOST_H

#include "emit/translate/Backends.h"

#include "llvm/IR/Module.h"

namespace accel {

/// Builds the `host` function of an accel_program. Its arrays are in the order
/// of \p Transfers.
llvm::Function *emitHostCode(llvm::Module &M, const Region &Input,
                             llvm::ArrayRef<plan::Transfer> Transfers,
                             const CompiledProgram &Program);

} // namespace accel

#endif
