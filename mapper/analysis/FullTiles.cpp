// Finds the tiles whose code needs no guards.

#include "analysis/FullTiles.h"

namespace accel {

static Dimensions dimensionsOf(const TileSides &Sides) {
  Dimensions Result;
  for (const TileSide &Side : Sides)
    Result.push_back(Side.Dim);
  return Result;
}

/// Quantifies the counters of \p Loops away.
static isl::set forSome(const Dimensions &Loops, isl::set Condition) {
  for (const Dimension *Dim : Loops)
    Condition = withoutParameter(Condition, Dim->Name);
  return Condition;
}

/// Adds to \p Condition that the counter of \p Side lies within it.
static isl::set within(const TileSide &Side, const isl::set &Condition) {
  isl::pw_aff Low = Side.Origin;
  isl::pw_aff Counter = parameter(Low.ctx(), Side.Dim->Name);
  return Condition.intersect(Counter.ge_set(Low))
      .intersect(Counter.lt_set(Low.add_constant(Side.Size)));
}

Scope atIteration(Scope Tile, const TileSides &Sides) {
  for (const TileSide &Side : Sides)
    Tile = Tile.at(*Side.Dim).assuming(
        within(Side, isl::space::unit(Tile.ctx()).universe_set()));
  return Tile;
}

isl::set wherePartial(const Accesses &Uses, const Scope &Tile,
                      const TileSides &Sides, const Nest &Tree) {
  isl::set Result = isl::set::empty(Tile.known().space());
  for (unsigned S : Tree.Statements) {
    const Dimensions Inner = dimensionsOf(Tree, S);
    const Scope Step = Tile.only({S}).at(Inner);
    const Scope Iteration = atIteration(Step, Sides);
    isl::set Unclamped = Iteration.instances(S);
    for (const Access *Use : Uses.of({S}))
      if (Use->Interior)
        Unclamped = Unclamped.intersect(*Use->Interior);
    isl::set AnyRuns = Step.instances(S).params().intersect(Iteration.known());
    isl::set Lacking = AnyRuns.subtract(Unclamped.params().gist(AnyRuns));
    Result = Result.unite(forSome(dimensionsOf(Sides), forSome(Inner, Lacking)))
                 .coalesce();
  }
  return Result;
}

/// The tiles that have an iteration in \p Iterations.
static isl::set tilesMeeting(isl::set Iterations, const TileSides &Sides) {
  for (const TileSide &Side : Sides)
    Iterations = within(Side, Iterations);
  return forSome(dimensionsOf(Sides), Iterations).coalesce();
}

/// Whether \p Iterations is no more than a border: an equation ties one of
/// \p Tiled to the other variables.
static bool isBorder(const isl::set &Iterations, const Dimensions &Tiled) {
  isl::set Hull = Iterations.affine_hull();
  return !forSome(Tiled, Hull).is_subset(Hull);
}

/// The iterations of \p Tiled at which \p S runs, but skips steps of a short
/// loop or has a clamped subscript.
static isl::set irregularIterations(const Accesses &Uses,
                                    const TripCounts &Loops,
                                    const Scope &Iteration,
                                    const Dimensions &Tiled, const Nest &Tree,
                                    unsigned S) {
  Dimensions Short = dimensionsOf(Tree, S);
  std::erase_if(Short, [&](const Dimension *Dim) {
    return !Loops.isUnrollable(S, *Dim);
  });
  isl::set Runs = Iteration.only({S}).at(Short).instances(S).params();
  isl::set Result = forSome(Short, forSome(Tiled, Runs).subtract(Runs));
  for (const Access *Use : Uses.of({S}))
    if (Use->Interior)
      Result = Result.unite(
          Iteration.instances(S).subtract(*Use->Interior).params());
  return Result;
}

std::optional<FullTile> findFullTile(const Accesses &Uses,
                                     const TripCounts &Loops,
                                     const Scope &Iteration,
                                     const TileSides &Sides, const Nest &Tree,
                                     std::span<const isl::set> Needs,
                                     const std::optional<isl::set> &Existing) {
  // What happens only on a border happens nowhere in a full tile.
  const Dimensions Tiled = dimensionsOf(Sides);
  isl::set Regular = Iteration.known();
  for (const isl::set &Need : Needs)
    Regular = isBorder(Need, Tiled) ? Regular.subtract(Need)
                                    : Regular.intersect(Need);
  std::vector<isl::set> Exceptions;
  for (unsigned S : Tree.Statements) {
    isl::set Runs = whereNonEmpty(Iteration.instances(S));
    if (isBorder(Runs, Tiled)) {
      Exceptions.push_back(Runs);
      continue;
    }
    Regular = Regular.intersect(Runs).coalesce();
    Exceptions.push_back(
        irregularIterations(Uses, Loops, Iteration, Tiled, Tree, S));
  }
  constexpr unsigned MaxPieces = 8;
  for (const isl::set &Exception : Exceptions) {
    if (Regular.n_basic_set() > MaxPieces)
      return std::nullopt;
    Regular = Regular.subtract(Exception).coalesce();
  }

  Spans Counters;
  for (const TileSide &Side : Sides)
    Counters.push_back({Side.Dim->Name, toExpr(Side.Origin), Side.Size});
  // Takes the first piece that has room for a tile, and in which work is done.
  std::optional<FullTile> Result;
  Regular.foreach_basic_set([&](const isl::set &Piece) {
    if (Result || isBorder(Piece, Tiled) ||
        (!Tree.Statements.empty() &&
         Piece.is_disjoint(
             Iteration.instances(heaviestStatement(Iteration.region(), Tree))
                 .params())))
      return;
    isl::set Others = Iteration.known().subtract(Piece);
    isl::set Partial =
        tilesMeeting(Existing ? Others.intersect(*Existing) : Others, Sides);
    if (tilesMeeting(Piece, Sides).is_subset(Partial))
      return;
    // A tile in which no iteration exists may count as either kind.
    Expr Test = Existing
                    ? !Iteration.test(Partial.gist(convexCover(tilesMeeting(
                          Iteration.known().intersect(*Existing), Sides))))
                    : throughout(Iteration.test(Piece), Counters);
    if (!Test.is(0))
      Result = {Piece, Test};
  });
  return Result;
}

} // namespace accel
