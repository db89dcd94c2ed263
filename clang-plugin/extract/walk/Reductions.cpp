// Marks the accesses of a reduction update, and decides whether it may be
// reordered: if it is on integers, or if a `reduction` clause or a fast-math
// flag allows it.
//
// An update with a data-dependent subscript, such as `h[b[i]] += w`, can also
// be made atomic. It is then applied to a temporary that holds the identity,
// and that is combined into the target in one step.

#include "Marker.h"
#include "extract/walk/Walker.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace accel::extract {

/// The identity of \p Op, for an accumulator of \p Type.
static clang::Expr *identityOf(Operator Op, QualType Type,
                               const AstBuilder &Build) {
  ASTContext &Context = Build.context();
  bool IsMax = Op == Operator::Max;
  if (Op == Operator::Multiply || Op == Operator::LogicalAnd)
    return Build.integer(1, Type);
  if (Type->isRealFloatingType()) {
    const llvm::fltSemantics &Format = Context.getFloatTypeSemantics(Type);
    if (Op == Operator::MinNumber || Op == Operator::MaxNumber)
      return FloatingLiteral::Create(Context, llvm::APFloat::getQNaN(Format),
                                     /*isexact=*/true, Type, {});
    return FloatingLiteral::Create(Context,
                                   Op == Operator::Min || IsMax
                                       ? llvm::APFloat::getInf(Format, IsMax)
                                       : llvm::APFloat::getZero(Format, true),
                                   /*isexact=*/true, Type, {});
  }
  if (Op != Operator::Min && !IsMax)
    return Build.integer(Op == Operator::BitAnd ? -1 : 0, Type);
  auto Extreme = IsMax ? llvm::APSInt::getMinValue : llvm::APSInt::getMaxValue;
  return Build.integer(Extreme(Context.getIntWidth(Type),
                               !Type->isSignedIntegerOrEnumerationType())
                           .extOrTrunc(64)
                           .getSExtValue(),
                       Type);
}

/// If \p Made is to the current update's accumulator, makes \p Pointer select
/// the temporary when the atomic flag is set.
clang::Expr *Walker::redirect(Access &Made, clang::Expr *Pointer) {
  if (!Updating || !llvm::is_contained(Updating->Form.Targets, Made.Source))
    return Pointer;
  Redirection &Atomic = Updating->Atomic;
  QualType Type = Build.pointerTo(Made.Type);
  if (!Atomic.Flag)
    Atomic = {addVariable("atomic", Context.BoolTy),
              addVariable("partial", Made.Type), addVariable("target", Type)};
  Made.AtomicFlag = Atomic.Flag;
  return Build.sequence(
      Build.assign(Build.reference(Atomic.Target), Pointer),
      Build.choice(Build.reference(Atomic.Flag),
                   Build.addressOf(Build.reference(Atomic.Partial)),
                   Build.reference(Atomic.Target)));
}

/// Splits a complex sum that may be reordered into two real ones. Null for any
/// other expression.
Stmt *Walker::byParts(clang::Expr *Node) {
  auto *Sum = dyn_cast<CompoundAssignOperator>(Node);
  if (!Sum ||
      (Sum->getOpcode() != BO_AddAssign && Sum->getOpcode() != BO_SubAssign))
    return nullptr;
  QualType Type = Sum->getType().getUnqualifiedType();
  bool MayReorder =
      !ReductionClauses.empty() ||
      Sum->getFPFeaturesInEffect(Context.getLangOpts()).getAllowFPReassociate();
  if (!MayReorder || !Type->isComplexType() ||
      Sum->getLHS()->HasSideEffects(Context))
    return nullptr;
  QualType Real = Type->castAs<ComplexType>()->getElementType();
  QualType Added = Sum->getRHS()->getType().getUnqualifiedType();
  const bool IsReal = Context.hasSameType(Added, Real);
  if (!IsReal && !Context.hasSameType(Added, Type))
    return nullptr;
  VarDecl *Addend = Build.variable(&Parent, "addend", Added, Sum->getRHS());
  SmallVector<Stmt *> Parts = {Build.declare(Addend)};
  for (UnaryOperatorKind Which : {UO_Real, UO_Imag}) {
    if (IsReal && Which == UO_Imag)
      break;
    auto Part = [&](clang::Expr *Whole) {
      return UnaryOperator::Create(Context, Whole, Which, Real, VK_LValue,
                                   OK_Ordinary, At, false, {});
    };
    Parts.push_back(CompoundAssignOperator::Create(
        Context, Part(Sum->getLHS()),
        Build.rvalue(IsReal ? Build.reference(Addend)
                            : Part(Build.reference(Addend))),
        Sum->getOpcode(), Real, VK_PRValue, OK_Ordinary, At,
        Sum->getFPFeatures(), Real, Real));
  }
  return Build.block(Parts);
}

/// The outermost clause that lets an update be reordered, if any. The update
/// must stay within the clause's section. If that depends on data, through the
/// subscript or a condition, the clause is trusted.
const Walker::ReductionClause *Walker::clauseFor(const Access &Assigned,
                                                 Operator Op) {
  const Operator InClause = Op == Operator::MinNumber   ? Operator::Min
                            : Op == Operator::MaxNumber ? Operator::Max
                                                        : Op;
  const Value &Address = Assigned.Address;
  const ReductionClause *Likely = nullptr;
  NoWrapConditions Assumed;
  const std::string Failure = "'" + Address.Object->Spelling +
                              "' is updated outside its reduction's section";
  // Several sections may hold the update between them, as in `s[0], s[1]`.
  SmallVector<const ReductionClause *> Joint;
  isl::set Uncovered = Assigned.Where;
  for (const ReductionClause &Clause : ReductionClauses) {
    if (Clause.Op != InClause || Clause.Address.Object != Address.Object ||
        (Clause.Address.Within &&
         !(Address.Within &&
           Clause.Address.Within->overlaps(Address.Within->Offset, 1))))
      continue;
    if (!Clause.Section || Assigned.ComputesOffset)
      return &Clause;
    NoWrapConditions Unproven;
    bool Leaves = false;
    for (const Polynomial &Margin : Clause.Section->margins(Assigned)) {
      const bool IsUpToData =
          Symbols.isData(Assigned.Where) && Symbols.varies(Margin);
      if (Symbols.isAffine(Margin)) {
        isl::set Outside = Symbols.below(Margin, 0);
        if (Symbols.never(Outside.intersect(Assigned.Where)) ||
            (IsUpToData && !Symbols.never(Assigned.Where.subtract(Outside))))
          continue;
        Leaves |= Symbols.isInevitable(Outside, Assigned.Where);
      } else if (IsUpToData) {
        continue;
      }
      Unproven.push_back({Margin, Assigned.Where, Failure});
    }
    if (Unproven.empty())
      return &Clause;
    if (auto Outside = Clause.Section->outside(Assigned, Symbols)) {
      Joint.push_back(&Clause);
      Uncovered = Uncovered.intersect(*Outside);
    }
    if (!Leaves && !Likely) {
      Likely = &Clause;
      Assumed = std::move(Unproven);
    }
  }
  if (Joint.size() > 1 && !Symbols.isInevitable(Uncovered, Assigned.Where)) {
    Symbols.exclude(Uncovered, Failure);
    return Joint.back();
  }
  Symbols.commit(Assumed, Assigned.Where);
  return Likely;
}

/// Marks those of \p All, the accesses of one update, that accumulate.
void Walker::describeUpdate(const UpdateForm &Form,
                            MutableArrayRef<Access> All) {
  auto Find = [&](const clang::Expr *Source) {
    return llvm::find_if(All, [&](const Access &Made) {
      return Made.Source == Source && Made.Writes;
    });
  };
  Access *Assigned = Find(Form.Targets[0]);
  // If the new value is known symbolically, the old one is not read, and this
  // is no reduction.
  if (Assigned == All.end() || llvm::none_of(All, [&](const Access &Made) {
        return Made.Reads && llvm::is_contained(Form.Targets, Made.Source);
      }))
    return;
  // Privatizing `&&` and `||` changes which operands they skip, so those need a
  // clause.
  const bool IsFree =
      Form.Op != Operator::LogicalAnd && Form.Op != Operator::LogicalOr &&
      (isInteger(Assigned->Type) || Form.Reassociates || Form.IsExact);
  Update Described{.Op = Form.Op, .Reorderable = IsFree, .Exact = Form.IsExact};
  if (const ReductionClause *Given =
          IsFree ? nullptr : clauseFor(*Assigned, Form.Op))
    Described = {Form.Op, true, Given->Depth};

  VarDecl *Position = nullptr;
  if (Form.Position) {
    // Ties are broken by position, so any order of comparisons gives the same
    // result. That needs a position that grows with the innermost loop.
    Access *Recorded = Find(Form.Position);
    if (Recorded == All.end() || !Recorded->Stored || Nest.empty() ||
        Assigned->ComputesOffset || !Current->Loops.empty())
      return;
    Symbol Innermost = Model.Loops[Nest.back()].Dimension;
    Polynomial Step = Recorded->Stored->coefficientOf(Innermost);
    if (Step.constant().value_or(0) <= 0 || Recorded->Bytes < 4 ||
        llvm::any_of(
            Symbols.variables(*Recorded->Stored),
            [&](Symbol Which) { return Symbols[Which].Name.empty(); }))
      return;
    // The position must not wrap in its own type.
    Value Held = Arith.unwrapped({.Poly = *Recorded->Stored, .Wraps = true},
                                 Recorded->Type);
    if (!(Held.Poly == *Recorded->Stored))
      return;
    Symbols.commit(Held.Pending, Symbols.forSomeData(Recorded->Where));
    Described = {Form.Op, true, static_cast<unsigned>(Nest.size()) - 1};
    Position = Recorded->Pointer;
  }
  for (Access &Made : All)
    if (llvm::is_contained(Form.Targets, Made.Source)) {
      Made.Reduction = Described;
      Made.Position = Position;
    }
}

/// Copies \p Node, whose value is not used, and notes if it is an update.
Stmt *Walker::update(Stmt *Node, llvm::function_ref<Stmt *()> Copy) {
  std::optional<UpdateForm> Form = matchUpdate(Node, Context);
  if (!Form)
    return Copy();
  ActiveUpdate Own{*Form};
  llvm::SaveAndRestore Enter(Updating, &Own);
  bool IsWhole = Node == Performed && Predicates.empty();
  Mark Start = mark();
  size_t First = Current->Accesses.size();
  Stmt *Body = Copy();

  // An update that names its accumulator twice, or is conditional, must have no
  // other side effect.
  auto Others = llvm::count_if(
      llvm::drop_begin(Written, Start.Writes), [&](const Base *Object) {
        return Object->Is != Base::Kind::Inner || Object->Number < Start.Bases;
      });
  if (Form->Targets.size() == 1 || Others == (Form->Position ? 2 : 1))
    describeUpdate(*Form, MutableArrayRef(Current->Accesses).drop_front(First));
  if (IsWhole && Form->Left && Form->Right)
    Current->Factors = {Form->Targets[0], Form->Left, Form->Right};

  const Redirection &Atomic = Own.Atomic;
  if (!Atomic.Flag)
    return Body;
  QualType Type = Atomic.Partial->getType();
  FunctionDecl *Combine = Build.externalFunction(
      marker::AtomicPrefix + std::to_string(llvm::to_underlying(Form->Op)) +
          "_" +
          std::to_string(llvm::to_underlying(scalarTypeOf(Type, Context))),
      Context.VoidTy, {Atomic.Target->getType(), Type});
  clang::Expr *Partial = Build.reference(Atomic.Partial);
  return Build.block(
      {Build.assign(Partial, identityOf(Form->Op, Type, Build)), Body,
       Build.ifElse(
           Build.reference(Atomic.Flag),
           Build.call(Combine, {Build.reference(Atomic.Target), Partial}))});
}

} // namespace accel::extract
