// What each thread or team has to itself: register tiles, and the privatized
// locals that live inside one kernel.
//
//   for (i) { double t[100]; ... }
//
// Scalar expansion gave t a row for each i. No value leaves its iteration, so
// this contracts t again, to one row for each iteration that is in flight. The
// rows go to registers or the stack if they are small, and otherwise to global
// memory, which then limits the number of blocks.

#include "gpu/Registers.h"
#include "gpu/place/Allocator.h"

#include <fmt/core.h>

namespace accel::gpu {

void replicate(Storage &Copy, int64_t Unroll) {
  if (Unroll > 1)
    Copy.Offset = variable(UnrollIndex) * Copy.Buffer.Bytes + Copy.Offset;
  Copy.Buffer.Bytes = Copy.Buffer.Bytes * Unroll;
}

std::vector<RegisterTile> placeScalars(Allocator &Memories) {
  const KernelFacts &Facts = Memories.Facts;
  std::map<std::tuple<unsigned, int64_t, int64_t>, ReferenceGroup> Fields;
  for (const ReferenceGroup &Group :
       Memories.tileableGroups(Facts.Tree, Memory::Private))
    if (Group.source().rank() == 0 && !Facts.mayBeWritten(Group))
      Fields[{Group.array(), Group.field().Offset, Group.field().Bytes}]
          .Members.push_back(&Group.front());
  std::vector<RegisterTile> Result;
  for (const auto &[Field, Group] : Fields)
    Memories.move(
        Group.Members, Result.emplace_back(Group, Footprint(), Facts.Here).Copy,
        "lives in device memory, so passed by pointer and loaded once");
  return Result;
}

std::vector<RegisterTile> placeRegisterTiles(Allocator &Memories,
                                             const Scope &Iteration,
                                             const Nest &Body,
                                             int64_t Registers) {
  const KernelFacts &Facts = Memories.Facts;
  const std::vector<ReferenceGroup> Groups =
      Memories.tileableGroups(Body, Memory::Private);
  // A requested group is left out only for one of these reasons.
  for (const ReferenceGroup &Group : Groups)
    Memories.recordRejection(
        Group.array(), Memory::Private,
        unrolledFootprint(Group, Facts.Loops, Body, Facts.Tune.MaxUnrolledNodes)
            ? "a thread's part of it would pass the register budget"
            : "a thread's part of it has no small constant size");
  const int64_t Unroll = unrollOf(Memories.Config.Tile);
  std::vector<RegisterTile> Result =
      selectRegisterTiles(Facts, Groups, Iteration, Body, Registers);
  for (RegisterTile &Tile : Result) {
    replicate(Tile.Copy, Unroll);
    Memories.move(Tile.Members, Tile.Copy,
                  fmt::format("{} for each thread, {} once",
                              describe({volume(Tile.Copy.Sizes) * Unroll},
                                       Tile.field().Type),
                              !Tile.Stored  ? "loaded"
                              : Tile.Loaded ? "loaded and stored"
                                            : "stored"));
  }
  return Result;
}

void placeLoopRegisters(Allocator &Memories, const Scope &Iteration,
                        const Nest &Body) {
  const KernelFacts &Facts = Memories.Facts;
  const AddressMap &Addresses = Memories.addresses();
  const int64_t Unroll = unrollOf(Memories.Config.Tile);
  // The register is filled from global memory, so all of its group stays there.
  AccessList InPlace;
  for (const ReferenceGroup &Group :
       Facts.Groups.partition(Facts.movableUses(Body, Memory::Private)))
    if (none_of(Group.Members, [&](const Access *Use) {
          return Addresses.Copies.contains(Use->Id);
        }))
      append(InPlace, Group.Members);
  for (auto [Loop, Tile] :
       selectLoopRegisters(Facts, InPlace, Iteration, Body)) {
    replicate(Tile.Copy, Unroll);
    Memories.move(Tile.Members, Tile.Copy,
                  fmt::format("{} for each thread, during the loop over {}",
                              describe({Expr(Unroll)}, Tile.field().Type),
                              Loop->Spelling));
    Memories.keepAround(Loop->Name, std::move(Tile));
  }
}

namespace {
/// Who has a copy of a local: the Index-th of Count in a block.
struct Owner {
  Expr Index;
  int64_t Count;
  /// Whether neighbours should own neighbouring elements, to coalesce.
  bool IsInterleaved;
};
} // namespace

/// Makes \p Copy the owner's part of a buffer in shared or global memory.
static void share(Allocator &Memories, unsigned Array, Storage &Copy,
                  const Owner &Own, Memory Space) {
  const Tuning &Tune = Memories.Facts.Tune;
  Expr Index = Own.Index, Count = Own.Count,
       Bytes = Copy.Buffer.Bytes * Own.Count;
  if (Space == Memory::Global) {
    Memories.limitBlocks(Tune.ScratchBlocks * variable(plan::Workers));
    Memories.limitBlocks(max(Tune.MaxScratchBytes / Bytes, 1));
    Index = variable(plan::BlockIndex[0]) * Count + Index;
    Count = variable(plan::GridSize[0]) * Count;
    Bytes = Bytes * variable(BlockCount);
  }
  if (Own.IsInterleaved && !isViewed(Memories.Facts, Array)) {
    Copy.Offset = Index * Memories.Facts.Model.Arrays[Array].ElementBytes;
    for (Expr &Stride : Copy.Strides)
      Stride = Stride * Count;
  } else {
    Copy.Offset = Index * Copy.Buffer.Bytes;
  }
  Copy.Buffer.Space = Space;
  Copy.Buffer.Bytes = Bytes;
}

static bool fitsInShared(const Allocator &Memories, unsigned Array,
                         const Storage &Copy, const Owner &Own) {
  return Memories.Facts.mayPlace(Array, Memory::Shared) &&
         lessEqual(Copy.Buffer.Bytes * Own.Count,
                   Memories.bytesLeft(Memory::Shared))
             .is(1);
}

static void placeLocal(Allocator &Memories, unsigned Array, const Storage &Copy,
                       const std::string &Whose) {
  Memories.placeLocal(
      Array, Copy,
      fmt::format("{} for each {}; no value enters or leaves the kernel",
                  describe(Copy.Sizes, Memories.Facts.Model.Arrays[Array].Type),
                  Whose));
}

void placeThreadLocals(Allocator &Memories, const StorageMap &Locals,
                       int64_t Unroll) {
  const KernelFacts &Facts = Memories.Facts;
  const Owner Thread{Memories.Config.rank(), Memories.Config.threads(), true};
  for (auto [Array, Copy] : Locals) {
    if (Facts.isRequested(Array, Memory::Shared) &&
        fitsInShared(Memories, Array, Copy, Thread))
      share(Memories, Array, Copy, Thread, Memory::Shared);
    else if (lessEqual(Copy.Buffer.Bytes, Facts.Tune.MaxStackBytes).is(1) &&
             !Facts.isRequested(Array, Memory::Global))
      replicate(Copy, Unroll);
    else
      share(Memories, Array, Copy, Thread, Memory::Global);
    for (Memory Space : {Memory::Shared, Memory::Private})
      Memories.recordRejection(
          Array, Space,
          "a copy for each thread has no constant size that fits");
    placeLocal(Memories, Array, Copy,
               Unroll == 1 ? "thread"
                           : fmt::format("of a thread's {} unrolled iterations",
                                         Unroll));
  }
}

void placeTeamLocal(Allocator &Memories, unsigned Array, Storage Copy) {
  const Team &Members = Memories.Config.Members;
  const Owner Own{Members.Index, Members.Count, false};
  share(Memories, Array, Copy, Own,
        fitsInShared(Memories, Array, Copy, Own) ? Memory::Shared
                                                 : Memory::Global);
  Memories.recordRejection(Array, Memory::Private, "several threads use it");
  placeLocal(Memories, Array, Copy, "team of threads");
}

} // namespace accel::gpu
