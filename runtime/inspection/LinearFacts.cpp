// What a survey's linear accesses show for one set of values.

#include "inspection/LinearFacts.h"

#include "inspection/Domains.h"

#include <span>
#include <tuple>
#include <utility>

namespace accel::runtime {

namespace {
/// A survey with the values of one run.
class Evaluation {
public:
  explicit Evaluation(const accel_inspection &Run)
      : Run(Run), Survey(*Run.survey), Whole({Run.begin, Run.end - 1}) {
    for (const accel_guard &Guard :
         std::span(Survey.guards, Survey.guard_count))
      Guarded.push_back(narrow(Guard));
  }

  LinearAccess access(const accel_access &Made) const {
    return {form(Made.address), operand(Made.bytes), &domain(Made.guard)};
  }

  bool keepsLimits(const auto &Limited, const Domain &Where) const {
    return Where.empty() ||
           std::ranges::all_of(std::span(Survey.limits + Limited.first_limit,
                                         Limited.limit_count),
                               [&](const accel_limit &Limit) {
                                 Interval Values =
                                     Where.rangeOf(form(Limit.value));
                                 return Limit.least <= Values.Least &&
                                        Values.Greatest <= Limit.greatest;
                               });
  }

  /// Whether the test of some inner loop is not known to end it.
  bool MayNotEnd = false;

private:
  Wide operand(accel_operand Code) const {
    return Code & 1 ? Run.values[Code >> 1] : Code >> 1;
  }

  Form form(const accel_form &Coded) const {
    Form Result = {operand(Coded.constant)};
    std::ranges::transform(Coded.factors, Result.Factors.begin(),
                           [&](accel_operand Code) { return operand(Code); });
    return Result;
  }

  const Domain &domain(int64_t Guard) const {
    return Guard < 0 ? Whole : Guarded[Guard];
  }

  Domain narrow(const accel_guard &Guard) {
    const Domain &Outer = domain(Guard.outer);
    Domain Inner = Outer;
    if (Guard.kind == ACCEL_GUARD_NONZERO)
      Inner.assumeNonzero(form(Guard.value));
    else
      Inner.assumeNonnegative(form(Guard.value));
    Domain Tested = Outer;
    // A loop's test is also evaluated once after its last iteration.
    if (Guard.kind == ACCEL_GUARD_LOOP)
      Tested.assumeNonnegative(oneStepFurther(form(Guard.value), Outer));
    if (!keepsLimits(Guard, Tested)) {
      (Inner = Outer).loosen();
      MayNotEnd |= Guard.kind == ACCEL_GUARD_LOOP;
    } else if (Guard.kind == ACCEL_GUARD_LOOP && !Inner.empty() &&
               form(Guard.value).Factors[Guard.depth] >= 0) {
      // The test does not decrease with its counter. If it fails at the start,
      // the loop never reaches the iterations where it would hold.
      Inner.loosen();
      MayNotEnd = true;
    }
    return Inner;
  }

  /// A form that is nonnegative wherever a loop's Test is evaluated: where it
  /// holds, one iteration later, and in the first iteration.
  static Form oneStepFurther(Form Test, const Domain &Outer) {
    int Depth = Test.deepestCounter();
    if (Depth < 0 || Outer.empty())
      return {};
    Form AtStart = Test;
    Wide Step = std::exchange(AtStart.Factors[Depth], 0);
    Test.Constant -= std::min({Step, Outer.rangeOf(AtStart).Least, Wide(0)});
    return Test;
  }

  const accel_inspection &Run;
  const accel_survey &Survey;
  Domain Whole;
  std::vector<Domain> Guarded;
};
} // namespace

LinearFacts::LinearFacts(const accel_inspection &Run)
    : Begin(Run.begin), End(Run.end),
      Values(Run.values, Run.values + Run.survey->value_count) {
  constexpr Wide HighestAddress = Wide(1) << 62;
  const Evaluation Known(Run);
  std::span Accesses(Run.survey->accesses, Run.survey->access_count);
  IsBounded = !(Known.MayNotEnd && Run.survey->flags & ACCEL_SURVEY_OVERRUNS);
  std::vector<LinearAccess> Linear;
  for (const accel_access &Made : Accesses) {
    const LinearAccess &Own = Linear.emplace_back(Known.access(Made));
    Reach &Found = Reaches.emplace_back();
    if (Own.Where->empty())
      continue;
    MayTakeRarePath |= Made.flags & ACCEL_ACCESS_RARE_PATH;
    if (!Known.keepsLimits(Made, *Own.Where)) {
      if (Made.bytes)
        IsBounded = false;
      else
        Unmet = &Made;
    }
    Interval Starts = Own.Where->rangeOf(Own.Start);
    if (Own.Bytes <= 0 || Starts.empty())
      continue;
    Wide Past = Starts.Greatest + Own.Bytes;
    if (Made.scanned < 0) {
      IsBounded &= -HighestAddress < Starts.Least && Past < HighestAddress;
      // A pointer may be null where a condition keeps the loop from using it.
      Starts.Least = std::max<Wide>(Starts.Least, 0);
      Past = std::max<Wide>(Past, 0);
    }
    Found = {{Address(Starts.Least), Address(Past)},
             Made.flags & ACCEL_ACCESS_CERTAIN && Own.isDense()};
  }

  auto Conflict = [&](size_t W, size_t A) {
    if (Accesses[A].scanned >= 0 || (Reaches[W].Hull & Reaches[A].Hull).empty())
      return false;
    if ((Accesses[W].flags | Accesses[A].flags) & ACCEL_ACCESS_EXCLUSIVE)
      return W != A && mayMeet(Linear[W], Linear[A]);
    return mayMeetAcross(Linear[W], Linear[A], int(Run.survey->parallel_loops));
  };
  const bool IsVouched = Run.survey->flags & ACCEL_SURVEY_INDEPENDENT;
  for (size_t W = 0; W < Accesses.size() && IsBounded && !Writer; ++W)
    if (Accesses[W].flags & ACCEL_ACCESS_WRITES && Accesses[W].scanned < 0)
      for (size_t A = 0; A < Accesses.size() && !Writer; ++A)
        if ((!IsVouched || (Accesses[W].flags | Accesses[A].flags) &
                               ACCEL_ACCESS_EXCLUSIVE) &&
            Conflict(W, A))
          std::tie(Writer, Other) = std::pair(&Accesses[W], &Accesses[A]);
}

bool LinearFacts::describe(const accel_inspection &Run) const {
  return Begin == Run.begin && End == Run.end &&
         std::equal(Values.begin(), Values.end(), Run.values);
}

} // namespace accel::runtime
