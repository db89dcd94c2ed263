// A block's code for one tile, around the loops that placement has strip-mined.
//
//   load the register tiles;
//   for (each strip of k) {
//     copy the shared tiles in; barrier;
//     if (the strip is full) 16 steps, unrolled; else for (k) one step;
//     barrier;
//   }
//   store the register tiles;
//
// Strip-mining keeps the order of k. All threads must reach each barrier, so
// the loops around one have the bounds of the whole tile, not of an iteration.

#include "gpu/lower/Lower.h"

#include <utility>

namespace accel::gpu {

using namespace plan;

namespace {
/// The instances of a block's tile, and those of one of its iterations.
struct Scopes {
  Scope InTile;
  Scope Iteration;
};

struct BlockLowering {
  const Lowering &Kernel;
  /// The iterations that have any instance.
  isl::set Existing;
  const KernelFacts &Facts = Kernel.Facts;
  const Axes &Tile = Kernel.Config.Tile;

  const StripMinedLoop *stripsOf(const Nest &Loop) const;
  Block step(const Scope &Iteration, const Nest &Loop, bool IsUnclamped) const {
    return lowerSerially(Facts, Kernel.Placed.Addresses, Iteration,
                         Loop.child(), IsUnclamped);
  }
  bool isSpeculatable(const Nest &Body) const;
  Block fullStrip(Block Step, const Axis &Strip, const Nest &Loop,
                  Vectorizer &Wide) const;
  Block partialStrip(const Scopes &Here, const Nest &Loop) const;
  Block strip(const Scopes &Here, const Axis &Strip, const Nest &Loop) const;
  Block loop(const Scopes &Outer, const Nest &Loop) const;
  Block sequence(const Scopes &Here, const Nest &Tree,
                 const std::vector<RegisterTile> &Registers) const;
};
} // namespace

const StripMinedLoop *BlockLowering::stripsOf(const Nest &Loop) const {
  for (const StripMinedLoop &Found : Kernel.Placed.StripMined)
    if (Found.Strip.Dim == Loop.Band.data())
      return &Found;
  return nullptr;
}

/// Whether \p Body can run for iterations that do not exist: it cannot trap,
/// and touches only memory that the block owns and will not store.
bool BlockLowering::isSpeculatable(const Nest &Body) const {
  auto MayTrap = [&](unsigned S) { return Facts.Model.Statements[S].MayTrap; };
  auto IsSafe = [&](const Access *Use) {
    const Storage &Place = Kernel.Placed.Addresses.storageOf(*Use, true);
    return isPassedByValue(Facts.Model, Use->Ref->Array) ||
           Kernel.Buffers.Speculatable.contains(Place.Buffer.Name) ||
           (Place.Buffer.Space == Memory::Private && isOneElement(Place) &&
            !Use->Ref->IsView && !Facts.isReduced(Use->Ref->Array));
  };
  return Body.Type == Nest::Kind::Leaf && none_of(Body.Statements, MayTrap) &&
         all_of(Facts.Uses.of(Body.Statements), IsSafe);
}

/// All steps of a full strip, from the unguarded code for one.
Block BlockLowering::fullStrip(Block Step, const Axis &Strip, const Nest &Loop,
                               Vectorizer &Wide) const {
  Step = unrollShortLoops(Facts, std::move(Step), Tile);
  if (Kernel.Config.UsesMma && Facts.suitsMma(Loop))
    if (auto Code = tensorize(Step, Facts.Model, Facts.Machine, Kernel.Buffers,
                              Tile, Strip))
      return *Code;

  const Tuning &Tune = Facts.Tune;
  double Cost = 0;
  for (unsigned S : Loop.Statements)
    Cost += Facts.Loops.trips(Loop.child(), S) *
            Facts.Model.Statements[S].Cost *
            std::max(unrollOf(Tile), Tune.StripUnroll);
  int64_t Together = std::min(Strip.Unroll, Tune.StripUnroll);
  while (Strip.Unroll % Together != 0 ||
         (Together > 1 && Together * Cost > Tune.MaxStripCost))
    Together = Together % 2 == 0 ? Together / 2 : Together - 1;

  Step = unrollAndJam(std::move(Step), Tile);
  const Expr Part = variable("_part" + Strip.Dim->Name);
  Block Code;
  for (int64_t K = 0; K < Together; ++K)
    append(Code, substitute(Step, {{Strip.Dim->Name,
                                    Strip.origin() + Together * Part + K}}));
  return Wide.run(
      accel::loop(Part.name(), 0, Strip.Unroll / Together, 1, std::move(Code)));
}

/// The steps of a strip one by one.
Block BlockLowering::partialStrip(const Scopes &Here, const Nest &Loop) const {
  const Dimension &Dim = Loop.Band.front();
  return loopOver(Here.InTile, Dim, For::Hint::Plain, [&](const Scope &Inside) {
    const Scope Iteration = Here.Iteration.at(Dim).assuming(Inside.known());
    // Usually all iterations that exist run each step, and need no guard.
    if (isSpeculatable(Loop.child()))
      if (auto Full =
              findFullTile(Facts, Iteration, Tile, Loop.child(), {}, Existing);
          Full && Full->Test.is(1))
        return unrollAndJam(step(Iteration.assuming(Full->Holds), Loop, true),
                            Tile);
    return unrollAndJam(step(Iteration, Loop, false), Tile);
  });
}

/// The threads' work for the current strip.
Block BlockLowering::strip(const Scopes &Here, const Axis &Strip,
                           const Nest &Loop) const {
  Block Partial = partialStrip(Here, Loop);
  const Scope Iteration = Here.Iteration.at(*Strip.Dim);
  Axes Whole = Tile;
  Whole.push_back(Strip);
  std::optional<FullTile> Full = findFullTile(
      Facts, Iteration, Whole, Loop.child(), {},
      isSpeculatable(Loop.child()) ? std::optional(Existing) : std::nullopt);
  if (!Full)
    return Partial;
  Vectorizer Wide = Kernel.vectorizer();
  Block Code = fullStrip(step(Iteration.assuming(Full->Holds), Loop, true),
                         Strip, Loop, Wide);
  return when(Full->Test && Wide.Aligned.condition(), std::move(Code),
              std::move(Partial));
}

/// A loop that is strip-mined, or that is around one.
Block BlockLowering::loop(const Scopes &Outer, const Nest &Loop) const {
  const Dimension &Dim = Loop.Band.front();
  const Scope InTile = Outer.InTile.only(Loop.Statements);
  const Scope Iteration = Outer.Iteration.only(Loop.Statements);
  const Range Values = InTile.range(Dim);
  const StripMinedLoop *Strips = stripsOf(Loop);
  if (!Strips)
    return {
        For{Dim.Name, Values.Begin, Values.End, 1, For::Hint::Plain,
            sequence({InTile.at(Dim), Iteration.at(Dim)}, Loop.child(), {})}};

  const auto &[Strip, Tiles, IsDoubleBuffered] = *Strips;
  const Scope InStrip = withinTile(InTile, {Strip});
  const Expr First = floorDiv(Values.Begin, Strip.Unroll);
  const Expr End = ceilDiv(Values.End, Strip.Unroll);
  Block Code;
  // Other threads are about to copy what this one may just have written.
  if (any_of(Tiles, [&](const SharedTile &Shared) {
        return Facts.mayBeWritten(Shared);
      }))
    Code.emplace_back(Barrier{});
  Code.emplace_back(
      For{Strip.counter(), First, End, 1, For::Hint::Plain,
          aroundCopies(Kernel, InStrip, Tiles,
                       strip({InStrip, Iteration}, Strip, Loop), true)});
  // pipelineCopies adds the same test.
  return when(IsDoubleBuffered ? 1 : less(First, End), std::move(Code));
}

/// The parts of \p Tree that run one after another.
static void flatten(const Nest &Tree, std::vector<const Nest *> &Parts) {
  if (Tree.Type != Nest::Kind::Sequence)
    Parts.push_back(&Tree);
  else
    for (const Nest &Child : Tree.Children)
      flatten(Child, Parts);
}

Block BlockLowering::sequence(
    const Scopes &Here, const Nest &Tree,
    const std::vector<RegisterTile> &Registers) const {
  std::vector<const Nest *> Parts;
  flatten(Tree, Parts);
  Block Code;
  // The parts since the last strip-mined one, which need no barrier.
  std::vector<Nest> Plain;
  std::vector<RegisterTile> Unloaded = Registers;
  auto Flush = [&](const std::vector<RegisterTile> &Stored) {
    append(Code, lowerThreadTile(Kernel,
                                 {Here.Iteration, Tile,
                                  sequenceOf(std::exchange(Plain, {})),
                                  std::exchange(Unloaded, {}), Stored, false}));
  };
  for (const Nest *Part : Parts) {
    if (!anyNode(*Part, [&](const Nest &Node) { return stripsOf(Node); })) {
      Plain.push_back(*Part);
      continue;
    }
    Flush({});
    const std::vector<RegisterTile> Own =
        Kernel.Placed.Addresses.registersAround(Part->Band.front());
    Unloaded = Own;
    Flush({});
    append(Code, loop(Here, *Part));
    Flush(Own);
  }
  Flush(Registers);
  return Code;
}

Block lowerBlockTile(const Lowering &Kernel, const Scope &InTile) {
  const Axes &Tile = Kernel.Config.Tile;
  const Placement &Placed = Kernel.Placed;
  const Scope Iteration =
      withinGrid(Kernel.Facts.Here, Tile)
          .at(Tile.empty() ? Dimensions() : bandOf(Kernel.Facts.Tree));
  if (Placed.StripMined.empty())
    return lowerThreadTile(Kernel, {Iteration, Tile, Placed.Body,
                                    Placed.Registers, Placed.Registers});
  isl::set Existing = isl::set::empty(Iteration.known().space());
  for (unsigned S : Iteration.statements())
    Existing = Existing.unite(Iteration.instances(S).params()).coalesce();
  return BlockLowering{Kernel, Existing}.sequence(
      {InTile, Iteration}, Placed.Body, Placed.Registers);
}

} // namespace accel::gpu
