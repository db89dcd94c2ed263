// Index-set splitting at pivots.
//
//   for (k) for (i) for (j) d[i][j] = min(d[i][j], d[i][k] + d[k][j]);
//
// has no parallel loop, only because the instances at j = k write what all
// others in their row read, and those at i = k likewise. Cut into before, at
// and after each of these hyperplanes, every piece is parallel in i and j.
//
// The pieces of a loop run in the order of its counter, so the order of
// execution is unchanged. A region with more than two pivots is left alone.

#include "analysis/Dependences.h"
#include "support/Isl.h"
#include "transform/Transforms.h"

#include <isl/aff.h>

#include <algorithm>
#include <set>
#include <span>

namespace accel {

namespace {
/// The hyperplane on which the counter of the loop Inner, at depth InnerDepth,
/// equals that of a loop around it.
struct Pivot {
  unsigned InnerDepth;
  unsigned Inner;
  unsigned OuterDepth;

  auto operator<=>(const Pivot &) const = default;
};
} // namespace

/// Each pivot triples the statements.
static constexpr size_t MostPivots = 2;

/// The instances of \p Points before (-1), at (0) or after (1) the pivot.
static isl::set sideOf(const isl::set &Points, const Pivot &At, int Side) {
  isl::aff Inner = coordinate(Points.space(), At.InnerDepth);
  isl::aff Outer = coordinate(Points.space(), At.OuterDepth);
  return Points.intersect(Side < 0   ? Inner.lt_set(Outer)
                          : Side > 0 ? Inner.gt_set(Outer)
                                     : Inner.eq_set(Outer));
}

/// Adds the pivots at which \p Write stores what \p Read loads on both sides,
/// within one iteration of the outer loop.
static void findPivots(const Region &Model, ReferenceId Write, ReferenceId Read,
                       std::set<Pivot, std::greater<>> &Found) {
  const Statement &Writer = Model.Statements[Write.Statement];
  unsigned Depth = commonDepth(Writer, Model.Statements[Read.Statement]);
  if (Depth < 2)
    return;
  isl::map Conflicts =
      lookUp(Model, Write)
          .Access.apply_range(lookUp(Model, Read).Access.reverse());
  for (unsigned Outer = 0; Outer + 1 < Depth; ++Outer) {
    isl::map Near = agreeing(Conflicts, Outer + 1);
    if (Near.is_empty())
      return;
    isl::set Writers = Near.domain(), Readers = Near.range();
    for (unsigned Inner = Outer + 1; Inner < Depth; ++Inner) {
      Pivot At{Inner, Writer.Loops[Inner], Outer};
      if (Writers.is_subset(sideOf(Writers, At, 0)) &&
          !sideOf(Readers, At, -1).is_empty() &&
          !sideOf(Readers, At, 1).is_empty())
        Found.insert(At);
    }
  }
}

/// Runs the pivot's loop three times, over one side each. The loops from there
/// inward are new ones each time, so the order of execution stays the same.
static void splitAt(Region &Model, const Pivot &At) {
  auto Inside = [&](const Statement &Stmt) {
    return Stmt.Loops.size() > At.InnerDepth &&
           Stmt.Loops[At.InnerDepth] == At.Inner;
  };
  auto &All = Model.Statements;
  auto Begin = find_if(All, Inside);
  auto End = std::find_if_not(Begin, All.end(), Inside);
  std::vector<Statement> Pieces;
  for (int Side : {-1, 0, 1}) {
    std::map<unsigned, unsigned> Renamed;
    for (Statement Piece : std::span(Begin, End)) {
      isl::set Kept = sideOf(Piece.Domain, At, Side);
      if (Kept.is_empty())
        continue;
      Piece.Domain = Kept;
      for (Reference &Ref : Piece.References)
        Ref.Access = Ref.Access.intersect_domain(Kept);
      rename(Piece, "_" + Piece.Name +
                        (Side < 0   ? "lt"
                         : Side > 0 ? "gt"
                                    : "eq"));
      for (unsigned &Counter : std::span(Piece.Loops).subspan(At.InnerDepth)) {
        auto [Entry, New] = Renamed.try_emplace(Counter, Model.Loops.size());
        if (New)
          Model.Loops.push_back(Model.Loops[Counter]);
        Counter = Entry->second;
      }
      Pieces.push_back(std::move(Piece));
    }
  }
  All.insert(All.erase(Begin, End), Pieces.begin(), Pieces.end());
}

Region splitIndexSets(Region Model) {
  std::set<Pivot, std::greater<>> Found;
  auto References = referencesOf(Model, allStatements(Model));
  for (ReferenceId Write : References) {
    const Reference &Stored = lookUp(Model, Write);
    if (!Stored.Writes || Stored.IsView ||
        Model.Arrays[Stored.Array].rank() == 0)
      continue;
    for (ReferenceId Read : References)
      if (const Reference &Loaded = lookUp(Model, Read);
          Loaded.Reads && !Loaded.IsView && mayOverlap(Stored, Loaded))
        findPivots(Model, Write, Read, Found);
  }
  if (Found.size() > MostPivots)
    return Model;
  // Inner loops first, since splitting a loop renames those inside it.
  for (const Pivot &At : Found)
    splitAt(Model, At);
  return Model;
}

} // namespace accel
