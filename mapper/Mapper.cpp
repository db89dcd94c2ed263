// The mapper's passes in order, each under a budget.

#include "accel/mapper/Mapper.h"

#include "MapKernel.h"
#include "accel/mapper/IslContext.h"
#include "accel/mapper/Text.h"
#include "accel/mapper/Verify.h"
#include "gpu/Scans.h"
#include "host/Entry.h"
#include "schedule/Schedule.h"
#include "schedule/Skew.h"
#include "schedule/Widen.h"
#include "support/IslMemo.h"
#include "transform/Transforms.h"

#include <isl/map.h>

#include <set>

namespace accel {

/// The isl operations that one attempt at a phase may take: a few seconds.
static constexpr unsigned long PhaseBudget = 6'000'000;
/// The cheaper strategy gets this much more for each statement.
static constexpr unsigned long StatementBudget = 40'000;
/// A longer region gets one attempt at each phase, so that a refusal is quick.
static constexpr size_t ManyStatements = 250;

/// Refuses an array whose dependences would be full of divisions. Each of isl's
/// operations is then so slow that the budget would last for minutes.
static void checkDivisions(const Region &Model, unsigned Array) {
  constexpr int MostExtra = 32;
  int Extra = 0;
  bool Written = false;
  for (ReferenceId Id : referencesOf(Model, allStatements(Model), Array)) {
    const Reference &Ref = lookUp(Model, Id);
    int Most = 1;
    Ref.Access.foreach_basic_map([&](const isl::basic_map &Piece) {
      Most = std::max(Most, isl_basic_map_dim(Piece.get(), isl_dim_div));
    });
    Extra += Most - 1;
    Written |= Ref.Writes;
  }
  if (const auto &Of = Model.Arrays[Array];
      Written && Of.rank() > 0 && Extra > MostExtra)
    throw Unmappable{"the accesses to '" + Of.Spelling +
                     "' depend on too many divisions and remainders; split it "
                     "into smaller regions"};
}

/// Drops the statements that never run.
static Region withoutDeadCode(Region Model) {
  std::erase_if(Model.Statements,
                [](const Statement &Stmt) { return Stmt.Domain.is_empty(); });
  return Model;
}

static void addProgram(Plan &Result, plan::Program Built,
                       const ProgramObserver &Deliver) {
  if (Deliver)
    Deliver(Result.Programs.size(), Built);
  Result.Programs.push_back(std::move(Built));
}

static void planEmpty(const Region &Model, std::span<const Target> Targets,
                      const ProgramObserver &Deliver, Plan &Result) {
  Result.OnEntry = planEntry(Model, {});
  for (unsigned A = 0; A < Model.Arrays.size(); ++A)
    if (const Array &Declared = Model.Arrays[A]; !Declared.isLocal()) {
      plan::Box Nothing{.Counts = std::vector<Expr>(Declared.rank())};
      Result.OnEntry.Transfers.push_back({A, Nothing, Nothing, Nothing});
    }
  for (const Target &Machine : Targets)
    addProgram(Result, {Machine}, Deliver);
}

namespace {

/// One run of the passes over a region that has statements.
class Pipeline {
public:
  Pipeline(const Region &Source, const PassObserver &Observe, Plan &Result)
      : Source(Source), Observe(Observe), Result(Result) {}

  void run(std::span<const Target> Targets, const ProgramObserver &Deliver);

private:
  template <typename Function>
  auto attempt(const char *Sacrifice, const Function &Phase);
  void finished(std::string_view Pass,
                const std::function<std::string()> &Print) const {
    if (Observe)
      Observe(Pass, Print);
  }
  void remark(plan::Remark::Kind Severity, std::string Text) {
    Result.Remarks.push_back({Severity, Source.Where, std::move(Text)});
  }

  Region normalize(bool Thorough) const;
  void analyze();
  const Nest &scheduleFor(ScheduleStyle Style);
  const ScheduledRegion &widened();
  plan::Program programFor(const Target &Machine);

  const Region &Source;
  const PassObserver &Observe;
  Plan &Result;
  /// The region after the passes that rewrite it, and what is known of it.
  Region Model;
  Dependences All;
  std::optional<BandFinder> Skewed;
  std::map<ScheduleStyle, Nest> Schedules;
  /// The region and its schedule as GPUs get them.
  std::optional<ScheduledRegion> Widened;
  /// What has been given up for the budget, and is not tried for the next
  /// target.
  std::set<std::string_view> Sacrificed;
};

} // namespace

/// Returns \p Phase(true) or, if that fails, Phase(false): the cheaper
/// strategy, which loses what \p Sacrifice says.
template <typename Function>
auto Pipeline::attempt(const char *Sacrifice, const Function &Phase) {
  isl::ctx Context = Source.Statements.front().Domain.ctx();
  const size_t Count =
      std::max(Source.Statements.size(), Model.Statements.size());
  unsigned long Budget = PhaseBudget;
  std::string Cause = "it has many statements";
  if (Sacrificed.contains(Sacrifice))
    return withinBudget(Context, Budget + StatementBudget * Count,
                        [&] { return Phase(false); });
  if (Count <= ManyStatements) {
    try {
      return withinBudget(Context, Budget, [&] { return Phase(true); });
    } catch (const BudgetSpent &) {
      Cause = "the analysis is past its budget";
      Sacrificed.insert(Sacrifice);
    } catch (const Unmappable &Failure) {
      Cause = Failure.Reason;
    } catch (const std::exception &Bug) {
      remark(plan::Remark::Kind::InternalError, Bug.what());
      Cause = "of an internal error";
    }
    Budget += StatementBudget * Count;
  }
  auto Cheaper = withinBudget(Context, Budget, [&] { return Phase(false); });
  remark(plan::Remark::Kind::CheaperStrategy,
         std::string(Sacrifice) + ", because " + Cause);
  return Cheaper;
}

Region Pipeline::normalize(bool Thorough) const {
  Region Current = Source;
  auto Run = [&](std::string_view Name, Region Pass(Region)) {
    Current = Pass(std::move(Current));
    verify(Current);
    finished(Name, [&] { return printRegion(Current); });
  };
  if (Thorough)
    Run("split-pivots", splitIndexSets);
  Run("expand-scratch", expandScalars);
  if (Thorough)
    Run("map-scalars", mapScalarsToArrays);
  Run("contract-scratch", contractArrays);
  if (Thorough)
    Run("sink-definitions", rematerializeScalars);
  return Current;
}

void Pipeline::analyze() {
  for (unsigned A = 0; A < Source.Arrays.size(); ++A)
    checkDivisions(Source, A);
  std::vector<plan::Remark> Remarks;
  std::tie(Model, All) =
      attempt("no loop is split at a pivot, and no scalar is recomputed",
              [&](bool Thorough) {
                Region Normal = normalize(Thorough);
                Dependences Found = findDependences(Normal);
                Remarks = explainSerialLoops(Normal, Found);
                return std::pair(std::move(Normal), std::move(Found));
              });
  append(Result.Remarks, std::move(Remarks));
  finished("dependences", [&] { return printDependences(Model, All); });
  Skewed.emplace(Model);
}

const Nest &Pipeline::scheduleFor(ScheduleStyle Style) {
  if (auto Known = Schedules.find(Style); Known != Schedules.end())
    return Known->second;
  const Nest &Tree = Schedules[Style] =
      attempt("no loop is skewed", [&](bool Thorough) {
        return schedule(Model, All, Style, Thorough ? &*Skewed : nullptr);
      });
  std::string Text = (Style == ScheduleStyle::Gpu ? "gpu:\n" : "cpu:\n") +
                     printNest(Model, Tree);
  finished("schedule", [&] { return Text; });
  Result.Schedule += Text;
  return Tree;
}

const ScheduledRegion &Pipeline::widened() {
  if (Widened)
    return *Widened;
  Widened = {Model, scheduleFor(ScheduleStyle::Gpu)};
  if (Model.Statements.size() > ManyStatements)
    return *Widened;
  Widened =
      attempt("no false dependence is removed for a GPU", [&](bool Thorough) {
        return Thorough ? widenByCopies(*Widened) : *Widened;
      });
  finished("copy-inputs", [&] {
    return printRegion(Widened->Model) +
           printNest(Widened->Model, Widened->Tree);
  });
  return *Widened;
}

plan::Program Pipeline::programFor(const Target &Machine) {
  ScheduleStyle Style = Machine.IsGpu ? ScheduleStyle::Gpu : ScheduleStyle::Cpu;
  const Region &Own = Machine.IsGpu ? widened().Model : Model;
  const Nest &Tree = Machine.IsGpu ? widened().Tree : scheduleFor(Style);
  MappedProgram Built = attempt(
      Machine.IsGpu ? "the GPU kernels have no tiles in shared memory or "
                      "registers, and no wavefronts"
                    : "the CPU kernels have no packed or register tiles, and "
                      "no wavefronts",
      [&](bool Thorough) {
        Target Used = Machine;
        Used.UseShared &= Thorough;
        Used.UsePrivate &= Thorough;
        MappedProgram Mapped =
            buildProgram(Thorough ? Own : Model,
                         Thorough ? Tree : schedule(Model, All, Style, nullptr),
                         Used, Machine.IsGpu ? GpuMapper : CpuMapper);
        verify(Mapped.Program, Model);
        return Mapped;
      });
  append(Result.Remarks, std::move(Built.Remarks));
  finished("candidates", [&] { return Built.Candidates; });
  finished("kernels", [&] { return printProgram(Built.Program); });
  return std::move(Built.Program);
}

/// Null if none of \p Targets is a GPU.
static ScanTest scanTestFor(std::span<const Target> Targets) {
  const auto Gpu = std::ranges::find_if(Targets, &Target::IsGpu);
  if (Gpu == Targets.end())
    return nullptr;
  return [Gpu](const Scope &Outer, const Nest &Loop) {
    return gpu::findScan(gpu::Tuning(Gpu->Overrides), Outer, Loop).has_value();
  };
}

void Pipeline::run(std::span<const Target> Targets,
                   const ProgramObserver &Deliver) {
  analyze();
  for (const Target &Machine : Targets)
    addProgram(Result, programFor(Machine), Deliver);

  const Nest &Any = Schedules.empty() ? scheduleFor(ScheduleStyle::Cpu)
                                      : Schedules.rbegin()->second;
  Result.IsSerial =
      !findAround(Any, heaviestStatement(Model, Any), canUseThreads);
  Result.OnEntry = attempt(
      "outputs are copied to a GPU as well as from it", [&](bool Thorough) {
        plan::Entry OnEntry =
            planEntry(Model, Any, Thorough ? scanTestFor(Targets) : nullptr);
        OnEntry.Transfers = planTransfers(Model, Thorough);
        verify(OnEntry, Model);
        return OnEntry;
      });
  finished("entry", [&] { return printEntry(Model, Result.OnEntry); });
}

Plan mapRegion(const Region &Input, std::span<const Target> Targets,
               const PassObserver &Observe, const ProgramObserver &Deliver) {
  IslMemo Answers;
  Plan Result{.Refusal = Input.Refusal};
  // A refusal drops the remarks so far, except those about a bug.
  auto Refuse = [&](std::string Reason) {
    std::erase_if(Result.Remarks, [](const plan::Remark &Said) {
      return Said.Severity != plan::Remark::Kind::InternalError;
    });
    Result = {.Refusal = std::move(Reason), .Remarks = Result.Remarks};
  };

  std::vector<Expr> Guards(Input.Parameters.size());
  try {
    verify(Input);
    for (size_t P = 0; P < Guards.size(); ++P) {
      const std::optional<isl::set> &Guard = Input.Parameters[P].Guard;
      Guards[P] = Guard ? toExpr(*Guard) : 1;
    }
    if (Result.Refusal.empty()) {
      Region Model = withoutDeadCode(Input);
      if (Model.Statements.empty())
        planEmpty(Model, Targets, Deliver, Result);
      else
        Pipeline(Model, Observe, Result).run(Targets, Deliver);
    }
  } catch (const Unmappable &Failure) {
    Refuse(Failure.Reason);
  } catch (const BudgetSpent &) {
    Refuse("it is too complex to analyse within the budget; split it into "
           "smaller regions");
  } catch (const std::exception &Bug) {
    Result.Remarks.push_back(
        {plan::Remark::Kind::InternalError, Input.Where, Bug.what()});
    Refuse(InternalErrorRefusal);
  }
  Result.OnEntry.Guards = std::move(Guards);
  return Result;
}

} // namespace accel
