// Walks assignments, compound assignments and steps. Their operands are
// evaluated in the order in which Clang evaluates the original's.

#include "extract/walk/Walker.h"

using namespace clang;

namespace accel::extract {

/// A trivial `operator=`, which binds a reference to its right operand, then
/// evaluates its left one, and copies last.
Walker::Term Walker::copyAssignment(const Operation &Made) {
  clang::Expr *Right = bare(Made.Right);
  bool IsCopiedEarly =
      isa<ConditionalOperator>(Right) || Operation::of(Right).Binary;
  size_t FirstLoad = LoadedFrom.size();
  size_t FirstWrite = Written.size();
  Place From = IsCopiedEarly ? temporary(value(Right), Right->getType(), false)
                             : place(Right);
  SmallVector<Base *> Sources(llvm::drop_begin(LoadedFrom, FirstLoad));
  llvm::append_range(Sources, llvm::drop_begin(Written, FirstWrite));
  clang::Expr *First = Build.nothing();
  if (!From.Address.IsPure || Symbols.isData(From.Address.Known.Poly)) {
    clang::Expr *Saved =
        Build.reference(addVariable("source", Build.int64Type()));
    First = Build.assign(Saved, From.Address.Code);
    From.Address = {Build.rvalue(Saved), From.Address.Known, true};
  }
  Mark Start = mark();
  Place To = place(Made.Left);
  for (Base *Changed : llvm::drop_begin(Written, Start.Writes))
    if (IsCopiedEarly && !Changed->IsTracked &&
        llvm::is_contained(Sources, Changed))
      refuse(quote(Made.Left) + " changes what is assigned to it; compute its "
                                "subscript in a statement of its own");
  return {Build.sequence(First, store(To, load(From)).Code)};
}

Walker::Term Walker::assignment(const Operation &Made) {
  QualType Type = Made.Left->getType();
  if (Type->isRecordType() && !isAddress(Type)) {
    if (Made.Right->isGLValue())
      return copyAssignment(Made);
    // For a struct, unlike a scalar, Clang evaluates the left operand first.
    Place To = place(Made.Left);
    return store(To, value(Made.Right));
  }
  Term Stored = value(Made.Right);
  return store(place(Made.Left), Stored);
}

/// `x op= e`, `++x` and their like.
Walker::Term Walker::modification(clang::Expr *Node, const Operation &Made) {
  QualType Type = Made.Left->getType().getUnqualifiedType();
  auto *Compound = dyn_cast<CompoundAssignOperator>(Node);
  BinaryOperatorKind Opcode =
      Made.Binary ? BinaryOperator::getOpForCompoundAssignment(*Made.Binary)
      : UnaryOperator::isIncrementOp(*Made.Unary) ? BO_Add
                                                  : BO_Sub;
  bool IsPostfix = Made.Unary && UnaryOperator::isPostfix(*Made.Unary);
  QualType AmountType = Made.Right ? Made.Right->getType() : Context.IntTy;
  Term Amount{Build.integer(1, Context.IntTy), {.Poly = 1}, true};
  if (Made.Right)
    Amount = isAddress(Type) ? count(Made.Right) : value(Made.Right);
  Place Target = place(Made.Left);
  addCost(costOf(Opcode));
  Base *Variable = trackedAt(Target);

  if (isAddress(Type)) {
    Term Old = load(Target);
    VarDecl *Saved = addVariable("old", Build.int64Type());
    Term From = Old;
    From.Code = Build.assign(Build.reference(Saved), Old.Code);
    Term New =
        advance(From, pointeeOf(Type), Amount, AmountType, Opcode == BO_Sub);
    New.IsPure = Amount.IsPure && isExact(Old.Known);
    New = store(Target, New);
    if (!IsPostfix)
      return New;
    Old.Code = Build.sequence(New.Code, isExact(Old.Known)
                                            ? codeOf(Old.Known.Poly, Type)
                                            : Build.reference(Saved));
    return Old;
  }

  Value Old;
  Value New;
  QualType Computed = Compound ? Compound->getComputationResultType()
                      : Context.isPromotableIntegerType(Type)
                          ? Context.getPromotedIntegerType(Type)
                          : Type;
  if (Variable && isInteger(Computed) && isInteger(AmountType)) {
    Old = valueOf(*Variable, State);
    Value Right = BinaryOperator::isShiftOp(Opcode)
                      ? Arith.unwrapped(Amount.Known, AmountType)
                      : Arith.convert(Amount.Known, AmountType, Computed);
    if (!Variable->Stepped)
      New =
          Arith.convert(Arith.binary(Opcode, Arith.convert(Old, Type, Computed),
                                     Right, Computed),
                        Computed, Type);
    if (isExact(Old) && isExact(New) && Amount.IsPure) {
      Term Stored = store(Target, {codeOf(New.Poly, Type), New, true});
      return IsPostfix
                 ? Term{Build.sequence(Stored.Code, codeOf(Old.Poly, Type)),
                        Old}
                 : Stored;
    }
  } else {
    Old = New = unknown(Type);
  }
  if (Variable)
    assign(*Variable, Target, New);
  clang::Expr *Lvalue = access(Target, /*Reads=*/true, /*Writes=*/true);
  if (Compound)
    return {CompoundAssignOperator::Create(
                Context, Lvalue, Amount.Code, *Made.Binary, Type, VK_PRValue,
                OK_Ordinary, At, Compound->getFPFeatures(),
                Compound->getComputationLHSType(), Computed),
            New};
  auto *Original = cast<UnaryOperator>(Node);
  return {UnaryOperator::Create(Context, Lvalue, *Made.Unary, Type, VK_PRValue,
                                OK_Ordinary, At, Original->canOverflow(),
                                Original->getFPOptionsOverride()),
          IsPostfix ? Old : New};
}

} // namespace accel::extract
