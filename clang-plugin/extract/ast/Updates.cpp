// Recognises reduction updates by their syntax.

#include "extract/ast/Updates.h"

#include "extract/ast/AstQueries.h"
#include "extract/ast/Products.h"
#include "extract/ast/Signs.h"

#include "llvm/ADT/StringSwitch.h"

using namespace clang;

namespace accel::extract {

/// \p Node without loads and implicit conversions. It also drops explicit casts
/// that preserve every value of \p Type or, if \p IsModular, its low bits.
static clang::Expr *withoutCasts(clang::Expr *Node, QualType Type,
                                 bool IsModular, const ASTContext &Context) {
  Node = bare(Node);
  if (auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(Node))
    return withoutCasts(Temporary->getSubExpr(), Type, IsModular, Context);
  auto *Cast = dyn_cast<ImplicitCastExpr>(Node);
  if (!Cast ||
      !llvm::is_contained({CK_LValueToRValue, CK_IntegralCast, CK_FloatingCast},
                          Cast->getCastKind()))
    return Node;
  QualType To = Cast->getType();
  if (Cast->isPartOfExplicitCast() &&
      Cast->getCastKind() != CK_LValueToRValue &&
      !Context.hasSameUnqualifiedType(To, Type)) {
    uint64_t Bits = Context.getTypeSize(To);
    uint64_t Own = Context.getTypeSize(Type);
    bool KeepsSign = !To->isUnsignedIntegerOrEnumerationType() ||
                     Type->isUnsignedIntegerOrEnumerationType();
    if (To->isBitIntType() ||
        (IsModular ? Bits < Own : Bits <= Own || !KeepsSign))
      return Node;
  }
  return withoutCasts(Cast->getSubExpr(), Type, IsModular, Context);
}

namespace {
/// Matches the statements that update one lvalue.
class Matcher {
public:
  Matcher(const ASTContext &Context, clang::Expr *Assigned)
      : Context(Context), Target(bare(Assigned)), Type(Target->getType()) {}

  std::optional<UpdateForm> expression(clang::Expr *Node,
                                       const Operation &Made);
  std::optional<UpdateForm> guarded(clang::Expr *Guard, clang::Expr *Value);

private:
  clang::Expr *unconverted(clang::Expr *Node) const {
    return withoutCasts(Node, Type, IsModular, Context);
  }
  bool same(clang::Expr *A, clang::Expr *B) const;
  clang::Expr *occurrence(clang::Expr *Operand) const;
  bool keepsOrder(clang::Expr *Other, QualType Compared) const;
  UpdateForm form(Operator Op, ArrayRef<clang::Expr *> Reads) const;
  std::optional<UpdateForm> arithmetic(BinaryOperatorKind Opcode,
                                       QualType Computed, clang::Expr *Other,
                                       clang::Expr *Read) const;
  std::optional<UpdateForm> chain(clang::Expr *Value) const;
  std::optional<UpdateForm> choice(clang::Expr *Test, clang::Expr *Then,
                                   clang::Expr *Else) const;
  std::optional<UpdateForm> call(CallExpr *Call) const;

  const ASTContext &Context;
  clang::Expr *Target;
  QualType Type;
  /// Whether the update compares nothing, so that only the low bits matter.
  bool IsModular = false;
};
} // namespace

bool Matcher::same(clang::Expr *A, clang::Expr *B) const {
  llvm::FoldingSetNodeID First;
  llvm::FoldingSetNodeID Second;
  unconverted(A)->Profile(First, Context, /*Canonical=*/true);
  unconverted(B)->Profile(Second, Context, /*Canonical=*/true);
  // A profile leaves out the type of an implicit conversion.
  return First == Second &&
         Context.hasSameUnqualifiedType(unconverted(A)->getType(),
                                        unconverted(B)->getType()) &&
         !A->HasSideEffects(Context, /*IncludePossibleEffects=*/false);
}

/// The accumulator's lvalue, if \p Operand is just its value; otherwise null.
clang::Expr *Matcher::occurrence(clang::Expr *Operand) const {
  return same(Operand, Target) && Context.getTypeSize(Operand->getType()) >=
                                      Context.getTypeSize(Type)
             ? unconverted(Operand)
             : nullptr;
}

/// Whether comparing \p Other as \p Compared gives the same order as in the
/// accumulator's type.
bool Matcher::keepsOrder(clang::Expr *Other, QualType Compared) const {
  if (Context.hasSameUnqualifiedType(Compared, Type))
    return true;
  return Context.hasSameUnqualifiedType(unconverted(Other)->getType(), Type) &&
         Context.getTypeSize(Compared) > Context.getTypeSize(Type) &&
         !Compared->isUnsignedIntegerType();
}

UpdateForm Matcher::form(Operator Op, ArrayRef<clang::Expr *> Reads) const {
  UpdateForm Result{Op, {Target}};
  llvm::copy_if(Reads, std::back_inserter(Result.Targets),
                [](clang::Expr *Read) { return Read; });
  return Result;
}

std::optional<UpdateForm> Matcher::arithmetic(BinaryOperatorKind Opcode,
                                              QualType Computed,
                                              clang::Expr *Other,
                                              clang::Expr *Read) const {
  static const std::pair<BinaryOperatorKind, Operator> Operators[] = {
      {BO_Add, Operator::Add},         {BO_Sub, Operator::Add},
      {BO_Mul, Operator::Multiply},    {BO_And, Operator::BitAnd},
      {BO_Or, Operator::BitOr},        {BO_Xor, Operator::BitXor},
      {BO_LAnd, Operator::LogicalAnd}, {BO_LOr, Operator::LogicalOr}};
  const auto *Found = llvm::find_if(
      Operators, [&](const auto &Entry) { return Entry.first == Opcode; });
  if (Found == std::end(Operators) || isInteger(Computed) != isInteger(Type) ||
      !Computed->isRealType())
    return std::nullopt;
  if (Type->isBooleanType() && Opcode != BO_Or && Opcode != BO_And &&
      !BinaryOperator::isLogicalOp(Opcode))
    return std::nullopt;
  UpdateForm Result = form(Found->second, Read);
  if (Opcode == BO_Add && Other &&
      Context.hasSameUnqualifiedType(Computed, Type))
    std::tie(Result.Left, Result.Right) = matchProduct(Other, Context);
  return Result;
}

static bool mayTrap(Stmt *Node) {
  auto *Binary = dyn_cast<BinaryOperator>(Node);
  return isa<CallExpr>(Node) ||
         (Binary && Binary->isMultiplicativeOp() &&
          Binary->getOpcode() != BO_Mul && isInteger(Binary->getType()) &&
          !isa<IntegerLiteral>(Binary->getRHS()->IgnoreParenImpCasts()));
}

/// `x op e`, `e op x` and longer chains, as in `x + a - b`.
std::optional<UpdateForm> Matcher::chain(clang::Expr *Value) const {
  auto *Binary = dyn_cast<BinaryOperator>(unconverted(Value));
  if (!Binary ||
      (!Binary->isLogicalOp() &&
       Context.getTypeSize(Binary->getType()) < Context.getTypeSize(Type)))
    return std::nullopt;
  BinaryOperatorKind Opcode = Binary->getOpcode();
  for (auto [Own, Other] : {std::pair(Binary->getLHS(), Binary->getRHS()),
                            std::pair(Binary->getRHS(), Binary->getLHS())}) {
    if (Binary->isLogicalOp()) {
      // A private copy starts from the identity, and so evaluates operands that
      // the original would short-circuit.
      if (Other->HasSideEffects(Context, /*IncludePossibleEffects=*/false) ||
          holds(Other, mayTrap))
        return std::nullopt;
      if (same(Own->IgnoreParenImpCasts(), Target))
        return arithmetic(Opcode, Binary->getType(), Other,
                          bare(Own->IgnoreParenImpCasts()));
    } else if (clang::Expr *Read = occurrence(Own)) {
      return arithmetic(Opcode, Binary->getType(), Other, Read);
    } else if (std::optional<UpdateForm> Inner = chain(Own)) {
      auto Outer =
          arithmetic(Opcode, Binary->getType(), nullptr, Inner->Targets.back());
      return Outer && Outer->Op == Inner->Op ? Outer : std::nullopt;
    }
    if (Opcode == BO_Sub)
      break;
  }
  return std::nullopt;
}

/// `Test ? Then : Else`, where a null \p Else leaves the accumulator as it is.
std::optional<UpdateForm> Matcher::choice(clang::Expr *Test, clang::Expr *Then,
                                          clang::Expr *Else) const {
  auto *Compare = dyn_cast<BinaryOperator>(bare(Test));
  if (!Compare || !Compare->isRelationalOp())
    return std::nullopt;
  clang::Expr *Low = Compare->getLHS();
  clang::Expr *High = Compare->getRHS();
  if (Compare->getOpcode() == BO_GT || Compare->getOpcode() == BO_GE)
    std::swap(Low, High);
  clang::Expr *Kept = Else ? Else : Target;
  bool IsMin = same(Then, Low) && same(Kept, High);
  if (!IsMin && !(same(Then, High) && same(Kept, Low)))
    return std::nullopt;
  bool LowIsOwn = occurrence(Low);
  clang::Expr *Chosen = occurrence(Then) ? occurrence(Then) : occurrence(Kept);
  if (!Chosen || !keepsOrder(LowIsOwn ? High : Low, Low->getType()))
    return std::nullopt;
  UpdateForm Result = form(IsMin ? Operator::Min : Operator::Max,
                           {occurrence(LowIsOwn ? Low : High), Chosen});
  // Neither a NaN nor a tie may replace the accumulator.
  Result.IsExact = llvm::is_contained({BO_LT, BO_GT}, Compare->getOpcode()) &&
                   occurrence(Kept) && isMagnitude(Then, Context);
  return Result;
}

/// Whether \p Callee returns the lesser or the greater of two arguments.
static std::optional<Operator> extremumOf(const FunctionDecl *Callee,
                                          const ASTContext &Context) {
  const FunctionDecl *Definition = nullptr;
  auto *Body = dyn_cast_or_null<CompoundStmt>(Callee->getBody(Definition));
  if (!Body || Callee->isInStdNamespace())
    return llvm::StringSwitch<std::optional<Operator>>(
               Callee->getIdentifier() ? Callee->getName() : "")
        .Cases({"fmin", "fminf", "min"}, Operator::Min)
        .Cases({"fmax", "fmaxf", "max"}, Operator::Max)
        .Default(std::nullopt);
  auto Unconverted = [&](clang::Expr *Node) {
    return withoutCasts(Node, Callee->getReturnType().getNonReferenceType(),
                        /*IsModular=*/false, Context);
  };
  auto *Return = dyn_cast_or_null<ReturnStmt>(Body->body_front());
  auto *Choice =
      Return && Return->getRetValue()
          ? dyn_cast<ConditionalOperator>(Unconverted(Return->getRetValue()))
          : nullptr;
  if (!Choice)
    return std::nullopt;
  clang::Expr *Then = Unconverted(Choice->getTrueExpr());
  clang::Expr *Else = Unconverted(Choice->getFalseExpr());
  if (!isa_and_present<ParmVarDecl>(variableOf(Then)) ||
      !isa_and_present<ParmVarDecl>(variableOf(Else)) ||
      variableOf(Then) == variableOf(Else))
    return std::nullopt;
  std::optional<UpdateForm> Found =
      Matcher(Context, Else).guarded(Choice->getCond(), Then);
  return Found ? std::optional(Found->Op) : std::nullopt;
}

std::optional<UpdateForm> Matcher::call(CallExpr *Call) const {
  if (!Call->getDirectCallee() || Call->getNumArgs() != 2 ||
      llvm::any_of(Call->arguments(), [&](clang::Expr *Argument) {
        return !Context.hasSameUnqualifiedType(Argument->getType(),
                                               Call->getType());
      }))
    return std::nullopt;
  const FunctionDecl *Callee = Call->getDirectCallee();
  std::optional<Operator> Op = extremumOf(Callee, Context);
  if (Op && Type->isRealFloatingType() &&
      (!Callee->hasBody() || Callee->isInStdNamespace()) &&
      Callee->getName().starts_with("f") &&
      !Call->getFPFeaturesInEffect(Context.getLangOpts()).getNoHonorNaNs())
    Op = Op == Operator::Min ? Operator::MinNumber : Operator::MaxNumber;
  for (unsigned Own : {0U, 1U})
    if (clang::Expr *Read = Op ? occurrence(Call->getArg(Own)) : nullptr;
        Read && keepsOrder(Call->getArg(1 - Own), Call->getType())) {
      // std::min and std::max keep their first argument unless the other wins.
      UpdateForm Result = form(*Op, Read);
      Result.IsExact =
          (Op == Operator::MinNumber || Op == Operator::MaxNumber ||
           (Own == 0 && Callee->isInStdNamespace())) &&
          isMagnitude(Call->getArg(1 - Own), Context);
      return Result;
    }
  return std::nullopt;
}

std::optional<UpdateForm> Matcher::expression(clang::Expr *Node,
                                              const Operation &Made) {
  if (Made.isStep())
    return arithmetic(BO_Add, Type, nullptr, nullptr);
  if (auto *Compound = dyn_cast<CompoundAssignOperator>(Node))
    return arithmetic(BinaryOperator::getOpForCompoundAssignment(*Made.Binary),
                      Compound->getComputationResultType(), Made.Right,
                      nullptr);
  clang::Expr *Value = unconverted(Made.Right);
  if (auto *Choice = dyn_cast<ConditionalOperator>(Value))
    return choice(Choice->getCond(), Choice->getTrueExpr(),
                  Choice->getFalseExpr());
  if (auto *Call = dyn_cast<CallExpr>(Value))
    return call(Call);
  IsModular = true;
  return chain(Value);
}

std::optional<UpdateForm> Matcher::guarded(clang::Expr *Guard,
                                           clang::Expr *Value) {
  return choice(Guard, Value, nullptr);
}

static bool isAccumulator(clang::Expr *Lvalue, const ASTContext &Context) {
  return scalarTypeOf(Lvalue->getType(), Context) != ScalarType::Opaque &&
         !Lvalue->refersToBitField();
}

/// `if (e < x) x = e;`, perhaps with `at = i;` before or after the assignment.
static std::optional<UpdateForm> matchGuarded(IfStmt *If,
                                              const ASTContext &Context) {
  if (If->getElse() || If->getInit() || If->getConditionVariable())
    return std::nullopt;
  SmallVector<Stmt *, 4> Body = {If->getThen()};
  if (isa<CompoundStmt>(Body[0]))
    Body = childrenOf(Body[0]);
  SmallVector<Operation, 2> Made;
  for (Stmt *Child : Body) {
    auto *Node = dyn_cast<clang::Expr>(Child);
    Operation Own = Node ? Operation::of(bare(Node)) : Operation();
    if (Own.Binary == BO_Comma)
      Made.append(
          {Operation::of(bare(Own.Left)), Operation::of(bare(Own.Right))});
    else
      Made.push_back(Own);
  }
  if (Made.size() > 2 || !llvm::all_of(Made, [&](const Operation &Assignment) {
        return Assignment.Binary == BO_Assign &&
               isAccumulator(Assignment.Left, Context);
      }))
    return std::nullopt;
  for (auto [Index, Own] : llvm::enumerate(Made)) {
    std::optional<UpdateForm> Found =
        Matcher(Context, Own.Left).guarded(If->getCond(), Own.Right);
    if (!Found)
      continue;
    if (Made.size() == 1)
      return Found;
    Operation Compare = Operation::of(bare(If->getCond()));
    Found->Position = bare(Made[1 - Index].Left);
    if (Compare.Binary == BO_LT || Compare.Binary == BO_GT)
      return Found;
  }
  return std::nullopt;
}

std::optional<UpdateForm> matchUpdate(Stmt *Node, const ASTContext &Context) {
  std::optional<UpdateForm> Found;
  auto *If = dyn_cast<IfStmt>(Node);
  clang::Expr *Root = bare(If ? If->getCond() : cast<clang::Expr>(Node));
  if (If)
    Found = matchGuarded(If, Context);
  else if (Operation Made = Operation::of(Root);
           (Made.isStep() || Made.isAssignment()) &&
           isAccumulator(Made.Left, Context))
    Found = Matcher(Context, Made.Left).expression(Root, Made);
  if (Found)
    Found->Reassociates = Root->getFPFeaturesInEffect(Context.getLangOpts())
                              .getAllowFPReassociate();
  return Found;
}

} // namespace accel::extract
