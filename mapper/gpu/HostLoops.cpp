// Keeps a sequential loop inside one launch, where one block holds the problem.

#include "gpu/HostLoops.h"

#include "gpu/Shapes.h"
#include "gpu/TeamCode.h"
#include "gpu/Teams.h"
#include "support/Format.h"

namespace accel::gpu {

/// Whether one block would finish each kernel of \p Tree in about the time that
/// its launch takes.
static Expr isBrief(const Scope &Here, const Nest &Tree) {
  constexpr int64_t MostCost = 1 << 15;
  if (Tree.Type == Nest::Kind::Tiled)
    return 0;
  if (Tree.Type >= Nest::Kind::Reduction) {
    const Region &Model = Here.region();
    int64_t Cost = 1;
    for (unsigned S : Tree.Statements)
      Cost += Model.Statements[S].Cost;
    unsigned S = heaviestStatement(Model, Tree);
    return lessEqual(iterationsOf(Here.only({S}), dimensionsOf(Tree, S)),
                     MostCost / Cost);
  }
  Expr All = 1;
  for (const Nest &Child : Tree.Children)
    if (Expr Own = isBrief(Here, Child); Own != All)
      All = All && Own;
  return All;
}

plan::Block mapHostLoop(const KernelSite &Given,
                        const std::function<plan::Block()> &OnHost) {
  const Expr Brief = isBrief(Given.Here, Given.Tree);
  if (Brief.is(0) || hasRequests(Given))
    return OnHost();
  KernelSite Site = Given;
  Site.Here = Site.Here.only(Site.Tree.Statements);
  const Accesses Uses(Site);
  Draft Kernel(Site, Uses);
  Kernel.Narrow = true;
  Kernel.Built.Threads[0] = BlockThreads;
  Kernel.Built.Summary =
      format("all of the loop over {} in one block of {} threads",
             Site.Tree.Band.front().Spelling, Kernel.threads());
  Kernel.finish(runOnTeam(Kernel,
                          {.Size = Kernel.threads(), .Rank = Kernel.rank()},
                          Site.Here, Site.Tree, 1));
  const Expr When = Brief && Kernel.When;
  plan::Block Launch =
      when(Site.Here.test(Site.Here.whereAnyRuns()), Kernel.launch());
  return When.is(1) ? Launch : when(When, std::move(Launch), OnHost());
}

} // namespace accel::gpu
