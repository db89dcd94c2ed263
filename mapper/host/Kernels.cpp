// Which parts of a schedule become kernels, and the host code around them.
//
//   sequential t: parallel i: S   =>   host: for (t) launch kernel0(t);
//
// The outermost band that can use threads becomes a kernel, and the loops and
// sequences above it stay on the host. Launches run in order, so whatever those
// loops carry is kept.

#include "host/Kernels.h"

#include "host/Invariants.h"
#include "host/UnitStrides.h"

#include <utility>

namespace accel {

bool isPassedByValue(const Region &Model, unsigned Index) {
  const Array &Declared = Model.Arrays[Index];
  return Declared.rank() == 0 && !Declared.isLocal() && Declared.Readable &&
         !isEverWritten(Model, Index);
}

unsigned KernelSite::addKernel(plan::Kernel Built) const {
  const Region &Model = Here.region();
  unsigned Index = Output.Program.Kernels.size();
  Built.Name = "kernel" + std::to_string(Index);
  if (Built.Where.Line == 0)
    Built.Where = Model.Statements[heaviestStatement(Model, Tree)].Where;
  if (Model.Speculates)
    plan::walk(Built.Body, [](plan::Node &Any) {
      if (auto *Instance = std::get_if<plan::Call>(&Any))
        Instance->References.push_back({plan::AbandonFlag});
    });
  Built.Arguments = chooseArguments(Model, Built, Output.Program.Constants);
  Output.Program.Kernels.push_back(std::move(Built));
  return Index;
}

void KernelSite::warn(const std::string &Text) const {
  if (!has(Output.Remarks, Text, &plan::Remark::Text))
    Output.Remarks.push_back(
        {plan::Remark::Kind::Warning, Here.region().Where, Text});
}

plan::Block
KernelSite::chooseAtRunTime(std::vector<plan::Candidate> Candidates) const {
  if (Candidates.size() == 1)
    return std::move(Candidates.front().Body);
  // Only a reduction lets two configurations round differently.
  return {plan::Choice{std::move(Candidates), !hasReduction(Tree)}};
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
  if (!canUseThreads(Tree))
    return any_of(Tree.Children, [&](const Nest &Child) {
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
    append(Joined.Statements, Child.Statements);
  }
  return Result;
}

static plan::Block hostCode(KernelSite Site, TargetMapper Mapper) {
  bool IsSequence = Site.Tree.Type == Nest::Kind::Sequence;
  bool OnHost = IsSequence ? hasParallelism(Site.Tree)
                           : Site.Tree.Type == Nest::Kind::Sequential &&
                                 repaysLaunches(Site.Here, Site.Tree);
  if (!OnHost)
    return provided(
        Site.Here, Site.Here.whereAnyRuns(), [&](const Scope &Busy) {
          return Mapper.MapKernel({Busy, Site.Tree, Site.Global, Site.Output});
        });
  if (!IsSequence && Mapper.MapLoop)
    return Mapper.MapLoop(Site,
                          [&] { return hostCode(Site, {Mapper.MapKernel}); });

  Nest Tree = IsSequence ? joinSerialChildren(Site.Tree) : Site.Tree;
  plan::Block Result = Site.allocateLocals(Tree);
  auto Children = [&](const Scope &Inside) {
    plan::Block Body;
    for (const Nest &Child : Tree.Children)
      append(Body, hostCode({Inside.only(Child.Statements), Child, Site.Global,
                             Site.Output},
                            Mapper));
    return Body;
  };
  append(Result, IsSequence ? Children(Site.Here)
                            : loopOver(Site.Here, Tree.Band.front(),
                                       plan::For::Hint::Plain, Children));
  return Result;
}

MappedProgram buildProgram(const Region &Model, const Nest &Schedule,
                           const Target &Machine, TargetMapper Mapper) {
  MappedProgram Result{{Machine}};
  auto Build = [&](const Region &Version) {
    return hostCode({Scope(Version), Schedule, userStorage(Version), Result},
                    Mapper);
  };
  // A GPU's threads lose nothing where a stride is 1 only at run time.
  const std::optional<RegionVersion> Dense =
      Machine.IsGpu || !hasParallelism(Schedule) ? std::nullopt
                                                 : withUnitStrides(Model);
  Result.Program.Host =
      Dense ? plan::Block{plan::Choice{
                  {{.Legal = Dense->Holds, .Body = Build(Dense->Model)},
                   {.Body = Build(Model)}}}}
            : Build(Model);
  Result.Program = hoistInvariants(std::move(Result.Program), Model);
  return Result;
}

} // namespace accel
