// Polynomials with integer coefficients over numbered symbols.

#include "extract/symbolic/Polynomial.h"

#include "extract/Refusal.h"

#include <algorithm>
#include <iterator>
#include <limits>
#include <numeric>

namespace accel::extract {

[[noreturn]] static void refuseOverflow() {
  throw Refusal{{}, "a subscript or a bound does not fit in 64 bits"};
}

Polynomial::Polynomial(Monomial Product, int64_t Coefficient) {
  if (Coefficient != 0)
    Terms.emplace(std::move(Product), Coefficient);
}

void Polynomial::add(const Monomial &Product, int64_t Coefficient) {
  int64_t &Sum = Terms[Product];
  if (__builtin_add_overflow(Sum, Coefficient, &Sum))
    refuseOverflow();
  if (Sum == 0)
    Terms.erase(Product);
}

std::optional<int64_t> Polynomial::constant() const {
  if (Terms.size() > Terms.count({}))
    return std::nullopt;
  return constantTerm();
}

int64_t Polynomial::constantTerm() const {
  auto Found = Terms.find({});
  return Found == Terms.end() ? 0 : Found->second;
}

std::pair<Monomial, int64_t> Polynomial::leadingTerm() const {
  return *std::ranges::max_element(Terms, {}, [](const auto &Term) {
    return std::pair(Term.first.size(), Term.first);
  });
}

size_t Polynomial::degree() const {
  return Terms.empty() ? 0 : leadingTerm().first.size();
}

int64_t Polynomial::content() const {
  int64_t Divisor = 0;
  for (const auto &[Product, Coefficient] : Terms) {
    if (Coefficient == std::numeric_limits<int64_t>::min())
      refuseOverflow();
    Divisor = std::gcd(Divisor, Coefficient);
  }
  return Divisor;
}

bool Polynomial::fitsIn(unsigned Bits) const {
  int64_t Limit = int64_t{1} << Bits;
  return std::ranges::all_of(Terms, [&](const auto &Term) {
    return -Limit < Term.second && Term.second < Limit;
  });
}

/// \p Product without the factors of \p Divisor, if it has them all.
static std::optional<Monomial> divide(const Monomial &Product,
                                      const Monomial &Divisor) {
  if (!std::ranges::includes(Product, Divisor))
    return std::nullopt;
  Monomial Rest;
  std::ranges::set_difference(Product, Divisor, std::back_inserter(Rest));
  return Rest;
}

Polynomial Polynomial::coefficientOf(Symbol Which) const {
  Polynomial Result;
  for (const auto &[Product, Coefficient] : Terms)
    if (std::optional<Monomial> Rest = divide(Product, {Which}))
      Result.add(*Rest, Coefficient);
  return Result;
}

Polynomial Polynomial::quotient(const Polynomial &Divisor) const {
  auto [Leading, Scale] = Divisor.leadingTerm();
  Polynomial Result;
  Polynomial Rest = *this;
  while (!Rest.Terms.empty()) {
    auto [Product, Coefficient] = Rest.leadingTerm();
    std::optional<Monomial> Factor = divide(Product, Leading);
    if (Factor && (Scale == -1 || Coefficient % Scale == 0)) {
      Polynomial Term = Scale == -1 ? 0 - Polynomial(*Factor, Coefficient)
                                    : Polynomial(*Factor, Coefficient / Scale);
      Result = Result + Term;
      Rest = Rest - Term * Divisor;
    } else {
      Rest.Terms.erase(Product);
    }
  }
  return Result;
}

std::optional<Polynomial>
Polynomial::exactQuotient(const Polynomial &Divisor) const {
  if (Divisor.Terms.empty())
    return std::nullopt;
  Polynomial Result = quotient(Divisor);
  return Result * Divisor == *this ? std::optional(Result) : std::nullopt;
}

Polynomial operator+(Polynomial A, const Polynomial &B) {
  for (const auto &[Product, Coefficient] : B.Terms)
    A.add(Product, Coefficient);
  return A;
}

Polynomial operator-(const Polynomial &A, const Polynomial &B) {
  return A + B * -1;
}

Polynomial operator*(const Polynomial &A, const Polynomial &B) {
  Polynomial Result;
  for (const auto &[Left, LeftCoefficient] : A.Terms)
    for (const auto &[Right, RightCoefficient] : B.Terms) {
      Monomial Product;
      std::ranges::merge(Left, Right, std::back_inserter(Product));
      int64_t Coefficient = 0;
      if (__builtin_mul_overflow(LeftCoefficient, RightCoefficient,
                                 &Coefficient))
        refuseOverflow();
      Result.add(Product, Coefficient);
    }
  return Result;
}

} // namespace accel::extract
