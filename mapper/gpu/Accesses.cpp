// The subscripts of a kernel's references, in terms of the schedule's loops.

#include "gpu/Accesses.h"

#include <algorithm>
#include <span>

namespace accel::gpu {

static bool anyVaries(std::span<const Polynomial> Subscripts,
                      const Dimension &Dim) {
  return std::ranges::any_of(Subscripts, [&](const Polynomial &Each) {
    return Each.slope(Dim.Name) != 0;
  });
}

bool Access::variesWith(const Dimension &Dim) const {
  return Ref->IsView || anyVaries(Subscripts, Dim);
}

bool Access::changesRow(const Dimension &Dim) const {
  return !Subscripts.empty() &&
         anyVaries(std::span(Subscripts).first(Subscripts.size() - 1), Dim);
}

bool Access::isContiguous(const Dimension &Dim) const {
  return !Subscripts.empty() && !changesRow(Dim) &&
         std::abs(Subscripts.back().slope(Dim.Name).value_or(0)) == 1;
}

Accesses::Accesses(const KernelSite &Site) : Site(Site) {
  const Region &Model = Site.Here.region();
  for (unsigned S : Site.Tree.Statements) {
    const isl::set &Domain = Model.Statements[S].Domain;
    std::vector<Expr> Instance =
        Site.Here.only({S}).at(dimensionsOf(Site.Tree, S)).instance(S);
    for (ReferenceId Id : referencesOf(Model, {S})) {
      const Reference &Ref = lookUp(Model, Id);
      Access &Each = Table[Id] = {Id, &Ref, &Model.Arrays[Ref.Array]};
      if (Ref.IsView)
        continue;
      Each.IsCertain = Ref.Must && Domain.is_subset(Ref.Access.domain());
      if (Each.Source->rank() == 0)
        continue;
      for (const Expr &Subscript : elementOf(Model, Id, Instance, true))
        Each.Subscripts.emplace_back(Subscript);
      if (isl::set Inside = interiorPiece(Ref).Domain;
          !Domain.is_subset(Inside))
        Each.Interior = Inside;
    }
  }
  groupOverlapping();
}

void Accesses::groupOverlapping() {
  for (auto &[Id, Each] : Table)
    Each.Leader = Id;
  for (auto &[Id, Writer] : Table) {
    if (!Writer.Ref->Writes || !Site.Global.contains(Writer.Ref->Array))
      continue;
    Writer.IsContested = true;
    for (auto &[OtherId, Other] : Table) {
      if (Other.Leader == Writer.Leader ||
          Other.Ref->Array != Writer.Ref->Array ||
          !mayOverlap(Site.Here, Id, OtherId))
        continue;
      Other.IsContested = true;
      ReferenceId Kept = std::min(Writer.Leader, Other.Leader);
      ReferenceId Dropped = std::max(Writer.Leader, Other.Leader);
      for (auto &Entry : Table)
        if (Entry.second.Leader == Dropped)
          Entry.second.Leader = Kept;
    }
  }
}

std::vector<const Access *>
Accesses::of(const std::vector<unsigned> &Statements) const {
  std::vector<const Access *> Result;
  for (ReferenceId Id : referencesOf(Site.Here.region(), Statements))
    Result.push_back(&Table.at(Id));
  return Result;
}

const std::optional<Window> &Accesses::window(unsigned Statement,
                                              const Dimension &Dim) const {
  if (!Windows.contains({Statement, Dim.Name})) {
    Scope Inside = Site.Here.only({Statement});
    for (const Dimension *Each : dimensionsOf(Site.Tree, Statement)) {
      Windows[{Statement, Each->Name}] =
          coveringWindow(Inside.values(*Each).intersect_params(Inside.known()));
      Inside = Inside.at(*Each);
    }
  }
  return Windows[{Statement, Dim.Name}];
}

bool Accesses::isShort(unsigned Statement, const Dimension &Dim) const {
  constexpr int64_t Longest = 32;
  const std::optional<Window> &Cover = window(Statement, Dim);
  return Cover && Cover->Size <= Longest;
}

bool Accesses::isShortAndFixed(unsigned Statement, const Dimension &Dim) const {
  return isShort(Statement, Dim) && window(Statement, Dim)->Origin.is_cst();
}

double Accesses::trips(const Nest &Tree, unsigned Statement) const {
  double Result = 1;
  for (const Dimension *Dim : dimensionsOf(Tree, Statement)) {
    const std::optional<Window> &Cover = window(Statement, *Dim);
    Result *= Cover ? static_cast<double>(Cover->Size) : LongLoop;
  }
  return Result;
}

double Accesses::contiguity(const Nest &Tree, const Dimension &Dim) const {
  // A scattered store costs more than a load, but an accumulator is stored
  // once.
  auto Weight = [&](const Access &Each) {
    if (!Each.Ref->Writes)
      return 1.0;
    auto Varies = [&](const Dimension *By) { return Each.variesWith(*By); };
    return std::ranges::all_of(dimensionsOf(Tree, Each.Id.Statement), Varies)
               ? 2.5
               : 0.5;
  };
  double Result = 0;
  for (const Access *Each : of(Tree.Statements))
    if (Site.Global.contains(Each->Ref->Array) && Each->isContiguous(Dim))
      Result += trips(Tree, Each->Id.Statement) * Weight(*Each);
  return Result;
}

Dimensions Accesses::byContiguity(const Nest &Tree, Dimensions Band) const {
  std::ranges::reverse(Band);
  auto Best = std::ranges::max_element(
      Band, {}, [&](const Dimension *Dim) { return contiguity(Tree, *Dim); });
  if (Best != Band.end())
    std::rotate(Band.begin(), Best, Best + 1);
  return Band;
}

} // namespace accel::gpu
