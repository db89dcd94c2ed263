// Reductions on a CPU.
//
// Each task takes a contiguous share and updates partial results of its own,
// and a second kernel merges those in order. The shares depend only on the
// sizes and the number of workers, and so does the result.

#include "analysis/Reductions.h"
#include "cpu/Blocking.h"
#include "cpu/Bundle.h"
#include "cpu/Cpu.h"
#include "cpu/Task.h"

#include <algorithm>

namespace accel::cpu {

using plan::Block;

/// Past this size, a copy for each task is not worth its memory.
static constexpr int64_t MostCopyBytes = 16 << 20;

namespace {
/// The references that make up one reduction's accumulator.
struct Reduced {
  const Reference *Value;
  const Reference *Position;
  plan::Reducer How;
};

class ReductionMapper {
public:
  explicit ReductionMapper(const KernelSite &Site);
  Block run();

private:
  plan::Accumulator accumulator(const Reduced &Each,
                                const StorageMap &In) const;
  Block forEachElement(const std::function<plan::Node(const Reduced &)> &Do);
  StorageMap copies(const Expr &Index) const;
  Block accumulateInLanes(const Scope &Own, const Dimensions &Chain,
                          const Strategy &Chosen, const StorageMap &Partial);

  const KernelSite &Site;
  Draft Kernel;
  const Region &Model;
  std::vector<Reduced> Reductions;
  /// One task's partial results, for each reduced array.
  StorageMap Boxes;
};
} // namespace

/// Prefetchers reach across a page, so copies that are walked get their own.
static Expr paddedBytes(const Storage &Box) {
  constexpr int64_t Page = 4096;
  const int64_t Unit = isOneElement(Box) ? CacheLine : Page;
  return ceilDiv(Box.Buffer.Bytes, Unit) * Unit + Unit;
}

ReductionMapper::ReductionMapper(const KernelSite &Site)
    : Site(Site), Kernel(Site), Model(Kernel.Model) {
  for (unsigned Array : Site.Tree.Reduced) {
    auto References = referencesOf(Model, Site.Tree.Statements, Array);
    Boxes[Array] = storageFor(Site.Here, References, Kernel.fresh("partial"),
                              Memory::Global);
    const ReferenceId Id = References.front();
    // A position goes with its extremum.
    if (!lookUp(Model, Id).Reduction)
      continue;
    const std::optional<ReferenceId> Position = positionOf(Model, Id);
    Reductions.push_back({&lookUp(Model, Id),
                          Position ? &lookUp(Model, *Position) : nullptr,
                          reducerOf(Model, Id)});
  }
}

/// The element of the loops of forEachElement, as it lies in \p In.
plan::Accumulator ReductionMapper::accumulator(const Reduced &Each,
                                               const StorageMap &In) const {
  auto AddressOf = [&](const Reference &Ref) {
    return In.at(Ref.Array).address(elementIn(Boxes.at(Ref.Array)), Ref.Offset);
  };
  return {AddressOf(*Each.Value), Each.Position
                                      ? std::optional(AddressOf(*Each.Position))
                                      : std::nullopt};
}

Block ReductionMapper::forEachElement(
    const std::function<plan::Node(const Reduced &)> &Do) {
  Block Code;
  for (const Reduced &Each : Reductions)
    append(Code, loopOverElements(Boxes.at(Each.Value->Array), {Do(Each)}));
  return Code;
}

/// The homes of all arrays, with the reduced ones at task \p Index's copies.
StorageMap ReductionMapper::copies(const Expr &Index) const {
  StorageMap Result = Site.Global;
  for (const auto &[Array, Box] : Boxes)
    (Result[Array] = Box).Offset = Index * paddedBytes(Box);
  return Result;
}

/// Gives each point of a bundle accumulators of its own. The last dimension of
/// \p Chain is the bundles', and the others are loops around them.
Block ReductionMapper::accumulateInLanes(const Scope &Own,
                                         const Dimensions &Chain,
                                         const Strategy &Chosen,
                                         const StorageMap &Partial) {
  Shape Bundle = *Chosen.Bundle;
  // Each accumulator must see its instances in order, for ties of position.
  Bundle.Blocks = Shape::Blocking::None;
  Bundle.ScalarRest = false;
  Bundle.InOrder = std::ranges::any_of(Reductions, &Reduced::Position);
  const int64_t Points = Bundle.Rows * Bundle.strip();
  Block Code;
  StorageMap InBundle = Partial, InLoop = Partial;
  for (auto [Array, Box] : Boxes) {
    const Expr Each = Box.Buffer.Bytes;
    Box.Buffer = {Kernel.fresh("sums"), Memory::Private, Each * Points,
                  CacheLine};
    Code.emplace_back(plan::Allocate{Box.Buffer});
    (InLoop[Array] = Box).Offset = variable("_point") * Each;
    // As memory, these are kept in registers throughout any inner loop.
    Box.Buffer.Space = Memory::Shared;
    (InBundle[Array] = Box).Offset = pointIndex(Bundle) * Each;
  }
  auto EachPoint = [&](const std::function<plan::Node(const Reduced &)> &Do) {
    Code.emplace_back(plan::For{"_point", 0, Points, 1, plan::For::Hint::Plain,
                                forEachElement(Do)});
  };
  EachPoint([&](const Reduced &Each) {
    return plan::Reset{Each.How, accumulator(Each, InLoop)};
  });
  Tiling Outer;
  for (size_t D = 0; D + 1 < Chain.size(); ++D)
    Outer.emplace_back(Chain[D], 1);
  append(Code, loopOverTiles(Kernel, Own, Outer, [&](const Scope &Inside) {
           return runBundles(Kernel, Inside, {Chain.back()}, *Chosen.Tree,
                             Bundle, {InBundle});
         }));
  EachPoint([&](const Reduced &Each) {
    return plan::Combine{Each.How, accumulator(Each, Partial),
                         accumulator(Each, InLoop)};
  });
  return Code;
}

Block ReductionMapper::run() {
  const Nest &Tree = Site.Tree;
  Expr Bytes = 0;
  bool AreScalars = true;
  for (const auto &[Array, Box] : Boxes) {
    Bytes = Bytes + paddedBytes(Box);
    AreScalars &= isOneElement(Box) && Model.Arrays[Array].ElementBytes <= 16;
  }
  const Expr Fits = lessEqual(Bytes, MostCopyBytes);
  if (Fits.is(0) ||
      !std::ranges::all_of(
          Tree.Reduced, [&](unsigned A) { return Site.Global.contains(A); }) ||
      std::ranges::any_of(Reductions, [&](const Reduced &Each) {
        return Each.Position && !AreScalars;
      }))
    return mapSerial(Site);

  // Nested reductions to the same scalars are one, with the innermost in lanes.
  Dimensions Chain{&Tree.Band.front()};
  const Nest *Below = &Tree.child();
  for (;
       Below->Type == Nest::Kind::Reduction && Below->Reduced == Tree.Reduced &&
       Kernel.Estimates.trips(Below->Band.front()) >= 16;
       Below = &Below->child())
    Chain.push_back(&Below->Band.front());
  Strategy Chosen = chooseStrategy(Kernel, {}, Tree);
  bool InLanes = false;
  if (AreScalars && localsSpanning(Model, Tree, Site.Global).empty()) {
    Strategy Bundled = chooseBundle(Kernel, {Chain.back()}, *Below);
    InLanes = Bundled.Cost < Chosen.Cost;
    if (InLanes)
      Chosen = std::move(Bundled);
  }

  Block Host;
  const Expr Work =
      Kernel.define(Host, "work", workOf(Site.Here, Chosen.dominant()));
  // Every copy has to be cleared and merged.
  const Expr Tasks = Kernel.define(
      Host, "tasks",
      min(countTasks(Work, AreScalars ? 4 : 1), max(Work / Bytes, 1)));
  for (const auto &[Array, Box] : Boxes) {
    Host.emplace_back(plan::Allocate{{Box.Buffer.Name, Memory::Global,
                                      Tasks * paddedBytes(Box), CacheLine}});
    Kernel.explain(Array, Memory::Private,
                   "each task reduces into its own copy");
  }

  const Expr Task = variable(plan::BlockIndex[0]);
  const StorageMap Partial = copies(Task);
  Block Body = forEachElement([&](const Reduced &Each) {
    return plan::Reset{Each.How, accumulator(Each, Partial)};
  });
  const Dimension &Dim = Tree.Band.front();
  const int64_t Unit =
      InLanes && Chain.size() == 1 ? Chosen.dominant().strip() : 1;
  const Share Part{&Dim, shareOf(Site.Here.range(Dim), Unit, Task, Tasks)};
  append(Body, runShares(Kernel, Site.Here, {Part}, [&](const Scope &Own) {
           return InLanes ? accumulateInLanes(Own, Chain, Chosen, Partial)
                          : runTask(Kernel, Own, {}, Chosen, {Partial});
         }));
  Host.emplace_back(Kernel.finish(std::move(Body),
                                  Dim.Spelling + " reduced across workers" +
                                      describe(Chosen.dominant()),
                                  Tasks, Work));

  const StorageMap Finished = copies(variable("_task"));
  Block Merge = forEachElement([&](const Reduced &Each) {
    return plan::Combine{Each.How, accumulator(Each, Site.Global),
                         accumulator(Each, Finished), false, true};
  });
  plan::Kernel Merging{.Summary = "merges the workers' partial results"};
  Merging.Body = {plan::For{"_task", 0, Tasks, 1, plan::For::Hint::Plain,
                            std::move(Merge)}};
  Host.emplace_back(plan::Launch{Site.addKernel(std::move(Merging))});
  Host = limitCopies(Site, Kernel, std::move(Host));
  return Fits.is(1) ? Host : when(Fits, std::move(Host), mapSerial(Site));
}

Block mapReduction(const KernelSite &Site) {
  return ReductionMapper(Site).run();
}

} // namespace accel::cpu
