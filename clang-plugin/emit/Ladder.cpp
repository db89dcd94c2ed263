// Takes each region down the rungs, and replaces its marker call.

#include "emit/Ladder.h"
#include "Options.h"
#include "SkippedSteps.h"
#include "accel/mapper/IslContext.h"
#include "accel/mapper/Text.h"
#include "coherence/Pass.h"
#include "coherence/Residence.h"
#include "emit/Fallback.h"
#include "emit/Marked.h"
#include "emit/host/Entry.h"
#include "emit/report/Diagnostics.h"
#include "emit/report/Report.h"
#include "reader/Reader.h"
#include "reader/Resumption.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace accel {

using Severity = plan::Remark::Kind;

namespace {
/// A region on its way down the ladder.
struct Attempt {
  const MarkedRegion &Marked;
  bool IsInner;
  Options Chosen;
  /// Each region has its own, so that several can be mapped at once.
  std::shared_ptr<IslContext> Isl = std::make_shared<IslContext>();
  Region Model;
  SmallVector<Function *> Functions;
  std::string Name;
  CompiledRegion Compiled;
  /// Whether it was refused only because it has no parallelism to find.
  bool IsSequential = false;
};

class Ladder {
public:
  explicit Ladder(Module &M);
  void emitAll(ArrayRef<MarkedRegion> Outermost);

private:
  void compileEach(ArrayRef<MarkedRegion> Regions, bool AreInner,
                   function_ref<void(Attempt &)> Continue);
  void start(Attempt &Own, std::optional<Compilation> &Started);
  void emitOutermost(Attempt &Own);
  bool descend(Attempt &Own);
  bool tryModel(Attempt &Own);
  bool tryReader(Attempt &Own);
  bool tryHostControl(Attempt &Own);
  std::optional<reader::ReadLoop> read(Attempt &Own, std::string &Refusal);

  Surroundings siteOf(const Attempt &Own) {
    return {*Own.Marked.Marker->getFunction(),
            Own.Functions,
            Own.Name,
            UniqueSuffix,
            Threads,
            Own.Marked.isHostLoop()};
  }
  const ConstantLoads &constantsOf(Function &Parent);
  std::string nameRegion(const Function &Parent, const Location &Where);
  void publish(const Attempt &Own, const Region &Model,
               const CompiledRegion &Compiled, Rung Taken);
  void enter(Attempt &Own);
  void replaceMarker(const MarkedRegion &Marked, Function *Entry);
  void dropInner(const MarkedRegion &Marked);
  void drop(const MarkedRegion &Marked);
  void report(Error Failure);

  Module &M;
  DefaultThreadPool Threads;
  /// Where the report goes, which is the same for all regions.
  std::string ReportFile;
  reader::Declarations Declared;
  std::map<const Function *, ConstantLoads> Constants;
  std::string UniqueSuffix;
  StringSet<> Names;
  json::Array Reports;
  SmallPtrSet<Function *, 8> GpuEntries;
  /// Of the last loop that the reader has taken; see ReadLoop::Started.
  CallInst *ReaderStarted = nullptr;
  /// The same for each loop whose original code is in line.
  std::vector<CallInst *> Resumed;
  /// The operands of erased marker calls, which may now be unused.
  SmallVector<WeakVH> Operands;
};
} // namespace

Ladder::Ladder(Module &M)
    : M(M), Declared(reader::takeDeclarations(M)),
      UniqueSuffix(
          utohexstr(static_cast<uint32_t>(xxh3_64bits(M.getSourceFileName() +
                                                      getUniqueModuleId(&M))),
                    /*LowerCase=*/true, 8)) {}

void Ladder::report(Error Failure) {
  if (Failure)
    M.getContext().emitError("accel: " + toString(std::move(Failure)));
}

const ConstantLoads &Ladder::constantsOf(Function &Parent) {
  auto [Known, IsNew] = Constants.try_emplace(&Parent);
  if (IsNew && !Parent.hasOptNone())
    Known->second = findConstantLoads(Parent);
  return Known->second;
}

/// An identifier such as `gemm_12`, which no other region of the module has.
std::string Ladder::nameRegion(const Function &Parent, const Location &Where) {
  std::string Stem = Parent.getName().str() + "_" + utostr(Where.Line);
  std::replace_if(Stem.begin(), Stem.end(), std::not_fn(isAlnum), '_');
  std::string Name = Stem;
  for (unsigned Count = 2; !Names.insert(Name).second; ++Count)
    Name = Stem + "_" + utostr(Count);
  return Name;
}

/// Drops the programs of \p Own, and records why.
static void refuse(Attempt &Own, std::string Reason, bool IsSequential) {
  Own.Compiled.Programs.clear();
  Own.Compiled.Refusal = std::move(Reason);
  Own.IsSequential = IsSequential;
}

/// Refuses \p Own after an internal error, and empties its model so that the
/// entry code cannot fail in the same way.
static void blame(Attempt &Own, const std::exception &Bug) {
  Own.Model = {.Where = Own.Model.Where,
               .Refusal = InternalErrorRefusal,
               .TouchesAnything = true};
  Own.Compiled = {.Refusal = InternalErrorRefusal, .Bugs = {Bug.what()}};
  Own.Compiled.Flags = Own.Marked.flags();
}

void Ladder::start(Attempt &Own, std::optional<Compilation> &Started) {
  const MarkedRegion &Marked = Own.Marked;
  report(Options::fromString(Marked.text(marker::OptionsText))
             .moveInto(Own.Chosen));
  for (Value *Operand :
       drop_begin(Marked.Marker->args(), marker::FirstFunction))
    Own.Functions.push_back(cast<Function>(Operand->stripPointerCasts()));
  try {
    ensure(!Marked.text(marker::RegionText).empty(),
           "a marker has lost its region");
    Own.Model = parseRegion(*Own.Isl, Marked.text(marker::RegionText));
    Own.Name = nameRegion(*Marked.Marker->getFunction(), Own.Model.Where);
    if (Marked.UsesThreadLocals)
      Own.Model.Refusal = "it uses a variable that each thread has for itself";
    Started.emplace(Own.Model, Own.Chosen, siteOf(Own));
  } catch (const std::exception &Bug) {
    blame(Own, Bug);
  }
}

/// Compiles each region's model, and calls \p Continue for it in order. The
/// next few are compiled meanwhile.
void Ladder::compileEach(ArrayRef<MarkedRegion> Regions, bool AreInner,
                         function_ref<void(Attempt &)> Continue) {
  // This does not depend on the machine, so neither does the output.
  constexpr size_t MostAtOnce = 8;
  std::deque<std::pair<Attempt, std::optional<Compilation>>> Queue;
  while (!Regions.empty() || !Queue.empty()) {
    for (; !Regions.empty() && Queue.size() < MostAtOnce;
         Regions = Regions.drop_front()) {
      auto &[Next, Started] =
          Queue.emplace_back(Attempt{Regions.front(), AreInner}, std::nullopt);
      start(Next, Started);
    }
    auto &[Own, Started] = Queue.front();
    if (Started)
      Own.Compiled = Started->finish();
    Own.Compiled.Flags |= Own.Marked.flags();
    Continue(Own);
    Queue.pop_front();
  }
}

void Ladder::publish(const Attempt &Own, const Region &Model,
                     const CompiledRegion &Compiled, Rung Taken) {
  const Function &Parent = *Own.Marked.Marker->getFunction();
  const Options &Chosen = Own.Chosen;
  ReportFile = Chosen.ReportFile;
  diagnose(Model, Compiled, Parent, Chosen.Strict, Own.Marked.hasFallback());
  if (!Chosen.ReportFile.empty())
    Reports.push_back(reportRegion(Model, Compiled, Taken, Parent));
  if (!Chosen.TempsDirectory.empty())
    report(
        saveTemps(Chosen.TempsDirectory,
                  sys::path::stem(M.getSourceFileName()).str() + "." + Own.Name,
                  Model, Compiled));
}

/// Removes the cleanup of a \p State that nothing enters. In the loop around
/// it, the call would cost time and hide what the loop leaves unchanged.
static void dropIdleCleanup(Value &State) {
  SmallVector<Instruction *> Cleanups;
  for (User *Use : State.users()) {
    auto *Call = dyn_cast<CallInst>(Use);
    if (Call && Call->getCalledOperand()->getName() == marker::LeaveFunction)
      Cleanups.push_back(Call);
    else if (!isa<StoreInst>(Use) && !(Call && Call->isLifetimeStartOrEnd()))
      return;
  }
  for (Instruction *Cleanup : Cleanups)
    Cleanup->eraseFromParent();
}

/// Without an \p Entry, the original code always runs.
void Ladder::replaceMarker(const MarkedRegion &Marked, Function *Entry) {
  CallInst *Call = Marked.Marker;
  IRBuilder<> B(Call);
  Value *Ran = B.getInt32(0);
  if (Entry)
    Ran = B.CreateCall(Entry, {Call->getArgOperand(marker::Frame),
                               Call->getArgOperand(marker::State)});
  Call->replaceAllUsesWith(Ran);
  append_range(Operands, Call->operand_values());
  Value *State = Call->getArgOperand(marker::State);
  Call->eraseFromParent();
  if (isa<AllocaInst>(State))
    dropIdleCleanup(*State);
}

void Ladder::dropInner(const MarkedRegion &Marked) {
  for (const MarkedRegion &Inner : Marked.Inner)
    drop(Inner);
}

void Ladder::drop(const MarkedRegion &Marked) {
  dropInner(Marked);
  replaceMarker(Marked, nullptr);
}

static bool runsOnGpu(const CompiledRegion &Compiled) {
  return any_of(Compiled.Programs, [](const CompiledProgram &Program) {
    return Program.Kind != ACCEL_PROGRAM_CPU;
  });
}

/// Emits the entry code in place of the marker, with the region's diagnostics
/// and reports.
void Ladder::enter(Attempt &Own) {
  Function &Last = M.getFunctionList().back();
  auto Emit = [&] {
    return emitEntry(M, Own.Model, Own.Compiled, siteOf(Own), Own.IsInner);
  };
  Function *Entry = nullptr;
  try {
    Entry = Emit();
  } catch (const std::exception &Bug) {
    discardFunctionsAfter(Last);
    blame(Own, Bug);
    Entry = Emit();
  }
  publish(Own, Own.Model, Own.Compiled,
          Own.Compiled.Flags & ACCEL_REGION_IS_HOST_CONTROL ? Rung::HostControl
          : Own.Compiled.Refusal.empty()                    ? Rung::Affine
                                                            : Rung::None);
  if (runsOnGpu(Own.Compiled))
    GpuEntries.insert(Entry);
  replaceMarker(Own.Marked, Entry);
}

/// Has the reader compile the region's loop. If it cannot, sets \p Refusal.
std::optional<reader::ReadLoop> Ladder::read(Attempt &Own,
                                             std::string &Refusal) {
  Function &Last = M.getFunctionList().back();
  Surroundings Site = siteOf(Own);
  Site.IsStandby = Own.Compiled.Refusal.empty();
  if (Site.IsStandby)
    Site.Name += "_surveyed";
  try {
    reader::ReadLoop Read = reader::readLoop(
        {*Own.Marked.Note, *Own.Marked.Marker, Own.Model, Declared,
         constantsOf(*Own.Marked.Marker->getFunction()), Own.Chosen, Site,
         Own.IsInner, Own.Marked.hasFallback(),
         Own.Marked.flags() | (Own.Compiled.Flags & ACCEL_REGION_IS_IN_DOUBT)},
        *Own.Isl);
    append_range(Own.Compiled.Bugs, std::exchange(Read.Compiled.Bugs, {}));
    if (Read.Compiled.Refusal.empty()) {
      ReaderStarted = Read.Started;
      if (!Own.Marked.hasFallback())
        Resumed.push_back(Read.Started);
      return Read;
    }
    Refusal = Read.Compiled.Refusal;
  } catch (const reader::Sequential &Why) {
    Refusal = Why.what();
    Own.IsSequential = true;
  } catch (const Unsupported &Why) {
    Refusal = Why.what();
  } catch (const std::exception &Bug) {
    Own.Compiled.Bugs.emplace_back(Bug.what());
    Refusal = InternalErrorRefusal;
  }
  discardFunctionsAfter(Last);
  return std::nullopt;
}

/// Whether a valid program may fail the entry tests of \p Model: its
/// assumptions, the test that arrays do not overlap, or the check of the
/// routines that it calls.
static bool mayFailOnEntry(const Region &Model,
                           const CompiledRegion &Compiled) {
  auto IsReached = [&](const Array &Used) {
    return !Used.isLocal() && !Used.Readable;
  };
  return !all_of(Model.Assumptions, std::mem_fn(&Assumption::IsIfClause)) ||
         count_if(Model.Arrays, IsReached) > 1 ||
         any_of(Compiled.Programs, [](const CompiledProgram &Program) {
           return !Program.Imports.empty();
         });
}

static bool deservesStandby(const Attempt &Own) {
  if (!Own.Marked.Note || !mayFailOnEntry(Own.Model, Own.Compiled))
    return false;
  // OpenMP's version stands behind a loop for the host. But a function such as
  // `axpy(u, u, w)` is often called in place, and should then stay on its
  // device.
  return !Own.Marked.isHostLoop() ||
         any_of(Own.Marked.Marker->getFunction()->args(),
                [](const Argument &Given) {
                  return Given.getType()->isPointerTy();
                });
}

bool Ladder::tryModel(Attempt &Own) {
  if (!Own.Compiled.Refusal.empty())
    return false;
  // A small inner region is not worth a call in each iteration of the host
  // loop.
  constexpr int64_t LeastInnerWork = 2000;
  if (Own.IsInner && Own.Compiled.Mapped.OnEntry.Work.constant().value_or(
                         LeastInnerWork) < LeastInnerWork) {
    refuse(Own, "it is too small", /*IsSequential=*/true);
    return false;
  }
  if (std::string Refusal; deservesStandby(Own) && read(Own, Refusal))
    Own.Compiled.Flags |= ACCEL_REGION_HAS_NEXT_RUNG;
  dropInner(Own.Marked);
  enter(Own);
  return true;
}

bool Ladder::tryReader(Attempt &Own) {
  if (!Own.IsSequential)
    Own.Compiled.Mapped.Remarks.push_back(
        {Severity::CheaperStrategy, Own.Model.Obstacle,
         "this region cannot be tiled or reordered: " + Own.Compiled.Refusal});
  if (!Own.Marked.Note || Own.IsSequential || Own.Marked.UsesThreadLocals)
    return false;
  std::string Refusal;
  std::optional<reader::ReadLoop> Read = read(Own, Refusal);
  if (!Read) {
    Own.Compiled.Refusal = Refusal;
    Own.Model.Obstacle = {};
    return false;
  }
  CompiledRegion &Told = Read->Compiled;
  append_range(Told.Mapped.Remarks, Own.Compiled.Mapped.Remarks);
  Told.Bugs = Own.Compiled.Bugs;
  publish(Own, Read->Model, Told,
          reader::LoopNote(*Own.Marked.Note).IsIndependent ? Rung::Asserted
                                                           : Rung::Inspected);
  if (runsOnGpu(Told))
    GpuEntries.insert(Read->Started->getCalledFunction());
  drop(Own.Marked);
  return true;
}

bool Ladder::tryHostControl(Attempt &Own) {
  std::vector<Attempt> Refused;
  compileEach(Own.Marked.Inner, /*AreInner=*/true, [&](Attempt &Inner) {
    if (!descend(Inner))
      Refused.push_back(std::move(Inner));
  });
  if (Refused.size() == Own.Marked.Inner.size()) {
    for (const Attempt &Failed : Refused)
      append_range(Own.Compiled.Bugs, Failed.Compiled.Bugs);
    return false;
  }
  // If the whole region had a serial plan, refusals inside it are no warnings.
  const bool HadModel = Own.Compiled.Flags & ACCEL_REGION_IS_IN_DOUBT;
  for (Attempt &Failed : Refused) {
    Failed.Compiled.IsExpected = HadModel || Failed.IsSequential;
    publish(Failed, Failed.Model, Failed.Compiled, Rung::None);
    drop(Failed.Marked);
  }
  Own.Compiled.IsExpected = HadModel || Own.IsSequential || !Own.Marked.Note;
  Own.Compiled.Flags |= ACCEL_REGION_IS_HOST_CONTROL;
  if (Own.Marked.IsVisible && (Own.Chosen.Cuda || Own.Chosen.Emu)) {
    Own.Compiled.Flags |= ACCEL_REGION_ANNOUNCES;
    requireCoherence(M);
  }
  Own.IsInner = false;
  enter(Own);
  return true;
}

/// Whether \p Model may have false dependences: from a may-access range, a
/// scalar or a statement with a loop inside.
static bool mayHideParallelism(const Region &Model) {
  return any_of(Model.Statements, [&](const Statement &Stmt) {
    return Stmt.HasLoop || any_of(Stmt.References, [&](const Reference &Ref) {
             const Array &Of = Model.Arrays[Ref.Array];
             return (Ref.IsView || Of.rank() == 0) &&
                    !(Ref.IsView && Ref.Reduction) &&
                    isEverWritten(Model, Ref.Array);
           });
  });
}

/// Tries the rungs in turn. Returns false, with the markers still in place, if
/// none takes any of the region.
bool Ladder::descend(Attempt &Own) {
  if (!Own.Compiled.Refusal.empty())
    return tryReader(Own) || tryHostControl(Own);
  const Plan &Mapped = Own.Compiled.Mapped;
  auto Doubt = [&](const char *Reason) {
    Attempt Lower = {Own.Marked, Own.IsInner,   Own.Chosen, Own.Isl,
                     Own.Model,  Own.Functions, Own.Name};
    Lower.Compiled.Flags = ACCEL_REGION_IS_IN_DOUBT | Own.Marked.flags();
    Lower.Compiled.Refusal = Reason;
    Lower.Compiled.Mapped.OnEntry.Guards = Mapped.OnEntry.Guards;
    return Lower;
  };
  if (!Mapped.IsSerial) {
    // Where each step has launches of its own, the host can test the condition.
    if (!Mapped.OnEntry.Launches.constant() && maySkipSteps(Own.Model) &&
        !Own.Marked.hasFallback())
      if (Attempt Lower = Doubt("its steps run under a condition");
          tryHostControl(Lower))
        return true;
    return tryModel(Own) || tryReader(Own) || tryHostControl(Own);
  }
  // The model's plan is serial, but a lower rung may find parallelism.
  Attempt Lower = Doubt("its model has no parallel loop");
  Lower.IsSequential = !mayHideParallelism(Own.Model);
  if (tryReader(Lower) || tryHostControl(Lower))
    return true;
  append_range(Own.Compiled.Bugs, Lower.Compiled.Bugs);
  if (Own.IsInner || Own.Marked.hasFallback()) {
    refuse(Own, Lower.Compiled.Refusal, Lower.IsSequential);
    return false;
  }
  dropInner(Own.Marked);
  enter(Own);
  return true;
}

void Ladder::emitOutermost(Attempt &Own) {
  const MarkedRegion &Marked = Own.Marked;
  Function &Last = M.getFunctionList().back();
  std::optional<Fallback> OpenMp;
  if (Marked.hasFallback())
    OpenMp.emplace(Marked);
  ReaderStarted = nullptr;
  const bool HasKernels = descend(Own);
  if (!HasKernels) {
    dropInner(Marked);
    enter(Own);
  }
  if (OpenMp)
    OpenMp->connect(HasKernels, ReaderStarted);
  for (Function &Added : make_range(std::next(Last.getIterator()), M.end()))
    if (!Added.isDeclaration())
      Added.addFnAttr(CoherentAttribute);
}

void Ladder::emitAll(ArrayRef<MarkedRegion> Outermost) {
  compileEach(Outermost, /*AreInner=*/false,
              [&](Attempt &Own) { emitOutermost(Own); });
  // What is left asks about a region inside another, which has no marker.
  if (Function *Question = M.getFunction(marker::HasKernelsFunction)) {
    for (User *Call : make_early_inc_range(Question->users())) {
      Call->replaceAllUsesWith(Constant::getNullValue(Call->getType()));
      cast<Instruction>(Call)->eraseFromParent();
    }
    Question->eraseFromParent();
  }
  reader::eraseLoopNotes(M);
  for (CallInst *Started : Resumed)
    reader::resumeInCopy(*Started);
  // At -O0 nothing else would remove the texts and the statements.
  for (Value *Operand : Operands)
    if (auto *G = dyn_cast_if_present<GlobalValue>(Operand);
        G && G->use_empty() && (G->hasLocalLinkage() || G->isDeclaration()))
      G->eraseFromParent();
  coherence::addResidences(M, GpuEntries);
  if (!ReportFile.empty())
    report(writeReport(ReportFile, M.getSourceFileName(), std::move(Reports)));
}

void emitRegions(Module &M) {
  Ladder Emitter(M);
  Emitter.emitAll(findRegions(M));
}

} // namespace accel
