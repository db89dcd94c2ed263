// Integer expressions as IR.

#include "emit/translate/Expressions.h"
#include "accel/mapper/Errors.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace accel {

using Kind = Expr::Kind;

Value *either(IRBuilderBase &B, Value *A, Value *C) {
  if (isa<ConstantInt>(C))
    std::swap(A, C);
  if (auto *Known = dyn_cast<ConstantInt>(A))
    return Known->isZero() ? C : A;
  return A == C ? A : B.CreateOr(A, C);
}

Value *both(IRBuilderBase &B, Value *A, Value *C) {
  if (isa<ConstantInt>(C))
    std::swap(A, C);
  if (auto *Known = dyn_cast<ConstantInt>(A))
    return Known->isZero() ? A : C;
  return A == C ? A : B.CreateAnd(A, C);
}

static Value *asTruth(IRBuilderBase &B, Value *V) {
  return V->getType()->isIntegerTy(1) ? V : B.CreateIsNotNull(V);
}

static bool isTruthValue(Kind Operation) {
  return Operation >= Kind::Equal && Operation <= Kind::Or;
}

static Value *divide(IRBuilderBase &B, Kind Operation, Value *A, Value *D) {
  auto *Known = dyn_cast<ConstantInt>(D);
  if (Operation == Kind::FloorDiv && Known && Known->getValue().isPowerOf2())
    return B.CreateAShr(A, Known->getValue().logBase2());
  // Both sides of a select are evaluated, so clamp the divisor to avoid a trap.
  D = B.CreateBinaryIntrinsic(Intrinsic::smax, D,
                              ConstantInt::get(D->getType(), 1));
  if (Operation == Kind::Rem)
    return B.CreateSRem(A, D);
  if (Operation == Kind::Div)
    return B.CreateSDiv(A, D);
  // For a negative a, floor(a / d) is ~(~a / d).
  Value *Sign = B.CreateAShr(A, A->getType()->getIntegerBitWidth() - 1);
  return B.CreateXor(B.CreateUDiv(B.CreateXor(A, Sign), D), Sign);
}

/// Any operation on two integers; a comparison gives an i1.
static Value *binary(IRBuilderBase &B, Kind Operation, Value *A, Value *C) {
  switch (Operation) {
  case Kind::Add:
    return B.CreateNSWAdd(A, C);
  case Kind::Sub:
    return B.CreateNSWSub(A, C);
  case Kind::Mul:
    return B.CreateNSWMul(A, C);
  case Kind::Min:
    return B.CreateBinaryIntrinsic(Intrinsic::smin, A, C);
  case Kind::Max:
    return B.CreateBinaryIntrinsic(Intrinsic::smax, A, C);
  case Kind::Equal:
    return B.CreateICmpEQ(A, C);
  case Kind::Less:
    return B.CreateICmpSLT(A, C);
  case Kind::LessEqual:
    return B.CreateICmpSLE(A, C);
  default:
    return divide(B, Operation, A, C);
  }
}

static bool canOverflow(Kind Operation) {
  return Operation >= Kind::Add && Operation <= Kind::Mul;
}

static Checked withOverflow(IRBuilderBase &B, Kind Operation, Value *A,
                            Value *C) {
  Value *Pair = B.CreateBinaryIntrinsic(
      Operation == Kind::Add   ? Intrinsic::sadd_with_overflow
      : Operation == Kind::Sub ? Intrinsic::ssub_with_overflow
                               : Intrinsic::smul_with_overflow,
      A, C);
  return {B.CreateExtractValue(Pair, 0), B.CreateExtractValue(Pair, 1)};
}

const IndexEmitter::Variable &
IndexEmitter::find(const std::string &Name) const {
  for (const Variable &Candidate : reverse(Variables))
    if (Candidate.Name == Name)
      return Candidate;
  throw InternalError("the plan does not define " + Name);
}

void IndexEmitter::bind(const std::string &Name, Value *V, unsigned Depth) {
  V = B.CreateSExtOrTrunc(V, Type);
  Variables.push_back({Name, V, Depth, atom(V, Depth)});
}

void IndexEmitter::define(const std::string &Name, const Expr &E) {
  Variables.push_back({Name, value(E), depth(E), expand(E)});
}

std::vector<std::pair<std::string, Value *>> IndexEmitter::variables() const {
  std::vector<std::pair<std::string, Value *>> Result;
  for (const Variable &Bound : Variables)
    Result.emplace_back(Bound.Name, Bound.Value);
  return Result;
}

Value *IndexEmitter::value(const Expr &E) {
  if (std::optional<int64_t> Known = E.constant())
    return ConstantInt::getSigned(Type, *Known, /*ImplicitTrunc=*/true);
  if (E.kind() == Kind::Variable)
    return find(E.name()).Value;
  if (isTruthValue(E.kind()))
    return B.CreateZExt(condition(E), Type);
  const std::vector<Expr> &Operands = E.operands();
  if (E.kind() == Kind::Select) {
    Value *If = condition(Operands[0]);
    if (auto *Known = dyn_cast<ConstantInt>(If))
      return value(Operands[Known->isZero() ? 2 : 1]);
    Value *Then = value(Operands[1]);
    return B.CreateSelect(If, Then, value(Operands[2]));
  }
  Value *Left = value(Operands[0]);
  return binary(B, E.kind(), Left, value(Operands[1]));
}

Value *IndexEmitter::condition(const Expr &E) {
  if (!isTruthValue(E.kind()))
    return B.CreateIsNotNull(value(E));
  const std::vector<Expr> &Operands = E.operands();
  if (E.kind() != Kind::And && E.kind() != Kind::Or) {
    Value *Left = value(Operands[0]);
    return binary(B, E.kind(), Left, value(Operands[1]));
  }
  Value *Left = condition(Operands[0]);
  Value *Right = condition(Operands[1]);
  bool IsAnd = E.kind() == Kind::And;
  if (isa<ConstantInt>(Left) || isa<ConstantInt>(Right))
    return IsAnd ? both(B, Left, Right) : either(B, Left, Right);
  return IsAnd ? B.CreateLogicalAnd(Left, Right)
               : B.CreateLogicalOr(Left, Right);
}

Value *IndexEmitter::saturated(const Expr &E) {
  const std::vector<Expr> &Operands = E.operands();
  if (Operands.empty())
    return value(E);
  Value *Left = saturated(Operands[0]);
  Value *Right = saturated(Operands[1]);
  switch (E.kind()) {
  case Kind::Add:
    return B.CreateBinaryIntrinsic(Intrinsic::sadd_sat, Left, Right);
  case Kind::Sub:
    return B.CreateBinaryIntrinsic(Intrinsic::ssub_sat, Left, Right);
  case Kind::Mul:
    return B.CreateIntrinsic(Intrinsic::smul_fix_sat, {Type},
                             {Left, Right, B.getInt32(0)});
  case Kind::Select: {
    Value *Else = saturated(Operands[2]);
    return B.CreateSelect(asTruth(B, Left), Right, Else);
  }
  case Kind::And:
  case Kind::Or:
    Left = asTruth(B, Left);
    return B.CreateZExt(
        (E.kind() == Kind::And ? both : either)(B, Left, asTruth(B, Right)),
        Type);
  default:
    return B.CreateZExt(binary(B, E.kind(), Left, Right), Type);
  }
}

unsigned IndexEmitter::depth(const Expr &E) const {
  unsigned Depth = E.kind() == Kind::Variable ? find(E.name()).Depth : 0;
  for (const Expr &Operand : E.operands())
    Depth = std::max(Depth, depth(Operand));
  return Depth;
}

void IndexEmitter::Sum::add(const Sum &Other, uint64_t Factor) {
  Constant += Other.Constant * Factor;
  for (const Term &New : Other.Terms) {
    auto *Old =
        find_if(Terms, [&](const Term &T) { return T.Atom == New.Atom; });
    if (Old == Terms.end())
      Old = Terms.insert(
          find_if(Terms, [&](const Term &T) { return T.Depth > New.Depth; }),
          {New.Atom, 0, New.Depth});
    Old->Factor += New.Factor * Factor;
    if (Old->Factor == 0)
      Terms.erase(Old);
  }
}

IndexEmitter::Sum IndexEmitter::atom(Value *V, unsigned Depth) {
  if (auto *Known = dyn_cast<ConstantInt>(V))
    return {{}, static_cast<uint64_t>(Known->getSExtValue())};
  return {{{V, 1, Depth}}, 0};
}

IndexEmitter::Sum IndexEmitter::expand(const Expr &E) {
  if (E.kind() == Kind::Variable)
    return find(E.name()).Expanded;
  if (canOverflow(E.kind())) {
    Sum Left = expand(E.operands()[0]);
    Sum Right = expand(E.operands()[1]);
    if (E.kind() != Kind::Mul) {
      Left.add(Right, E.kind() == Kind::Add ? 1 : -1);
      return Left;
    }
    if (Right.Terms.empty())
      std::swap(Left, Right);
    if (Left.Terms.empty()) {
      Sum Scaled;
      Scaled.add(Right, Left.Constant);
      return Scaled;
    }
  }
  return atom(value(E), depth(E));
}

Value *IndexEmitter::address(Value *Base, const Expr &Offset) {
  Sum Parts = expand(Offset);
  // Alias analysis follows only a few GEPs, so use just two: one for the
  // innermost terms and one for the rest.
  Value *Groups[2] = {};
  for (const Term &T : Parts.Terms) {
    Value *Part = B.CreateSExt(T.Atom, B.getInt64Ty());
    if (T.Factor != 1)
      Part = B.CreateMul(Part, B.getInt64(T.Factor));
    Value *&Group = Groups[T.Depth == Parts.Terms.back().Depth];
    Group = Group ? B.CreateAdd(Group, Part) : Part;
  }
  for (Value *Group : Groups)
    if (Group)
      Base = B.CreatePtrAdd(Base, Group);
  return Parts.Constant ? B.CreatePtrAdd(Base, B.getInt64(Parts.Constant))
                        : Base;
}

Checked CheckedEmitter::apply(Kind Operation, ArrayRef<Checked> Operands) {
  Checked Left = Operands[0], Right = Operands[1];
  auto Wide = [&](Checked C) { return B.CreateZExt(C.Value, B.getInt64Ty()); };
  // The overflow of C, which counts only if `If == When`.
  auto OverflowOf = [&](Checked C, Value *If, bool When) -> Value * {
    if (C.Overflow == B.getFalse())
      return C.Overflow;
    return both(B, When ? If : B.CreateNot(If), C.Overflow);
  };
  if (Operation == Kind::Select) {
    Value *If = asTruth(B, Left.Value);
    Value *Overflow = either(B, Left.Overflow, OverflowOf(Right, If, true));
    Overflow = either(B, Overflow, OverflowOf(Operands[2], If, false));
    Value *Then = Wide(Right);
    return {B.CreateSelect(If, Then, Wide(Operands[2])), Overflow};
  }
  if (Operation == Kind::And || Operation == Kind::Or) {
    bool IsAnd = Operation == Kind::And;
    Value *First = asTruth(B, Left.Value);
    return {(IsAnd ? both : either)(B, First, asTruth(B, Right.Value)),
            either(B, Left.Overflow, OverflowOf(Right, First, IsAnd))};
  }
  Value *Overflow = either(B, Left.Overflow, Right.Overflow);
  Value *First = Wide(Left);
  if (!canOverflow(Operation))
    return {binary(B, Operation, First, Wide(Right)), Overflow};
  Checked Result = withOverflow(B, Operation, First, Wide(Right));
  return {Result.Value, either(B, Overflow, Result.Overflow)};
}

Checked CheckedEmitter::evaluate(const Expr &E) {
  if (std::optional<int64_t> Constant = E.constant())
    return {B.getInt64(*Constant), B.getFalse()};
  if (E.kind() == Kind::Variable) {
    auto Found = Variables.find(E.name());
    if (Found == Variables.end())
      throw InternalError("no parameter is named " + E.name());
    return {Found->second, B.getFalse()};
  }
  SmallVector<Checked, 3> Operands;
  std::vector<Value *> Key;
  for (const Expr &Operand : E.operands()) {
    Operands.push_back(evaluate(Operand));
    append_values(Key, Operands.back().Value, Operands.back().Overflow);
  }
  auto [Entry, IsNew] = Known.try_emplace({E.kind(), std::move(Key)});
  if (IsNew)
    Entry->second = apply(E.kind(), Operands);
  return Entry->second;
}

Checked CheckedEmitter::value(const Expr &E) {
  Checked Result = evaluate(E);
  return {B.CreateZExt(Result.Value, B.getInt64Ty()), Result.Overflow};
}

Checked CheckedEmitter::condition(const Expr &E) {
  Checked Result = evaluate(E);
  return {asTruth(B, Result.Value), Result.Overflow};
}

} // namespace accel
