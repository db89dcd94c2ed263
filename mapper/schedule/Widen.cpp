// Gives a GPU more parallel loops, by removing false dependences.
//
//   parallel j: sequential i: sequential k: b[i][j] += a[k][i] * b[k][j]
//     =>  old = b;  parallel i, j: sequential k: b[i][j] += a[k][i] * old[k][j]
//
// Copies are tried where a statement has fewer than two parallel loops, and
// kept if the new schedule gives one of those more and none fewer. They are
// legal whatever the schedule, as transform/EarlyCopies.cpp says.

#include "schedule/Widen.h"

#include "accel/mapper/Verify.h"
#include "schedule/Schedule.h"
#include "transform/Transforms.h"

namespace accel {

/// How many of the loops around \p S can use threads.
static size_t parallelLoops(const Nest &Tree, unsigned S) {
  if (!has(Tree.Statements, S))
    return 0;
  size_t Result = isUnordered(Tree) ? Tree.Band.size() : 0;
  for (const Nest &Child : Tree.Children)
    Result += parallelLoops(Child, S);
  return Result;
}

/// Whether \p S has few parallel loops, and its \p Loops could give more.
static bool isNarrow(const Nest &Tree, unsigned S, size_t Loops) {
  return parallelLoops(Tree, S) < std::min<size_t>(Loops, 2);
}

/// \p Rewritten with its schedule if that is wider for one of \p Targets, and
/// otherwise \p Given.
static ScheduledRegion wider(ScheduledRegion Given, Region Rewritten,
                             const std::vector<unsigned> &Targets) {
  if (Targets.empty())
    return Given;
  verify(Rewritten);
  BandFinder Skewed(Rewritten);
  Nest Tree = schedule(Rewritten, findDependences(Rewritten),
                       ScheduleStyle::Gpu, &Skewed);
  auto Compare = [&](unsigned S) {
    const Statement &Same =
        statementNamed(Rewritten, Given.Model.Statements[S].Name);
    return parallelLoops(Tree, &Same - Rewritten.Statements.data()) <=>
           parallelLoops(Given.Tree, S);
  };
  if (none_of(Targets, [&](unsigned S) { return std::is_gt(Compare(S)); }) ||
      any_of(Targets, [&](unsigned S) { return std::is_lt(Compare(S)); }))
    return Given;
  return {std::move(Rewritten), std::move(Tree)};
}

ScheduledRegion widenByCopies(ScheduledRegion Given) {
  const Region &Model = Given.Model;
  std::vector<ReferenceId> Reads;
  std::vector<unsigned> Targets;
  for (unsigned S : Given.Tree.Statements) {
    const Statement &Stmt = Model.Statements[S];
    if (!isNarrow(Given.Tree, S, Stmt.Loops.size()))
      continue;
    for (ReferenceId Id : referencesOf(Model, {S})) {
      const Reference &Read = lookUp(Model, Id);
      auto Overwrites = [&](const Reference &Ref) {
        return Ref.Writes && mayOverlap(Ref, Read) &&
               !Ref.Access.range().is_disjoint(Read.Access.range());
      };
      // A copy is cheap only beside a loop that reads each element often.
      if (Stmt.Loops.size() > Model.Arrays[Read.Array].rank() &&
          any_of(Stmt.References, Overwrites) && canCopyEarly(Model, Id, 0)) {
        Reads.push_back(Id);
        Targets.push_back(S);
      }
    }
  }
  Region Rewritten = copyEarly(Model, Reads, 0);
  return wider(std::move(Given), std::move(Rewritten), Targets);
}

} // namespace accel
