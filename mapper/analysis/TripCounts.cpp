// Bounds on the trip counts of a schedule's loops, computed on demand.

#include "analysis/TripCounts.h"

namespace accel {

const std::optional<Window> &TripCounts::window(unsigned Statement,
                                                const Dimension &Dim) const {
  if (!Windows.contains({Statement, Dim.Name})) {
    Scope Inside = Here.only({Statement});
    for (const Dimension *Loop : dimensionsOf(Root, Statement)) {
      Windows[{Statement, Loop->Name}] =
          coveringWindow(Inside.values(*Loop).intersect_params(Inside.known()));
      Inside = Inside.at(*Loop);
    }
  }
  return Windows[{Statement, Dim.Name}];
}

bool TripCounts::isShort(unsigned Statement, const Dimension &Dim) const {
  const std::optional<Window> &Cover = window(Statement, Dim);
  return Cover && Cover->Size <= Short;
}

bool TripCounts::isUnrollable(unsigned Statement, const Dimension &Dim) const {
  return isShort(Statement, Dim) && window(Statement, Dim)->Origin.is_cst();
}

double TripCounts::trips(unsigned Statement, const Dimension &Dim) const {
  const std::optional<Window> &Cover = window(Statement, Dim);
  return static_cast<double>(Cover ? Cover->Size : Unknown);
}

double TripCounts::trips(const Nest &Tree, unsigned Statement) const {
  double Result = 1;
  for (const Dimension *Dim : dimensionsOf(Tree, Statement))
    Result *= trips(Statement, *Dim);
  return Result;
}

int64_t TripCounts::span(const Dimension &Dim) const {
  if (!Extents.contains(Dim.Name)) {
    std::vector<unsigned> Inside;
    for (const auto &[S, Value] : Dim.Values)
      Inside.push_back(S);
    Extents[Dim.Name] = std::min(Here.only(Inside).likelyExtent(Dim), Unknown);
  }
  return Extents.at(Dim.Name);
}

} // namespace accel
