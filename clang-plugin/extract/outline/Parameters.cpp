// Lists a region's parameters, and guards its hoisted loads.

#include "extract/outline/Parameters.h"

#include "llvm/ADT/Sequence.h"

namespace accel::extract {

static std::set<std::string> namesIn(const Region &Result) {
  std::set<std::string> Used;
  auto Add = [&](const auto &Object) {
    for (std::string &Name : parameterNames(Object.space()))
      Used.insert(std::move(Name));
  };
  for (const Assumption &Assumed : Result.Assumptions) {
    Assumed.Test.collectVariables(Used);
    if (Assumed.Holds)
      Add(*Assumed.Holds);
  }
  for (const Array &Of : Result.Arrays) {
    if (!Of.isLocal())
      Used.insert(Of.Base);
    for (const Expr &Stride : Of.Strides)
      Stride.collectVariables(Used);
  }
  for (const Statement &Stmt : Result.Statements) {
    Add(Stmt.Domain);
    llvm::for_each(Stmt.Operands, Add);
    for (const Reference &Own : Stmt.References)
      Add(Own.Access);
  }
  for (const FinalValue &Final : Result.FinalValues) {
    Used.insert(Final.Address);
    Add(Final.Value);
  }
  return Used;
}

/// The parameters that \p Reached and the address of \p Load are computed from.
static std::set<std::string> inputsOf(Symbol Load, const isl::set &Reached,
                                      SymbolTable &Symbols) {
  std::set<std::string> Inputs = {Symbols[Load].Name};
  for (std::string &Name : symbolsIn(Reached))
    Inputs.insert(std::move(Name));
  for (Symbol Which = Load + 1; Which-- > 0;)
    if (const std::optional<HostValue> &Host = Symbols[Which].Host;
        Host && Inputs.contains(Symbols[Which].Name)) {
      Host->Left.collectVariables(Inputs);
      Host->Right.collectVariables(Inputs);
    }
  return Inputs;
}

/// The parameter values for which the region may reach a load, and those for
/// which it certainly does.
static std::pair<isl::set, isl::set> placesOf(Symbol Which,
                                              SymbolTable &Symbols) {
  isl::set Possible = Symbols.none();
  isl::set Certain = Symbols.none();
  for (const isl::set &Place : Symbols[Which].Host->LoadedIn) {
    isl::set Reached = Symbols.forSomeInstance(Place);
    if (!Symbols.isData(Place))
      Certain = Certain.unite(Reached).coalesce();
    for (const std::string &Name : symbolsIn(Reached))
      if (Symbols.named(Name) >= Which)
        Reached = eliminate(Reached, Name);
    Possible = Possible.unite(Reached).coalesce();
  }
  return {Possible, Certain};
}

/// Whether, in all of \p Reached, an earlier load has read a member of the same
/// struct. If so, the struct exists.
static bool followsSibling(Symbol Load, const isl::set &Reached,
                           SymbolTable &Symbols) {
  std::optional<Symbol> Holder = Symbols[Load].Host->Holder;
  return Holder && llvm::any_of(llvm::seq(Load), [&](Symbol Earlier) {
           const std::optional<HostValue> &Host = Symbols[Earlier].Host;
           return Host && Host->Aliased && Host->Holder == Holder &&
                  Reached.is_subset(placesOf(Earlier, Symbols).second);
         });
}

/// Guards \p Load, so that it is made only if the region would reach it.
static void guard(Parameter &Load, Symbol Which, SymbolTable &Symbols) {
  auto [Possible, Certain] = placesOf(Which, Symbols);
  std::set<std::string> Inputs = inputsOf(Which, Possible, Symbols);
  // Its address or its guard may come from memory that the region overwrites
  // through an alias before it gets here.
  bool MayBeMisled = llvm::any_of(llvm::seq(Which), [&](Symbol Earlier) {
    const std::optional<HostValue> &Host = Symbols[Earlier].Host;
    return Host && Host->Aliased && Inputs.contains(Symbols[Earlier].Name);
  });
  Load.Speculative = !Possible.is_subset(Certain) ||
                     (MayBeMisled && !followsSibling(Which, Possible, Symbols));

  // The load comes before the entry tests, without which its guard and its
  // address may be wrong: `k < n` seems to hold for a `size_t` k of -1. So the
  // guard includes the relevant assumptions.
  constexpr unsigned MaxPieces = 16;
  for (const Assumption &Assumed : Symbols.assumptions()) {
    if (!Assumed.Holds)
      continue;
    std::vector<std::string> Tested = parameterNames(Assumed.Holds->space());
    if (llvm::any_of(
            Tested, [&](auto &Name) { return Symbols.named(Name) >= Which; }) ||
        llvm::none_of(Tested,
                      [&](auto &Name) { return Inputs.contains(Name); }))
      continue;
    isl::set Narrowed = Possible.intersect_params(*Assumed.Holds).coalesce();
    if (Narrowed.n_basic_set() <= MaxPieces)
      Possible = Narrowed;
    else
      Load.Speculative = true;
  }
  if (!Symbols.all().is_subset(Possible))
    Load.Guard = onParameters(Possible);
}

void addParameters(Region &Result, SymbolTable &Symbols,
                   const clang::ASTContext &Context, Functions &Compiled) {
  // Go backwards, since a parameter depends only on earlier ones. A hoisted
  // load is kept even if it is unused, for the test that the region does not
  // write it: the model's control flow may rest on its value.
  std::set<std::string> Used = namesIn(Result);
  for (Symbol Which = Symbols.size(); Which-- > 0;) {
    const std::string &Name = Symbols[Which].Name;
    const std::optional<HostValue> &Host = Symbols[Which].Host;
    bool IsTested = Host && Host->Aliased && !Host->IsCovered;
    if (!Used.contains(Name) && !IsTested)
      continue;
    if (!Host)
      throw Refusal{{},
                    "a value is used outside the loop that defines it; "
                    "initialise each variable where it is declared"};
    Parameter New{.Name = Name, .Spelling = Host->Spelling};
    if (!Host->LoadedIn.empty())
      guard(New, Which, Symbols);
    if (IsTested || New.Speculative) {
      New.LoadAddress = Host->Left.name();
      New.LoadBytes = Context.getTypeSizeInChars(Host->Type).getQuantity();
    }
    Host->Left.collectVariables(Used);
    Host->Right.collectVariables(Used);
    if (New.Guard)
      for (std::string &Earlier : symbolsIn(*New.Guard))
        Used.insert(std::move(Earlier));
    Result.Parameters.push_back(std::move(New));
  }
  if (Result.Parameters.size() > limit::Parameters)
    throw tooMany({}, limit::Parameters, "sizes, bounds and addresses");
  std::ranges::reverse(Result.Parameters);
  for (Parameter &Param : Result.Parameters)
    Param.Function = Compiled.addParameter(
        Param.Name, *Symbols[Symbols.named(Param.Name)].Host);
}

} // namespace accel::extract
