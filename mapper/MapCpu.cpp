// A CPU's kernels for one site: choose, then place and lower.

#include "MapKernel.h"
#include "cpu/choose/Choose.h"
#include "cpu/lower/Lower.h"

namespace accel::cpu {

using plan::Block;
using Kind = KernelConfig::Kind;

/// A kernel of this kind, and a scalar one in case its lanes need too much
/// memory.
static Block mapAs(const KernelSite &Site, const KernelFacts &Facts,
                   Kind Type) {
  const KernelConfig Config = chooseConfig(Facts, Type);
  Site.Output.Candidates += Config.Body.describe(Facts.Model);
  std::vector<plan::Candidate> Built{lower(Site, Facts, Config)};
  if (!Built.front().Legal.is(1)) {
    Built.push_back(
        lower(Site, Facts,
              chooseConfig(Facts, Type == Kind::Parallel ? Type : Kind::Serial,
                           /*IsScalar=*/true)));
    Site.Output.Program.Kernels.back().Summary +=
        ", if a copy for each lane would take over 1 GB";
  }
  return Site.chooseAtRunTime(std::move(Built));
}

/// A parallel band or, where its rows are short, the reduction inside it.
static Block mapParallel(const KernelSite &Site, const KernelFacts &Facts) {
  const std::optional<Nest> Hoisted = hoistScatter(Facts);
  if (!Hoisted)
    return mapAs(Site, Facts, Kind::Parallel);
  const KernelSite Other{Site.Here, *Hoisted, Site.Global, Site.Output};
  const KernelFacts Rows(Other);
  const Expr Fits =
      Rows.canPrivatizeReduction()
          ? lessEqual(Rows.Partials.Bytes, Rows.Machine.SharedBytes)
          : 0;
  std::vector<plan::Candidate> Built;
  if (!Fits.is(0))
    Built.push_back(
        {.Legal = Fits, .Body = mapAs(Other, Rows, Kind::Reduction)});
  if (!Fits.is(1))
    Built.push_back({.Body = mapAs(Site, Facts, Kind::Parallel)});
  return Site.chooseAtRunTime(std::move(Built));
}

static Block mapKernel(const KernelSite &Site) {
  const KernelFacts Facts(Site);
  if (Site.Tree.Type == Nest::Kind::Parallel)
    return mapParallel(Site, Facts);
  if (Site.Tree.Type == Nest::Kind::Tiled)
    return mapAs(Site, Facts,
                 Facts.canPrivatizeReduction() ? Kind::Wavefront
                                               : Kind::Serial);
  const Expr Fits =
      Site.Tree.Type == Nest::Kind::Reduction && Facts.canPrivatizeReduction()
          ? lessEqual(Facts.Partials.Bytes, Facts.Tune.MaxPartialBytes)
          : 0;
  std::vector<plan::Candidate> Built;
  if (!Fits.is(0))
    Built.push_back(
        {.Legal = Fits, .Body = mapAs(Site, Facts, Kind::Reduction)});
  if (!Fits.is(1))
    Built.push_back({.Body = mapAs(Site, Facts, Kind::Serial)});
  return Site.chooseAtRunTime(std::move(Built));
}

static Block mapLoop(const KernelSite &Site,
                     const std::function<Block()> &OnHost) {
  return isMostlySerial(Site) ? mapAs(Site, KernelFacts(Site), Kind::Serial)
                              : OnHost();
}

} // namespace accel::cpu

const accel::TargetMapper accel::CpuMapper{cpu::mapKernel, cpu::mapLoop};
