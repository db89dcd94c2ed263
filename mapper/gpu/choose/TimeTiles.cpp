// Split tiling: runs several steps of a stencil on each tile in shared memory.
//
//   for (t) { for (i) b[i] = a[i - 1] + a[i + 1]; for (i) a[i] = b[i] ...; }
//
//   t ^    /  1  \ 2 /  1  \ 2 /  1  \      a launch for the tiles that shrink,
//     |   /       \ /       \ /       \     and one for those between them
//     +---------------------------------> i
//
// In two dimensions there are four launches, one for each pair of shapes. No
// instance runs twice, and no array needs a second copy.
//
// The sides slant by as much as any dependence moves, so none leads into a
// shrinking tile from outside it. A growing tile is narrower than the distance
// between two, so none leads from one to another either.

#include "gpu/choose/Candidates.h"
#include "schedule/Skew.h"

namespace accel::gpu {

using Kind = Nest::Kind;

namespace {
/// How far one side of a shrinking tile has moved inward in a stage, which is
/// one of the loops that each step runs: PerStep * step + Offsets[stage].
struct Slant {
  int64_t PerStep = 0;
  std::vector<int64_t> Offsets;
};

struct Stencil {
  const Region &Model;
  const Dimension &Time;
  std::vector<const Nest *> Stages;
  Dependences All;

  size_t stageOf(unsigned S) const {
    return find_if(
               Stages,
               [&](const Nest *Stage) { return has(Stage->Statements, S); }) -
           Stages.begin();
  }
  std::optional<Slant> findSlant(const Dimension &Space, int Direction) const;
  Dimension shift(const Dimension &Space, const Slant &By, int Direction,
                  const isl::aff &FirstStep, int64_t Constant) const;
};
} // namespace

/// The most that \p Pairs of \p Dep move along \p Space in \p Direction, but no
/// less than 0. Absent unless that is a small constant.
static std::optional<int64_t> reachOf(const Dependence &Dep,
                                      const isl::map &Pairs,
                                      const Dimension &Space, int Direction) {
  constexpr long Far = 64;
  auto Place = [&](unsigned S) {
    return Space.Values.at(S).scale(Direction).as_map();
  };
  const isl::val Most = Pairs.apply_domain(Place(Dep.Source))
                            .apply_range(Place(Dep.Sink))
                            .deltas()
                            .project_out_all_params()
                            .dim_max_val(0);
  return Most.is_int() && Most.le(Far) ? std::optional(toInteger(Most.max(0)))
                                       : std::nullopt;
}

/// The least slant of the side that dependences in \p Direction could cross.
std::optional<Slant> Stencil::findSlant(const Dimension &Space,
                                        int Direction) const {
  Slant Result{.Offsets = std::vector<int64_t>(Stages.size())};
  // Within a step they lead to later stages, and All is sorted by their sinks.
  for (const bool InOneStep : {true, false})
    for (const Dependence &Dep : All) {
      const isl::map Same = agreeingIn(Dep, Time);
      const isl::map Pairs =
          InOneStep ? Dep.Pairs.intersect(Same) : Dep.Pairs.subtract(Same);
      if (Pairs.is_empty())
        continue;
      const size_t From = stageOf(Dep.Source), To = stageOf(Dep.Sink);
      const std::optional<int64_t> Reach =
          reachOf(Dep, Pairs, Space, Direction);
      if (!Reach || (InOneStep && From == To && *Reach > 0))
        return std::nullopt;
      const int64_t Needed = Result.Offsets[From] + *Reach;
      if (InOneStep)
        Result.Offsets[To] = std::max(Result.Offsets[To], Needed);
      else
        Result.PerStep = std::max(Result.PerStep, Needed - Result.Offsets[To]);
    }
  return Result;
}

/// Space + Direction * By + Constant, with steps counted from \p FirstStep.
Dimension Stencil::shift(const Dimension &Space, const Slant &By, int Direction,
                         const isl::aff &FirstStep, int64_t Constant) const {
  Dimension Result = Space;
  for (auto &[S, Value] : Result.Values) {
    const isl::pw_aff Step = isl::pw_aff(Time.Values.at(S))
                                 .sub(isl::pw_aff(FirstStep).insert_domain(
                                     Model.Statements[S].Domain.space()));
    Value = Step.scale(Direction * By.PerStep)
                .add(Value)
                .add_constant(Direction * By.Offsets[stageOf(S)] + Constant)
                .as_aff();
  }
  return Result;
}

/// The longest side of a tile whose arrays of \p Rank fit in shared memory,
/// with a \p Halo. Its rows are whole sectors.
static int64_t fittingSize(const Tuning &Tune, const KernelSite &Site,
                           unsigned Rank, int64_t Halo) {
  constexpr int64_t Unit = 8;
  const Region &Model = Site.Here.region();
  std::set<unsigned> Arrays;
  int64_t Bytes = 0;
  for (ReferenceId Id : referencesOf(Model, Site.Tree.Statements))
    if (const unsigned A = lookUp(Model, Id).Array;
        Site.Global.contains(A) && Model.Arrays[A].rank() == Rank &&
        Arrays.insert(A).second)
      Bytes += Model.Arrays[A].ElementBytes;
  int64_t Size = Tune.TimeTile * (Rank == 1 ? Tune.TimeTile / 4 : 1);
  while (Size > 0 && (Size + Halo) * (Rank == 1 ? 1 : Size + Halo) * Bytes >
                         Site.machine().SharedBytes)
    Size -= Unit;
  return Size;
}

/// The stages of \p Site, if they are worth a look.
static std::vector<const Nest *> stagesOf(const KernelSite &Site) {
  // Each statement is compiled once more for each phase.
  constexpr size_t MostStatements = 12;
  constexpr int64_t MostCost = 256;
  const Region &Model = Site.Here.region();
  const Nest &Tree = Site.Tree, &Step = Tree.child();
  int64_t Cost = 0;
  for (unsigned S : Tree.Statements)
    Cost += Model.Statements[S].HasLoop ? MostCost : Model.Statements[S].Cost;
  if (!Site.machine().UseShared || Tree.Statements.size() > MostStatements ||
      Cost >= MostCost || hasRequests(Model, Tree) || hasReduction(Tree) ||
      !localsSpanning(Model, Tree, Site.Global).empty() ||
      !localsSpanning(Model, Step, Site.Global).empty())
    return {};
  // A group with a view or a clamped subscript would stay in global memory.
  for (ReferenceId Id : referencesOf(Model, Tree.Statements))
    if (const Reference &Ref = lookUp(Model, Id);
        isEverWritten(Model, Ref.Array) && Ref.Access.range_tuple_dim() > 0 &&
        (Ref.IsView || subscriptFunction(Ref).n_piece() > 1))
      return {};
  std::vector<const Nest *> Stages{&Step};
  if (Step.Type == Kind::Sequence) {
    Stages.clear();
    for (const Nest &Child : Step.Children)
      Stages.push_back(&Child);
  }
  if (any_of(Stages, [](const Nest *Stage) {
        return Stage->Type != Kind::Parallel && Stage->Type != Kind::Leaf;
      }))
    return {};
  return Stages;
}

std::optional<TimeTiles> tileSteps(const Tuning &Tune, const KernelSite &Site) {
  const Region &Model = Site.Here.region();
  const Nest &Tree = Site.Tree;
  Stencil Loop{Model, Tree.Band.front(), stagesOf(Site)};
  size_t Rank = 0;
  for (const Nest *Stage : Loop.Stages)
    Rank = std::max(Rank, Stage->Band.size());
  // In three dimensions, a tile that fits has too few steps.
  if (Rank == 0 || Rank > 2)
    return std::nullopt;
  const std::vector<Dimension> Space = writtenElement(Model, Tree, Rank);
  if (Space.empty())
    return std::nullopt;
  Loop.All = findDependences(Model);
  std::erase_if(Loop.All, [&](const Dependence &Dep) {
    return !has(Tree.Statements, Dep.Source) || !has(Tree.Statements, Dep.Sink);
  });
  sortBy(Loop.All,
         [&](const Dependence &Dep) { return Loop.stageOf(Dep.Sink); });

  // The most that a tile shrinks in each step, and within its first.
  int64_t PerStep = 0, InFirst = 0;
  std::vector<std::pair<Slant, Slant>> Sides;
  for (const Dimension &Dim : Space) {
    const auto Low = Loop.findSlant(Dim, 1), High = Loop.findSlant(Dim, -1);
    if (!Low || !High)
      return std::nullopt;
    Sides.emplace_back(*Low, *High);
    PerStep = std::max(PerStep, Low->PerStep + High->PerStep);
    InFirst = std::max(InFirst, std::ranges::max(Low->Offsets) +
                                    std::ranges::max(High->Offsets));
  }
  // A tile may shrink to half. Its steps must halve the launches.
  const int64_t Size = fittingSize(Tune, Site, Rank, PerStep + 1);
  const int64_t Steps = std::min(
      (Size / 2 - InFirst) / std::max<int64_t>(PerStep, 1) + 1, Tune.TimeSteps);
  const int64_t Shapes = int64_t{1} << Rank;
  const Expr Enough = max(ceilDiv(2 * Shapes, std::ssize(Loop.Stages)), 2);
  if (Size / 2 <= InFirst || less(Steps, Enough).is(1))
    return std::nullopt;

  const Range Values = Site.Here.range(Loop.Time);
  const int64_t Start = Values.Begin.constant().value_or(0);
  const isl::aff FirstStep =
      parameter(Site.Here.ctx(), StepBlock).scale(Steps).add_constant(Start);
  TimeTiles Result{
      {floorDiv(Values.Begin - Start, Steps),
       ceilDiv(Values.End - Start, Steps)},
      Site.Here.within(Loop.Time, FirstStep, FirstStep.add_constant(Steps - 1)),
      {},
      Size,
      lessEqual(Enough, Values.size())};
  for (int64_t Shape = 0; Shape < Shapes; ++Shape) {
    Nest Phase{
        Kind::Tiled, Tree.Statements, std::vector<Dimension>(2 * Rank), {Tree}};
    for (size_t D = 0; D < Rank; ++D) {
      // A growing tile lies across the start of a shrinking one.
      const bool Grows = (Shape >> D & 1) != 0;
      Phase.Band[Grows ? Rank + D : D] =
          Loop.shift(Space[D], Sides[D].first, -1, FirstStep, Grows ? Size : 0);
      Phase.Band[Grows ? D : Rank + D] =
          Loop.shift(Space[D], Sides[D].second, 1, FirstStep, 0);
    }
    Result.Phases.push_back(std::move(Phase));
  }
  return Result;
}

KernelConfig chooseTimeTile(const KernelFacts &Facts, int64_t Size) {
  const std::vector<Dimension> &Band = Facts.Tree.Band;
  const int64_t Threads = Facts.Tune.BlockThreads;
  KernelConfig Result{.Type = KernelConfig::Kind::Panel,
                      .Threads = {Threads, 1, 1},
                      .IsBounded = true,
                      .Members = Team::wholeBlock(Threads)};
  for (size_t D = Band.size() / 2; D-- > 0;)
    Result.Tile.push_back({.Dim = &Band[D],
                           .Unroll = Size,
                           .Alignment = Size,
                           .Other = &Band[Band.size() / 2 + D]});
  return Result;
}

} // namespace accel::gpu
