// Classifies the recurrence of a cell: how an iteration computes its new value
// from the old one.
//
//   x += e;  if (e < x) x = e;     a reduction
//   if (c) x = e;                  a conditional last value

#ifndef ACCEL_CLANG_PLUGIN_READER_CHAINS_H
#define ACCEL_CLANG_PLUGIN_READER_CHAINS_H

#include "accel/mapper/Region.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"

namespace accel::reader {

/// The reduction operator of a chain.
struct Fold {
  Operator Op;
  /// Matters only for a minimum or a maximum of integers.
  bool IsSigned = true;

  bool operator==(const Fold &) const = default;
};

/// The values through which the old value flows to the new one: phis, selects,
/// and operations that take it once.
class Chain {
public:
  /// \p New is an operand of accel.finish.
  Chain(llvm::Argument &Old, llvm::Use &New);

  /// Whether the new value is either the old one or independent of it.
  bool onlyReplaces() const {
    return IsClosed && Steps.empty() && Tests.empty();
  }
  /// The values that may replace it.
  llvm::SmallVector<llvm::Value *, 2> replacements() const;
  /// For such a chain, emits whether the iteration has replaced the value.
  llvm::Value *buildWasReplaced() const;

  /// The operator, if the chain is `x = x op e` or `if (e < x) x = e`, perhaps
  /// under other conditions.
  std::optional<Fold> fold() const;
  /// Whether every step allows reassociation.
  bool isLoose() const;
  /// Whether it is `if (e < x) x = e` or the like with `>`, so that the first
  /// of equal values wins and no NaN does.
  bool keepsFirst() const;
  /// Whether \p Other is replaced exactly where this chain is, as the position
  /// of an argmin is.
  bool leads(const Chain &Other) const;

  /// Drops the no-wrap and similar flags, which hold only in the original
  /// order.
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

/// Turns an integer `min` or `max` back into a select if the same comparison is
/// made elsewhere, so that an argmin's two chains look alike.
void restoreSelects(llvm::Function &Body);

} // namespace accel::reader

#endif
