// Recognises and names the routines that kernels import from other files.
//
// A kernel only declares a routine of another file. On a CPU it calls the code
// that the original calls. For CUDA, the runtime appends the routine's PTX.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_STATEMENTS_IMPORTS_H
#define ACCEL_CLANG_PLUGIN_EMIT_STATEMENTS_IMPORTS_H

#include "llvm/IR/Module.h"

#include <string>
#include <vector>

namespace accel {

/// Whether \p F is a routine of another file.
bool isImported(const llvm::Function &F);
/// Whether \p I calls one.
bool callsRoutine(const llvm::Instruction &I);

/// Whether a value of type \p T is a pointer, or has one among its parts.
inline bool holdsPointer(llvm::Type *T) {
  return T->isPointerTy() || llvm::any_of(T->subtypes(), holdsPointer);
}

/// The names of the routines that \p Kernels calls.
std::vector<std::string> importsOf(const llvm::Module &Kernels);

/// What the routine \p Name is called in PTX.
std::string ptxNameOf(llvm::StringRef Name);

/// The symbol of the accel_routine that describes the routine \p Name.
std::string recordNameOf(llvm::StringRef Name);

/// A hash of all that decides how \p F is called, in PTX too.
int64_t signatureOf(const llvm::Function &F);

} // namespace accel

#endif
