// Iteration domains and the dependence test, and the trip count of a loop.

#include "inspection/Domains.h"

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

namespace accel::runtime {

static Wide magnitude(Wide Value) { return Value < 0 ? -Value : Value; }

/// Divisor is positive.
static Wide floorDiv(Wide Value, Wide Divisor) {
  return Value / Divisor - (Value % Divisor < 0);
}

static Wide ceilDiv(Wide Value, Wide Divisor) {
  return -floorDiv(-Value, Divisor);
}

Form Form::operator-() const {
  Form Result = {-Constant};
  std::ranges::transform(Factors, Result.Factors.begin(), std::negate());
  return Result;
}

int Form::deepestCounter() const {
  int Depth = ACCEL_MOST_COUNTERS - 1;
  while (Depth >= 0 && !Factors[Depth])
    --Depth;
  return Depth;
}

Domain::Domain(Interval Iterations) : IsEmpty(Iterations.empty()) {
  Counters.fill({0, ACCEL_MOST_ITERATIONS});
  Counters[0] = Iterations;
}

Wide Domain::greatestInBox(const Form &Value) const {
  Wide Sum = Value.Constant;
  for (int D = 0; D < ACCEL_MOST_COUNTERS; ++D)
    Sum += Value.Factors[D] *
           (Value.Factors[D] > 0 ? Counters[D].Greatest : Counters[D].Least);
  return Sum;
}

/// An upper bound on Value. Adding a constraint, which is nonnegative, gives
/// another upper bound. That is tighter if it cancels a counter, as `i - j - 1`
/// does in `j - i`.
Wide Domain::greatest(Form Value) const {
  constexpr Wide LargestMultiple = Wide(1) << 40, LargestTerm = Wide(1) << 64;
  Wide Best = greatestInBox(Value);
  for (auto Known = Constraints.rbegin(); Known != Constraints.rend();
       ++Known) {
    int Depth = Known->deepestCounter();
    Wide Multiple = -Value.Factors[Depth] / Known->Factors[Depth];
    if (Multiple <= 0 || Multiple > LargestMultiple)
      continue;
    Value.Constant += Multiple * Known->Constant;
    for (int D = 0; D <= Depth; ++D) {
      Value.Factors[D] += Multiple * Known->Factors[D];
      if (magnitude(Value.Factors[D]) > LargestTerm)
        return Best;
    }
    Best = std::min(Best, greatestInBox(Value));
  }
  return Best;
}

Interval Domain::rangeOf(const Form &Value) const {
  return {-greatest(-Value), greatest(Value)};
}

void Domain::assumeNonnegative(const Form &Value) {
  IsEmpty = IsEmpty || greatest(Value) < 0;
  if (IsEmpty)
    return;
  int Used = 0;
  for (int D = 0; D < ACCEL_MOST_COUNTERS; ++D) {
    Form Rest = Value;
    Wide Factor = std::exchange(Rest.Factors[D], 0);
    if (!Factor)
      continue;
    ++Used;
    auto &[Least, Greatest] = Counters[D];
    if (Factor > 0)
      Least = std::max(Least, ceilDiv(-greatest(Rest), Factor));
    else
      Greatest = std::min(Greatest, floorDiv(greatest(Rest), -Factor));
    IsEmpty = Counters[D].empty();
    if (IsEmpty)
      return;
  }
  if (Used > 1) {
    Constraints.push_back(Value);
    loosen();
  }
}

void Domain::assumeNonzero(const Form &Value) {
  if (IsEmpty)
    return;
  Interval Values = rangeOf(Value);
  if (Values.Least < 0 && Values.Greatest > 0)
    return loosen();
  Form Magnitude = Values.Least < 0 ? -Value : Value;
  --Magnitude.Constant;
  assumeNonnegative(Magnitude);
}

namespace {
/// Stride * x, for any integer x in Values.
struct Term {
  Wide Stride;
  Interval Values;
};

/// Tests whether a sum of terms can lie in an interval. It enumerates those
/// values of the largest stride's term that the remaining terms could offset,
/// and recurses. With the strides of an array there are only one or two such
/// values per term. Past a fixed number of steps it answers yes.
class Equation {
public:
  explicit Equation(Interval Target) : Target(Target) {}

  void add(Wide Stride, Interval Values) {
    IsEmpty |= Values.empty();
    if (Stride < 0)
      return add(-Stride, {-Values.Greatest, -Values.Least});
    auto Same = std::ranges::find(Terms, Stride, &Term::Stride);
    if (Same != Terms.end())
      Same->Values = {Same->Values.Least + Values.Least,
                      Same->Values.Greatest + Values.Greatest};
    else if (Stride)
      Terms.push_back({Stride, Values});
  }

  bool mayBeSolved() {
    std::ranges::sort(Terms, std::greater(), &Term::Stride);
    return !IsEmpty && search(Terms, Target);
  }

private:
  bool search(std::span<const Term> Left, Interval Wanted) {
    if (Left.empty())
      return Wanted.Least <= 0 && 0 <= Wanted.Greatest;
    const auto &[Stride, Values] = Left.front();
    Interval Rest;
    Wide Divisor = Stride;
    for (const Term &Next : Left.subspan(1)) {
      Rest.Least += Next.Stride * Next.Values.Least;
      Rest.Greatest += Next.Stride * Next.Values.Greatest;
      for (Wide Other = Next.Stride; Other;)
        Divisor = std::exchange(Other, Divisor % Other);
    }
    if (ceilDiv(Wanted.Least, Divisor) > floorDiv(Wanted.Greatest, Divisor))
      return false;
    Wide Last = std::min(Values.Greatest,
                         floorDiv(Wanted.Greatest - Rest.Least, Stride));
    for (Wide Value = std::max(Values.Least,
                               ceilDiv(Wanted.Least - Rest.Greatest, Stride));
         Value <= Last; ++Value)
      if (--StepsLeft < 0 ||
          search(Left.subspan(1), {Wanted.Least - Value * Stride,
                                   Wanted.Greatest - Value * Stride}))
        return true;
    return false;
  }

  Interval Target;
  std::vector<Term> Terms;
  bool IsEmpty = false;
  int StepsLeft = 4096;
};
} // namespace

bool LinearAccess::isDense() const {
  std::vector<Term> Terms;
  for (int D = 0; D < ACCEL_MOST_COUNTERS; ++D)
    Terms.push_back({magnitude(Start.Factors[D]), Where->counter(D)});
  std::ranges::sort(Terms, {}, &Term::Stride);
  Wide Covered = Bytes;
  for (const auto &[Stride, Values] : Terms) {
    if (Stride > Covered && Values.Greatest > Values.Least)
      return false;
    Covered += Stride * (Values.Greatest - Values.Least);
  }
  return Where->isExact();
}

/// Tests one level of dependence. The two iterations agree in the first Shared
/// - 1 counters, and in the next, A's minus B's is in Ahead.
static bool mayMeet(const LinearAccess &A, const LinearAccess &B, int Shared,
                    Interval Ahead) {
  Wide Gap = B.Start.Constant - A.Start.Constant;
  Equation Difference({Gap - A.Bytes + 1, Gap + B.Bytes - 1});
  for (int D = 0; D < ACCEL_MOST_COUNTERS; ++D) {
    Interval X = A.Where->counter(D), Y = B.Where->counter(D);
    Wide S = A.Start.Factors[D], T = B.Start.Factors[D];
    if (D >= Shared) {
      Difference.add(S, X);
      Difference.add(-T, Y);
      continue;
    }
    // S * x - T * y is S * (x - y) + (S - T) * y.
    Interval Distance = D + 1 == Shared ? Ahead : Interval();
    Difference.add(S, {std::max(Distance.Least, X.Least - Y.Greatest),
                       std::min(Distance.Greatest, X.Greatest - Y.Least)});
    Difference.add(S - T, Y);
  }
  return Difference.mayBeSolved();
}

bool mayMeet(const LinearAccess &A, const LinearAccess &B) {
  return mayMeet(A, B, 0, {});
}

bool mayMeetAcross(const LinearAccess &A, const LinearAccess &B, int Loops) {
  for (int Shared = 1; Shared <= Loops; ++Shared)
    if (mayMeet(A, B, Shared, {1, ACCEL_MOST_ITERATIONS}) ||
        mayMeet(B, A, Shared, {1, ACCEL_MOST_ITERATIONS}))
      return true;
  return false;
}

} // namespace accel::runtime

using namespace accel::runtime;

int64_t accel_count(int64_t Comparison, int64_t Bits, int64_t IsSigned,
                    int64_t Left, int64_t LeftStep, int64_t Right,
                    int64_t RightStep) {
  const Wide Size = Wide(1) << Bits, Least = IsSigned ? -Size / 2 : 0;
  auto Wrap = [&](Wide Value, Wide From) {
    return From + ((Value - From) & (Size - 1));
  };
  Wide Count = ACCEL_MOST_ITERATIONS, Gap = 0, Closing = 0;
  for (auto [First, Stride, Sign] :
       {std::tuple(Left, LeftStep, -1), std::tuple(Right, RightStep, 1)}) {
    Wide Start = Wrap(First, Least), Step = Wrap(Stride, -Size / 2);
    Wide Room = Step > 0 ? Least + Size - 1 - Start : Start - Least;
    if (Step)
      Count = std::min<Wide>(
          Count, Wide(uint64_t(Room) / uint64_t(magnitude(Step))) + 1);
    Gap += Sign * Start;
    Closing -= Sign * Step;
  }
  // In iteration k, right - left is Gap - k * Closing.
  switch (accel_comparison(Comparison)) {
  case ACCEL_COMPARE_LESS:
    --Gap;
    [[fallthrough]];
  case ACCEL_COMPARE_LESS_EQUAL:
    return int64_t(Gap < 0        ? 0
                   : Closing <= 0 ? Count
                                  : std::min(Count, Gap / Closing + 1));
  case ACCEL_COMPARE_EQUAL:
    return int64_t(Gap ? 0 : Closing ? 1 : Count);
  case ACCEL_COMPARE_NOT_EQUAL:
    break;
  }
  bool Meets = Closing && Gap % Closing == 0 && Gap / Closing > 0;
  return int64_t(!Gap ? 0 : Meets ? std::min(Count, Gap / Closing) : Count);
}
