// Combines partial results: within a warp by shuffles, within a team through
// shared memory, and across the grid in a second kernel. Unlike atomics, each
// of those has a fixed order, and so gives the same bits in every run.

#include "gpu/lower/Lower.h"

namespace accel::gpu {

using namespace plan;

Block onLeader(const Team &Members, Block Code) {
  return when(equal(Members.Rank, 0), std::move(Code));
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

Block reduceToLeader(const Exchange &Through, const Reducer &How,
                     const Accumulator &Own) {
  const Team &Members = Through.Members;
  const int64_t Width = Through.shuffleWidth();
  Block Code;
  if (Width > 1)
    Code.emplace_back(WarpReduce{How, Own});
  if (Through.slots() == 1)
    return Code;
  auto Slot = [&](const Expr &Number) {
    return slotOf(Through.Buffer, Number * Members.Count + Members.Index,
                  Own.Position.has_value());
  };
  const Expr Other = variable("_other");
  append(Code, when(equal(Members.Rank % Width, 0),
                    assign(How, Slot(Members.Rank / Width), Own)));
  Code.emplace_back(Barrier{});
  append(Code, onLeader(Members, loop(Other.name(), 1, Through.slots(), 1,
                                      {Combine{How, Own, Slot(Other)}},
                                      For::Hint::Optimize)));
  Code.emplace_back(Barrier{});
  return Code;
}

/// Where \p Block leaves its total of the \p Index-th partial result.
static Accumulator totalOf(const GridReduction &Reduced, const Expr &Block,
                           size_t Index) {
  return slotOf(Reduced.Totals, Block * Reduced.Partials.size() + Index,
                Reduced.Partials[Index].Own.Position.has_value());
}

Block aroundGridReduction(const Lowering &Kernel, Block Body) {
  const GridReduction &Reduced = Kernel.Placed.Reduced;
  Block Code, End;
  for (const auto &[Of, Copy] : Reduced.BlockCopies) {
    const int64_t Field = lookUp(Kernel.Facts.Model, Of.Updates.front()).Offset;
    const Expr Slot = variable("_slot"), Count = volume(Copy.Sizes);
    const std::vector<Expr> Element = elementAt(Copy, Slot);
    const Accumulator Own{Copy.address(Element, Field)};
    const Accumulator Original{
        Kernel.Facts.Global.at(Of.Array).address(Element, Field)};
    append(Code,
           Kernel.dealToThreads(Slot.name(), Count, {Reset{Of.How, Own}}));
    Code.emplace_back(Barrier{});
    End.emplace_back(Barrier{});
    append(End,
           Kernel.dealToThreads(Slot.name(), Count,
                                {Combine{Of.How, Original, Own, true, true}}));
  }
  for (size_t P = 0; P < Reduced.Partials.size(); ++P) {
    const auto &[How, Own, Original] = Reduced.Partials[P];
    Code.emplace_back(Reset{How, Own});
    append(End, reduceToLeader(Reduced.Block, How, Own));
    const Accumulator Total = totalOf(Reduced, variable(BlockIndex[0]), P);
    append(End, onLeader(Reduced.Block.Members,
                         Reduced.Totals.empty()
                             ? Block{Combine{How, Original, Own, true, true}}
                             : assign(How, Total, Own)));
  }
  append(Code, std::move(Body));
  append(Code, std::move(End));
  return Code;
}

std::optional<Kernel> lowerFinisher(const Lowering &First) {
  const GridReduction &Reduced = First.Placed.Reduced;
  if (Reduced.Totals.empty())
    return std::nullopt;
  const int64_t Threads = First.Facts.Tune.BlockThreads;
  const Exchange Through{Team::wholeBlock(Threads), "_shared_exchange"};
  const Buffer Sum{"_private_total", Memory::Private, SlotBytes, SlotBytes};
  const Expr From = variable("_block");
  Block Code{Allocate{Sum}};
  for (size_t P = 0; P < Reduced.Partials.size(); ++P) {
    const auto &[How, Own, Original] = Reduced.Partials[P];
    const Accumulator Total = slotOf(Sum.Name, 0, Own.Position.has_value());
    Code.emplace_back(Reset{How, Total});
    Code.emplace_back(For{From.name(),
                          Through.Members.Rank,
                          variable(BlockCount),
                          Threads,
                          For::Hint::Plain,
                          {Combine{How, Total, totalOf(Reduced, From, P)}}});
    append(Code, reduceToLeader(Through, How, Total));
    append(Code, onLeader(Through.Members,
                          {Combine{How, Original, Total, false, true}}));
  }
  return Kernel{.Summary =
                    "combines the totals of the blocks, in a fixed order",
                .Threads = {Threads, 1, 1},
                .Shared = {{Through.Buffer, Memory::Shared,
                            Through.slots() * SlotBytes, SlotBytes}},
                .Body = std::move(Code)};
}

} // namespace accel::gpu
