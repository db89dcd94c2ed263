// Pointer analysis of an iteration: what it accesses, and whether that memory
// is private to it or shared with other iterations.

#ifndef ACCEL_CLANG_PLUGIN_READER_POINTERS_H
#define ACCEL_CLANG_PLUGIN_READER_POINTERS_H

#include "reader/Iteration.h"

namespace accel::reader {

/// The operands through which \p I reads or writes memory.
llvm::SmallVector<llvm::Use *, 2> pointersOf(llvm::Instruction &I);
bool isWrite(const llvm::Use &Pointer);
/// How many bytes \p I accesses through each.
llvm::Value *bytesOf(llvm::Instruction &I);

/// The private objects that a pointer may point into, and whether it may point
/// into shared memory too.
struct Targets {
  explicit Targets(const llvm::Value *Pointer);

  llvm::SmallVector<const llvm::Value *, 2> Private;
  bool MayBeShared = false;
};

/// The input that an address derives from, through this many loads.
struct Origin {
  const llvm::Argument *Root = nullptr;
  unsigned Loads = 0;

  auto operator<=>(const Origin &) const = default;
};
Origin originOf(const llvm::Value *Pointer);
std::string nameOf(Origin From, Iteration &Loop);

/// Turns each access through a select of pointers into a branch between two
/// accesses, so that each is to one array.
void splitChoices(llvm::Function &Body);

/// Turns each load through a phi of variables into a phi of loads. InstCombine
/// does the opposite, which hides the variables from promotion.
void splitMergedLoads(llvm::Function &Body);

/// Erases dead stores of a private object's address into itself, as in a small
/// vector, so that SROA can promote the object.
void forgetSelfPointers(llvm::Function &Body);

/// Throws if \p I lets a pointer to private memory be confused with one to
/// shared memory.
void requireNoEscape(llvm::Instruction &I);

/// Throws if some shared write has the same address in every iteration.
void requireDistinctWrites(Iteration &Loop);

} // namespace accel::reader

#endif
