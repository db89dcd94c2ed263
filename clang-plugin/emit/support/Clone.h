// Copies some functions, and what they use, out of the user's module.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_SUPPORT_CLONE_H
#define ACCEL_CLANG_PLUGIN_EMIT_SUPPORT_CLONE_H

#include "llvm/IR/Module.h"

#include <string>

namespace accel {

struct NamedRoot {
  std::string Name;
  const llvm::Function *Body;
};

/// A module in the same context that exports each of \p Roots under its name,
/// with private copies of the functions and tables that they reach. Other
/// variables are only declared. Unlike llvm::CloneModule, its cost does not
/// depend on the rest of the module. Throws Unsupported if a function's body is
/// chosen at load time.
std::unique_ptr<llvm::Module> cloneReachable(llvm::ArrayRef<NamedRoot> Roots);

} // namespace accel

#endif
