// Gathers, for a processor that is better off without its instruction for them.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_CPU_GATHERS_H
#define ACCEL_CLANG_PLUGIN_EMIT_CPU_GATHERS_H

#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace accel {

/// Turns each gather of all lanes that \p Machine would split into loads whose
/// addresses are scalars from the start. The back end would compute them as a
/// vector, and then spend more on taking that apart than on the loads.
void splitGathers(llvm::Module &M, llvm::TargetMachine &Machine);

} // namespace accel

#endif
