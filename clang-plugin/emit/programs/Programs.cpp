// Maps a region, and compiles a program for each of its targets.

#include "emit/programs/Programs.h"

#include "accel/mapper/Errors.h"
#include "accel/mapper/Mapper.h"
#include "emit/gpu/Ptxas.h"
#include "emit/programs/Variants.h"
#include "emit/support/MathCalls.h"
#include "emit/support/Pipeline.h"
#include "emit/support/Reductions.h"
#include "emit/support/Task.h"
#include "emit/support/Unsupported.h"

using namespace llvm;

namespace accel {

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

/// Only its constructor and `finish` touch the user's module.
class Compilation::Job {
public:
  Job(Region &Input, const Options &Chosen, const Surroundings &Site);
  CompiledRegion finish();

private:
  /// Refuses the region if \p Step throws. Skips it after a refusal.
  void attempt(function_ref<void()> Step);
  Task<void> begin();
  void prepare();
  void map();
  const plan::Program *remap(const Target &Machine);
  void start(const CompiledProgram &Planned);
  void avoidSpills(CompiledProgram &Program);
  void collect();
  BackendInput backend() {
    return {Statements, Tasks,
            Chosen.CudaToolkit.empty() ? ACCEL_CUDA_TOOLKIT
                                       : Chosen.CudaToolkit,
            !Chosen.TempsDirectory.empty(), !Chosen.GpuArchitectures.empty()};
  }

  Region &Input;
  const Options Chosen;
  const Surroundings Site;
  StatementLibrary Statements;
  std::optional<Variants> Wanted;
  CompiledRegion Result;
  std::deque<CompiledProgram> Started;
  SmallVector<Task<void>> Compiling;
  /// By the first program, which is the best one for a GPU if there is any.
  int64_t Spilled = 0;
  /// Follows what the tasks use, since its destructor waits for them.
  ThreadPoolTaskGroup Tasks;
  Task<void> Mapping;
};

Compilation::Job::Job(Region &Input, const Options &Chosen,
                      const Surroundings &Site)
    : Input(Input), Chosen(Chosen), Site(Site), Tasks(Site.Threads),
      Mapping(begin()) {}

Task<void> Compilation::Job::begin() {
  attempt([&] { prepare(); });
  return {Tasks, [this] { attempt([&] { map(); }); }};
}

void Compilation::Job::attempt(function_ref<void()> Step) {
  try {
    if (Result.Refusal.empty())
      Step();
  } catch (const Unsupported &Problem) {
    Result.Refusal = Problem.what();
  } catch (const std::exception &Bug) {
    Result.Refusal = InternalErrorRefusal;
    Result.Bugs.emplace_back(Bug.what());
  }
}

void Compilation::Job::prepare() {
  if (Site.Parent.hasFnAttribute(Attribute::SanitizeMemory))
    throw Unsupported("MemorySanitizer would not see what kernels write");
  Statements = collectStatements(Input, Site.Parent, Site.Functions);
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
  Wanted.emplace(Input, Chosen, Site);
}

/// Other threads compile each program while the next is mapped.
void Compilation::Job::map() {
  const size_t Gpus = count_if(Wanted->Targets, std::mem_fn(&Target::IsGpu));
  auto Deliver = [&](size_t Index, const plan::Program &Plan) {
    CompiledProgram Program = Wanted->Listed[Index];
    Program.Plan = &Result.Plans.emplace_back(Plan);
    if (Program.Kind == ACCEL_PROGRAM_CPU ||
        (Chosen.Cuda && !Chosen.GpuArchitectures.empty()))
      start(Program);
    else if (Chosen.Cuda)
      for (const CompiledProgram &Served :
           serveAllGpus(Program, Input, [&](const std::string &Gpu) {
             return remap(targetNamed(Gpu, Chosen));
           }))
        start(Served);
    if (Wanted->Emu && Index + 1 == Gpus) {
      Wanted->Emu->Plan = &Result.Plans.front();
      start(*Wanted->Emu);
    }
  };
  Result.Mapped = mapRegion(Input, Wanted->Targets, {}, Deliver);
  if (!Result.Mapped.Refusal.empty())
    throw Unsupported(Result.Mapped.Refusal);
}

/// Maps again for one target. Null if the mapper refuses.
const plan::Program *Compilation::Job::remap(const Target &Machine) {
  Plan Again = mapRegion(Input, {&Machine, 1});
  for (const plan::Remark &Said : Again.Remarks)
    if (Said.Severity == plan::Remark::Kind::InternalError)
      Result.Bugs.push_back(Said.Text);
  if (!Again.Refusal.empty())
    return nullptr;
  return &Result.Plans.emplace_back(std::move(Again.Programs.front()));
}

void Compilation::Job::start(const CompiledProgram &Planned) {
  CompiledProgram &Program = Started.emplace_back(Planned);
  Program.IsLoose = anyStatement(Statements, &FloatUse::Loose);
  Program.Imports = Statements.Imports;
  const bool IsCuda = Program.Kind == ACCEL_PROGRAM_CUDA;
  Program.Prefix = IsCuda ? Site.Name
                          : "accel_" + Site.Name + "_" + Site.UniqueSuffix +
                                "_" + Program.Name;
  Compiling.emplace_back(
      Tasks, [&, ChecksSpills = IsCuda && Compiling.empty()] {
        compile(Program, backend());
        if (ChecksSpills && Program.Refusal.empty())
          Spilled = spilledBytes(Program, backend().CudaToolkit);
      });
}

/// While ptxas reports spills, maps a CUDA program again with fewer registers.
/// It stops if that makes them worse.
void Compilation::Job::avoidSpills(CompiledProgram &Program) {
  for (int Attempts = 2; Spilled > 0 && Attempts > 0; --Attempts) {
    Target Smaller = Program.Plan->Machine;
    Smaller.Registers = Smaller.Registers * 2 / 3;
    CompiledProgram Candidate = Program;
    Candidate.Plan = remap(Smaller);
    if (!Candidate.Plan)
      return;
    compile(Candidate, backend());
    if (!Candidate.Bug.empty())
      Result.Bugs.push_back(Candidate.Bug);
    int64_t Now = spilledBytes(Candidate, backend().CudaToolkit);
    if (!Candidate.Refusal.empty() || Now > Spilled)
      return;
    Program = std::move(Candidate);
    Spilled = Now;
  }
}

void Compilation::Job::collect() {
  for (auto [Work, Program] : zip(Compiling, Started)) {
    Work.get();
    if (&Program == &Started.front())
      avoidSpills(Program);
    Program.Results = resultsOf(Program, Input, Statements);
    Result.Programs.push_back(std::move(Program));
    if (!Result.Programs.back().TwinPtx.empty())
      Result.Programs.push_back(twinOf(Result.Programs.back()));
  }
  suggestFusion(Result, Input, Statements, Site.Parent);
  dropFailures(Result);
}

CompiledRegion Compilation::Job::finish() {
  Mapping.get();
  attempt([&] { collect(); });
  Tasks.wait();
  if (!Result.Refusal.empty()) {
    Result.Programs.clear();
    // The entry code of a refused region still evaluates its parameters.
    if (Result.Mapped.OnEntry.Guards.size() != Input.Parameters.size())
      Result.Mapped = mapRegion(Input, {});
  }
  return std::move(Result);
}

Compilation::Compilation(Region &Input, const Options &Chosen,
                         const Surroundings &Site)
    : Pending(std::make_unique<Job>(Input, Chosen, Site)) {}
Compilation::~Compilation() = default;

CompiledRegion Compilation::finish() { return Pending->finish(); }

} // namespace accel
