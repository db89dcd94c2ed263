// The values that a surveyed loop's counters take, and whether two of its
// linear accesses can meet.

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

/// Holds the points at which some code runs, and perhaps more.
class Domain {
public:
  explicit Domain(Interval Iterations);

  bool empty() const { return IsEmpty; }
  /// Whether it holds no other points.
  bool isExact() const { return IsExact; }
  Interval counter(int Depth) const { return Counters[Depth]; }

  /// It must not be empty.
  Interval rangeOf(const Form &Value) const;
  void assumeNonnegative(const Form &Value);
  void assumeNonzero(const Form &Value);
  /// Says that a condition has been left out.
  void loosen() { IsExact = false; }

private:
  Wide greatestInBox(const Form &Value) const;
  Wide greatest(Form Value) const;

  std::array<Interval, ACCEL_MOST_COUNTERS> Counters;
  /// Nonnegative forms of several counters, such as a triangle's.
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
/// The same for points that differ in one of the first Loops counters.
bool mayMeetAcross(const LinearAccess &A, const LinearAccess &B, int Loops);

} // namespace accel::runtime

#endif
