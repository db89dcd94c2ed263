// The symbol table, and the region's assumptions.

#include "extract/symbolic/Symbols.h"

#include "extract/Refusal.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <isl/aff.h>

#include <set>
#include <sstream>

namespace accel::extract {

void addConditions(NoWrapConditions &Pending, const NoWrapConditions &More) {
  for (const NoWrapCondition &New : More)
    if (llvm::none_of(Pending, [&](const NoWrapCondition &Old) {
          return Old.Margin == New.Margin && Old.Where.get() == New.Where.get();
        }))
      Pending.push_back(New);
}

SymbolTable::SymbolTable(isl::ctx Context)
    : All(everywhere(Context)), Assumed(All) {}

std::string SymbolTable::uniqueName(llvm::StringRef Spelling) {
  static const llvm::StringSet<> Keywords = {
      "and",      "ceil",    "ceild",    "exists", "false", "floor", "floord",
      "floordiv", "implies", "infinity", "infty",  "max",   "min",   "mod",
      "nan",      "not",     "or",       "rat",    "true"};
  std::string Stem;
  for (char Letter : Spelling.take_front(32))
    if (llvm::isAlpha(Letter) || (llvm::isDigit(Letter) && !Stem.empty()))
      Stem += Letter;
    else if (!Stem.empty() && Stem.back() != '_')
      Stem += '_';
  Stem = Stem.empty() ? "v" : llvm::StringRef(Stem).rtrim('_').str();
  std::string Name = Stem;
  for (unsigned Suffix = 1; Keywords.contains(llvm::StringRef(Name).lower()) ||
                            !TakenNames.insert(Name).second;
       ++Suffix)
    Name = Stem + "_" + std::to_string(Suffix);
  return Name;
}

Symbol SymbolTable::add(Entry New) {
  if (!New.Name.empty()) {
    ByName[New.Name] = Entries.size();
    New.Function = symbolFunction(All.ctx(), New.Name);
  }
  Entry &Added = Entries.emplace_back();
  Added = New;
  return Entries.size() - 1;
}

Symbol SymbolTable::dimension() {
  return add({.Name = "_d" + std::to_string(size()), .Varies = true});
}

Symbol SymbolTable::data() {
  return add(
      {.Name = "_v" + std::to_string(size()), .Varies = true, .IsData = true});
}

Symbol SymbolTable::parameter(const std::string &Key, HostValue Host) {
  // Cut long spellings. They are made of earlier ones, so each round of a hash
  // would double them.
  constexpr size_t Longest = 256;
  if (std::string &Text = Host.Spelling; Text.size() > Longest)
    Text = Text.substr(0, Text.rfind(' ', Longest)) + " ...";
  auto [Found, IsNew] = ByKey.try_emplace(Key, size());
  if (IsNew)
    add({.Name = uniqueName(Host.Spelling), .Host = Host});
  return Found->second;
}

Polynomial SymbolTable::computed(const Expr &Formula) {
  if (std::optional<int64_t> Constant = Formula.constant())
    return *Constant;
  if (Formula.kind() == Expr::Kind::Variable)
    return Polynomial::symbol(named(Formula.name()));
  return Polynomial::symbol(parameter(
      "=" + Formula.str(), {.Spelling = spelling(Formula), .Left = Formula}));
}

/// \p Function as a polynomial, if it is one piece with no division, and its
/// coefficients fit.
static std::optional<Polynomial> asLinear(const isl::pw_aff &Function,
                                          const SymbolTable &Symbols) {
  if (pieceCount(Function) != 1)
    return std::nullopt;
  std::optional<isl::aff> Piece;
  Function.foreach_piece([&](const isl::set &, const isl::multi_aff &Only) {
    Piece = Only.at(0);
  });
  isl_aff *Raw = Piece->get();
  if (isl_aff_dim(Raw, isl_dim_div) > 0)
    return std::nullopt;
  Polynomial Sum;
  auto Add = [&](Monomial Product, const isl::val &Coefficient) {
    bool Fits = Coefficient.is_int() &&
                Coefficient.abs().le(std::numeric_limits<int64_t>::max());
    if (Fits)
      Sum = Sum + Polynomial(std::move(Product), Coefficient.num_si());
    return Fits;
  };
  for (int I = 0; I < isl_aff_dim(Raw, isl_dim_param); ++I)
    if (!Add({Symbols.named(isl_aff_get_dim_name(Raw, isl_dim_param, I))},
             isl::manage(isl_aff_get_coefficient_val(Raw, isl_dim_param, I))))
      return std::nullopt;
  return Add({}, Piece->constant_val()) ? std::optional(Sum) : std::nullopt;
}

Polynomial SymbolTable::piecewise(const isl::pw_aff &Function) {
  if (pieceCount(Function) == 0)
    return 0;
  if (std::optional<Polynomial> Linear = asLinear(Function, *this))
    return *Linear;
  std::ostringstream Key;
  Key << onParameters(Function);
  auto [Found, IsNew] = ByKey.try_emplace(Key.str(), size());
  if (IsNew) {
    Entry New{.Function = Function};
    for (const std::string &Name : symbolsIn(Function)) {
      New.Varies |= Entries[named(Name)].Varies;
      New.IsData |= Entries[named(Name)].IsData;
    }
    add(New);
  }
  return Polynomial::symbol(Found->second);
}

std::vector<Symbol> SymbolTable::variables(const Polynomial &Poly) const {
  std::set<Symbol> Found;
  for (const auto &[Product, Coefficient] : Poly.terms())
    for (Symbol Factor : Product)
      if (Entries[Factor].Varies)
        Found.insert(Factor);
  return {Found.begin(), Found.end()};
}

bool SymbolTable::varies(const Polynomial &Poly) const {
  return !variables(Poly).empty();
}

bool SymbolTable::isData(const Polynomial &Poly) const {
  return llvm::any_of(variables(Poly),
                      [&](Symbol Which) { return Entries[Which].IsData; });
}

bool SymbolTable::isData(const isl::set &Set) const {
  return llvm::any_of(symbolsIn(Set), [&](const std::string &Name) {
    return Entries[named(Name)].IsData;
  });
}

bool SymbolTable::isAffine(const Polynomial &Poly) const {
  return llvm::all_of(Poly.terms(), [&](const auto &Term) {
    return Term.first.size() <= 1 || !varies({Term.first, 1});
  });
}

isl::pw_aff SymbolTable::function(const Polynomial &Poly) {
  isl::pw_aff Sum = constantFunction(All.ctx(), Poly.constantTerm());
  for (const auto &[Product, Coefficient] : Poly.terms()) {
    if (Product.empty())
      continue;
    Polynomial Single = Product.size() == 1 ? Polynomial(Product, 1)
                                            : computed(formula({Product, 1}));
    if (Single.constant()) {
      Sum = Sum.add(function(Single * Coefficient));
      continue;
    }
    Entry &Known = Entries[Single.leadingTerm().first[0]];
    if (Product.size() > 1 && Known.Host->From == HostValue::Source::Formula)
      Known.Factors = Product;
    Sum = Sum.add(Known.Function.scale(Coefficient));
  }
  return Sum;
}

Polynomial SymbolTable::expanded(const Polynomial &Poly) const {
  Polynomial Sum;
  for (const auto &[Product, Coefficient] : Poly.terms()) {
    bool IsProduct =
        Product.size() == 1 && !Entries[Product[0]].Factors.empty();
    Sum = Sum + Polynomial(IsProduct ? Entries[Product[0]].Factors : Product,
                           Coefficient);
  }
  return Sum;
}

Expr SymbolTable::formula(const Polynomial &Poly) {
  Expr Sum = 0;
  for (const auto &[Product, Coefficient] : Poly.terms()) {
    if (Product.empty())
      continue;
    Expr Term = Coefficient;
    for (Symbol Factor : Product) {
      const Entry &Known = Entries[Factor];
      Term = Term * (Known.Name.empty() ? toExpr(Known.Function)
                                        : Expr::variable(Known.Name));
    }
    Sum = Sum + Term;
  }
  return Sum + Poly.constantTerm();
}

std::string SymbolTable::spelling(const Expr &Formula) const {
  return Formula
      .substitute([&](const std::string &Name) {
        return Expr::variable(Entries[named(Name)].Host->Spelling);
      })
      .str();
}

isl::set SymbolTable::atLeast(const Polynomial &A, const Polynomial &B) {
  return nonNegative(function(A - B));
}

isl::set SymbolTable::below(const Polynomial &A, const Polynomial &B) {
  return negative(function(A - B));
}

isl::set SymbolTable::withBounds(isl::set Set, bool WithLimits) const {
  std::set<Symbol> Pending;
  auto Mention = [&](const isl::set &In, Symbol Before) {
    for (const std::string &Name : symbolsIn(In))
      if (named(Name) < Before)
        Pending.insert(named(Name));
  };
  Mention(Set, size());
  while (!Pending.empty()) {
    Symbol Latest = Pending.extract(std::prev(Pending.end())).value();
    const Entry &Known = Entries[Latest];
    if (Known.Range) {
      Set = Set.intersect_params(Known.Range->params());
      Mention(*Known.Range, Latest);
    }
    if (Known.Limits && WithLimits)
      Set = Set.intersect_params(Known.Limits->params());
  }
  return Set;
}

bool SymbolTable::never(const isl::set &Set) const {
  return Set.is_empty() || whereAny(withBounds(Set, /*WithLimits=*/true))
                               .intersect(Assumed)
                               .is_empty();
}

isl::set SymbolTable::forSomeData(const isl::set &Set) const {
  if (!isData(Set))
    return Set;
  isl::set Result = withBounds(Set, /*WithLimits=*/false);
  for (const std::string &Name : symbolsIn(Result))
    if (Entries[named(Name)].IsData)
      Result = eliminate(Result, Name);
  return Result.coalesce();
}

isl::set SymbolTable::forSomeInstance(const isl::set &Set) const {
  isl::set Result = forSomeData(Set);
  for (const std::string &Name : symbolsIn(Result))
    if (Entries[named(Name)].Varies)
      Result = eliminate(Result, Name);
  return Result.coalesce();
}

bool SymbolTable::isInevitable(const isl::set &Part,
                               const isl::set &Where) const {
  return !never(Where) && never(forSomeInstance(Where).subtract(
                              forSomeInstance(Part.intersect(Where))));
}

std::optional<std::pair<Expr, Expr>>
SymbolTable::bounds(const Polynomial &Poly, const isl::set &Where) {
  Polynomial Rest = Poly;
  Expr Low = 0;
  Expr High = 0;
  for (Symbol Which : variables(Poly)) {
    Polynomial Scale = Poly.coefficientOf(Which);
    Rest = Rest - Scale * Polynomial::symbol(Which);
    isl::set Values = forSomeInstance(image(Where, {Entries[Which].Function}));
    if (!isBounded(Values))
      return std::nullopt;
    Expr First = formula(Scale) * toExpr(least(Values));
    Expr Last = formula(Scale) * toExpr(greatest(Values));
    Low = Low + min(First, Last);
    High = High + max(First, Last);
  }
  return std::pair(Low + formula(Rest), High + formula(Rest));
}

void SymbolTable::exclude(const isl::set &Violation,
                          const std::string &Failure) {
  if (never(Violation))
    return;
  isl::set Holds = All.subtract(forSomeInstance(Violation));
  Holds = Holds.gist(Assumed).coalesce();
  if (Holds.n_basic_set() == 1)
    Assumed = Assumed.intersect(Holds);
  Holds = onParameters(Holds);
  for (const Assumption &Earlier : Assumptions)
    if (Earlier.Holds && Earlier.Holds->is_subset(Holds))
      return;
  Assumptions.push_back({.Holds = Holds, .Failure = Failure});
}

void SymbolTable::require(const Expr &Test, const isl::set &Where,
                          const std::string &Failure) {
  if (Test.is(1))
    return;
  Expr Guarded = !toExpr(forSomeInstance(Where)) || Test;
  if (!Guarded.is(1) && llvm::none_of(Assumptions, [&](const Assumption &Old) {
        return Old.Test == Guarded;
      }))
    Assumptions.push_back({.Test = Guarded, .Failure = Failure});
}

void SymbolTable::commit(const NoWrapConditions &Pending,
                         const isl::set &Where) {
  for (const NoWrapCondition &Unproven : Pending) {
    isl::set Used = Unproven.Where.intersect(Where);
    // An affine condition becomes a set that the mapper may use. One with huge
    // coefficients only guards against overflow, and stays a plain test.
    if (isAffine(Unproven.Margin) && Unproven.Margin.fitsIn(60))
      exclude(Used.intersect(below(Unproven.Margin, 0)), Unproven.Failure);
    else if (auto Range = bounds(Unproven.Margin, Used))
      require(lessEqual(0, Range->first), Used, Unproven.Failure);
    else
      throw Refusal{{}, "nothing can test whether " + Unproven.Failure};
  }
}

} // namespace accel::extract
