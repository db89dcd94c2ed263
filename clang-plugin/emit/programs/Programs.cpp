// Chooses a region's targets, and compiles a program for each.

#include "emit/programs/Programs.h"

#include "accel/mapper/Errors.h"
#include "accel/mapper/Mapper.h"
#include "emit/gpu/Ptxas.h"
#include "emit/gpu/TensorCores.h"
#include "emit/support/MathCalls.h"
#include "emit/support/Pipeline.h"
#include "emit/support/Reductions.h"
#include "emit/support/Unsupported.h"
#include "emit/translate/Translator.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Support/ThreadPool.h"

using namespace llvm;

namespace accel {

/// By default a region is mapped for the oldest GPU that has every feature that
/// the mapper uses, and also runs on GPUs back to OldestCapability.
static constexpr int64_t DefaultCapability = 80, OldestCapability = 52;

static CompiledProgram cudaProgram(int64_t Capability) {
  return {.Kind = ACCEL_PROGRAM_CUDA,
          .Level = Capability,
          .Name = "sm_" + std::to_string(Capability)};
}

static std::vector<CompiledProgram> gpuPrograms(const Options &Chosen) {
  std::set<int64_t, std::greater<>> Capabilities;
  // Without its suffix, as in sm_90a, the code also runs on later GPUs.
  for (StringRef Name : Chosen.GpuArchitectures)
    if (int64_t Capability = 0;
        !Name.drop_front(3).rtrim("af").getAsInteger(10, Capability))
      Capabilities.insert(Capability);
  if (Capabilities.empty())
    Capabilities.insert(DefaultCapability);
  std::vector<CompiledProgram> Programs;
  for (int64_t Capability : Capabilities)
    Programs.push_back(cudaProgram(Capability));
  return Programs;
}

/// Those of \p Features that are switched on.
static std::string enabledFeatures(StringRef Features) {
  SmallVector<StringRef> Enabled(split(Features, ','));
  erase_if(Enabled,
           [](StringRef Feature) { return !Feature.starts_with("+"); });
  return join(Enabled, ",");
}

/// Whether a region gets fewer variants, since it seldom runs or each would
/// take seconds to compile. It then has none only for AVX-512 or for
/// `cp.async`.
static bool isThrifty(const Region &Input, const Surroundings &Site) {
  constexpr size_t ManyStatements = 64;
  return Site.IsStandby || Input.Statements.size() > ManyStatements;
}

/// A program for the file's own processor, and one for each higher x86-64
/// level.
static std::vector<CompiledProgram> cpuPrograms(const NativeTarget &Own,
                                                bool IsThrifty) {
  std::vector<CompiledProgram> Programs;
  auto Add = [&](accel_cpu_level Level, StringRef Name, StringRef Processor) {
    NativeTarget Variant = Own;
    Variant.WideVectors = Name == "avx512";
    // Keep the file's features: a statement may use a built-in of an extension
    // that no level includes.
    if (Level != ACCEL_CPU_BASELINE)
      std::tie(Variant.Processor, Variant.Features, Variant.Tuning) =
          std::tuple(Processor.str(), enabledFeatures(Own.Features), "");
    Programs.push_back({.Kind = ACCEL_PROGRAM_CPU,
                        .Level = Level,
                        .Name = Name.str(),
                        .Processor = Variant});
  };
  if (Own.Triple.getArch() != Triple::x86_64) {
    Add(ACCEL_CPU_BASELINE, Own.Triple.isAArch64() ? "neon" : "baseline", "");
    return Programs;
  }
  auto Machine = createMachine(Own.Triple, Own.Processor, Own.Features);
  const MCSubtargetInfo &Has = *Machine->getMCSubtargetInfo();
  if (Has.checkFeatures("+avx512vl,+avx512bw,+avx512dq")) {
    Add(ACCEL_CPU_BASELINE, "avx512", "");
    return Programs;
  }
  if (!IsThrifty)
    Add(ACCEL_CPU_X86_64_V4, "avx512", "x86-64-v4");
  if (Has.checkFeatures("+avx2,+fma")) {
    Add(ACCEL_CPU_BASELINE, "avx2", "");
    return Programs;
  }
  Add(ACCEL_CPU_X86_64_V3, "avx2", "x86-64-v3");
  Add(ACCEL_CPU_BASELINE, "baseline", "");
  return Programs;
}

static Target targetNamed(const std::string &Name, const Options &Chosen) {
  std::optional<Target> Found = findTarget(Name);
  if (!Found)
    throw Unsupported("there is no target named " + Name);
  Found->UseShared = Chosen.UseShared;
  Found->UsePrivate = Chosen.UsePrivate;
  Found->UseConstant = Chosen.UseConstant;
  Found->Overrides = Chosen.Overrides;
  return *Found;
}

/// Maps again for one target. Null if the mapper refuses.
static const plan::Program *remap(CompiledRegion &Result, const Region &Input,
                                  const Target &Machine) {
  Plan Again = mapRegion(Input, {&Machine, 1});
  for (const plan::Remark &Said : Again.Remarks)
    if (Said.Severity == plan::Remark::Kind::InternalError)
      Result.Bugs.push_back(Said.Text);
  if (!Again.Refusal.empty())
    return nullptr;
  return &Result.Plans.emplace_back(std::move(Again.Programs.front()));
}

/// What a program would lose on a GPU older than the default.
enum class Loss : uint8_t { Nothing, Speed, Everything };

static Loss lossOnOldGpu(const plan::Program &Program, const Region &Input) {
  Loss Worst = Loss::Nothing;
  auto Check = [&](const plan::Node &Node) {
    const auto *Combine = std::get_if<plan::Combine>(&Node);
    const auto *Call = std::get_if<plan::Call>(&Node);
    bool IsAtomic = (Combine && Combine->Atomic) ||
                    (Call && any_of(Input.Statements, [&](const Statement &S) {
                       return S.AtomicFunction == Call->Function;
                     }));
    if (IsAtomic || std::holds_alternative<plan::AwaitCopies>(Node))
      Worst = std::max(Worst, Loss::Speed);
    if (std::holds_alternative<plan::Mma>(Node))
      Worst = Loss::Everything;
  };
  for (const plan::Kernel &Kernel : Program.Kernels)
    walk(Kernel.Body, Check);
  return Worst;
}

/// Extends the default CUDA program to old GPUs. If it uses nothing that they
/// lack, one PTX module for the oldest serves all.
static std::vector<CompiledProgram> serveOldGpus(const CompiledProgram &Default,
                                                 CompiledRegion &Result,
                                                 const Region &Input,
                                                 const Options &Chosen) {
  CompiledProgram Old = cudaProgram(OldestCapability);
  Old.Plan = Default.Plan;
  Loss Lost = lossOnOldGpu(*Old.Plan, Input);
  if (Lost == Loss::Nothing)
    return {Old};
  if (Lost == Loss::Everything)
    Old.Plan = remap(Result, Input, targetNamed(Old.Name, Chosen));
  if (!Old.Plan)
    return {Default};
  return {Default, Old};
}

/// The programs that the default CUDA program stands for, the best first.
static std::vector<CompiledProgram> serveAllGpus(const CompiledProgram &Default,
                                                 CompiledRegion &Result,
                                                 const Region &Input,
                                                 const Options &Chosen) {
  std::vector<CompiledProgram> All =
      serveOldGpus(Default, Result, Input, Chosen);
  // On Hopper, the default's `mma` on doubles is no faster than scalar code.
  if (hasDoubleMma(*Default.Plan)) {
    CompiledProgram Hopper = cudaProgram(90);
    Hopper.Plan = remap(Result, Input, targetNamed(Hopper.Name, Chosen));
    if (Hopper.Plan)
      All.insert(All.begin(), Hopper);
  }
  return All;
}

static CompiledProgram emuProgram(const plan::Program *Plan,
                                  const Function &Parent) {
  CompiledProgram Emu = {.Kind = ACCEL_PROGRAM_EMU,
                         .Name = "emu",
                         .Plan = Plan,
                         .Processor = nativeTargetOf(Parent)};
  const DISubprogram *Described = Parent.getSubprogram();
  Emu.Processor.Debug = Described && Described->getUnit()->getEmissionKind() !=
                                         DICompileUnit::NoDebug;
  return Emu;
}

/// A program, without its plan, for each target that the mapper is asked about.
static std::vector<CompiledProgram>
listTargets(const Options &Chosen, const Function &Parent, bool IsThrifty) {
  std::vector<CompiledProgram> Programs = gpuPrograms(Chosen);
  if (!Chosen.Cuda)
    Programs.resize(Chosen.Emu);
  if (Chosen.Cpu)
    append_range(Programs, cpuPrograms(nativeTargetOf(Parent), IsThrifty));
  return Programs;
}

static void compile(CompiledProgram &Program, const BackendInput &Input) {
  try {
    if (Program.Kind == ACCEL_PROGRAM_CUDA)
      compileForCuda(Program, Input);
    else if (Program.Kind == ACCEL_PROGRAM_EMU)
      compileForEmu(Program, Input);
    else
      compileForCpu(Program, Input);
  } catch (const Unsupported &Problem) {
    Program.Refusal = Problem.what();
  } catch (const std::exception &Bug) {
    Program.Refusal = InternalErrorRefusal;
    Program.Bug = Bug.what();
  }
}

/// While ptxas reports spills, maps a CUDA program again with fewer registers.
/// It stops if that makes them worse.
static void avoidSpills(CompiledProgram &Program, int64_t Spilled,
                        CompiledRegion &Result, const Region &Input,
                        const BackendInput &Backend) {
  for (int Attempts = 2; Spilled > 0 && Attempts > 0; --Attempts) {
    Target Smaller = Program.Plan->Machine;
    Smaller.Registers = Smaller.Registers * 2 / 3;
    CompiledProgram Candidate = Program;
    Candidate.Plan = remap(Result, Input, Smaller);
    if (!Candidate.Plan)
      return;
    compile(Candidate, Backend);
    if (!Candidate.Bug.empty())
      Result.Bugs.push_back(Candidate.Bug);
    int64_t Now = spilledBytes(Candidate, Backend.CudaToolkit);
    if (!Candidate.Refusal.empty() || Now > Spilled)
      return;
    Program = std::move(Candidate);
    Spilled = Now;
  }
}

static bool anyStatement(const StatementLibrary &Statements,
                         bool FloatUse::*Property) {
  return any_of(make_second_range(Statements.Floats), std::mem_fn(Property));
}

static int64_t flagsOf(const Region &Input,
                       const StatementLibrary &Statements) {
  return (anyStatement(Statements, &FloatUse::Any) ? ACCEL_REGION_USES_FLOATS
                                                   : 0) |
         (anyStatement(Statements, &FloatUse::Fast) ? ACCEL_REGION_FAST_MATH
                                                    : 0) |
         (Input.Speculates ? ACCEL_REGION_SPECULATES : 0);
}

static accel_results resultsOf(const CompiledProgram &Program,
                               const Region &Input,
                               const StatementLibrary &Statements) {
  for (const Statement &Stmt : Input.Statements)
    for (const Reference &Ref : Stmt.References)
      if (Ref.Reduction && Ref.Reduction->Reorderable &&
          !Ref.Reduction->Exact && isFloat(Ref.Type))
        return ACCEL_RESULTS_OWN;
  if (anyStatement(Statements, &FloatUse::Loose))
    return ACCEL_RESULTS_OWN;
  if (!anyStatement(Statements, &FloatUse::Math))
    return ACCEL_RESULTS_ORIGINAL;
  const NativeTarget &Own = Program.Processor;
  bool HasLibrary =
      Program.Kind != ACCEL_PROGRAM_CPU ||
      usesMathLibrary(*createMachine(Own.Triple, Own.Processor, Own.Features));
  return HasLibrary ? ACCEL_RESULTS_SHARED : ACCEL_RESULTS_OWN;
}

/// Suggests the option that would allow FMA, at the most deeply nested
/// statement that has an unfused multiply and add.
static void suggestFusion(CompiledRegion &Result, const Region &Input,
                          const StatementLibrary &Statements,
                          const Function &Parent) {
  const Statement *Busiest = nullptr;
  for (const Statement &Stmt : Input.Statements)
    if (Statements.Floats.at(Stmt.Function).Unfused &&
        (!Busiest || Stmt.Loops.size() > Busiest->Loops.size()))
      Busiest = &Stmt;
  if (Busiest)
    Result.Mapped.Remarks.push_back(
        {plan::Remark::Kind::Missed, Busiest->Where,
         std::string("a multiply and an add are not fused, since the original "
                     "code does not fuse them; ") +
             (hasFusedMultiplyAdd(Parent) ? "" : "-march=native or ") +
             "-ffp-contract=fast would make the kernels faster"});
}

/// Maps the region on this thread, since isl is not thread-safe. Other threads
/// compile each program while the next is mapped.
static void mapAndCompile(CompiledRegion &Result, const Region &Input,
                          const StatementLibrary &Statements,
                          const Options &Chosen, const Surroundings &Site) {
  const bool IsThrifty = isThrifty(Input, Site);
  const std::vector<CompiledProgram> Listed =
      listTargets(Chosen, Site.Parent, IsThrifty);
  std::vector<Target> Targets;
  for (const CompiledProgram &Program : Listed) {
    Target &Machine = Targets.emplace_back(targetNamed(Program.Name, Chosen));
    Machine.HasAsyncCopy &= !IsThrifty || !Chosen.GpuArchitectures.empty();
    // Few processors still lack AVX2, so their loops are left to LLVM.
    if (Program.Name == "baseline" && Program.Processor.Triple.isX86())
      Machine.Overrides.try_emplace("cpu.micro-kernels", 0);
  }
  const size_t Gpus = count_if(Targets, std::mem_fn(&Target::IsGpu));
  const BackendInput Backend = {
      Statements,
      Chosen.CudaToolkit.empty() ? ACCEL_CUDA_TOOLKIT : Chosen.CudaToolkit,
      !Chosen.TempsDirectory.empty(), !Chosen.GpuArchitectures.empty()};
  std::deque<CompiledProgram> Started;
  // By the first program, which is the best one for a GPU if there is any.
  int64_t Spilled = 0;
  SmallVector<std::shared_future<void>> Tasks;
  DefaultThreadPool Pool(hardware_concurrency());

  auto Start = [&](const CompiledProgram &Planned) {
    CompiledProgram &Program = Started.emplace_back(Planned);
    Program.IsLoose = anyStatement(Statements, &FloatUse::Loose);
    Program.Imports = Statements.Imports;
    const bool IsCuda = Program.Kind == ACCEL_PROGRAM_CUDA;
    Program.Prefix = IsCuda ? Site.Name
                            : "accel_" + Site.Name + "_" + Site.UniqueSuffix +
                                  "_" + Program.Name;
    Tasks.push_back(Pool.async([&, ChecksSpills = IsCuda && Tasks.empty()] {
      compile(Program, Backend);
      if (ChecksSpills && Program.Refusal.empty())
        Spilled = spilledBytes(Program, Backend.CudaToolkit);
    }));
  };
  Result.Mapped = mapRegion(
      Input, Targets, {}, [&](size_t Index, const plan::Program &Plan) {
        CompiledProgram Program = Listed[Index];
        Program.Plan = &Result.Plans.emplace_back(Plan);
        if (Program.Kind == ACCEL_PROGRAM_CPU ||
            (Chosen.Cuda && !Chosen.GpuArchitectures.empty()))
          Start(Program);
        else if (Chosen.Cuda)
          for_each(serveAllGpus(Program, Result, Input, Chosen), Start);
        if (Chosen.Emu && Index + 1 == Gpus)
          Start(emuProgram(&Result.Plans.front(), Site.Parent));
      });
  if (!Result.Mapped.Refusal.empty())
    throw Unsupported(Result.Mapped.Refusal);

  for (auto [Task, Program] : zip(Tasks, Started)) {
    Task.get();
    if (&Program == &Started.front())
      avoidSpills(Program, Spilled, Result, Input, Backend);
    Program.Results = resultsOf(Program, Input, Statements);
    Result.Programs.push_back(std::move(Program));
  }
}

/// Drops the programs that failed, and keeps a reason for each kind.
static void dropFailures(CompiledRegion &Result) {
  erase_if(Result.Programs, [&](const CompiledProgram &Program) {
    std::string &Reason = Program.Kind == ACCEL_PROGRAM_CPU ? Result.CpuRefusal
                                                            : Result.GpuRefusal;
    if (Reason.empty())
      Reason = Program.Refusal;
    if (!Program.Bug.empty())
      Result.Bugs.push_back(Program.Bug);
    return !Program.Refusal.empty();
  });
  if (Result.Programs.empty())
    throw Unsupported(Result.CpuRefusal.empty() ? Result.GpuRefusal
                                                : Result.CpuRefusal);
}

CompiledRegion compileRegion(Region &Input, const Options &Chosen,
                             const Surroundings &Site) {
  CompiledRegion Result;
  try {
    if (Site.Parent.hasFnAttribute(Attribute::SanitizeMemory))
      throw Unsupported("MemorySanitizer would not see what kernels write");
    const StatementLibrary Statements =
        collectStatements(Input, Site.Parent, Site.Functions);
    for (Statement &Stmt : Input.Statements) {
      Stmt.MayTrap = Statements.MayTrap.contains(Stmt.Function);
      Stmt.StoresLast = Statements.StoresLast.contains(Stmt.Function);
      Stmt.IsCopy = Statements.Copies.contains(Stmt.Function);
      if (Stmt.Factors)
        Stmt.Factors->Fused = !Statements.Floats.at(Stmt.Function).Unfused;
    }
    Result.Flags = flagsOf(Input, Statements);
    if (Result.Flags & ACCEL_REGION_USES_FLOATS &&
        observesExceptions(Site.Parent))
      throw Unsupported("kernels do not raise the same floating-point "
                        "exceptions, and this function may test for them");
    mapAndCompile(Result, Input, Statements, Chosen, Site);
    suggestFusion(Result, Input, Statements, Site.Parent);
    dropFailures(Result);
    return Result;
  } catch (const Unsupported &Problem) {
    Result.Refusal = Problem.what();
  } catch (const std::exception &Bug) {
    Result.Refusal = InternalErrorRefusal;
    Result.Bugs.emplace_back(Bug.what());
  }
  Result.Programs.clear();
  // The entry code of a refused region still evaluates its parameters.
  if (Result.Mapped.OnEntry.Guards.size() != Input.Parameters.size())
    Result.Mapped = mapRegion(Input, {});
  return Result;
}

} // namespace accel
