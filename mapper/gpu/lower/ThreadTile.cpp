// A thread's iterations of one tile, with full tiles apart from partial ones.
//
//   if (the tile is full && its addresses are aligned)
//     r = a[i:i+4]; S(r[0]); S(r[1]); S(r[2]); S(r[3]);
//   else
//     for (each of the thread's i) if (i < n) S(a[i]);
//
// Both branches run the same instances. Only the first is unrolled, jammed and
// vectorized.

#include "gpu/lower/Lower.h"

namespace accel::gpu {

using namespace plan;

std::optional<FullTile> findFullTile(const KernelFacts &Facts,
                                     const Scope &Iteration, const Axes &Tile,
                                     const Nest &Tree,
                                     std::span<const isl::set> Needs,
                                     const std::optional<isl::set> &Existing) {
  TileSides Sides;
  for (const Axis &Along : Tile)
    Sides.push_back(Along.side(Iteration.ctx()));
  return findFullTile(Facts.Uses, Facts.Loops, Iteration, Sides, Tree, Needs,
                      Existing);
}

Block unrollShortLoops(const KernelFacts &Facts, Block Code, const Axes &Tile) {
  return unroll(std::move(Code), Facts.Model,
                {Facts.Tune.MaxShortLoopNodes / unrollOf(Tile),
                 Facts.Tune.MaxGrowth / unrollOf(Tile)},
                [](const For &) { return true; });
}

/// Runs the thread's iterations one after another. They are dealt to the
/// threads singly, not in vectors, so that narrow accesses coalesce.
static Block oneByOne(Block Code, const Axes &Tile) {
  const bool HasLoop = contains<For>(Code);
  Bindings Values = bindIteration(Tile, 0);
  for (const Axis &Along : Tile)
    if (Along.Unroll > 1)
      Values.erase(Along.Dim->Name);
  Code = substitute(std::move(Code), Values);
  for (const Axis &Along : Tile) {
    if (Along.Unroll == 1)
      continue;
    const std::string Counter = "_next" + Along.Dim->Name;
    Code.insert(Code.begin(),
                Let{Along.Dim->Name,
                    Along.origin() + Along.Warp * Along.WarpLanes + Along.Lane +
                        variable(Counter) * Along.Threads});
    // A few iterations are unrolled, to have their loads in flight together.
    const bool IsUnrolled =
        &Along == &Tile.front() && Along.Unroll <= 4 && !HasLoop;
    Code = loop(Counter, 0, Along.Unroll, 1, std::move(Code),
                IsUnrolled ? For::Hint::Unroll : For::Hint::Plain);
  }
  return Code;
}

/// The code of one iteration: its loads, its statements and its stores.
static std::array<Block, 3> phasesOf(const KernelFacts &Facts,
                                     const AddressMap &Addresses,
                                     const Scope &Here, const ThreadWork &Work,
                                     bool IsUnclamped) {
  std::array<Block, 3> Result{
      {{}, lowerSerially(Facts, Addresses, Here, Work.Tree, IsUnclamped), {}}};
  for (const RegisterTile &Tile : Work.Loaded)
    append(Result[0], copyRegisters(Facts, Here, Tile, Direction::In));
  for (const RegisterTile &Tile : Work.Stored)
    append(Result[2], copyRegisters(Facts, Here, Tile, Direction::Out));
  return Result;
}

/// Promotes each written element that is adjacent to those of the thread's next
/// iterations, so that the stores come together and can be joined.
static std::vector<RegisterTile> bufferStores(const Lowering &Kernel,
                                              const ThreadWork &Work,
                                              AddressMap &Addresses) {
  const KernelFacts &Facts = Kernel.Facts;
  const Axis &Adjacent = Work.Tile.front();
  std::vector<RegisterTile> Result;
  for (const ReferenceGroup &Group : Facts.Groups.partition(
           Addresses.unplaced(Facts, Work.Tree, Memory::Private))) {
    if (Adjacent.Vector == 1 || !Group.isWritten() ||
        Facts.whyNotTiled(Group) || !Group.front().isContiguous(*Adjacent.Dim))
      continue;
    std::optional<Footprint> Elements =
        footprintOf(Group, Facts.Loops, Work.Tree);
    if (!Elements || Elements->volume() != 1)
      continue;
    Storage &Copy = Result.emplace_back(Group, *Elements, Work.Iteration).Copy;
    replicate(Copy, unrollOf(Work.Tile));
    Copy.Buffer =
        Kernel.Buffers.declare(Group.source().Name, Memory::Private,
                               Copy.Buffer.Bytes, Copy.Buffer.Alignment);
    for (const Access *Use : Group.Members)
      Addresses.Copies[Use->Id] = Copy;
  }
  return Result;
}

/// Runs a tile that \p Full describes, and any other by \p Partial.
static Block separate(const Lowering &Kernel, ThreadWork Work,
                      const FullTile &Full, Block Partial) {
  AddressMap Addresses = Kernel.Placed.Addresses;
  const std::vector<RegisterTile> Buffered =
      bufferStores(Kernel, Work, Addresses);
  Work.Loaded.insert(Work.Loaded.begin(), Buffered.begin(), Buffered.end());
  Work.Stored.insert(Work.Stored.begin(), Buffered.begin(), Buffered.end());

  Vectorizer Wide = Kernel.vectorizer();
  Block Code;
  std::array<Block, 3> Phases = phasesOf(
      Kernel.Facts, Addresses, Work.Iteration.assuming(Full.Holds), Work, true);
  for (const Block &Phase : Phases) {
    using enum Vectorizer::Kind;
    Block Unrolled = unrollShortLoops(Kernel.Facts, Phase, Work.Tile);
    append(Code, Wide.run(unrollAndJam(std::move(Unrolled), Work.Tile),
                          &Phase == &Phases.back() ? Stores : Loads));
  }
  return when(Full.Test && Wide.Aligned.condition(), std::move(Code),
              std::move(Partial));
}

Block lowerThreadTile(const Lowering &Kernel, const ThreadWork &Work) {
  const KernelFacts &Facts = Kernel.Facts;
  const AddressMap &Addresses = Kernel.Placed.Addresses;
  Block General;
  for (Block &Phase : phasesOf(Facts, Addresses, Work.Iteration, Work, false))
    append(General, std::move(Phase));
  if (General.empty())
    return {};
  General = Work.IsSelfContained ? oneByOne(std::move(General), Work.Tile)
                                 : unrollAndJam(std::move(General), Work.Tile);

  // With one iteration for each thread, a full tile gains only if the guards
  // keep a reference from its copy, or a loop over a copy from being unrolled.
  auto GainsAlone = [&](const Access *Use) {
    return Addresses.UnclampedOnly.contains(Use->Id) ||
           (Addresses.Copies.contains(Use->Id) &&
            !Facts.Groups.mayBeWritten(*Use) &&
            Facts.Loops.trips(Work.Tree, Use->Id.Statement) > 1);
  };
  if (Work.Tile.empty() ||
      (unrollOf(Work.Tile) == 1 &&
       none_of(Facts.Uses.of(Work.Tree.Statements), GainsAlone)))
    return General;
  std::vector<isl::set> Needs;
  for (const RegisterTile &Tile : Work.Loaded)
    if (Tile.Loaded)
      Needs.push_back(whereNonEmpty(*Tile.Loaded));
  for (const RegisterTile &Tile : Work.Stored)
    if (Tile.Stored)
      Needs.push_back(whereNonEmpty(*Tile.Stored));
  std::optional<FullTile> Full =
      findFullTile(Facts, Work.Iteration, Work.Tile, Work.Tree, Needs);
  return Full ? separate(Kernel, Work, *Full, std::move(General)) : General;
}

} // namespace accel::gpu
