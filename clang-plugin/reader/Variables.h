// Escape and liveness analysis of a local variable, in the whole of the user's
// function.

#ifndef ACCEL_CLANG_PLUGIN_READER_VARIABLES_H
#define ACCEL_CLANG_PLUGIN_READER_VARIABLES_H

#include "reader/Iteration.h"

namespace accel::reader {

/// Whether \p Variable, which may be null, is a local that no pointer leads to.
bool isUnaliased(const llvm::Value *Variable);

/// Whether any code may read what an iteration has left in \p Variable. It
/// assumes that the iteration itself does not let the address escape.
bool mayBeSeenLater(const llvm::Value *Variable, const Iteration &Loop);

} // namespace accel::reader

#endif
