// Privatizes reductions: a copy for each thread in registers, or else a copy
// for each block that is updated by atomics.
//
//   for (i) s += x[i];   =>   r = 0; for (i in this thread) r += x[i]; ...
//
// Lowering resets the copies and combines them into the original. It is legal
// because every reference to a reduced array, within a Reduction band, is an
// update that may be reordered.

#include "gpu/Registers.h"
#include "gpu/place/Allocator.h"

namespace accel::gpu {

plan::Accumulator slotOf(const std::string &Buffer, const Expr &Index,
                         bool HasPosition) {
  plan::Accumulator Result{{Buffer, Index * SlotBytes}};
  if (HasPosition)
    Result.Position = {Buffer, Index * SlotBytes + SlotBytes / 2};
  return Result;
}

/// Points \p References, which are to one array, at \p Copy.
static void move(Allocator &Memories,
                 const std::vector<ReferenceId> &References, Storage &Copy,
                 const char *Purpose) {
  AccessList Uses;
  for (ReferenceId Id : References)
    Uses.push_back(&Memories.Facts.Uses[Id]);
  Memories.move(Uses, Copy,
                describe(Copy.Sizes, Uses.front()->Ref->Type) + Purpose);
}

std::vector<Partial> placeAccumulators(Allocator &Memories, const Scope &Here,
                                       const Reduction &Of, int64_t Unroll) {
  // Returns a Partial for each element, with no position.
  auto Privatize = [&](const std::vector<ReferenceId> &References) {
    const Reference &Ref = lookUp(Here.region(), References.front());
    Storage Copy = storageFor(Here, References, "", Memory::Private);
    Copy.Offset = -Ref.Offset;
    Copy.makeDense(Copy.Sizes.size(), Ref.Bytes);
    move(Memories, References, Copy,
         " for each thread, combined in a fixed order");
    const Storage &Original = Memories.addresses().Arrays.at(Ref.Array);
    std::vector<Partial> Elements;
    for (int64_t E = 0; E < *volume(Copy.Sizes).constant(); ++E)
      Elements.push_back({Of.How,
                          {Copy.address(elementAt(Copy, E), Ref.Offset)},
                          {Original.address(elementAt(Copy, E), Ref.Offset)}});
    return Elements;
  };
  std::vector<Partial> Result = Privatize(Of.Updates);
  if (Of.Position) {
    const Partial Position = Privatize({*Of.Position}).front();
    Result.back().Own.Position = Position.Own.Value;
    Result.back().Original.Position = Position.Original.Value;
    // A thread need not meet the positions in order, so ties need a Combine.
    Memories.split(Of.Updates.front(), Of, Unroll, /*IsAtomic=*/false);
  }
  return Result;
}

Exchange placeExchange(Allocator &Memories, const Team &Members) {
  Exchange Result{Members};
  if (Result.slots() > 1)
    Result.Buffer = Memories.reserve(
        "exchange", Memory::Shared, Result.slots() * Members.Count * SlotBytes);
  return Result;
}

/// Makes each update of \p Of atomic. Returns the block's copy, if one fits.
static std::optional<Storage>
placeAtomics(Allocator &Memories, const Reduction &Of, int64_t Unroll) {
  const KernelFacts &Facts = Memories.Facts;
  for (ReferenceId Id : Of.Updates) {
    if (lookUp(Facts.Model, Id).IsView)
      Memories.makeAtomic(Id.Statement);
    else
      Memories.split(Id, Of, Unroll, /*IsAtomic=*/true);
  }
  // The exchanges that are placed later must still fit.
  const int64_t Room =
      Memories.bytesLeft(Memory::Shared) - MaxThreads * SlotBytes;
  Storage Copy = storageFor(Facts.Here, Of.Updates, "", Memory::Shared);
  std::optional<int64_t> Bytes = Copy.Buffer.Bytes.constant();
  if (!Facts.mayPlace(Of.Array, Memory::Shared) ||
      (!Bytes && !Memories.Config.IsBounded) ||
      Bytes.value_or(Facts.Tune.MaxDynamicBytes) > Room) {
    Memories.recordRejection(Of.Array, Memory::Shared,
                             "updated by atomics, with no copy for each block");
    return std::nullopt;
  }
  move(Memories, Of.Updates, Copy, " for each block, updated by atomics");
  return Copy;
}

GridReduction placeGridReduction(Allocator &Memories, int64_t Unroll) {
  const KernelFacts &Facts = Memories.Facts;
  const int64_t Threads = Memories.Config.threads();
  GridReduction Result;
  if (Facts.Tree.Reduced.empty())
    return Result;
  // As many blocks as can be resident, and no more partial results than that.
  constexpr int64_t ResidentBlocks = 32;
  Memories.limitBlocks(std::min(ResidentThreads / Threads, ResidentBlocks) *
                       variable(plan::Workers));
  std::vector<Reduction> InRegisters;
  for (const Reduction &Of : reductionsOf(Facts.Model, Facts.Tree))
    if (fitsAccumulators(Facts.Tune, Facts.Here, Facts.Tree, Of.Array))
      InRegisters.push_back(Of);
    else if (std::optional<Storage> Copy = placeAtomics(Memories, Of, Unroll))
      Result.BlockCopies.emplace_back(Of, *Copy);
  if (InRegisters.empty())
    return Result;
  for (const Reduction &Of : InRegisters)
    append(Result.Partials,
           placeAccumulators(Memories, Facts.Here, Of, Unroll));
  Result.Block = placeExchange(
      Memories, {.Size = Threads, .Rank = Memories.Config.rank()});
  // A wavefront would need a second kernel after each diagonal, which integers
  // can do without: their atomics give one result in any order.
  if (Memories.Config.Type == KernelConfig::Kind::Wavefront &&
      all_of(InRegisters, [](const Reduction &Of) {
        return isInteger(Of.How.Type) && !Of.Position;
      }))
    return Result;
  Result.Totals = Memories.reserve("totals", Memory::Global,
                                   variable(BlockCount) *
                                       std::ssize(Result.Partials) * SlotBytes);
  return Result;
}

} // namespace accel::gpu
