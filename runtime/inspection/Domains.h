// Iteration domains of a surveyed loop, and a dependence test for its linear
// accesses.
//
// This runs on entry to the loop, when every bound and stride is a number. A
// domain is an interval for each counter, plus a few linear constraints. The
// test asks whether the difference of two addresses can be zero, by the GCD
// test and a bounded search. All answers are conservative.

#ifndef ACCEL_RUNTIME_INSPECTION_DOMAINS_H
#define ACCEL_RUNTIME_INSPECTION_DOMAINS_H

#include "accel/inspection.h"

#include <array>
#include <vector>

namespace accel::runtime {

/// Holds any sum of a few products of an operand and a counter.
using Wide = __int128;

struct Interval {
  Wide Least = 0;
  Wide Greatest = 0;

  bool empty() const { return Least > Greatest; }
};

/// An accel_form with the values of one run.
struct Form {
  Wide Constant = 0;
  std::array<Wide, ACCEL_MOST_COUNTERS> Factors = {};

  Form operator-() const;
  /// The innermost counter that it uses, or -1.
  int deepestCounter() const;
};

/// A superset of the iterations in which some code runs.
class Domain {
public:
  explicit Domain(Interval Iterations);

  bool empty() const { return IsEmpty; }
  /// Whether the intervals of the counters hold exactly those iterations.
  bool isExact() const { return IsExact; }
  Interval counter(int Depth) const { return Counters[Depth]; }

  /// Bounds on Value. The domain must not be empty.
  Interval rangeOf(const Form &Value) const;
  void assumeNonnegative(const Form &Value);
  void assumeNonzero(const Form &Value);
  /// Records that a condition could not be represented.
  void loosen() { IsExact = false; }

private:
  Wide greatestInBox(const Form &Value) const;
  Wide greatest(Form Value) const;

  std::array<Interval, ACCEL_MOST_COUNTERS> Counters;
  /// Constraints `form >= 0` that relate several counters, as in a triangular
  /// loop.
  std::vector<Form> Constraints;
  bool IsEmpty;
  bool IsExact = true;
};

struct LinearAccess {
  Form Start;
  Wide Bytes = 0;
  const Domain *Where = nullptr;

  /// Whether it touches every byte from its first to its last.
  bool isDense() const;
};

/// False only if the two certainly share no byte.
bool mayMeet(const LinearAccess &A, const LinearAccess &B);
/// The same, for two iterations that differ in one of the outermost Loops
/// counters: whether one of those loops may carry a dependence.
bool mayMeetAcross(const LinearAccess &A, const LinearAccess &B, int Loops);

} // namespace accel::runtime

#endif
