// A Reduction band across the workers.
//
//   kernel0: partial[task] = 0;
//            for (i in the task's share) partial[task] += x[i];
//   kernel1: for (task) s += partial[task];
//
// The shares are contiguous and are merged in order. They depend only on the
// sizes and the number of workers, and so does the result.

#include "cpu/lower/Lower.h"

namespace accel::cpu {

using plan::Block;

/// Runs \p Do on the accumulators of each reduced element: that in \p To, and
/// that in \p From.
static Block forEachElement(const KernelFacts &Facts, const StorageMap &To,
                            const StorageMap &From,
                            plan::Node (*Do)(const plan::Reducer &,
                                             plan::Accumulator,
                                             plan::Accumulator)) {
  const StorageMap &Boxes = Facts.Partials.Boxes;
  Block Code;
  for (const Reduction &Of : Facts.Partials.Reductions) {
    auto AccumulatorIn = [&](const StorageMap &Arrays) {
      auto AddressOf = [&](ReferenceId Id) {
        const Reference &Ref = lookUp(Facts.Model, Id);
        return Arrays.at(Ref.Array).address(elementIn(Boxes.at(Ref.Array)),
                                            Ref.Offset);
      };
      return plan::Accumulator{
          AddressOf(Of.Updates.front()),
          Of.Position ? std::optional(AddressOf(*Of.Position)) : std::nullopt};
    };
    append(Code, loopOverElements(
                     Boxes.at(Of.Array),
                     {Do(Of.How, AccumulatorIn(To), AccumulatorIn(From))}));
  }
  return Code;
}

static Block reset(const KernelFacts &Facts, const StorageMap &To) {
  return forEachElement(Facts, To, To,
                        [](const auto &How, auto Own, auto) -> plan::Node {
                          return plan::Reset{How, Own};
                        });
}

template <bool IntoOriginal>
static Block combine(const KernelFacts &Facts, const StorageMap &To,
                     const StorageMap &From) {
  return forEachElement(
      Facts, To, From, [](const auto &How, auto Into, auto Own) -> plan::Node {
        return plan::Combine{How, Into, Own, /*Atomic=*/false, IntoOriginal};
      });
}

Block withAccumulators(const Lowering &Kernel, int64_t Count, const Expr &Own,
                       const StorageMap &Partial, const PlacedBuilder &Body) {
  const KernelFacts &Facts = Kernel.Facts;
  const Expr Index = variable("_point");
  Block Code;
  StorageMap InBox = Partial, ByIndex = Partial;
  for (auto [Array, Box] : Facts.Partials.Boxes) {
    const Expr Bytes = Box.Buffer.Bytes;
    Box.Buffer = {Kernel.Memories.fresh("sums"), Memory::Private, Bytes * Count,
                  CacheLine};
    Code.emplace_back(plan::Allocate{Box.Buffer});
    (ByIndex[Array] = Box).Offset = Index * Bytes;
    // Seen as memory, they are promoted to registers around any inner loop.
    Box.Buffer.Space = Memory::Shared;
    (InBox[Array] = Box).Offset = Own * Bytes;
  }
  append(Code, loop(Index.name(), 0, Count, 1, reset(Facts, ByIndex)));
  append(Code, Body(InBox));
  append(Code, loop(Index.name(), 0, Count, 1,
                    combine<false>(Facts, Partial, ByIndex)));
  return Code;
}

Block withPartials(const Lowering &Kernel, const Expr &Tasks, bool Resets,
                   const StorageMap &Global, const PlacedBuilder &Launches) {
  const KernelFacts &Facts = Kernel.Facts;
  if (Facts.Partials.Boxes.empty())
    return Launches(Global);
  const Expr Visited = variable("_task");
  Block Host;
  StorageMap Partial = Global, InTurn;
  for (auto [Array, Box] : Facts.Partials.Boxes) {
    const Expr Stride = paddedBytes(Box);
    Box.Buffer = {Kernel.Memories.fresh("partial"), Memory::Global,
                  Tasks * Stride, CacheLine};
    Host.emplace_back(plan::Allocate{Box.Buffer});
    Kernel.Memories.explain(Array, Memory::Private,
                            "each task reduces into its own copy");
    (Partial[Array] = Box).Offset = variable(plan::BlockIndex[0]) * Stride;
    (InTurn[Array] = Box).Offset = Visited * Stride;
  }
  auto ForAll = [&](const char *Summary, Block Body) {
    Host.emplace_back(plan::Launch{Kernel.Site.addKernel(
        {.Summary = Summary,
         .Body = {plan::For{Visited.name(), 0, Tasks, 1, plan::For::Hint::Plain,
                            std::move(Body)}}})});
  };
  if (Resets)
    ForAll("resets the workers' partial results", reset(Facts, InTurn));
  append(Host, Launches(Partial));
  ForAll("merges the workers' partial results",
         combine<true>(Facts, Global, InTurn));
  return Host;
}

static Block lowerTask(const Lowering &Kernel, const Scope &Task,
                       const StorageMap &Partial) {
  const KernelConfig &Config = Kernel.Config;
  auto Run = [&](const StorageMap &Arrays) {
    return loopOverTiles(Kernel, Task, Config.Loops, [&](const Scope &Inside) {
      return lowerNest(Kernel, Inside, Config.Body, {Arrays});
    });
  };
  if (!Config.ReducesInLanes)
    return Run(Partial);
  const MicroKernel &Micro = *Config.Body.Micro;
  return withAccumulators(Kernel, Micro.Rows * Micro.strip(), indexInBox(Micro),
                          Partial, Run);
}

Block lowerReduction(const Lowering &Kernel) {
  const KernelFacts &Facts = Kernel.Facts;
  Block Host;
  const Expr Work = Kernel.define(Host, "work", Kernel.work());
  // A task must also repay the clearing and merging of its copy.
  const Expr Tasks = Kernel.define(
      Host, "tasks",
      min(countTasks(Kernel, Work), max(Work / Facts.Partials.Bytes, 1)));
  const TaskAxis &Axis = Kernel.Config.TaskAxes.front();
  const Share Part{Axis.Dim, shareOf(Facts.Here.range(*Axis.Dim), Axis.Unit,
                                     variable(plan::BlockIndex[0]), Tasks)};
  auto Launch = [&](const StorageMap &Partial) -> Block {
    Block Body = reset(Facts, Partial);
    append(Body, runShares(Kernel, {Part}, [&](const Scope &Own) {
             return lowerTask(Kernel, Own, Partial);
           }));
    return {Kernel.launch(std::move(Body),
                          Axis.Dim->Spelling + " reduced across workers", Tasks,
                          Work)};
  };
  append(Host,
         withPartials(Kernel, Tasks, /*Resets=*/false, Facts.Global, Launch));
  return Host;
}

} // namespace accel::cpu
