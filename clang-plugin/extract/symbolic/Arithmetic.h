// C's integer arithmetic on symbolic values.
//
// A value is a polynomial over the integers, which C's wrapping types only
// equal modulo their size. Where the difference matters, the result carries a
// NoWrapCondition. That becomes an assumption only if the value is used in a
// subscript or in control flow.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_SYMBOLIC_ARITHMETIC_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_SYMBOLIC_ARITHMETIC_H

#include "extract/Model.h"

#include "clang/AST/ASTContext.h"

namespace accel::extract {

/// A result that cannot be expressed is a new symbol: a parameter if the
/// operands are invariant, and otherwise data with what bounds are known.
class Arithmetic {
public:
  /// Results are valid in \p Where, which may change between calls.
  Arithmetic(clang::ASTContext &Context, SymbolTable &Symbols,
             const isl::set &Where)
      : Context(Context), Symbols(Symbols), Where(Where) {}

  Value constant(const llvm::APSInt &Number) const;
  Value unknown(clang::QualType Type);
  /// A new data symbol in [Low, High].
  Value between(const Polynomial &Low, const Polynomial &High);
  Value parameter(const std::string &Key, const HostValue &Host);
  Condition unknownCondition();

  /// Resolves wrap-around, so that the result equals its polynomial: by a
  /// proof, a no-wrap condition, a modulus or a new data symbol.
  Value unwrapped(Value Operand, clang::QualType Type);
  Value convert(Value Operand, clang::QualType From, clang::QualType To);
  /// An arithmetic or bitwise operator. Both operands have \p Type, except
  /// that a shift's count is unwrapped.
  Value binary(clang::BinaryOperatorKind Opcode, const Value &Left,
               const Value &Right, clang::QualType Type);
  Condition compare(clang::BinaryOperatorKind Opcode, Value Left, Value Right,
                    clang::QualType Type);
  Condition isTrue(const Value &Operand, clang::QualType Type);
  Value select(const Condition &Test, const Value &Then, const Value &Else,
               clang::QualType Type);
  /// Coalesces \p Test, or replaces it by an unknown condition if it has too
  /// many pieces.
  Condition simplified(Condition Test);

  /// Whether \p Margin is never negative.
  bool isProven(const Polynomial &Margin);
  /// Whether `x += 1` can wrap, rather than being undefined.
  bool stepMayWrap(clang::QualType Type) const;
  /// Values that are all nonnegative if a counter reaches \p Next without
  /// wrapping.
  std::vector<Polynomial> stepMargins(const Polynomial &Next,
                                      clang::QualType Type) const;

  /// The expression being computed, for the message of a failed assumption.
  const clang::Expr *Subject = nullptr;
  /// Set while a loop's condition is evaluated, when nothing bounds its
  /// dimension yet.
  bool InLoopCondition = false;

private:
  /// A type of up to this many bits bounds a subscript usefully by its range
  /// alone.
  static constexpr unsigned NarrowBits = 16;
  /// More pieces than this make a value, or a condition on data, unknown.
  static constexpr unsigned MaxPieces = 12;
  /// A multiplier this large suggests a hash, which is meant to wrap.
  static constexpr unsigned HashBits = 20;

  static bool isSigned(clang::QualType Type) {
    return Type->isSignedIntegerOrEnumerationType();
  }

  // Arithmetic.cpp
  bool wraps(clang::QualType Type) const;
  std::pair<Polynomial, Polynomial> rangeOf(clang::QualType Type) const;
  NoWrapCondition noWrapCondition(const Polynomial &Margin,
                                  const std::string &Failure) const;
  Value fromFunction(const isl::pw_aff &Function, clang::QualType Type);
  bool mayOverflow(const Polynomial &Poly) const;
  void assumeNonNegative(Value &Result, const Polynomial &Margin,
                         const std::string &Failure);

  // Operators.cpp
  std::optional<Value> multiply(const Value &Left, const Value &Right,
                                clang::QualType Type);
  std::optional<Value> divide(const Value &Left, int64_t Divisor,
                              bool RoundDown, clang::QualType Type);
  std::optional<Value> remainder(const Value &Left, const Value &Right,
                                 clang::QualType Type);
  std::optional<Value> quotient(const Polynomial &Dividend,
                                const Polynomial &Divisor);
  std::optional<Value> merge(clang::BinaryOperatorKind Opcode,
                             const Value &Left, const Value &Right,
                             clang::QualType Type);
  Polynomial recombined(Polynomial Sum) const;
  bool isSeeded(const Polynomial &Dividend, const Polynomial &Divisor) const;
  std::optional<Value> periodic(const Polynomial &Index,
                                const Polynomial &Period);
  std::optional<Value> mask(const Value &Left, const Value &Right,
                            clang::QualType Type);
  std::optional<Value> tryBinary(clang::BinaryOperatorKind Opcode, Value &Left,
                                 Value &Right, clang::QualType Type);
  Value enclosed(const Polynomial &Left, const Polynomial &Right,
                 clang::QualType Type);

  // Conditions.cpp
  std::optional<Condition> rangeTest(clang::BinaryOperatorKind Opcode,
                                     const Value &Index, const Value &Limit,
                                     clang::QualType Type);
  std::optional<Condition> strideTest(clang::BinaryOperatorKind Opcode,
                                      const Polynomial &Margin);

  clang::ASTContext &Context;
  SymbolTable &Symbols;
  const isl::set &Where;
  /// A data symbol that stands for `Dividend / Divisor` or
  /// `Dividend % Divisor`.
  struct Division {
    Polynomial Dividend;
    Polynomial Divisor;
    Symbol Result = 0;
  };
  std::vector<Division> Quotients;
  std::vector<Division> Remainders;
};

} // namespace accel::extract

#endif
