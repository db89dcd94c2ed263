// The arrays that a wavefront walks diagonally, which need a skewed copy before
// a diagonal can run in SIMD lanes.
//
//   for (d) for (i) t[i][d - i] = f(t[i - 1][d - i], t[i][d - i - 1]);
//
// The copy is indexed by the loops, as copy[d][i]. Each reference to t is then
// a constant shift away from the cell that the iteration writes: here (-1, -1)
// and (-1, 0). A copy is legal if it stands in for every reference that may
// conflict with one of its own, and if each iteration certainly writes its
// cell, or none does.

#ifndef ACCEL_MAPPER_CPU_SKEWEDCOPIES_H
#define ACCEL_MAPPER_CPU_SKEWEDCOPIES_H

#include "cpu/Facts.h"

namespace accel::cpu {

/// A position in a skewed copy, or the distance between two.
struct Cell {
  int64_t Diagonal = 0;
  int64_t Row = 0;

  auto operator<=>(const Cell &) const = default;
};

struct SkewedCopy {
  /// The first member is the earliest write, if there is one.
  ReferenceGroup Group;
  /// Of each member, from the first.
  std::vector<Cell> Shifts;
};

/// The copies for \p Diagonals, a loop around one parallel loop around a leaf.
/// There are none if some array that is written diagonally cannot have one.
std::vector<SkewedCopy> skewedCopies(const KernelFacts &Facts,
                                     const Nest &Diagonals);

} // namespace accel::cpu

#endif
