// The code with which a team runs its steps, with barriers where they conflict.
//
//   if (leader) m = 0;
//   barrier;
//   for (j = rank; j < n; j += size) y[j] = x[j] - m;
//
// Two steps need a barrier between them if they touch the same array, one of
// them writes it, and they are not both the leader's. Whole arrays are
// compared, which can only add barriers.

#include "gpu/lower/Lower.h"

namespace accel::gpu {

using namespace plan;

/// The global buffer between the two kernels of a sliced reduction.
static constexpr const char *SliceTotals = "_global_slices";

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
  void closeLoop() { append({.Head = Head}); }
};

struct TeamLowering {
  const Lowering &Kernel;
  Block &Setup;
  const KernelFacts &Facts = Kernel.Facts;
  const Team &Members = Kernel.Config.Members;

  Phase phaseOf(Block Code, const TeamStep &Step) const;
  Block body(const TeamStep &Step, const Scope &Iteration) const {
    return lowerSerially(Facts, Kernel.Placed.Addresses, Iteration,
                         asSingleLoops(Step.Tree->child()));
  }
  Block cyclicLoops(const TeamStep &Step, const Scope &Here,
                    size_t First) const;
  std::optional<Block> ownedIteration(const TeamStep &Loop,
                                      int64_t PerThread) const;
  std::optional<Phase> march(const TeamStep &Loop) const;
  Block sharedLoops(const TeamStep &Step) const;
  Block workShared(const TeamStep &Step) const;
  Phase lower(const TeamStep &Step) const;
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

Phase TeamLowering::phaseOf(Block Code, const TeamStep &Step) const {
  Touches All;
  for (const Access *Use : Facts.Uses.of(Step.Tree->Statements)) {
    const unsigned Array = Use->Ref->Array;
    // Only the leader combines a reduction's total into the array.
    if (!Facts.isReduced(Array) &&
        Kernel.Placed.Addresses.Arrays.at(Array).Buffer.Space !=
            Memory::Private)
      All.insert({Array, Use->Ref->Writes,
                  Step.Type == TeamStep::Kind::Leader ||
                      has(Step.Tree->Reduced, Array)});
  }
  return {std::move(Code), All, All};
}

/// Deals out single iterations along the step's tile, from its \p First axis
/// on. Each thread's loops have exact bounds, so its statements need no guards.
/// The axis of adjacent threads is outermost, since it seldom needs a second
/// round.
Block TeamLowering::cyclicLoops(const TeamStep &Step, const Scope &Here,
                                size_t First) const {
  if (First == Step.Tile.size())
    return body(Step, Here);
  const Axis &Along = Step.Tile[First];
  std::optional<LoopShell> Loop = enterLoop(Here, *Along.Dim, For::Hint::Plain);
  if (!Loop)
    return {};
  Loop->Header.Begin = Loop->Header.Begin + Along.Lane;
  Loop->Header.Step = Along.Threads;
  return Loop->around(cyclicLoops(Step, Loop->Inside, First + 1));
}

/// The body of a loop around one parallel loop whose values, over all steps,
/// are no more than \p PerThread for each thread: the diagonals of a tile, for
/// one. Each thread then keeps its values, and all that a step tests is its own
/// counter. The caller defines the parallel loop's variable.
std::optional<Block> TeamLowering::ownedIteration(const TeamStep &Loop,
                                                  int64_t PerThread) const {
  const TeamStep &Step = Loop.Children.front();
  if (Step.Type != TeamStep::Kind::WorkShared || Step.Tile.size() != 1 ||
      unrollOf(Step.Tile) != 1 || !Step.Partials.empty())
    return std::nullopt;
  const Dimension &Owned = *Step.Tile.front().Dim;
  if (Loop.Here.likelyExtent(Owned) > PerThread * Members.Size)
    return std::nullopt;
  const std::optional<LoopShell> Steps =
      enterLoop(Loop.Here.at(Owned), Loop.Tree->Band.front(), For::Hint::Plain);
  if (!Steps)
    return std::nullopt;
  const Expr Now = variable(Steps->Header.Variable);
  const Expr &Begin = Steps->Header.Begin;
  const Expr End = select(Steps->Guard, Steps->Header.End, Begin);
  return when(lessEqual(Begin, Now) && less(Now, End),
              body(Step, Steps->Inside));
}

/// The diagonals of a tile, if each thread can own rows of it. With two each,
///
///   for (step) { S(2 * rank, step - rank); S(2 * rank + 1, step - rank); }
///
/// These are diagonals of 2×1 tiles, which a Tiled band allows like any others.
std::optional<Phase> TeamLowering::march(const TeamStep &Loop) const {
  const Dimension *Marching = Kernel.Config.Marching;
  const int64_t Rows = Marching ? 2 : 1;
  const std::optional<Block> Cell = ownedIteration(Loop, Rows);
  if (!Cell)
    return std::nullopt;
  const TeamStep &Step = Loop.Children.front();
  const Dimension &Owned = *Step.Tile.front().Dim;
  const Range Values = Loop.Here.range(Owned);
  LoopShell Shell = *Loop.Loop;
  if (Marching) {
    const Range Along = Loop.Here.range(*Marching);
    Shell.Header = {"_step", Along.Begin,
                    Along.End + ceilDiv(Values.size(), Rows) - 1};
  }
  Block Code;
  for (int64_t Row = 0; Row < Rows; ++Row) {
    const Expr Own = Values.Begin + Rows * Members.Rank + Row;
    Bindings At{{Owned.Name, Own}};
    if (Marching)
      At[Loop.Loop->Header.Variable] = variable("_step") - Members.Rank + Own;
    append(Code, substitute(*Cell, At));
  }
  Phase Body = phaseOf(std::move(Code), Step);
  Body.closeLoop();
  return Phase{Shell.around(std::move(Body.Code)), Body.Head, Body.Tail};
}

/// The team's loops over the tiles of a shared band. If that is sliced, each
/// layer of blocks takes one tile in every Slices.
Block TeamLowering::sharedLoops(const TeamStep &Step) const {
  const Scope &Here = Step.Here;
  if (Kernel.Config.Type != KernelConfig::Kind::Teams)
    return cyclicLoops(Step, Here, 0);
  Block Code = lowerThreadTile(Kernel, {atIteration(Here, Step.Tile), Step.Tile,
                                        asSingleLoops(Step.Tree->child())});
  for (const Axis &Along : Step.Tile) {
    const Range Values = Here.range(*Along.Dim);
    Expr First = floorDiv(Values.Begin, Along.Alignment);
    Expr Stride = Along.size() / Along.Alignment;
    if (Step.IsSliced && &Along == &Step.Tile.back()) {
      First = First + Stride * variable(BlockIndex[1]);
      Stride = Stride * Facts.Tune.Slices;
    }
    Code = loop(Along.counter(), First, ceilDiv(Values.End, Along.Alignment),
                Stride, std::move(Code));
  }
  return when(Here.test(Here.whereAnyRuns()), std::move(Code));
}

Block TeamLowering::workShared(const TeamStep &Step) const {
  const bool WritesSlices = Step.IsSliced && Kernel.Config.ComputesSlices;
  const bool ReadsSlices = Step.IsSliced && !WritesSlices;
  const int64_t Slices = Facts.Tune.Slices,
                PerTeam = std::ssize(Step.Partials) * Slices;
  if (ReadsSlices)
    Setup.emplace_back(
        Allocate{{SliceTotals, Memory::Global,
                  variable(BlockCount) * (Members.Count * PerTeam * SlotBytes),
                  SlotBytes}});
  Block Code;
  for (const Partial &Part : Step.Partials)
    Code.emplace_back(Reset{Part.How, Part.Own});
  if (!ReadsSlices)
    append(Code, sharedLoops(Step));

  const Expr OwnTeam = variable(BlockIndex[0]) * Members.Count + Members.Index;
  const Expr Slice = variable(ReadsSlices ? "_slice" : BlockIndex[1]);
  for (int64_t P = 0; P < std::ssize(Step.Partials); ++P) {
    const auto &[How, Own, Original] = Step.Partials[P];
    const Accumulator Total =
        slotOf(SliceTotals, OwnTeam * PerTeam + Slice + P * Slices,
               Own.Position.has_value());
    if (ReadsSlices)
      Code.emplace_back(For{Slice.name(),
                            Members.Rank,
                            Slices,
                            Members.Size,
                            For::Hint::Plain,
                            {Combine{How, Own, Total}}});
    append(Code, reduceToLeader(Kernel.Placed.TeamExchange, How, Own));
    append(Code,
           onLeader(Members, WritesSlices ? assign(How, Total, Own)
                                          : Block{Combine{How, Original, Own,
                                                          false, true}}));
  }
  return Code;
}

Phase TeamLowering::lower(const TeamStep &Step) const {
  if (Step.Type == TeamStep::Kind::WorkShared)
    return phaseOf(workShared(Step), Step);
  if (Step.Type == TeamStep::Kind::Leader)
    return phaseOf(
        onLeader(Members, lowerSerially(Facts, Kernel.Placed.Addresses,
                                        Step.Here, asSingleLoops(*Step.Tree))),
        Step);
  if (Step.Loop && Kernel.Config.Type == KernelConfig::Kind::Wavefront)
    if (std::optional<Phase> Diagonals = march(Step))
      return *Diagonals;
  Phase Body;
  for (const TeamStep &Child : Step.Children)
    Body.append(lower(Child));
  if (!Step.Loop)
    return Body;
  Body.closeLoop();
  // The loop may not run, so its barriers do not count for the code around it.
  return {Step.Loop->around(std::move(Body.Code)), Body.Head, Body.Tail};
}

Block lowerTeam(const Lowering &Kernel, Block &Setup) {
  Phase All = TeamLowering{Kernel, Setup}.lower(*Kernel.Placed.Steps);
  // Two iterations of the grid have only the team's locals in common.
  std::erase_if(All.Head, [&](const Touch &Use) {
    return Kernel.Facts.isGlobal(Use.Array);
  });
  if (loopsOverTiles(Kernel.Config, Kernel.Placed))
    All.closeLoop();
  return std::move(All.Code);
}

} // namespace accel::gpu
