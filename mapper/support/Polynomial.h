// Expressions in a normal form, for comparing addresses and reading off steps.

#ifndef ACCEL_MAPPER_SUPPORT_POLYNOMIAL_H
#define ACCEL_MAPPER_SUPPORT_POLYNOMIAL_H

#include "accel/mapper/Expr.h"
#include "support/Algorithms.h"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace accel {

using NameSet = std::set<std::string>;

/// Whether \p Value uses any of \p Variables.
bool mentions(const Expr &Value, const NameSet &Variables);

/// A sum of products of atoms: variables, and operations other than +, - and *.
class Polynomial {
public:
  struct Atom {
    std::string Text;
    Expr Value;

    bool operator==(const Atom &Other) const { return Text == Other.Text; }
    auto operator<=>(const Atom &Other) const { return Text <=> Other.Text; }
  };
  /// Sorted.
  using Monomial = std::vector<Atom>;

  Polynomial() = default;
  explicit Polynomial(const Expr &Value);

  Expr expr() const;
  /// The terms but the constant one, with coefficients that are not 0.
  const std::map<Monomial, int64_t> &terms() const { return Terms; }
  int64_t constant() const { return Constant; }
  /// The coefficient of a variable, unless it also occurs in another term.
  std::optional<int64_t> slope(const std::string &Variable) const;

private:
  void add(const Expr &Value, int64_t Scale);
  void add(Monomial Product, int64_t Coefficient);

  std::map<Monomial, int64_t> Terms;
  int64_t Constant = 0;
};

/// \p Value with like terms collected, and its constant last.
inline Expr normalize(const Expr &Value) { return Polynomial(Value).expr(); }

/// A variable that takes Size consecutive values.
struct Span {
  std::string Variable;
  Expr First;
  int64_t Size = 1;
};
/// Outermost first: a span may start at a function of the earlier variables.
using Spans = std::vector<Span>;

/// The values that \p Value takes in \p Over, if it is linear there. The
/// result names no variable.
std::optional<Span> spanOf(const Expr &Value, const Spans &Over);

/// A condition that implies \p Condition at every point of \p Over.
Expr throughout(const Expr &Condition, const Spans &Over);

} // namespace accel

#endif
