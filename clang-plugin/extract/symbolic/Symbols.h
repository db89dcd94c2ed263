// The symbols that a region's integers are made of, and what is assumed of
// them.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_SYMBOLIC_SYMBOLS_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_SYMBOLIC_SYMBOLS_H

#include "accel/mapper/Region.h"
#include "extract/symbolic/Polynomial.h"
#include "extract/symbolic/Sets.h"

#include "clang/AST/Expr.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

#include <deque>
#include <optional>
#include <string>
#include <vector>

namespace accel::extract {

/// How the host computes a parameter.
struct HostValue {
  enum class Source : uint8_t {
    Frame,     ///< `Code`, which the function around the region evaluates.
    Formula,   ///< `Left`, in wrapping arithmetic.
    Operation, ///< `Left Opcode Right` in `Type`; 0 if that is undefined.
    Load,      ///< The `Type` at the address `Left`, which is a parameter.
    Mapped,    ///< accel_mapped_bytes(Left, Right).
  };
  Source From = Source::Formula;
  std::string Spelling;
  /// Null for an address or a formula.
  clang::QualType Type;
  clang::Expr *Code = nullptr;
  clang::BinaryOperatorKind Opcode = clang::BO_Add;
  Expr Left;
  Expr Right;

  /// For a load: whether a pointer could reach what it reads.
  bool Aliased = false;
  /// Whether the test of another array already shows that none does.
  bool IsCovered = false;
  /// For a load that could fault: the places where the region makes it.
  std::vector<isl::set> LoadedIn;
  /// For a load of a member `p->m`: the parameter that is `p`.
  std::optional<Symbol> Holder;
};

/// A value is right only if `Margin` is not negative anywhere in `Where`.
struct NoWrapCondition {
  Polynomial Margin;
  isl::set Where;
  std::string Failure;
};
using NoWrapConditions = std::vector<NoWrapCondition>;

/// Appends those of \p More that \p Pending lacks.
void addConditions(NoWrapConditions &Pending, const NoWrapConditions &More);

class SymbolTable {
public:
  struct Entry {
    /// Empty for a piecewise symbol, which stands for `Function`.
    std::string Name;
    isl::pw_aff Function;
    /// Whether it can change while the region runs, and whether the loop
    /// dimensions and the parameters leave it open.
    bool Varies = false;
    bool IsData = false;
    /// What bounds a subscript that uses it, in terms of earlier symbols.
    std::optional<isl::set> Range;
    /// Bounds that are too wide for that, but good for proofs.
    std::optional<isl::set> Limits;
    std::optional<HostValue> Host;
    /// For a parameter that stands for a product, that.
    Monomial Factors;
  };

  explicit SymbolTable(isl::ctx Context);

  Entry &operator[](Symbol Which) { return Entries[Which]; }
  Symbol named(const std::string &Name) const { return ByName.at(Name); }
  unsigned size() const { return Entries.size(); }
  /// A name like \p Spelling that isl can read and nothing else has.
  std::string uniqueName(llvm::StringRef Spelling);

  Symbol dimension();
  Symbol data();
  /// The parameter with this key, which is made if it is new.
  Symbol parameter(const std::string &Key, HostValue Host);
  Polynomial computed(const Expr &Formula);
  Polynomial piecewise(const isl::pw_aff &Function);

  bool varies(const Polynomial &Poly) const;
  bool isData(const Polynomial &Poly) const;
  bool isData(const isl::set &Set) const;
  /// The symbols of \p Poly that vary.
  std::vector<Symbol> variables(const Polynomial &Poly) const;
  /// Whether no symbol that varies is multiplied by another symbol.
  bool isAffine(const Polynomial &Poly) const;
  /// Products of parameters become parameters. \p Poly must be affine.
  isl::pw_aff function(const Polynomial &Poly);
  /// \p Poly with those products written out again.
  Polynomial expanded(const Polynomial &Poly) const;
  /// \p Poly must not vary.
  Expr formula(const Polynomial &Poly);
  /// In the user's names.
  std::string spelling(const Expr &Formula) const;

  isl::set all() const { return All; }
  isl::set none() const { return isl::set::empty(All.space()); }
  isl::set atLeast(const Polynomial &A, const Polynomial &B);
  isl::set below(const Polynomial &A, const Polynomial &B);
  /// Whether \p Set is empty, given the symbols' bounds and the assumptions.
  bool never(const isl::set &Set) const;
  /// Where \p Set holds for some data, and for some iteration too.
  isl::set forSomeData(const isl::set &Set) const;
  isl::set forSomeInstance(const isl::set &Set) const;
  /// Whether every run that gets into \p Where also gets into \p Part.
  bool isInevitable(const isl::set &Part, const isl::set &Where) const;
  /// Bounds on \p Poly in \p Where, if its symbols have some.
  std::optional<std::pair<Expr, Expr>> bounds(const Polynomial &Poly,
                                              const isl::set &Where);

  /// Has the original code run if any instance is in \p Violation.
  void exclude(const isl::set &Violation, const std::string &Failure);
  /// Likewise unless \p Test is true or no instance is in \p Where.
  void require(const Expr &Test, const isl::set &Where,
               const std::string &Failure);
  /// Turns the needs of a value that is used in \p Where into assumptions.
  void commit(const NoWrapConditions &Pending, const isl::set &Where);
  const std::vector<Assumption> &assumptions() const { return Assumptions; }

private:
  Symbol add(Entry New);
  isl::set withBounds(isl::set Set, bool WithLimits) const;

  isl::set All;
  /// The assumptions that are convex.
  isl::set Assumed;
  std::deque<Entry> Entries;
  llvm::StringMap<Symbol> ByName;
  llvm::StringMap<Symbol> ByKey;
  llvm::StringSet<> TakenNames;
  std::vector<Assumption> Assumptions;
};

} // namespace accel::extract

#endif
