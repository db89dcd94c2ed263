// The effects of one host instruction on memory that a data directive could
// map.

#ifndef ACCEL_CLANG_PLUGIN_COHERENCE_EFFECTS_H
#define ACCEL_CLANG_PLUGIN_COHERENCE_EFFECTS_H

#include "accel/abi.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Instructions.h"

namespace accel::coherence {

/// An access to \p Count items of \p Bytes each. A null Count means 1.
struct Effect {
  accel_host_action Action;
  llvm::Value *Pointer;
  llvm::Value *Bytes;
  llvm::Value *Count = nullptr;
  /// Whether its extent is known only after the instruction has returned.
  bool IsAfter = false;
  /// Whether Pointer is where the call stores the real pointer, if it returns
  /// 0, as `posix_memalign` does.
  bool IsStored = false;
};

/// Tells whether a data directive could name an object. It cannot if the
/// object's address never escapes.
class Mappable {
public:
  bool contains(const llvm::Value *Pointer);

private:
  llvm::DenseMap<const llvm::Value *, bool> Known;
};

/// The effects of a load, a store, an intrinsic or a function of the C library.
llvm::SmallVector<Effect, 2> effectsOf(llvm::Instruction &I, Mappable &Objects);

/// Whether \p Call is of code that is neither instrumented nor modelled by
/// effectsOf.
bool isUnseen(const llvm::CallBase &Call);

/// Whether \p F replaces `malloc`, `operator new` or the like, which the
/// runtime calls too.
bool isAllocator(const llvm::Function &F);

/// Whether \p Call is of a function of the C library, like `exp` or `rand`,
/// that neither calls back nor waits for a thread.
bool isSelfContained(const llvm::CallBase &Call);

/// Whether a region may run during \p I, on this thread or on one that it
/// synchronises with.
bool mayRunRegion(const llvm::Instruction &I);

/// Whether \p Call, of a library, has no way to tell another thread or process
/// that data is ready, and calls none of the program's functions.
bool staysInThread(const llvm::CallBase &Call);

bool readsClock(const llvm::Function &Callee);

} // namespace accel::coherence

#endif
