// Runs the tiles of a factorisation that lie away from its pivots as products.
//
//   for (k) for (i > k) for (j > k) a[i][j] -= a[i][k] * a[k][j];
//
// needs k outermost only in tiles that write what they also read. In the others
// i and j are parallel, and a[i][j] can stay in a register throughout k.

#include "cpu/Interior.h"

#include "cpu/Task.h"

#include <algorithm>

namespace accel::cpu {

std::vector<Nest> findInteriorNests(const Facts &Given, const Nest &Tiled) {
  std::vector<Nest> Result;
  if (Tiled.Band.size() != 3 || Tiled.child().Type != Nest::Kind::Sequential ||
      !Given.Machine.UsePrivate)
    return Result;
  for (unsigned S : Tiled.Statements) {
    const Dimensions Loops = dimensionsOf(Tiled, S);
    // The operands must move with the outer loop, unlike a stencil's.
    std::vector<ReferenceId> Moving = referencesOf(Given.Model, {S});
    std::erase_if(Moving, [&](ReferenceId Id) {
      return Given.Estimates.step(Id, *Loops[0]) == 0;
    });
    if (Loops.size() != 3 || Moving.empty() ||
        std::ranges::any_of(Moving, [&](ReferenceId Id) {
          return lookUp(Given.Model, Id).Writes;
        }))
      continue;
    const Nest Steps{
        Nest::Kind::Sequential, {S}, {*Loops[0]}, {{Nest::Kind::Leaf, {S}}}};
    Result.push_back(
        {Nest::Kind::Parallel, {S}, {*Loops[1], *Loops[2]}, {Steps}});
  }
  return Result;
}

/// The parameters for which \p Tile holds more than independent sums.
static isl::set whereIllegal(const Scope &Tile, const Nest &Interior) {
  const Region &Model = Tile.region();
  const unsigned S = Interior.Statements.front();
  isl::set Result = isl::set::empty(Tile.known().space());
  for (unsigned Other : Tile.statements())
    if (Other != S)
      Result = Result.unite(Tile.instances(Other).params());

  // { S[x] -> S[y] : x and y are the same point of the parallel band }
  isl::map SamePoint = Tile.instances(S).space().map_from_set().universe_map();
  for (const Dimension &Dim : Interior.Band) {
    const isl::map Value = Dim.Values.at(S).as_map();
    SamePoint = SamePoint.intersect(Value.apply_range(Value.reverse()));
  }
  for (const Reference &Write : Model.Statements[S].References)
    for (const Reference &Any : Model.Statements[S].References)
      if (Write.Writes && Any.Array == Write.Array)
        Result = Result.unite(Write.Access.apply_range(Any.Access.reverse())
                                  .subtract(SamePoint)
                                  .intersect_domain(Tile.instances(S))
                                  .intersect_range(Tile.instances(S))
                                  .wrap()
                                  .params());
  return Result.coalesce();
}

plan::Block preferInterior(Draft &Kernel, const Scope &Tile,
                           const Nest &Interior, const Places &Where,
                           plan::Block General) {
  const Scope Own = Tile.only(Interior.Statements);
  const Scope Busy = Own.assuming(Own.whereAnyRuns());
  const isl::set Illegal = whereIllegal(Tile, Interior);
  if (Busy.known().is_subset(Illegal))
    return General;
  return when(
      Own.test(Own.whereAnyRuns()) && !Busy.test(Illegal),
      runTask(Kernel, Busy, {}, chooseStrategy(Kernel, {}, Interior), Where),
      std::move(General));
}

} // namespace accel::cpu
