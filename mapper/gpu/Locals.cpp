// Storage for the scalars and scratch arrays that live inside one kernel.

#include "gpu/Locals.h"

#include "support/Format.h"

#include <algorithm>

namespace accel::gpu {

using namespace plan;

/// The most that a thread keeps on its stack of one array.
static constexpr int64_t MostPrivateBytes = 2048;

StorageMap sizeLocals(const Scope &Outer, const Nest &Tree,
                      const StorageMap &Placed) {
  const Region &Model = Outer.region();
  if (unplacedLocals(Model, Tree, Placed).empty())
    return {};
  Scope Here = Outer.only(Tree.Statements);
  StorageMap Result;
  for (unsigned Local : localsSpanning(Model, Tree, Placed))
    Result[Local] = storageFor(
        Here, referencesOf(Model, Tree.Statements, Local), "", Memory::Private);
  StorageMap Known = Placed;
  Known.insert(Result.begin(), Result.end());
  Here = Here.at(bandOf(Tree));
  for (const Nest &Child : Tree.Children)
    Result.merge(sizeLocals(Here, Child, Known));
  return Result;
}

static bool isViewed(const Draft &Kernel, unsigned Array) {
  return std::ranges::any_of(
      Kernel.Uses.of(Kernel.Site.Tree.Statements), [&](const Access *Each) {
        return Each->Ref->Array == Array && Each->Ref->IsView;
      });
}

std::optional<int64_t> registersFor(const Draft &Kernel,
                                    const StorageMap &Locals) {
  int64_t Result = 0;
  for (const auto &[Array, Copy] : Locals) {
    std::optional<int64_t> Bytes = Copy.Buffer.Bytes.constant();
    if (!Bytes || isViewed(Kernel, Array) ||
        Kernel.isRequested(Array, Memory::Shared) ||
        Kernel.isRequested(Array, Memory::Global))
      return std::nullopt;
    Result += (*Bytes + 3) / 4;
  }
  return Result;
}

/// Makes \p Copy the \p Owner-th of \p Owners in one buffer. Where the layout
/// is free and \p Interleave is set, neighbours own neighbouring elements.
static void replicate(const Draft &Kernel, unsigned Array, Storage &Copy,
                      const Expr &Owner, const Expr &Owners, bool Interleave) {
  if (!Interleave || isViewed(Kernel, Array)) {
    Copy.Offset = Owner * Copy.Buffer.Bytes;
    return;
  }
  Copy.Offset = Owner * Kernel.Model.Arrays[Array].ElementBytes;
  for (Expr &Stride : Copy.Strides)
    Stride = Stride * Owners;
}

/// Puts \p PerBlock copies for each block in global memory, and limits the
/// blocks so that they stay within bounds.
static void placeInGlobal(Draft &Kernel, unsigned Array, Storage &Copy,
                          const Expr &Owner, int64_t PerBlock,
                          bool Interleave) {
  constexpr int64_t MostBytes = int64_t{1} << 30, BlocksPerProcessor = 4;
  Expr BlockBytes = Copy.Buffer.Bytes * PerBlock;
  Kernel.limitBlocks(BlocksPerProcessor * Expr::variable(Workers));
  Kernel.limitBlocks(max(MostBytes / BlockBytes, 1));
  replicate(Kernel, Array, Copy,
            Expr::variable(BlockIndex[0]) * PerBlock + Owner,
            Expr::variable(GridSize[0]) * PerBlock, Interleave);
  Copy.Buffer.Space = Memory::Global;
  Copy.Buffer.Bytes = BlockBytes * Expr::variable(BlockCount);
}

static bool tryShared(const Draft &Kernel, unsigned Array, Storage &Copy,
                      const Expr &Owner, int64_t PerBlock, bool Interleave) {
  Expr Bytes = Copy.Buffer.Bytes * PerBlock;
  if (!Kernel.mayPlace(Array, Memory::Shared) ||
      !lessEqual(Bytes, Kernel.sharedBytesLeft()).is(1))
    return false;
  replicate(Kernel, Array, Copy, Owner, PerBlock, Interleave);
  Copy.Buffer.Space = Memory::Shared;
  Copy.Buffer.Bytes = Bytes;
  return true;
}

static void settle(Draft &Kernel, unsigned Array, Storage Copy,
                   const std::string &Owner) {
  const accel::Array &Source = Kernel.Model.Arrays[Array];
  Kernel.declare(Source.Name, Copy);
  Kernel.Obstacles[{Array, Memory::Constant}] = "the kernel writes it";
  Kernel.explain(Array, Copy.Buffer.Space,
                 format("{} for each {}; no value enters or leaves the kernel",
                        describe(Copy.Sizes, Source.Type), Owner));
  Kernel.Arrays[Array] = std::move(Copy);
}

void placeLocals(Draft &Kernel, const StorageMap &Locals, int64_t Points) {
  for (auto [Array, Copy] : Locals) {
    bool Small = lessEqual(Copy.Buffer.Bytes, MostPrivateBytes).is(1);
    bool Shared =
        Kernel.isRequested(Array, Memory::Shared) &&
        tryShared(Kernel, Array, Copy, Kernel.rank(), Kernel.threads(), true);
    Kernel.Obstacles[{Array, Memory::Shared}] =
        Kernel.Obstacles[{Array, Memory::Private}] =
            "a copy for each thread has no constant size that fits";
    if (!Shared && Small && !Kernel.isRequested(Array, Memory::Global)) {
      Copy.Offset = Expr::variable(PointIndex) * Copy.Buffer.Bytes;
      Copy.Buffer.Bytes = Copy.Buffer.Bytes * Points;
    } else if (!Shared) {
      placeInGlobal(Kernel, Array, Copy, Kernel.rank(), Kernel.threads(), true);
    }
    settle(Kernel, Array, Copy,
           Points == 1
               ? "thread"
               : format("of a thread's {} unrolled iterations", Points));
  }
}

void placeTeamLocal(Draft &Kernel, unsigned Array, Storage Copy,
                    const Expr &Team, int64_t Teams) {
  if (!tryShared(Kernel, Array, Copy, Team, Teams, false))
    placeInGlobal(Kernel, Array, Copy, Team, Teams, false);
  Kernel.Obstacles[{Array, Memory::Private}] = "several threads use it";
  settle(Kernel, Array, Copy, "team of threads");
}

} // namespace accel::gpu
