// Polynomials with integer coefficients over numbered symbols.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_SYMBOLIC_POLYNOMIAL_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_SYMBOLIC_POLYNOMIAL_H

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace accel::extract {

using Symbol = unsigned;
/// A product of symbols, in ascending order. Empty for 1.
using Monomial = std::vector<Symbol>;

/// Arithmetic throws a Refusal if a coefficient overflows.
class Polynomial {
public:
  Polynomial(int64_t Constant = 0) : Polynomial({}, Constant) {}
  Polynomial(Monomial Product, int64_t Coefficient);
  static Polynomial symbol(Symbol Which) { return {{Which}, 1}; }

  /// No coefficient is 0.
  const std::map<Monomial, int64_t> &terms() const { return Terms; }
  std::optional<int64_t> constant() const;
  int64_t constantTerm() const;
  /// A term of the highest degree. The polynomial must not be 0.
  std::pair<Monomial, int64_t> leadingTerm() const;
  size_t degree() const;
  /// The greatest common divisor of the coefficients.
  int64_t content() const;
  /// Whether every coefficient is below 2^Bits in magnitude.
  bool fitsIn(unsigned Bits) const;
  /// The coefficient of \p Which, which must occur with degree at most 1.
  Polynomial coefficientOf(Symbol Which) const;

  /// Long division. Terms that the leading term of \p Divisor does not divide
  /// are left to the remainder.
  Polynomial quotient(const Polynomial &Divisor) const;
  std::optional<Polynomial> exactQuotient(const Polynomial &Divisor) const;

  friend Polynomial operator+(Polynomial A, const Polynomial &B);
  friend Polynomial operator-(const Polynomial &A, const Polynomial &B);
  friend Polynomial operator*(const Polynomial &A, const Polynomial &B);
  auto operator<=>(const Polynomial &) const = default;

private:
  void add(const Monomial &Product, int64_t Coefficient);

  std::map<Monomial, int64_t> Terms;
};

} // namespace accel::extract

#endif
