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

/// Gives each iteration of the micro-kernel's box accumulators of its own, and
/// combines those into \p Partial at the end of \p Task.
static Block reduceInLanes(const Lowering &Kernel, const Scope &Task,
                           const StorageMap &Partial) {
  const KernelFacts &Facts = Kernel.Facts;
  const MicroKernel &Micro = *Kernel.Config.Body.Micro;
  const int64_t Count = Micro.Rows * Micro.strip();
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
    (InBox[Array] = Box).Offset = indexInBox(Micro) * Bytes;
  }
  auto ForAll = [&](Block Body) {
    Code.emplace_back(plan::For{Index.name(), 0, Count, 1,
                                plan::For::Hint::Plain, std::move(Body)});
  };
  ForAll(reset(Facts, ByIndex));
  append(Code, loopOverTiles(Kernel, Task, Kernel.Config.Loops,
                             [&](const Scope &Inside) {
                               return lowerNest(Kernel, Inside,
                                                Kernel.Config.Body, {InBox});
                             }));
  ForAll(combine<false>(Facts, Partial, ByIndex));
  return Code;
}

Block lowerReduction(const Lowering &Kernel) {
  const KernelFacts &Facts = Kernel.Facts;
  Block Host;
  const Expr Work = Kernel.define(Host, "work", Kernel.work());
  // A task must also repay the clearing and merging of its copy.
  const Expr Tasks = Kernel.define(
      Host, "tasks",
      min(countTasks(Kernel, Work), max(Work / Facts.Partials.Bytes, 1)));
  const Expr Task = variable(plan::BlockIndex[0]), Merged = variable("_task");
  StorageMap Partial = Facts.Global, Finished;
  for (auto [Array, Box] : Facts.Partials.Boxes) {
    const Expr Stride = paddedBytes(Box);
    Box.Buffer = {Kernel.Memories.fresh("partial"), Memory::Global,
                  Tasks * Stride, CacheLine};
    Host.emplace_back(plan::Allocate{Box.Buffer});
    Kernel.Memories.explain(Array, Memory::Private,
                            "each task reduces into its own copy");
    (Partial[Array] = Box).Offset = Task * Stride;
    (Finished[Array] = Box).Offset = Merged * Stride;
  }

  const auto &[Dim, Unit, Least] = Kernel.Config.TaskAxes.front();
  const Share Part{Dim, shareOf(Facts.Here.range(*Dim), Unit, Task, Tasks)};
  Block Body = reset(Facts, Partial);
  append(Body, runShares(Kernel, {Part}, [&](const Scope &Own) {
           return Kernel.Config.ReducesInLanes
                      ? reduceInLanes(Kernel, Own, Partial)
                      : lowerNest(Kernel, Own, Kernel.Config.Body, {Partial});
         }));
  Host.emplace_back(Kernel.launch(
      std::move(Body), Dim->Spelling + " reduced across workers", Tasks, Work));

  plan::Kernel Merging{.Summary = "merges the workers' partial results"};
  Merging.Body = {plan::For{Merged.name(), 0, Tasks, 1, plan::For::Hint::Plain,
                            combine<true>(Facts, Facts.Global, Finished)}};
  Host.emplace_back(plan::Launch{Kernel.Site.addKernel(std::move(Merging))});
  return Host;
}

} // namespace accel::cpu
