// Constant bounds on the trip counts of a schedule's loops, and estimates where
// there are none.
//
//   for (i = 0; i < n; i++) for (j = i; j < i + 3; j++)
//
// The loop over j has a window of 3 from i, but its values span about n.

#ifndef ACCEL_MAPPER_ANALYSIS_TRIPCOUNTS_H
#define ACCEL_MAPPER_ANALYSIS_TRIPCOUNTS_H

#include "analysis/Scope.h"

namespace accel {

class TripCounts {
public:
  /// A loop is short if it has at most \p Short iterations, and one without a
  /// bound is taken to have \p Unknown. \p Tree must outlive this.
  TripCounts(const Scope &Here, const Nest &Tree, int64_t Short,
             int64_t Unknown)
      : Here(Here), Root(Tree), Short(Short), Unknown(Unknown) {}

  /// A constant number of values that cover \p Dim for \p Statement, once the
  /// loops outside it are fixed.
  const std::optional<Window> &window(unsigned Statement,
                                      const Dimension &Dim) const;
  bool isShort(unsigned Statement, const Dimension &Dim) const;
  /// Whether the loop also starts at a constant, so that unrolling it makes its
  /// counter a constant.
  bool isUnrollable(unsigned Statement, const Dimension &Dim) const;
  /// The size of the window, or the estimate.
  double trips(unsigned Statement, const Dimension &Dim) const;
  /// The product of those for the loops of \p Tree around \p Statement.
  double trips(const Nest &Tree, unsigned Statement) const;
  /// How many values \p Dim takes over all iterations of the loops outside it,
  /// up to the estimate for an unknown loop.
  int64_t span(const Dimension &Dim) const;

private:
  const Scope Here;
  const Nest &Root;
  const int64_t Short, Unknown;
  mutable std::map<std::pair<unsigned, std::string>, std::optional<Window>>
      Windows;
  mutable std::map<std::string, int64_t> Extents;
};

} // namespace accel

#endif
