// What the user's function does with a local variable, outside the loop too.

#ifndef ACCEL_CLANG_PLUGIN_READER_VARIABLES_H
#define ACCEL_CLANG_PLUGIN_READER_VARIABLES_H

#include "reader/Iteration.h"

namespace accel::reader {

/// Whether \p Variable, which may be null, is a local that no pointer leads to.
bool isUnaliased(const llvm::Value *Variable);

/// Whether the original code may read what an iteration has left in it.
/// \p Resumes says that this code may run whole iterations too.
bool isReadLater(const llvm::AllocaInst &Variable, const OriginalLoop &Original,
                 bool Resumes);

} // namespace accel::reader

#endif
