// What an iteration accesses, and where its pointers lead.

#ifndef ACCEL_CLANG_PLUGIN_READER_POINTERS_H
#define ACCEL_CLANG_PLUGIN_READER_POINTERS_H

#include "reader/Iteration.h"

namespace accel::reader {

/// The operands through which \p I reads or writes memory.
llvm::SmallVector<llvm::Use *, 2> pointersOf(llvm::Instruction &I);
bool isWrite(const llvm::Use &Pointer);
/// How many bytes \p I accesses through each.
llvm::Value *bytesOf(llvm::Instruction &I);

/// The objects of the iteration's own that a pointer may lead into, and whether
/// it may lead elsewhere too.
struct Targets {
  explicit Targets(const llvm::Value *Pointer);

  llvm::SmallVector<const llvm::Value *, 2> Private;
  bool MayBeShared = false;
};

/// The input that an address comes from, after so many loads.
struct Origin {
  const llvm::Argument *Root = nullptr;
  unsigned Loads = 0;

  auto operator<=>(const Origin &) const = default;
};
Origin originOf(const llvm::Value *Pointer);
std::string nameOf(Origin From, Iteration &Loop);

/// Turns each access through a choice of pointers into a choice of accesses, so
/// that each is to one array.
void splitChoices(llvm::Function &Body);

/// Erases the pointers that a private object keeps to itself and never reads,
/// so that it can live in registers.
void forgetSelfPointers(llvm::Function &Body);

/// Throws if \p I lets a pointer to the iteration's own memory be taken for one
/// to shared memory.
void requireNoEscape(llvm::Instruction &I);

/// Throws if every iteration writes some of the same bytes.
void requireDistinctWrites(Iteration &Loop);

} // namespace accel::reader

#endif
