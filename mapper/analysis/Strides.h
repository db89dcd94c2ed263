// Each reference's subscripts in terms of the schedule's loops, and so how its
// address moves when one of those loops takes a step.
//
//   for (i) for (j) ... a[j][i + 1] ...
//
// The reference varies with both loops, is contiguous along i, and changes row
// along j. These facts steer the choice of a configuration on both targets.

#ifndef ACCEL_MAPPER_ANALYSIS_STRIDES_H
#define ACCEL_MAPPER_ANALYSIS_STRIDES_H

#include "analysis/Storage.h"

namespace accel {

struct Access {
  /// The byte stride of a reference whose address moves unevenly.
  static constexpr int64_t Irregular = INT64_MAX;

  ReferenceId Id;
  const Reference *Ref = nullptr;
  const Array *Source = nullptr;
  /// As they are away from clamps and wrap-arounds. A view has none.
  std::vector<Polynomial> Subscripts;
  /// The instances at which Subscripts hold, unless they hold at all of them.
  std::optional<isl::set> Interior;
  /// Whether every instance of the statement makes the access.
  bool IsCertain = false;
  /// In bytes, with a typical size for each of the array's unknown extents.
  Polynomial TypicalOffset;

  bool variesWith(const Dimension &Dim) const;
  /// Whether a step along \p Dim changes a subscript other than the last.
  bool changesRow(const Dimension &Dim) const;
  /// Whether a step along \p Dim leads to a neighbouring element.
  bool isContiguous(const Dimension &Dim) const;
  /// Roughly how many bytes, up or down, a step along \p Dim moves the address.
  /// It is an estimate, on which no legality may rest.
  int64_t byteStride(const Dimension &Dim) const;
};

using AccessList = std::vector<const Access *>;

/// The Access of each reference in a schedule tree.
class Accesses {
public:
  Accesses(const Scope &Here, const Nest &Tree);

  const Access &operator[](ReferenceId Id) const { return Table.at(Id); }
  AccessList of(const std::vector<unsigned> &Statements) const;

private:
  const Region &Model;
  std::map<ReferenceId, Access> Table;
};

} // namespace accel

#endif
