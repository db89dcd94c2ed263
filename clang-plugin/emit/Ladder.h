// Gives each region the highest rung that it can take.
//
//   1. The front end's model, with every transformation.
//   2. The loop as the reader finds it in the IR, and the runtime tests it.
//   3. The same on the user's word, if it is `independent`.
//   4. Host code, around loops that are regions of their own.
//
// The second also stands by where a test of the first may fail on entry.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_LADDER_H
#define ACCEL_CLANG_PLUGIN_EMIT_LADDER_H

#include "llvm/IR/Module.h"

namespace accel {

/// Replaces the markers of \p M, which has some.
void emitRegions(llvm::Module &M);

} // namespace accel

#endif
