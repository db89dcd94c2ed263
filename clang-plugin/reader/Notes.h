// What the front end has noted in the original code; see Marker.h.

#ifndef ACCEL_CLANG_PLUGIN_READER_NOTES_H
#define ACCEL_CLANG_PLUGIN_READER_NOTES_H

#include "accel/mapper/Region.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace accel::reader {

struct Declaration {
  std::string Name;
  const llvm::BasicBlock *In;
};

/// By the variable's address.
using Declarations = llvm::DenseMap<const llvm::Value *, Declaration>;

/// Reads the declarations from their annotations, and removes those.
Declarations takeDeclarations(llvm::Module &M);

/// An item of a `reduction` or a `private` clause.
struct ClauseItem {
  llvm::Value *Address;
  /// Constant for a reduction.
  llvm::Value *Bytes;
  /// Absent for `private`.
  std::optional<Operator> Op;
  ScalarType Type;
  /// Whether a private item is a whole variable rather than a field.
  bool IsWhole;
};

bool isLoopNote(const llvm::Value *V);

struct LoopNote {
  explicit LoopNote(llvm::CallInst &Call);

  llvm::CallInst &Call;
  bool IsIndependent;
  /// The address of the `if` clause's value, or null.
  llvm::Value *If;
  std::vector<ClauseItem> Items;
};

/// Removes every loop's note.
void eraseLoopNotes(llvm::Module &M);

} // namespace accel::reader

#endif
