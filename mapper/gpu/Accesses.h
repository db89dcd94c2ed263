// The subscripts of a kernel's references, in terms of the schedule's loops.

#ifndef ACCEL_MAPPER_GPU_ACCESSES_H
#define ACCEL_MAPPER_GPU_ACCESSES_H

#include "analysis/Scope.h"
#include "host/Kernels.h"
#include "support/Polynomial.h"

namespace accel::gpu {

struct Access {
  ReferenceId Id;
  const Reference *Ref = nullptr;
  const Array *Source = nullptr;
  /// Of the interior piece. A view has none.
  std::vector<Polynomial> Subscripts;
  /// The instances at which those hold, if they do not everywhere.
  std::optional<isl::set> Interior;
  /// Whether every instance of the statement makes the access.
  bool IsCertain = false;
  /// The first of the references that must share one copy with this one,
  /// because they overlap and one of them writes.
  ReferenceId Leader;
  /// Whether the kernel may write an element that this reference touches.
  bool IsContested = false;

  bool variesWith(const Dimension &Dim) const;
  /// Whether a step along \p Dim changes a subscript other than the last.
  bool changesRow(const Dimension &Dim) const;
  /// Whether a step along \p Dim leads to a neighbouring element.
  bool isContiguous(const Dimension &Dim) const;
};

/// What all variants of one site's kernel need to know of its references.
class Accesses {
public:
  explicit Accesses(const KernelSite &Site);

  std::vector<const Access *> of(const std::vector<unsigned> &Statements) const;

  /// A constant number of values that cover \p Dim for \p Statement, once the
  /// loops outside it are fixed.
  const std::optional<Window> &window(unsigned Statement,
                                      const Dimension &Dim) const;
  /// Whether that number is small enough to write the loop out.
  bool isShort(unsigned Statement, const Dimension &Dim) const;
  /// Whether the loop also starts at a constant.
  bool isShortAndFixed(unsigned Statement, const Dimension &Dim) const;
  /// At most how often \p Statement runs in \p Tree; a loop of unknown length
  /// counts as LongLoop.
  double trips(const Nest &Tree, unsigned Statement) const;
  static constexpr double LongLoop = 256;

  /// How much of the traffic of \p Tree is contiguous along \p Dim. A store
  /// counts for more than a load, which shared memory can put right.
  double contiguity(const Nest &Tree, const Dimension &Dim) const;
  /// \p Band, with the best dimension for adjacent threads first, and the rest
  /// from the innermost out.
  Dimensions byContiguity(const Nest &Tree, Dimensions Band) const;

private:
  void groupOverlapping();

  const KernelSite &Site;
  std::map<ReferenceId, Access> Table;
  mutable std::map<std::pair<unsigned, std::string>, std::optional<Window>>
      Windows;
};

} // namespace accel::gpu

#endif
