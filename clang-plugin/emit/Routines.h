// The functions that `#pragma accel routine` marks; see accel/routines.h.
//
// A kernel only declares a routine of another file. On a CPU it calls the code
// that the original calls. For CUDA, the runtime appends the routine's PTX.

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

/// A list of accel_import, for these functions of \p M.
llvm::Constant *describeImports(llvm::Module &M,
                                llvm::ArrayRef<std::string> Names);

/// What the routine \p Name is called in PTX.
std::string ptxNameOf(llvm::StringRef Name);

} // namespace accel

#endif
