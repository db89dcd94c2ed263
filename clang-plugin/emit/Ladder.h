// Compiles each region by the first strategy that works. The strategies are the
// rungs of a ladder:
//
// 1. The front end's polyhedral model, with every transformation.
// 2. The loop as the reader finds it in the IR, which the runtime inspects.
// 3. The same without a proof, if the loop is `independent`.
// 4. Host code, around inner loops that are regions of their own.
//
// If an entry test of the first rung may fail, the second is compiled too, as
// its fallback. The original code stays behind them all.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_LADDER_H
#define ACCEL_CLANG_PLUGIN_EMIT_LADDER_H

#include "llvm/IR/Module.h"

namespace accel {

/// Replaces the markers of \p M, which has some.
void emitRegions(llvm::Module &M);

} // namespace accel

#endif
