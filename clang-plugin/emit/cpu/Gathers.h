// Scalarizes gathers on processors that have no fast instruction for them.
//
//   gather(base + sext(index))  =>  <base[index[0]], base[index[1]], ...>
//
// Only a gather whose lanes are all active is split, so the same addresses are
// loaded.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_CPU_GATHERS_H
#define ACCEL_CLANG_PLUGIN_EMIT_CPU_GATHERS_H

#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace accel {

/// Splits each unmasked gather that the back end for \p Machine would scalarize
/// anyway. That would compute the addresses as a vector, and spend more on
/// extracting them than on the loads; here they are scalars from the start.
void splitGathers(llvm::Module &M, llvm::TargetMachine &Machine);

} // namespace accel

#endif
