// The symbols of a region's integer expressions, and the assumptions about
// them.
//
// A symbol is a loop's dimension, a parameter that the host computes on entry,
// data that is unknown until the region runs, or a piecewise affine function of
// those.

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
  /// Whether the overlap test of another array already shows that no pointer
  /// does.
  bool IsCovered = false;
  /// For a load that could fault: the path conditions under which the region
  /// makes it.
  std::vector<isl::set> LoadedIn;
  /// For a load of a member `p->m`: the parameter that is `p`.
  std::optional<Symbol> Holder;
};

/// A symbolic value equals the C value only if `Margin >= 0` throughout
/// `Where`.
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
    /// Varies: it can change while the region runs. IsData: it is not a
    /// function of the loops' dimensions and the parameters.
    bool Varies = false;
    bool IsData = false;
    /// Bounds that restrict a subscript that uses it, in terms of earlier
    /// symbols.
    std::optional<isl::set> Range;
    /// Bounds, such as those of `int`, that are too wide for Range but help
    /// proofs.
    std::optional<isl::set> Limits;
    std::optional<HostValue> Host;
    /// For a parameter that stands for a product, its factors.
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
  /// \p Poly, which must be affine, as an isl function. Each product of
  /// parameters becomes a new parameter.
  isl::pw_aff function(const Polynomial &Poly);
  /// \p Poly with those products written out again.
  Polynomial expanded(const Polynomial &Poly) const;
  /// \p Poly as an expression for the host. It must not vary.
  Expr formula(const Polynomial &Poly);
  /// \p Formula in the user's names.
  std::string spelling(const Expr &Formula) const;

  isl::set all() const { return All; }
  isl::set none() const { return isl::set::empty(All.space()); }
  isl::set atLeast(const Polynomial &A, const Polynomial &B);
  isl::set below(const Polynomial &A, const Polynomial &B);
  /// Whether \p Set is empty, given the symbols' bounds and the assumptions.
  bool never(const isl::set &Set) const;
  /// Projects the data out of \p Set; forSomeInstance also projects out the
  /// loops' dimensions.
  isl::set forSomeData(const isl::set &Set) const;
  isl::set forSomeInstance(const isl::set &Set) const;
  /// Whether every run that has an instance in \p Where has one in \p Part too.
  bool isInevitable(const isl::set &Part, const isl::set &Where) const;
  /// Bounds on \p Poly in \p Where, if its symbols have some.
  std::optional<std::pair<Expr, Expr>> bounds(const Polynomial &Poly,
                                              const isl::set &Where);

  /// Assumes that no instance is in \p Violation. The original code runs if one
  /// is.
  void exclude(const isl::set &Violation, const std::string &Failure);
  /// Assumes that \p Test is true, or that no instance is in \p Where.
  void require(const Expr &Test, const isl::set &Where,
               const std::string &Failure);
  /// Turns the no-wrap conditions of a value that is used in \p Where into
  /// assumptions.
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
