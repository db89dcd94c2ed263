// Reductions across the threads of a team, and across a whole grid.

#include "gpu/Reductions.h"

#include "analysis/Reductions.h"
#include "gpu/Rewrite.h"

#include <algorithm>

namespace accel::gpu {

using namespace plan;

Block Team::onLeader(Block Code) const {
  return when(equal(Rank, 0), std::move(Code));
}

Accumulator slotOf(const std::string &Buffer, const Expr &Index,
                   const Accumulator &Like) {
  Accumulator Result{{Buffer, Index * SlotBytes}};
  if (Like.Position)
    Result.Position = {Buffer, Index * SlotBytes + SlotBytes / 2};
  return Result;
}

Block assign(const Reducer &How, const Accumulator &To,
             const Accumulator &From) {
  auto Move = [](const Address &Into, const Address &Source, ScalarType Type) {
    return Copy{Into, Source, bytesOf(Type), bytesOf(Type), Type};
  };
  Block Code{Move(To.Value, From.Value, How.Type)};
  if (To.Position)
    Code.emplace_back(Move(*To.Position, *From.Position, How.PositionType));
  return Code;
}

bool fitsAccumulators(const Scope &Here, const Nest &Tree, unsigned Array) {
  const Region &Model = Here.region();
  auto References = referencesOf(Model, Tree.Statements, Array);
  if (std::ranges::any_of(References, [&](ReferenceId Id) {
        const Reference &Ref = lookUp(Model, Id);
        return Ref.IsView || Ref.Type == ScalarType::Opaque;
      }))
    return false;
  const std::optional<Update> &How = lookUp(Model, References[0]).Reduction;
  const int64_t Most = How && !How->Position ? 16 : 1;
  return lessEqual(
             volume(storageFor(Here, References, "", Memory::Private).Sizes),
             Most)
      .is(1);
}

/// Makes the statement of \p Id update a fresh value, which is then combined
/// into the reference's place.
static void relay(Draft &Kernel, ReferenceId Id, int64_t Points, bool Atomic) {
  Accumulator Like;
  if (positionOf(Kernel.Model, Id))
    Like.Position.emplace();
  Buffer Fresh =
      Kernel.declare("update", Memory::Private, Points * SlotBytes, SlotBytes);
  Kernel.Relays[Id] = {reducerOf(Kernel.Model, Id),
                       slotOf(Fresh.Name, Expr::variable(PointIndex), Like),
                       Atomic};
}

/// Drops from \p Box, which no view uses, all of each struct but \p Field.
static Storage onlyField(Storage Box, const Reference &Field) {
  Box.Offset = -Field.Offset;
  Box.Buffer.Bytes = Field.Bytes;
  for (size_t D = Box.Sizes.size(); D-- > 0;) {
    Box.Strides[D] = Box.Sizes[D].is(1) ? 0 : Box.Buffer.Bytes;
    Box.Buffer.Bytes = Box.Buffer.Bytes * Box.Sizes[D];
  }
  return Box;
}

/// Declares \p Copy, and points \p References, which are to one array, at it.
static const Storage &redirect(Draft &Kernel,
                               const std::vector<ReferenceId> &References,
                               Storage Copy, const char *Purpose) {
  const Reference &First = lookUp(Kernel.Model, References.front());
  Kernel.declare(Kernel.Model.Arrays[First.Array].Name, Copy);
  Kernel.explain(First.Array, Copy.Buffer.Space,
                 describe(Copy.Sizes, First.Type) + Purpose);
  for (ReferenceId Id : References)
    Kernel.Copies[Id] = Copy;
  return Kernel.Copies.at(References.front());
}

std::vector<Partial> makeAccumulators(Draft &Kernel, const Scope &Here,
                                      const Nest &Tree,
                                      const std::vector<unsigned> &Arrays,
                                      int64_t Points) {
  // Each element's place in a thread's copy, and in the array itself.
  auto Privatize = [&](const std::vector<ReferenceId> &References) {
    const Reference &Ref = lookUp(Kernel.Model, References.front());
    const Storage &Copy = redirect(
        Kernel, References,
        onlyField(storageFor(Here, References, "", Memory::Private), Ref),
        " for each thread, combined in a fixed order");
    std::vector<std::pair<Address, Address>> Places;
    for (int64_t E = 0; E < *volume(Copy.Sizes).constant(); ++E)
      Places.emplace_back(
          Copy.address(elementAt(Copy, E), Ref.Offset),
          Kernel.Arrays.at(Ref.Array).address(elementAt(Copy, E), Ref.Offset));
    return Places;
  };
  std::vector<Partial> Result;
  for (unsigned Array : Arrays) {
    auto References = referencesOf(Kernel.Model, Tree.Statements, Array);
    const ReferenceId First = References.front();
    // A position goes with its extremum.
    if (!lookUp(Kernel.Model, First).Reduction)
      continue;
    for (const auto &[Own, Original] : Privatize(References))
      Result.push_back({reducerOf(Kernel.Model, First), {Own}, {Original}});
    const std::optional<ReferenceId> Position = positionOf(Kernel.Model, First);
    if (!Position)
      continue;
    std::tie(Result.back().Own.Position, Result.back().Original.Position) =
        Privatize({*Position}).front();
    // A thread need not meet the positions in order, so ties need a Combine.
    relay(Kernel, First, Points, false);
  }
  return Result;
}

/// The threads of a team that shuffles can combine.
static int64_t shuffleWidth(const Team &Members) {
  return Members.Adjacent && Members.Size % WarpSize == 0 ? WarpSize : 1;
}

void reserveExchange(Draft &Kernel, Team &Members) {
  if (int64_t Slots = Members.Size / shuffleWidth(Members); Slots > 1)
    Members.Exchange =
        Kernel
            .declare("exchange", Memory::Shared,
                     Slots * Members.Count * SlotBytes, SlotBytes)
            .Name;
}

Block gather(const Team &Members, const Partial &Each) {
  const int64_t Width = shuffleWidth(Members), Slots = Members.Size / Width;
  Block Code;
  if (Width > 1)
    Code.emplace_back(WarpReduce{Each.How, Each.Own});
  if (Slots == 1)
    return Code;
  auto Slot = [&](const Expr &Number) {
    return slotOf(Members.Exchange, Number * Members.Count + Members.Index,
                  Each.Own);
  };
  const Expr Other = Expr::variable("_other");
  append(Code, when(equal(Members.Rank % Width, 0),
                    assign(Each.How, Slot(Members.Rank / Width), Each.Own)));
  Code.emplace_back(Barrier{});
  append(Code, Members.onLeader(loop(Other.name(), 1, Slots, 1,
                                     {Combine{Each.How, Each.Own, Slot(Other)}},
                                     For::Hint::Optimize)));
  Code.emplace_back(Barrier{});
  return Code;
}

bool canReduceAcrossGrid(const Scope &Here, const Nest &Tree) {
  const Region &Model = Here.region();
  auto CanBeAtomic = [&](ReferenceId Id) {
    const Reference &Ref = lookUp(Model, Id);
    if (!Ref.Reduction || Ref.Reduction->Position ||
        Ref.Type == ScalarType::Opaque)
      return false;
    if (Ref.IsView)
      return Model.Statements[Id.Statement].AtomicFunction.has_value();
    // Atomics come in another order in each run, which rounding would show.
    // That is allowed only where data chooses the element.
    return (Ref.Type != ScalarType::F32 && Ref.Type != ScalarType::F64) ||
           (Ref.Reduction->Op != Operator::Add &&
            Ref.Reduction->Op != Operator::Multiply);
  };
  return std::ranges::all_of(Tree.Reduced, [&](unsigned Array) {
    return fitsAccumulators(Here, Tree, Array) ||
           std::ranges::all_of(referencesOf(Model, Tree.Statements, Array),
                               CanBeAtomic);
  });
}

static Team wholeBlock(Draft &Kernel) {
  Team Members{.Size = Kernel.threads(), .Rank = Kernel.rank()};
  reserveExchange(Kernel, Members);
  return Members;
}

/// Each block leaves its totals in global memory, and a second kernel combines
/// them. Unlike atomics, that gives the same result in every run.
static void reduceInTwoSteps(Draft &Kernel,
                             const std::vector<Partial> &Partials) {
  const Expr Blocks = Expr::variable(BlockCount),
             From = Expr::variable("_block");
  const Team Members = wholeBlock(Kernel);
  Draft Second(Kernel.Site, Kernel.Uses);
  Second.Built.Threads[0] = BlockThreads;
  Second.Built.Summary = "combines the totals of the blocks, in a fixed order";
  const Team Finishers = wholeBlock(Second);
  const Buffer Sum =
      Second.declare("total", Memory::Private, SlotBytes, SlotBytes);
  Block &Code = Second.Built.Body = {Allocate{Sum}};

  const int64_t Count = std::ssize(Partials);
  const Buffer Totals = Kernel.declare("totals", Memory::Global,
                                       Blocks * Count * SlotBytes, SlotBytes);
  for (int64_t Index = 0; Index < Count; ++Index) {
    const auto &[How, Own, Original] = Partials[Index];
    auto TotalOf = [&](const Expr &Block) {
      return slotOf(Totals.Name, Block * Count + Index, Own);
    };
    Kernel.Prologue.emplace_back(Reset{How, Own});
    append(Kernel.Epilogue, gather(Members, Partials[Index]));
    append(Kernel.Epilogue,
           Members.onLeader(
               assign(How, TotalOf(Expr::variable(BlockIndex[0])), Own)));

    Accumulator Total = slotOf(Sum.Name, 0, Own);
    Code.emplace_back(Reset{How, Total});
    append(Code, dealToThreads(Second, From.name(), Blocks,
                               {Combine{How, Total, TotalOf(From)}}));
    append(Code, gather(Finishers, {How, Total}));
    append(Code,
           Finishers.onLeader({Combine{How, Original, Total, false, true}}));
  }
  Kernel.Finisher = std::move(Second.Built);
}

/// Updates \p Array by atomics: in a copy for each block, if that fits.
static void reduceAtomically(Draft &Kernel, unsigned Array, int64_t Points) {
  const Scope &Here = Kernel.Site.Here;
  auto References =
      referencesOf(Kernel.Model, Kernel.Site.Tree.Statements, Array);
  for (ReferenceId Id : References) {
    if (lookUp(Kernel.Model, Id).IsView)
      Kernel.AtomicStatements.insert(Id.Statement);
    else
      relay(Kernel, Id, Points, true);
  }
  // The rest of shared memory is for the other arrays' tiles and exchanges.
  const int64_t Room = Kernel.sharedBytesLeft() - MaxThreads * SlotBytes;
  const Storage Box = storageFor(Here, References, "", Memory::Shared);
  std::optional<int64_t> Bytes = Box.Buffer.Bytes.constant();
  if (!Kernel.mayPlace(Array, Memory::Shared) || (!Bytes && !Kernel.Narrow) ||
      Bytes.value_or(MostDynamicBytes) > Room) {
    Kernel.Obstacles[{Array, Memory::Shared}] =
        "updated by atomics, with no copy for each block";
    return;
  }
  const Storage &Copy =
      redirect(Kernel, References, Box, " for each block, updated by atomics");
  const Reducer How = reducerOf(Kernel.Model, References.front());
  const int64_t Field = lookUp(Kernel.Model, References.front()).Offset;
  const std::string Slot = "_slot";
  std::vector<Expr> Element = elementAt(Copy, Expr::variable(Slot));
  Accumulator Own{Copy.address(Element, Field)};
  Accumulator Original{Kernel.Arrays.at(Array).address(Element, Field)};
  append(Kernel.Prologue,
         dealToThreads(Kernel, Slot, volume(Copy.Sizes), {Reset{How, Own}}));
  Kernel.Prologue.emplace_back(Barrier{});
  Kernel.Epilogue.emplace_back(Barrier{});
  append(Kernel.Epilogue,
         dealToThreads(Kernel, Slot, volume(Copy.Sizes),
                       {Combine{How, Original, Own, true, true}}));
}

void reduceAcrossGrid(Draft &Kernel, int64_t Points) {
  const KernelSite &Site = Kernel.Site;
  if (Site.Tree.Type != Nest::Kind::Reduction)
    return;
  // Enough blocks to fill the machine, and no more partial results than that.
  constexpr int64_t ThreadsPerProcessor = 2048, MostBlocks = 32;
  Kernel.limitBlocks(
      std::min(ThreadsPerProcessor / Kernel.threads(), MostBlocks) *
      Expr::variable(Workers));
  std::vector<unsigned> Few;
  for (unsigned Array : Site.Tree.Reduced) {
    Kernel.Reduced.insert(Array);
    if (fitsAccumulators(Site.Here, Site.Tree, Array))
      Few.push_back(Array);
    else
      reduceAtomically(Kernel, Array, Points);
  }
  if (!Few.empty())
    reduceInTwoSteps(
        Kernel, makeAccumulators(Kernel, Site.Here, Site.Tree, Few, Points));
}

} // namespace accel::gpu
