// Which parts of a schedule become kernels, and the host code around them.

#include "host/Kernels.h"

#include "accel/mapper/PlanVisitor.h"

#include <algorithm>
#include <utility>

namespace accel {

bool isPassedByValue(const Region &Model, unsigned Index) {
  const Array &Each = Model.Arrays[Index];
  return Each.rank() == 0 && !Each.isLocal() && Each.Readable &&
         !isEverWritten(Model, Index);
}

unsigned KernelSite::addKernel(plan::Kernel Built) const {
  const Region &Model = Here.region();
  unsigned Index = Output.Kernels.size();
  Built.Name = "kernel" + std::to_string(Index);
  if (Built.Where.Line == 0)
    Built.Where = Model.Statements[heaviestStatement(Model, Tree)].Where;
  if (Model.Speculates)
    plan::walk(Built.Body, [](plan::Node &Any) {
      if (auto *Instance = std::get_if<plan::Call>(&Any))
        Instance->References.push_back({plan::AbandonFlag});
    });
  Built.Arguments = chooseArguments(Model, Built, Output.Constants);
  Output.Kernels.push_back(std::move(Built));
  return Index;
}

plan::Block KernelSite::allocateLocals(const Nest &Part) {
  const Region &Model = Here.region();
  plan::Block Result;
  for (unsigned Local : localsSpanning(Model, Part, Global)) {
    Storage &Home = Global[Local] =
        storageFor(Here, referencesOf(Model, Part.Statements, Local),
                   Model.Arrays[Local].Name, Memory::Global);
    Result.emplace_back(plan::Allocate{Home.Buffer});
  }
  return Result;
}

/// Whether some band from \p Tree down has iterations enough to repay a launch
/// in each iteration of a host loop.
static bool repaysLaunches(const Scope &Here, const Nest &Tree) {
  if (Tree.Type < Nest::Kind::Reduction)
    return std::ranges::any_of(Tree.Children, [&](const Nest &Child) {
      return repaysLaunches(Here, Child);
    });
  constexpr int64_t LeastIterations = 32;
  Scope Inside = Here.only(Tree.Statements);
  int64_t Iterations = 1;
  for (const Dimension &Dim : Tree.Band)
    Iterations =
        std::min(LeastIterations, Iterations * Inside.likelyExtent(Dim));
  return Iterations == LeastIterations || repaysLaunches(Here, Tree.child());
}

/// Joins neighbouring children without parallelism, which share a kernel.
static Nest joinSerialChildren(const Nest &Sequence) {
  Nest Result{Nest::Kind::Sequence, Sequence.Statements};
  bool Open = false;
  for (const Nest &Child : Sequence.Children) {
    if (hasParallelism(Child)) {
      Result.Children.push_back(Child);
      Open = false;
      continue;
    }
    if (!std::exchange(Open, true))
      Result.Children.push_back({Nest::Kind::Sequence});
    Nest &Joined = Result.Children.back();
    Joined.Children.push_back(Child);
    std::ranges::copy(Child.Statements, std::back_inserter(Joined.Statements));
  }
  return Result;
}

static plan::Block hostCode(KernelSite Site, const KernelMapper &MapKernel,
                            const LoopMapper &MapLoop) {
  bool IsSequence = Site.Tree.Type == Nest::Kind::Sequence;
  bool OnHost = IsSequence ? hasParallelism(Site.Tree)
                           : Site.Tree.Type == Nest::Kind::Sequential &&
                                 repaysLaunches(Site.Here, Site.Tree);
  if (!OnHost)
    return provided(Site.Here, Site.Here.whereAnyRuns(),
                    [&](const Scope &Busy) {
                      return MapKernel({Busy, Site.Tree, Site.Global,
                                        Site.Output, Site.Remarks});
                    });
  if (!IsSequence && MapLoop)
    return MapLoop(Site, [&] { return hostCode(Site, MapKernel, {}); });

  Nest Tree = IsSequence ? joinSerialChildren(Site.Tree) : Site.Tree;
  plan::Block Result = Site.allocateLocals(Tree);
  auto Children = [&](const Scope &Inside) {
    plan::Block Body;
    for (const Nest &Child : Tree.Children)
      append(Body, hostCode({Inside.only(Child.Statements), Child, Site.Global,
                             Site.Output, Site.Remarks},
                            MapKernel, MapLoop));
    return Body;
  };
  append(Result, IsSequence ? Children(Site.Here)
                            : loopOver(Site.Here, Tree.Band.front(),
                                       plan::For::Hint::Plain, Children));
  return Result;
}

plan::Program buildProgram(const Region &Model, const Nest &Schedule,
                           const Target &Machine, const KernelMapper &MapKernel,
                           const LoopMapper &MapLoop,
                           std::vector<plan::Remark> &Remarks) {
  plan::Program Result{Machine};
  if (!Model.Statements.empty())
    Result.Host =
        hostCode({Scope(Model), Schedule, userStorage(Model), Result, Remarks},
                 MapKernel, MapLoop);
  return Result;
}

} // namespace accel
