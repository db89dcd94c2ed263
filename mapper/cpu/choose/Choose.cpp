// Ranks the candidates for each subtree, and shares the best among the workers.

#include "cpu/choose/Choose.h"

#include "cpu/SkewedCopies.h"

#include <algorithm>
#include <utility>

namespace accel::cpu {

using Blocking = MicroKernel::Blocking;

/// The best way to run all of \p Tree as one micro-kernel.
static NestConfig chooseMicroKernel(const KernelFacts &Facts,
                                    const Dimensions &Pending,
                                    const Nest &Tree) {
  const Subtree Part(Facts, Tree);
  std::vector<Candidate> Ranked;
  for (const MicroKernel &Micro : microKernelCandidates(Part, Pending))
    Ranked.insert(Ranked.begin(), {Micro, estimateCost(Part, Micro)});
  sortBy(Ranked, [](const Candidate &Option) { return Option.Cost; });
  return {&Tree, Ranked.front().Micro, {}, Ranked.front().Cost, {}, Ranked};
}

/// That, or a configuration for each child if those cost less together.
static NestConfig chooseNest(const KernelFacts &Facts, Dimensions Pending,
                             const Nest &Tree) {
  NestConfig Whole = chooseMicroKernel(Facts, Pending, Tree);
  // Under a wavefront that reduces, lanes would share their accumulators.
  if (Tree.Type == Nest::Kind::Leaf ||
      (Tree.Type == Nest::Kind::Tiled && !Tree.Reduced.empty()))
    return Whole;
  const bool IsBand = Tree.Type >= Nest::Kind::Parallel;
  const int64_t Penalty = Pending.empty() || IsBand ? 0
                          : Tree.Type == Nest::Kind::Sequence
                              ? Facts.Tune.FissionPenalty
                              : Facts.Tune.OuterLoopPenalty;
  if (Tree.Type == Nest::Kind::Parallel)
    append(Pending, bandOf(Tree));
  NestConfig Parts{&Tree};
  for (const Nest &Child : Tree.Children) {
    Parts.Children.push_back(chooseNest(Facts, Pending, Child));
    Parts.Cost += (100 + Penalty) / 100.0 * Parts.Children.back().Cost;
  }
  return Parts.Cost < Whole.Cost || (IsBand && Parts.Cost == Whole.Cost)
             ? Parts
             : Whole;
}

static NestConfig chooseBody(const KernelFacts &Facts,
                             const Dimensions &Pending, const Nest &Tree,
                             bool IsScalar = false) {
  NestConfig Best = IsScalar ? NestConfig{&Tree, MicroKernel()}
                             : chooseNest(Facts, Pending, Tree);
  tileForCaches(Facts, Best, Pending);
  return Best;
}

/// The dimensions to share among tasks, first those that lose least by it.
static std::vector<TaskAxis> chooseTaskAxes(const KernelFacts &Facts,
                                            const MicroKernel &Micro) {
  std::vector<TaskAxis> Result, Reusing, InMicroKernel;
  // Each cut across the rows would pack the same panels again.
  const bool IsPacked = Micro.Blocks == Blocking::Packed;
  const Dimension *CutFirst = IsPacked ? Micro.Lane : Micro.Jam;
  for (const Dimension &Dim : Facts.Tree.Band)
    if (&Dim == Micro.Lane || &Dim == Micro.Jam)
      InMicroKernel.insert(
          &Dim == CutFirst ? InMicroKernel.begin() : InMicroKernel.end(),
          {&Dim, &Dim == Micro.Lane ? Micro.strip() : Micro.Rows,
           IsPacked ? 4 : 1});
    else
      (has(Micro.Reusing, &Dim) ? Reusing : Result).push_back({&Dim});
  append(Result, Reusing);
  Result.insert(Result.end(), InMicroKernel.begin(), InMicroKernel.end());
  // Every cut complicates the bounds inside, and two long ones are enough.
  size_t Kept = 0;
  for (int Long = 0; Kept < Result.size() && Long < 2; ++Kept)
    Long += Facts.Loops.span(*Result[Kept].Dim) == Facts.Tune.UnknownTrips;
  Result.resize(Kept);
  return Result;
}

/// Whether some iterations of the band may take much longer than others.
static bool isUneven(const KernelFacts &Facts) {
  const unsigned Heaviest = heaviestStatement(Facts.Model, Facts.Tree);
  return Facts.Model.Statements[Heaviest].HasLoop ||
         Subtree(Facts, Facts.Tree).isRagged(Facts.Tree.Band.front());
}

static KernelConfig chooseParallel(const KernelFacts &Facts, bool IsScalar) {
  const Dimensions Band = bandOf(Facts.Tree);
  KernelConfig Config{KernelConfig::Kind::Parallel,
                      chooseBody(Facts, Band, Facts.Tree.child(), IsScalar)};
  const MicroKernel &Micro = Config.Body.dominant();
  Config.TaskAxes = chooseTaskAxes(Facts, Micro);
  // Streaming wants the longest rows that it can get.
  Config.TasksPerWorker = isUneven(Facts) ? Facts.Tune.UnevenTasksPerWorker
                          : Micro.Blocks == Blocking::Streamed
                              ? 1
                              : Facts.Tune.TasksPerWorker;
  std::vector<int64_t> &Sizes = Config.TileSizes = Facts.Model.TileSizes;
  Sizes.resize(std::min(Sizes.size(), Band.size()));
  for (size_t D = 0; D < Sizes.size(); ++D)
    if (Sizes[D] > 1)
      Config.Loops.emplace_back(Band[D], Sizes[D]);
  return Config;
}

static KernelConfig chooseReduction(const KernelFacts &Facts) {
  const Nest &Tree = Facts.Tree;
  const PartialResults &Partials = Facts.Partials;
  // Every task's copy has to be cleared and merged, so large ones are few.
  KernelConfig Config{KernelConfig::Kind::Reduction,
                      chooseBody(Facts, {}, Tree),
                      {{&Tree.Band.front()}},
                      Partials.AreScalars ? Facts.Tune.TasksPerWorker : 1};
  if (!Partials.AreScalars ||
      !localsSpanning(Facts.Model, Tree, Facts.Global).empty())
    return Config;

  // Nested reductions to the same scalars are one, with the innermost in lanes.
  Tiling Outer;
  const Nest *Innermost = &Tree;
  for (const Nest *Next = &Tree.child();
       Next->Type == Nest::Kind::Reduction && Next->Reduced == Tree.Reduced &&
       Facts.Loops.span(Next->Band.front()) >= Facts.Tune.ShortLoop;
       Next = &Next->child())
    Outer.emplace_back(&std::exchange(Innermost, Next)->Band.front(), 1);
  NestConfig InLanes =
      chooseMicroKernel(Facts, bandOf(*Innermost), Innermost->child());
  if (InLanes.Cost >= Config.Body.Cost)
    return Config;
  // Each accumulator must see its instances in order, for ties of position.
  MicroKernel &Micro = *InLanes.Micro;
  Micro.Blocks = Blocking::None;
  Micro.Reusing.clear();
  Micro.ScalarEpilogue = false;
  Micro.InOrder = any_of(Partials.Reductions, [](const Reduction &Of) {
    return Of.Position.has_value();
  });
  tileForCaches(Facts, InLanes, bandOf(*Innermost));
  Config.TaskAxes.front().Unit = Outer.empty() ? Micro.strip() : 1;
  Config.Body = InLanes;
  Config.Loops = Outer;
  Config.ReducesInLanes = true;
  return Config;
}

/// A product for each statement that updates one element throughout the outer
/// loop of a Tiled nest.
static std::vector<InteriorProduct> findInteriors(const KernelFacts &Facts) {
  using Kind = Nest::Kind;
  const Nest &Tiled = Facts.Tree;
  std::vector<InteriorProduct> Result;
  if (Tiled.Band.size() != 3 || Tiled.child().Type != Kind::Sequential ||
      !Tiled.Reduced.empty() || !Facts.Machine.UsePrivate)
    return Result;
  for (unsigned S : Tiled.Statements) {
    const Dimensions Loops = dimensionsOf(Tiled, S);
    // Only operands may move with the outer loop, and some must, unlike a
    // stencil's.
    ReferenceGroup Moving{Facts.Uses.of({S})};
    std::erase_if(Moving.Members, [&](const Access *Use) {
      return Use->byteStride(*Loops[0]) == 0;
    });
    if (Loops.size() != 3 || Moving.Members.empty() || Moving.isWritten())
      continue;
    const Nest Steps{Kind::Sequential, {S}, {*Loops[0]}, {{Kind::Leaf, {S}}}};
    auto Product = std::make_shared<Nest>(
        Nest{Kind::Parallel, {S}, {*Loops[1], *Loops[2]}, {Steps}});
    Result.push_back({Product, chooseBody(Facts, {}, *Product)});
  }
  return Result;
}

/// The last dimension of the band that runs along the rows of \p Statement's
/// largest array.
static size_t contiguousDimension(const Region &Model, const Nest &Tree,
                                  unsigned Statement) {
  size_t Result = Tree.Band.size() - 1;
  unsigned Rank = 0;
  for (const Reference &Ref : Model.Statements[Statement].References) {
    const Array &Of = Model.Arrays[Ref.Array];
    if (Ref.IsView || Of.isLocal() || Of.rank() <= Rank)
      continue;
    Rank = Of.rank();
    const isl::aff Column =
        interiorPiece(Ref).Subscripts.at(static_cast<int>(Rank) - 1);
    for (size_t D = 0; D < Tree.Band.size(); ++D)
      for (unsigned Loop = 0; Loop < Ref.Access.domain_tuple_dim(); ++Loop)
        if (coefficient(Column, Loop) != 0 &&
            coefficient(Tree.Band[D].Values.at(Statement), Loop) != 0)
          Result = D;
  }
  return Result;
}

/// Lanes along the diagonals of a tile, if \p Tree is sequential loops around
/// those, and their arrays can be skewed.
static std::optional<NestConfig> chooseSkewed(const KernelFacts &Facts,
                                              const Nest &Tree) {
  if (Tree.Type != Nest::Kind::Sequential || !Facts.Machine.UsePrivate)
    return std::nullopt;
  const Nest &Inner = Tree.child();
  if (std::optional<NestConfig> Deeper = chooseSkewed(Facts, Inner))
    return NestConfig{&Tree, std::nullopt, {*Deeper}};
  if (Inner.Type != Nest::Kind::Parallel || Inner.Band.size() != 1 ||
      Inner.child().Type != Nest::Kind::Leaf ||
      skewedCopies(Facts, Tree).empty())
    return std::nullopt;
  const Subtree Part(Facts, Inner.child());
  const int64_t Width = microKernelCandidates(Part, bandOf(Inner)).back().Width;
  if (Part.HasLoop || Width < 2)
    return std::nullopt;
  // A diagonal has as many bytes for wide elements as for narrow ones.
  const int64_t Rows = Facts.Tune.WavefrontRows / (Part.isWide() ? 2 : 1);
  return NestConfig{&Tree, MicroKernel{.Lane = &Inner.Band.front(),
                                       .Width = Width,
                                       .Vectors = (Rows + Width - 1) / Width,
                                       .Blocks = Blocking::Skewed}};
}

static NestConfig chooseTileBody(const KernelFacts &Facts) {
  const Nest &Tile = Facts.Tree.child();
  if (std::optional<NestConfig> Skewed = chooseSkewed(Facts, Tile))
    return *Skewed;
  return chooseBody(Facts, {}, Tile, /*IsScalar=*/!Facts.Tree.Reduced.empty());
}

static KernelConfig chooseWavefront(const KernelFacts &Facts) {
  const Tuning &Tune = Facts.Tune;
  const Nest &Tree = Facts.Tree;
  KernelConfig Config{.Type = KernelConfig::Kind::Wavefront,
                      .Body = chooseTileBody(Facts),
                      .Interiors = findInteriors(Facts)};
  const size_t Rank = Tree.Band.size();
  const unsigned Heaviest = heaviestStatement(Facts.Model, Tree);
  const MicroKernel &Micro = Config.Body.dominant();
  const bool HasLanes = Micro.Lane;
  std::vector<int64_t> &Sizes = Config.TileSizes;
  if (!Config.Interiors.empty()) {
    Sizes.assign(Rank, Tune.FactorTile);
  } else if (dimensionsOf(Tree, Heaviest).size() > Rank) {
    // Loops inside the band's reuse the rows and columns of a square.
    Sizes.assign(Rank, Tune.SquareTile);
  } else {
    const int64_t Rows = Tune.WavefrontRows;
    Sizes.assign(Rank, Micro.Blocks == Blocking::Skewed ? Micro.strip()
                       : !HasLanes                      ? Rows
                       : Rank == 2                      ? 2 * Rows
                                                        : Rows / 2);
    Sizes[contiguousDimension(Facts.Model, Tree, Heaviest)] =
        Tune.WavefrontRow * (HasLanes ? 2 : 1);
  }
  const std::vector<int64_t> &Asked = Facts.Model.TileSizes;
  std::copy_n(Asked.begin(), std::min(Rank, Asked.size()), Sizes.begin());
  return Config;
}

KernelConfig chooseConfig(const KernelFacts &Facts, KernelConfig::Kind Type,
                          bool IsScalar) {
  switch (Type) {
  case KernelConfig::Kind::Parallel:
    return chooseParallel(Facts, IsScalar);
  case KernelConfig::Kind::Reduction:
    return chooseReduction(Facts);
  case KernelConfig::Kind::Wavefront:
    return chooseWavefront(Facts);
  default:
    return {Type, chooseBody(Facts, {}, Facts.Tree, IsScalar)};
  }
}

std::optional<Nest> hoistScatter(const KernelFacts &Facts) {
  const Nest &Tree = Facts.Tree, &Inner = Tree.child();
  const AccessList Uses = Facts.Uses.of(Tree.Statements);
  auto Scatters = [&](const Access *Use) {
    return Use->Ref->IsView && has(Inner.Reduced, Use->Ref->Array);
  };
  auto ReadsRows = [&](const Access *Use) {
    return Use->isContiguous(Tree.Band.back()) &&
           Use->changesRow(Inner.Band.front());
  };
  if (Inner.Type != Nest::Kind::Reduction ||
      Inner.child().Type != Nest::Kind::Leaf || none_of(Uses, Scatters) ||
      none_of(Uses, ReadsRows) || !Facts.Model.TileSizes.empty())
    return std::nullopt;
  Nest Outer = Inner;
  Outer.Children = {
      {Nest::Kind::Parallel, Tree.Statements, Tree.Band, Inner.Children}};
  if (!localsSpanning(Facts.Model, Tree, Facts.Global).empty() ||
      !localsSpanning(Facts.Model, Outer, Facts.Global).empty())
    return std::nullopt;
  return Outer;
}

bool isMostlySerial(const KernelSite &Site) {
  const Region &Model = Site.Here.region();
  const size_t Depth =
      Model.Statements[heaviestStatement(Model, Site.Tree)].Loops.size();
  int64_t Total = 0, Serial = 0;
  for (unsigned S : Site.Tree.Statements)
    if (const Statement &Stmt = Model.Statements[S];
        Stmt.Loops.size() == Depth) {
      Total += Stmt.Cost;
      Serial += findAround(Site.Tree, S, canUseThreads) ? 0 : Stmt.Cost;
    }
  return 100 * Serial > Tuning(Site.machine().Overrides).MaxSerialShare * Total;
}

} // namespace accel::cpu
