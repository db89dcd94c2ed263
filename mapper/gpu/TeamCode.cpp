// The code with which a team of threads runs a tree together.

#include "gpu/TeamCode.h"

#include "gpu/Locals.h"
#include "gpu/Points.h"
#include "gpu/Shapes.h"

#include <algorithm>

namespace accel::gpu {

using namespace plan;

bool isShared(const Draft &Kernel, const Nest &Tree) {
  if (!isUnordered(Tree))
    return false;
  for (const Access *Each : Kernel.Uses.of(Tree.Statements))
    if (unsigned Array = Each->Ref->Array;
        Each->Ref->IsView && !Kernel.Reduced.contains(Array) &&
        std::ranges::count(Tree.Reduced, Array))
      return false;
  unsigned S = heaviestStatement(Kernel.Model, Tree);
  return Kernel.Uses.trips(Tree, S) >=
         FewestShared * Kernel.Uses.trips(Tree.child(), S);
}

static bool hasTeamWork(const Draft &Kernel, const Nest &Tree) {
  return anyNode(Tree,
                 [&](const Nest &Each) { return isShared(Kernel, Each); });
}

bool isFlat(const Draft &Kernel, const Nest &Tree) {
  if (!Tree.Band.empty())
    return isShared(Kernel, Tree) || !hasTeamWork(Kernel, Tree);
  return std::ranges::all_of(
      Tree.Children, [&](const Nest &Child) { return isFlat(Kernel, Child); });
}

namespace {
struct Touch {
  unsigned Array;
  bool Writes;
  bool ByLeader;

  auto operator<=>(const Touch &) const = default;
};
using Touches = std::set<Touch>;

/// Code, and what it accesses before its first barrier and after its last.
struct Phase {
  Block Code;
  Touches Head;
  Touches Tail;
  bool HasBarrier = false;

  void append(Phase Next);
  /// Makes it safe to run the code twice in a row.
  void closeLoop();
};

class TeamBuilder {
public:
  TeamBuilder(Draft &Kernel, const Team &Members, int64_t MostPoints,
              Slicing *Sliced)
      : Kernel(Kernel), Members(Members), MostPoints(MostPoints),
        Sliced(Sliced) {}

  Phase build(const Scope &Outer, const Nest &Tree);

private:
  Phase phaseOf(Block Code, const Nest &Tree, bool ByLeader) const;
  Phase onLeader(const Scope &Here, const Nest &Tree);
  Axes dealThreads(const Scope &Here, const Nest &Tree, int64_t Fitting) const;
  Block runLoops(const Scope &Here, const Axes &Tile, const Nest &Body,
                 int64_t Slices);
  Accumulator sliceTotal(const std::vector<Partial> &Partials, int64_t Index,
                         const Expr &Slice);
  std::optional<Phase> share(const Scope &Here, const Nest &Tree);
  Phase sequence(const Scope &Here, const Nest &Tree);
  Phase loop(const Scope &Here, const Nest &Tree);

  Draft &Kernel;
  const Team &Members;
  int64_t MostPoints;
  Slicing *Sliced;
};
} // namespace

static bool conflict(const Touches &Earlier, const Touches &Later) {
  for (const Touch &A : Earlier)
    for (const Touch &B : Later)
      if (A.Array == B.Array && (A.Writes || B.Writes) &&
          !(A.ByLeader && B.ByLeader))
        return true;
  return false;
}

void Phase::append(Phase Next) {
  if (conflict(Tail, Next.Head)) {
    Code.emplace_back(Barrier{});
    Tail.clear();
    HasBarrier = true;
  }
  accel::append(Code, std::move(Next.Code));
  if (!HasBarrier)
    Head.merge(Next.Head);
  if (Next.HasBarrier)
    Tail.clear();
  Tail.merge(Next.Tail);
  HasBarrier |= Next.HasBarrier;
}

void Phase::closeLoop() { append({.Head = Head}); }

Phase TeamBuilder::phaseOf(Block Code, const Nest &Tree, bool ByLeader) const {
  Touches All;
  for (const Access *Each : Kernel.Uses.of(Tree.Statements)) {
    unsigned Array = Each->Ref->Array;
    if (!Kernel.Reduced.contains(Array) &&
        Kernel.spaceOf(Kernel.Arrays.at(Array).Buffer.Name) != Memory::Private)
      All.insert({Array, Each->Ref->Writes,
                  ByLeader || std::ranges::count(Tree.Reduced, Array) != 0});
  }
  return {std::move(Code), All, All};
}

Phase TeamBuilder::onLeader(const Scope &Here, const Nest &Tree) {
  Nest Loops = asSingleLoops(Tree);
  placeLocals(Kernel, sizeLocals(Here, Loops, Kernel.Arrays), 1);
  return phaseOf(Members.onLeader(Kernel.serial(Here, Loops)), Tree, true);
}

Axes TeamBuilder::dealThreads(const Scope &Here, const Nest &Tree,
                              int64_t Fitting) const {
  Axes Tile;
  Expr Rank = Members.Rank;
  int64_t Left = Members.Size;
  for (const Dimension *Dim :
       Kernel.Uses.byContiguity(Tree.child(), bandOf(Tree))) {
    const int64_t Extent = Here.likelyExtent(*Dim);
    Axis Next{.Dim = Dim, .Threads = Left, .Lane = Left > 1 ? Rank : 0};
    if (Tile.size() + 1 < Tree.Band.size() && Extent < Left) {
      Next.Threads = powerOfTwoAbove(Extent);
      Next.Lane = Rank % Next.Threads;
      Rank = Rank / Next.Threads;
    }
    if (Tile.empty() && std::min(MostPoints, Fitting) >= TeamPoints &&
        Extent >= TeamPoints * Left) {
      Next.Run = Next.Alignment =
          Members.Adjacent
              ? std::min(vectorWidth(Kernel, Tree.child(), *Dim), TeamPoints)
              : 1;
      Next.Points = Members.Adjacent && Next.Run == 1 ? 1 : TeamPoints;
    }
    Left /= Next.Threads;
    Tile.push_back(std::move(Next));
  }
  return Tile;
}

/// The team's loops over tiles, of which it runs one in every \p Slices.
Block TeamBuilder::runLoops(const Scope &Here, const Axes &Tile,
                            const Nest &Body, int64_t Slices) {
  Block Code = sweep(
      Kernel, {withinGrid(Here, Tile).at(dimensionsOf(Tile)), Tile, Body});
  for (const Axis &Each : Tile) {
    const Range Values = Here.range(*Each.Dim);
    Expr First = floorDiv(Values.Begin, Each.Alignment);
    Expr Step = Each.size() / Each.Alignment;
    if (Slices > 1 && &Each == &Tile.back()) {
      First = First + Step * Expr::variable(BlockIndex[1]);
      Step = Step * Slices;
    }
    Code =
        accel::loop(Each.variable(), First, ceilDiv(Values.End, Each.Alignment),
                    Step, std::move(Code));
  }
  return when(Here.test(Here.whereAnyRuns()), std::move(Code));
}

/// Where this team's \p Slice leaves its share of Partials[Index].
Accumulator TeamBuilder::sliceTotal(const std::vector<Partial> &Partials,
                                    int64_t Index, const Expr &Slice) {
  const int64_t PerTeam = std::ssize(Partials) * Slicing::Slices;
  if (Sliced->Totals.empty())
    Sliced->Totals = Sliced->Second
                         .declare("slices", Memory::Global,
                                  Expr::variable(BlockCount) *
                                      (Members.Count * PerTeam * SlotBytes),
                                  SlotBytes)
                         .Name;
  const Expr Own =
      Expr::variable(BlockIndex[0]) * Members.Count + Members.Index;
  return slotOf(Sliced->Totals, Own * PerTeam + Slice + Index * Slicing::Slices,
                Partials[Index].Own);
}

/// Deals the iterations of \p Tree's band to the threads, if that is possible.
std::optional<Phase> TeamBuilder::share(const Scope &Here, const Nest &Tree) {
  std::vector<unsigned> Reduced = Tree.Reduced;
  std::erase_if(Reduced,
                [&](unsigned A) { return Kernel.Reduced.contains(A); });
  if (!std::ranges::all_of(Reduced, [&](unsigned Array) {
        return fitsAccumulators(Here, Tree, Array);
      }))
    return std::nullopt;

  const Nest Body = asSingleLoops(Tree.child());
  const Scope AtPoint = Here.at(bandOf(Tree));
  const StorageMap Locals = sizeLocals(AtPoint, Body, Kernel.Arrays);
  const Axes Tile = dealThreads(
      Here, Tree, mostPoints(Kernel, Body, registersFor(Kernel, Locals)));
  placeLocals(Kernel, Locals, pointsOf(Tile));
  const std::vector<Partial> Partials =
      makeAccumulators(Kernel, Here, Tree, Reduced, pointsOf(Tile));

  const bool IsSliced = Sliced && &Sliced->Loop == &Tree;
  const bool Combines = IsSliced && &Sliced->Second == &Kernel;
  Block Code;
  for (const Partial &Each : Partials)
    Code.emplace_back(Reset{Each.How, Each.Own});
  if (!Combines)
    append(Code, runLoops(Here, Tile, Body, IsSliced ? Slicing::Slices : 1));
  for (int64_t Index = 0; Index < std::ssize(Partials); ++Index) {
    const auto &[How, Own, Original] = Partials[Index];
    const Expr Slice = Expr::variable(Combines ? "_slice" : BlockIndex[1]);
    if (Combines)
      Code.emplace_back(
          For{Slice.name(),
              Members.Rank,
              Slicing::Slices,
              Members.Size,
              For::Hint::Plain,
              {Combine{How, Own, sliceTotal(Partials, Index, Slice)}}});
    append(Code, gather(Members, Partials[Index]));
    append(Code, Members.onLeader(
                     IsSliced && !Combines
                         ? assign(How, sliceTotal(Partials, Index, Slice), Own)
                         : Block{Combine{How, Original, Own, false, true}}));
  }
  return phaseOf(std::move(Code), Tree, false);
}

Phase TeamBuilder::sequence(const Scope &Here, const Nest &Tree) {
  Phase Result;
  for (const Nest &Child : Tree.Children)
    Result.append(build(Here, Child));
  return Result;
}

Phase TeamBuilder::loop(const Scope &Here, const Nest &Tree) {
  Phase Body;
  Block Code = loopOver(
      Here, Tree.Band.front(), For::Hint::Plain, [&](const Scope &Inside) {
        Nest Rest = Tree;
        Rest.Band.erase(Rest.Band.begin());
        Body = build(Inside, Rest.Band.empty() ? Tree.child() : Rest);
        Body.closeLoop();
        return std::move(Body.Code);
      });
  // A loop that does not run has no barrier.
  return {std::move(Code), Body.Head, Body.Tail};
}

Phase TeamBuilder::build(const Scope &Outer, const Nest &Tree) {
  if (Tree.Type == Nest::Kind::Tiled)
    return build(Outer, Tree.child());
  const Scope Here = Outer.only(Tree.Statements);
  if (!hasTeamWork(Kernel, Tree))
    return onLeader(Here, Tree);
  for (unsigned Local : localsSpanning(Kernel.Model, Tree, Kernel.Arrays))
    placeTeamLocal(
        Kernel, Local,
        storageFor(Here, referencesOf(Kernel.Model, Tree.Statements, Local), "",
                   Memory::Shared),
        Members.Index, Members.Count);
  if (Tree.Band.empty())
    return sequence(Here, Tree);
  if (isShared(Kernel, Tree))
    if (std::optional<Phase> Shared = share(Here, Tree))
      return std::move(*Shared);
  return Members.Count == 1 && hasTeamWork(Kernel, Tree.child())
             ? loop(Here, Tree)
             : onLeader(Here, Tree);
}

Block runOnTeam(Draft &Kernel, Team Members, const Scope &Here,
                const Nest &Tree, int64_t MostPoints, Slicing *Sliced) {
  auto Reduces = [](const Nest &Each) {
    return Each.Type == Nest::Kind::Reduction;
  };
  if (anyNode(Tree, Reduces) && Members.Exchange.empty())
    reserveExchange(Kernel, Members);
  loadScalars(Kernel);
  Phase All =
      TeamBuilder(Kernel, Members, MostPoints, Sliced).build(Here, Tree);
  // Two iterations of the outer loops have only the team's locals in common.
  std::erase_if(All.Head,
                [&](const Touch &Each) { return Kernel.isGlobal(Each.Array); });
  if (Kernel.loopsOverTiles())
    All.closeLoop();
  return std::move(All.Code);
}

} // namespace accel::gpu
