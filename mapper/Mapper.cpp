// The mapper's passes in order, each under a budget.

#include "accel/mapper/Mapper.h"

#include "Kernels.h"
#include "Passes.h"
#include "Skew.h"
#include "accel/mapper/IslContext.h"
#include "cpu/Cpu.h"
#include "gpu/Gpu.h"
#include "gpu/HostLoops.h"

#include <isl/map.h>

#include <algorithm>

namespace accel {

/// The isl operations that one attempt at a phase may take: a few seconds.
static constexpr unsigned long PhaseBudget = 6'000'000;
/// The cheaper strategy gets this much more for each statement.
static constexpr unsigned long StatementBudget = 40'000;
/// A longer region gets one attempt at each phase, so that a refusal is quick.
static constexpr size_t ManyStatements = 250;

/// Runs \p Phase(true) and, if that fails or passes its budget, Phase(false),
/// which is the cheaper strategy.
template <typename Function>
static auto attempt(const Region &Model, const Function &Phase) {
  isl::ctx Context = Model.Statements.front().Domain.ctx();
  const size_t Count = Model.Statements.size();
  if (Count > ManyStatements) {
    IslBudget Budget(Context, PhaseBudget);
    return Phase(false);
  }
  try {
    IslBudget Budget(Context, PhaseBudget);
    return Phase(true);
  } catch (const isl::exception &) { // NOLINT(bugprone-empty-catch)
  } catch (const Unmappable &) {     // NOLINT(bugprone-empty-catch)
  }
  IslBudget Budget(Context, PhaseBudget + StatementBudget * Count);
  return Phase(false);
}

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
                [](const Statement &Each) { return Each.Domain.is_empty(); });
  return Model;
}

static void planEmpty(const Region &Model, std::span<const Target> Targets,
                      Plan &Result) {
  Result.OnEntry = planEntry(Model, {});
  for (unsigned A = 0; A < Model.Arrays.size(); ++A)
    if (const Array &Each = Model.Arrays[A]; !Each.isLocal()) {
      plan::Box Nothing{.Counts = std::vector<Expr>(Each.rank())};
      Result.OnEntry.Transfers.push_back({A, Nothing, Nothing, Nothing});
    }
  for (const Target &Machine : Targets)
    Result.Programs.push_back({Machine});
}

static void planStatements(const Region &Source,
                           std::span<const Target> Targets, Plan &Result) {
  for (unsigned A = 0; A < Source.Arrays.size(); ++A)
    checkDivisions(Source, A);
  auto [Model, All] = attempt(Source, [&](bool Thorough) {
    Region Normal = Thorough
                        ? sinkDefinitions(expandScratch(splitPivots(Source)))
                        : expandScratch(Source);
    Dependences Found = findDependences(Normal);
    Result.Remarks = explainSerialLoops(Normal, Found);
    return std::pair(std::move(Normal), std::move(Found));
  });

  BandFinder Skewed(Model);
  std::map<ScheduleStyle, Nest> Schedules;
  auto ScheduleFor = [&](ScheduleStyle Style) -> const Nest & {
    if (!Schedules.contains(Style)) {
      Schedules[Style] = attempt(Model, [&](bool Thorough) {
        return schedule(Model, All, Style, Thorough ? &Skewed : nullptr);
      });
      Result.Schedule += Style == ScheduleStyle::Gpu ? "gpu:\n" : "cpu:\n";
      Result.Schedule += printNest(Model, Schedules[Style]);
    }
    return Schedules[Style];
  };

  for (const Target &Machine : Targets) {
    ScheduleStyle Style =
        Machine.IsGpu ? ScheduleStyle::Gpu : ScheduleStyle::Cpu;
    const Nest &Tree = ScheduleFor(Style);
    Result.Programs.push_back(attempt(Model, [&](bool Thorough) {
      Target Used = Machine;
      Used.UseShared &= Thorough;
      Used.UsePrivate &= Thorough;
      std::vector<plan::Remark> Remarks;
      plan::Program Built = buildProgram(
          Model, Thorough ? Tree : schedule(Model, All, Style, nullptr), Used,
          Machine.IsGpu ? gpu::mapKernel : cpu::mapKernel,
          Machine.IsGpu ? gpu::mapHostLoop : cpu::mapLoop, Remarks);
      std::ranges::move(Remarks, std::back_inserter(Result.Remarks));
      return Built;
    }));
  }

  const Nest &Any = Schedules.empty() ? ScheduleFor(ScheduleStyle::Cpu)
                                      : Schedules.rbegin()->second;
  Result.OnEntry = attempt(Model, [&](bool Thorough) {
    plan::Entry OnEntry = planEntry(Model, Any);
    OnEntry.Transfers = planTransfers(Model, Thorough);
    return OnEntry;
  });
}

Plan mapRegion(const Region &Input, std::span<const Target> Targets) {
  Plan Result{.Refusal = Input.Refusal};
  std::vector<Expr> Guards(Input.Parameters.size());
  try {
    for (size_t P = 0; P < Guards.size(); ++P) {
      const std::optional<isl::set> &Guard = Input.Parameters[P].Guard;
      Guards[P] = Guard ? toExpr(*Guard) : 1;
    }
    if (Result.Refusal.empty()) {
      Region Model = withoutDeadCode(Input);
      (Model.Statements.empty() ? planEmpty : planStatements)(Model, Targets,
                                                              Result);
    }
  } catch (const Unmappable &Failure) {
    Result = {.Refusal = Failure.Reason};
  } catch (const isl::exception &Failure) {
    Result = {.Refusal = "it is too complex to analyse within the budget; "
                         "split it into smaller regions"};
    Result.Schedule = Failure.what();
  }
  Result.OnEntry.Guards = std::move(Guards);
  return Result;
}

} // namespace accel
