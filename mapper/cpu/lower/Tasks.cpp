// Divides a kernel's work into tasks, which the runtime deals to its workers.
//
//   host:   tasks = f(work, workers); launch tasks
//   kernel: first, last = the task's even share of i; for (i = first; ...)
//
// The shares are disjoint and cover the band, whose iterations are independent.

#include "cpu/lower/Lower.h"

namespace accel::cpu {

using plan::Block;

Expr Lowering::define(Block &Code, const std::string &Stem,
                      const Expr &Value) const {
  if (Value.constant())
    return Value;
  const std::string Name = Memories.fresh(Stem);
  Code.emplace_back(plan::Let{Name, Value});
  return variable(Name);
}

Expr Lowering::work() const {
  // A loop of unknown length may be far longer than its cost assumes. To share
  // too little work costs microseconds, and to keep too much costs the workers.
  const unsigned Heaviest = heaviestStatement(Facts.Model, Facts.Tree);
  return Facts.Here.work() *
         (Facts.Model.Statements[Heaviest].HasLoop ? 8 : 1) /
         std::max<int64_t>(Config.Body.dominant().Width / 2, 1);
}

plan::Launch Lowering::launch(Block Body, const std::string &Summary,
                              const Expr &Tasks, const Expr &Work) const {
  plan::Kernel Built = Memories.finish();
  Built.Summary = Summary + Config.Body.dominant().describe();
  Built.TileSizes = Config.TileSizes;
  Built.Body = std::move(Body);
  return {Site.addKernel(std::move(Built)), {Tasks, 1, 1}, Work};
}

Block runShares(const Lowering &Kernel, const std::vector<Share> &Shares,
                const BodyBuilder &Body) {
  const Scope &Here = Kernel.Facts.Here;
  Block Code;
  Scope Own = Here;
  isl::set Holds = Here.known();
  for (const auto &[Dim, Values, TileSize] : Shares) {
    const std::string First = Kernel.Memories.fresh("first");
    const std::string Last = Kernel.Memories.fresh("last");
    Code.emplace_back(plan::Let{First, Values.Begin});
    Code.emplace_back(plan::Let{Last, Values.End - 1});
    Own = Own.within(*Dim, parameter(Here.ctx(), First),
                     parameter(Here.ctx(), Last));
    if (TileSize) {
      Own = Own.assuming(Last, First, *TileSize);
      continue;
    }
    // Once the share is known to lie within the dimension's range, the loops
    // inside need only the share's bounds.
    const isl::set Cover = convexCover(Here.values(*Dim));
    Holds = Holds.intersect(whereMember(First, Cover))
                .intersect(whereMember(Last, Cover));
  }
  append(Code, provided(Own, Holds.intersect(Own.whereAnyRuns()), Body));
  return Code;
}

Expr countTasks(const Lowering &Kernel, const Expr &Work) {
  // With more tasks than workers, each worker gets as many as the next.
  const Expr Workers = variable(plan::Workers),
             Repaid = Work / Kernel.Facts.Tune.MinTaskCost;
  const Expr PerWorker =
      max(min(Repaid / Workers / 4, Kernel.Config.TasksPerWorker), 1);
  return max(min(Repaid, Workers * PerWorker), 1);
}

Range shareOf(const Range &Whole, int64_t Unit, const Expr &Index,
              const Expr &Count) {
  const Expr Units = ceilDiv(Whole.size(), Unit);
  // This is Units * Part / Count, without the product that could overflow.
  auto Start = [&](const Expr &Part) {
    return Whole.Begin +
           (Units / Count * Part + Units % Count * Part / Count) * Unit;
  };
  return {Start(Index), min(Start(Index + 1), Whole.End)};
}

static Block lowerParallel(const Lowering &Kernel) {
  Block Host;
  const Expr Work = Kernel.define(Host, "work", Kernel.work());
  const Expr Wanted = Kernel.define(Host, "wanted", countTasks(Kernel, Work));
  Expr Tasks = 1;
  std::vector<Share> Shares;
  std::string Summary;
  for (const auto &[Dim, Unit, Least] : Kernel.Config.TaskAxes) {
    Range Whole = Kernel.Facts.Here.range(*Dim);
    Whole = {Kernel.define(Host, "begin", Whole.Begin),
             Kernel.define(Host, "end", Whole.End)};
    const Expr Parts = Kernel.define(
        Host, "parts",
        max(min(ceilDiv(Wanted, Tasks), ceilDiv(Whole.size(), Unit * Least)),
            1));
    const Expr Index = variable(plan::BlockIndex[0]) / Tasks % Parts;
    Shares.push_back({Dim, shareOf(Whole, Unit, Index, Parts)});
    Tasks = Tasks * Parts;
    Summary += (Summary.empty() ? "" : " and ") + Dim->Spelling;
  }
  Block Body = runShares(Kernel, Shares, [&](const Scope &Own) {
    return loopOverTiles(Kernel, Own, Kernel.Config.Loops,
                         [&](const Scope &Tile) {
                           return lowerNest(Kernel, Tile, Kernel.Config.Body,
                                            {Kernel.Facts.Global});
                         });
  });
  Host.emplace_back(
      Kernel.launch(std::move(Body), Summary + " across workers", Tasks, Work));
  return Host;
}

static Block lowerSerial(const Lowering &Kernel) {
  const KernelFacts &Facts = Kernel.Facts;
  return {Kernel.launch(
      lowerNest(Kernel, Facts.Here, Kernel.Config.Body, {Facts.Global}),
      "on one worker", 1, 0)};
}

plan::Candidate lower(const KernelSite &Site, const KernelFacts &Facts,
                      const KernelConfig &Config) {
  using enum KernelConfig::Kind;
  Allocator Memories(Facts, Site.Output.Program.Kernels.size());
  const Lowering Kernel{Site, Facts, Config, Memories};
  Block Host = Config.Type == Parallel    ? lowerParallel(Kernel)
               : Config.Type == Reduction ? lowerReduction(Kernel)
               : Config.Type == Wavefront ? lowerWavefront(Kernel)
                                          : lowerSerial(Kernel);
  return {.Legal = Memories.fits(), .Body = std::move(Host)};
}

} // namespace accel::cpu
