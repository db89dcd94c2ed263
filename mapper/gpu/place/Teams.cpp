// Work-sharing: which inner loops a team deals to its threads, and where the
// locals and partial results then live.
//
//   m = 0;                            the leader
//   for (j) m = max(m, x[i][j]);      shared out, with an accumulator each
//   for (j) y[i][j] = x[i][j] - m;    shared out; m is in shared memory
//
// Only Parallel and Reduction bands are shared out. All else runs in order, on
// the leader or in step on all threads, and lowering adds the barriers.

#include "gpu/Registers.h"
#include "gpu/place/Allocator.h"

namespace accel::gpu {

/// Deals the team's threads to the loops of \p Tree's band. A thread has the
/// registers to run \p Fitting iterations together.
static Axes dealThreads(const KernelFacts &Facts, const Team &Members,
                        const Scope &Here, const Nest &Tree, int64_t Fitting) {
  const int64_t Unroll = Members.MaxUnroll;
  Axes Tile;
  Expr Rank = Members.Rank;
  int64_t Left = Members.Size;
  for (const Dimension *Dim : Facts.byContiguity(Tree.child(), bandOf(Tree))) {
    const int64_t Extent = Here.likelyExtent(*Dim);
    Axis Next{.Dim = Dim, .Threads = Left, .Lane = Left > 1 ? Rank : 0};
    if (Tile.size() + 1 < Tree.Band.size() && Extent < Left) {
      Next.Threads = powerOfTwoCeil(Extent);
      Next.Lane = Rank % Next.Threads;
      Rank = Rank / Next.Threads;
    }
    if (Tile.empty() && Fitting >= Unroll && Extent >= Unroll * Left) {
      if (Members.Adjacent)
        Next.Vector = Next.Alignment =
            std::min(Facts.vectorWidth(Facts.globalUses(Tree), *Dim), Unroll);
      Next.Unroll = Members.Adjacent && Next.Vector == 1 ? 1 : Unroll;
    }
    Left /= Next.Threads;
    Tile.push_back(std::move(Next));
  }
  return Tile;
}

/// Makes \p Step share out its band, unless a reduction there is too large for
/// each thread's registers.
static bool tryWorkSharing(Allocator &Memories, TeamStep &Step) {
  const KernelFacts &Facts = Memories.Facts;
  const Nest &Tree = *Step.Tree;
  for (unsigned Array : Tree.Reduced)
    if (!Facts.isReduced(Array) &&
        !fitsAccumulators(Facts.Tune, Step.Here, Tree, Array))
      return false;
  const Nest Body = asSingleLoops(Tree.child());
  const StorageMap Locals =
      sizeLocals(Step.Here.at(bandOf(Tree)), Body, Memories.addresses().Arrays);
  Step.Type = TeamStep::Kind::WorkShared;
  Step.Tile = dealThreads(Facts, Memories.Config.Members, Step.Here, Tree,
                          maxUnroll(Facts, Body, registersFor(Facts, Locals)));
  placeThreadLocals(Memories, Locals, unrollOf(Step.Tile));
  for (const Reduction &Of : reductionsOf(Facts.Model, Tree))
    if (!Facts.isReduced(Of.Array))
      append(Step.Partials,
             placeAccumulators(Memories, Step.Here, Of, unrollOf(Step.Tile)));
  return true;
}

TeamStep placeTeamWork(Allocator &Memories, const Scope &Outer,
                       const Nest &Tree) {
  if (Tree.Type == Nest::Kind::Tiled)
    return placeTeamWork(Memories, Outer, Tree.child());
  const KernelFacts &Facts = Memories.Facts;
  const StorageMap &Placed = Memories.addresses().Arrays;
  TeamStep Step{.Type = TeamStep::Kind::Sequence,
                .Here = Outer.only(Tree.Statements),
                .Tree = std::make_shared<Nest>(Tree),
                .IsSliced = &Tree == Memories.Config.Sliced};
  if (Facts.hasSharedWork(Tree)) {
    for (unsigned Local : localsSpanning(Facts.Model, Tree, Placed))
      placeTeamLocal(
          Memories, Local,
          storageFor(Step.Here,
                     referencesOf(Facts.Model, Tree.Statements, Local), "",
                     Memory::Shared));
    if (Tree.Band.empty()) {
      for (const Nest &Child : Tree.Children)
        Step.Children.push_back(placeTeamWork(Memories, Step.Here, Child));
      return Step;
    }
    if (Facts.isWorkShared(Tree) && tryWorkSharing(Memories, Step))
      return Step;
    // A barrier in a loop needs the whole block to run the same iterations.
    if (Memories.Config.Members.Count == 1 &&
        Facts.hasSharedWork(Tree.child())) {
      Nest Rest = Tree;
      Rest.Band.erase(Rest.Band.begin());
      Step.Loop =
          enterLoop(Step.Here, Tree.Band.front(), plan::For::Hint::Plain);
      if (Step.Loop)
        Step.Children.push_back(
            placeTeamWork(Memories, Step.Loop->Inside,
                          Rest.Band.empty() ? Tree.child() : Rest));
      return Step;
    }
  }
  Step.Type = TeamStep::Kind::Leader;
  placeThreadLocals(Memories,
                    sizeLocals(Step.Here, asSingleLoops(Tree), Placed), 1);
  return Step;
}

} // namespace accel::gpu
