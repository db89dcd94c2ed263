// Lets arrays stay on a device from one region to the next, with no directive.
//
// A function or a loop becomes a scope of residence if it runs several regions
// and the compiler sees all else that it does:
//
//   for (t = 0; t < steps; t++) {        accel_residence_begin(record);
//     diffuse(v, u);                     for (t = 0; t < steps; t++) {
//     diffuse(u, v);                =>     ...
//     printf("%g\n", u[probe]);          }
//   }                                    accel_residence_end(record);
//
// The runtime maps each array on its first use there, and copies it back at the
// end. Meanwhile the coherence pass has the scope's host code announce its
// accesses. Nothing else can look: other files' code is not called, and no
// other thread or process is told to.

#ifndef ACCEL_CLANG_PLUGIN_COHERENCE_RESIDENCE_H
#define ACCEL_CLANG_PLUGIN_COHERENCE_RESIDENCE_H

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Module.h"

namespace accel::coherence {

/// Whether the coherence pass would see every access of \p I itself, and it
/// lets no other thread know to look. What a call's body does is not included.
bool isVisible(const llvm::Instruction &I);

/// \p GpuEntries are the entry functions of the regions that a GPU can run.
void addResidences(llvm::Module &M,
                   const llvm::SmallPtrSetImpl<llvm::Function *> &GpuEntries);

/// The functions that hold a scope, and all that they call.
llvm::SetVector<llvm::Function *> functionsInResidences(llvm::Module &M);

} // namespace accel::coherence

#endif
