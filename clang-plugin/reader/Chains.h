// How an iteration gets a cell's new value from its old one.

#ifndef ACCEL_CLANG_PLUGIN_READER_CHAINS_H
#define ACCEL_CLANG_PLUGIN_READER_CHAINS_H

#include "accel/mapper/Region.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"

namespace accel::reader {

/// What a chain does to the old value, wherever it does anything.
struct Fold {
  Operator Op;
  /// Of a minimum or a maximum of integers.
  bool IsSigned = true;

  bool operator==(const Fold &) const = default;
};

/// The values through which the old value flows to the new one: phis, selects,
/// and operations that take it once.
class Chain {
public:
  /// \p New is an operand of accel.finish.
  Chain(llvm::Argument &Old, llvm::Use &New);

  /// Whether the new value is either the old one or owes nothing to it.
  bool onlyReplaces() const {
    return IsClosed && Steps.empty() && Tests.empty();
  }
  /// The values that may replace it.
  llvm::SmallVector<llvm::Value *, 2> replacements() const;
  /// Computes, for such a chain, whether the iteration has replaced it.
  llvm::Value *buildWasReplaced() const;

  /// For `x = x op e` and `if (e < x) x = e`, under any other conditions.
  std::optional<Fold> fold() const;
  /// Whether every step allows reassociation.
  bool isLoose() const;
  /// Whether it is `if (e < x) x = e` or the like with `>`, so that the first
  /// of equal values wins and no NaN does.
  bool keepsFirst() const;
  /// Whether \p Other is replaced exactly where such a chain is.
  bool leads(const Chain &Other) const;

  /// Removes what the steps assume of their order.
  void allowAnyOrder() const;

private:
  struct Choice;
  std::optional<Choice> choiceAt(const llvm::Use &Replacement) const;
  bool onlyRecordsBeside(llvm::Value &Condition) const;
  bool contains(llvm::Value *V) const { return Members.contains(V); }

  llvm::Argument &Old;
  llvm::Use &New;
  llvm::SetVector<llvm::Value *> Members;
  llvm::SmallVector<llvm::Instruction *> Steps;
  llvm::SetVector<llvm::CmpInst *> Tests;
  /// The operands of its phis and selects that are not members.
  llvm::SmallVector<llvm::Use *> Replacements;
  /// Whether the members have no other use.
  bool IsClosed = true;
};

/// Turns each `min` or `max` of integers back into a select, if the comparison
/// has other uses.
void restoreSelects(llvm::Function &Body);

} // namespace accel::reader

#endif
