// Construction, folding and printing of integer expressions.

#include "accel/mapper/Expr.h"

#include <algorithm>
#include <utility>

namespace accel {

using Kind = Expr::Kind;

struct Expr::Node {
  Kind Operation = Kind::Constant;
  int64_t Value = 0;
  std::string Name;
  std::vector<Expr> Operands;
};

Expr::Expr(Node Contents)
    : Root(std::make_shared<const Node>(std::move(Contents))) {}
Expr::Expr(int64_t Value) : Expr(Node{Kind::Constant, Value, {}, {}}) {}

Expr Expr::variable(std::string Name) {
  return Expr(Node{Kind::Variable, 0, std::move(Name), {}});
}

Kind Expr::kind() const { return Root->Operation; }
const std::string &Expr::name() const { return Root->Name; }
const std::vector<Expr> &Expr::operands() const { return Root->Operands; }

std::optional<int64_t> Expr::constant() const {
  return kind() == Kind::Constant ? std::optional(Root->Value) : std::nullopt;
}

bool Expr::operator==(const Expr &Other) const {
  return Root == Other.Root ||
         (kind() == Other.kind() && Root->Value == Other.Root->Value &&
          name() == Other.name() && operands() == Other.operands());
}

/// The value of a binary operation, unless it overflows or is undefined.
static std::optional<int64_t> evaluate(Kind Operation, int64_t A, int64_t B) {
  int64_t Result = 0;
  auto UnlessOverflow = [&](bool Overflow) {
    return Overflow ? std::nullopt : std::optional(Result);
  };
  switch (Operation) {
  case Kind::Add:
    return UnlessOverflow(__builtin_add_overflow(A, B, &Result));
  case Kind::Sub:
    return UnlessOverflow(__builtin_sub_overflow(A, B, &Result));
  case Kind::Mul:
    return UnlessOverflow(__builtin_mul_overflow(A, B, &Result));
  case Kind::FloorDiv:
    return B > 0 ? std::optional(A / B - (A % B < 0)) : std::nullopt;
  case Kind::Div:
    return B > 0 ? std::optional(A / B) : std::nullopt;
  case Kind::Rem:
    return B > 0 ? std::optional(A % B) : std::nullopt;
  case Kind::Min:
    return std::min(A, B);
  case Kind::Max:
    return std::max(A, B);
  case Kind::Equal:
    return A == B;
  case Kind::Less:
    return A < B;
  case Kind::LessEqual:
    return A <= B;
  case Kind::And:
    return A && B;
  case Kind::Or:
    return A || B;
  default:
    return std::nullopt;
  }
}

static bool isTruthValue(const Expr &E) {
  return E.kind() >= Kind::Equal && E.kind() <= Kind::Or;
}

/// Folds `Known && Other` or `Known || Other`, if Known is a constant.
static std::optional<Expr> foldLogical(Kind Operation, const Expr &Known,
                                       const Expr &Other) {
  if (!Known.constant())
    return std::nullopt;
  bool Absorbing = Operation == Kind::Or;
  if (!Known.is(0) == Absorbing)
    return Expr(Absorbing);
  return isTruthValue(Other) ? std::optional(Other) : std::nullopt;
}

static std::optional<Expr> foldBinary(Kind Operation, const Expr &A,
                                      const Expr &B) {
  std::optional<int64_t> Left = A.constant(), Right = B.constant();
  if (Left && Right)
    return evaluate(Operation, *Left, *Right);
  switch (Operation) {
  case Kind::Add:
    if (Left)
      return B + A;
    [[fallthrough]];
  case Kind::Sub:
    if (B.is(0))
      return A;
    if (Operation == Kind::Sub && A == B)
      return 0;
    // (x + c) + d is x + (c + d).
    if (Right && A.kind() == Kind::Add)
      if (std::optional<int64_t> Inner = A.operands()[1].constant())
        if (std::optional<int64_t> Sum = evaluate(Operation, *Inner, *Right))
          return A.operands()[0] + *Sum;
    break;
  case Kind::Mul:
    if (Right)
      return B * A;
    if (A.is(0) || A.is(1))
      return A.is(0) ? A : B;
    break;
  case Kind::FloorDiv:
  case Kind::Div:
  case Kind::Rem:
    if (B.is(1))
      return Operation == Kind::Rem ? 0 : A;
    break;
  case Kind::Min:
  case Kind::Max:
    if (A == B)
      return A;
    break;
  case Kind::And:
  case Kind::Or:
    return Left ? foldLogical(Operation, A, B) : foldLogical(Operation, B, A);
  default:
    break;
  }
  return std::nullopt;
}

Expr Expr::make(Kind Operation, std::vector<Expr> Operands) {
  if (Operation == Kind::Select) {
    if (Operands[0].constant() || Operands[1] == Operands[2])
      return Operands[Operands[0].is(0) ? 2 : 1];
  } else if (auto Folded = foldBinary(Operation, Operands[0], Operands[1])) {
    return *Folded;
  }
  return Expr(Node{Operation, 0, {}, std::move(Operands)});
}

Expr Expr::substitute(
    const std::function<std::optional<Expr>(const std::string &)> &Lookup)
    const {
  if (kind() == Kind::Constant)
    return *this;
  if (kind() == Kind::Variable)
    return Lookup(name()).value_or(*this);
  std::vector<Expr> Replaced;
  for (const Expr &Operand : operands())
    Replaced.push_back(Operand.substitute(Lookup));
  return make(kind(), std::move(Replaced));
}

void Expr::collectVariables(std::set<std::string> &Names) const {
  if (kind() == Kind::Variable)
    Names.insert(name());
  for (const Expr &Operand : operands())
    Operand.collectVariables(Names);
}

namespace {
/// An operator's spelling, and how tightly it binds; 0 for a call.
struct Syntax {
  const char *Spelling;
  int Precedence;
};
} // namespace

static Syntax syntaxOf(Kind Operation) {
  static constexpr Syntax Table[] = {
      {"", 0},   {"", 0},   {"+", 6},   {"-", 6},   {"*", 7},  {"floordiv", 0},
      {"/", 7},  {"%", 7},  {"min", 0}, {"max", 0}, {"==", 4}, {"<", 5},
      {"<=", 5}, {"&&", 3}, {"||", 2},  {"?", 1}};
  return Table[static_cast<int>(Operation)];
}

/// Prints \p E, in parentheses if it binds less tightly than \p Least.
static std::string print(const Expr &E, int Least) {
  if (std::optional<int64_t> Value = E.constant())
    return std::to_string(*Value);
  if (E.kind() == Kind::Variable)
    return E.name();
  auto [Spelling, Precedence] = syntaxOf(E.kind());
  const std::vector<Expr> &Operands = E.operands();
  if (Precedence == 0)
    return Spelling + ("(" + print(Operands[0], 0)) + ", " +
           print(Operands[1], 0) + ")";
  std::string Text = E.kind() == Kind::Select
                         ? print(Operands[0], 2) + " ? " +
                               print(Operands[1], 2) + " : " +
                               print(Operands[2], 1)
                         : print(Operands[0], Precedence) + " " + Spelling +
                               " " + print(Operands[1], Precedence + 1);
  return Precedence < Least ? "(" + Text + ")" : Text;
}

std::string Expr::str() const { return print(*this, 0); }

Expr operator+(const Expr &A, const Expr &B) {
  return Expr::make(Kind::Add, {A, B});
}
Expr operator-(const Expr &A, const Expr &B) {
  return Expr::make(Kind::Sub, {A, B});
}
Expr operator*(const Expr &A, const Expr &B) {
  return Expr::make(Kind::Mul, {A, B});
}
Expr operator/(const Expr &A, const Expr &B) {
  return Expr::make(Kind::Div, {A, B});
}
Expr operator%(const Expr &A, const Expr &B) {
  return Expr::make(Kind::Rem, {A, B});
}
Expr operator&&(const Expr &A, const Expr &B) {
  return Expr::make(Kind::And, {A, B});
}
Expr operator||(const Expr &A, const Expr &B) {
  return Expr::make(Kind::Or, {A, B});
}
Expr floorDiv(const Expr &A, const Expr &B) {
  return Expr::make(Kind::FloorDiv, {A, B});
}
Expr min(const Expr &A, const Expr &B) { return Expr::make(Kind::Min, {A, B}); }
Expr max(const Expr &A, const Expr &B) { return Expr::make(Kind::Max, {A, B}); }
Expr equal(const Expr &A, const Expr &B) {
  return Expr::make(Kind::Equal, {A, B});
}
Expr less(const Expr &A, const Expr &B) {
  return Expr::make(Kind::Less, {A, B});
}
Expr lessEqual(const Expr &A, const Expr &B) {
  return Expr::make(Kind::LessEqual, {A, B});
}
Expr operator!(const Expr &A) { return equal(A, 0); }
Expr ceilDiv(const Expr &A, const Expr &B) { return floorDiv(A + (B - 1), B); }
Expr select(const Expr &Condition, const Expr &Then, const Expr &Else) {
  return Expr::make(Kind::Select, {Condition, Then, Else});
}

} // namespace accel
