// What an instruction of host code does to memory that could be mapped.

#ifndef ACCEL_CLANG_PLUGIN_COHERENCE_EFFECTS_H
#define ACCEL_CLANG_PLUGIN_COHERENCE_EFFECTS_H

#include "accel/abi.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Instructions.h"

namespace accel::coherence {

/// \p Count items of \p Bytes each. A null Count is 1.
struct Effect {
  accel_host_action Action;
  llvm::Value *Pointer;
  llvm::Value *Bytes;
  llvm::Value *Count = nullptr;
  /// Whether it is known only once the instruction has returned.
  bool IsAfter = false;
  /// Whether the call stores the pointer at Pointer, if it returns 0.
  bool IsStored = false;
};

/// Tells the objects that a data directive could name from those whose address
/// nothing can have seen.
class Mappable {
public:
  bool contains(const llvm::Value *Pointer);

private:
  llvm::DenseMap<const llvm::Value *, bool> Known;
};

/// Those of a load, a store, an intrinsic or a function of the C library.
llvm::SmallVector<Effect, 2> effectsOf(llvm::Instruction &I, Mappable &Objects);

/// Whether \p Call is of code that neither this pass nor effectsOf knows.
bool isUnseen(const llvm::CallBase &Call);

/// Whether \p F replaces one of the allocators, which the runtime calls too.
bool isAllocator(const llvm::Function &F);

/// Whether \p Call is of a function of the C library, like `exp` or `rand`,
/// that neither calls back nor waits for a thread.
bool isSelfContained(const llvm::CallBase &Call);

/// Whether a region may run during \p I, on this thread or on one that it
/// synchronises with.
bool mayRunRegion(const llvm::Instruction &I);

} // namespace accel::coherence

#endif
