// Counting and naming the elements of a box.

#ifndef ACCEL_MAPPER_ANALYSIS_ELEMENTS_H
#define ACCEL_MAPPER_ANALYSIS_ELEMENTS_H

#include "analysis/Storage.h"

namespace accel {

Expr volume(const std::vector<Expr> &Sizes);
bool isOneElement(const Storage &Box);

/// The coordinates of the \p Index-th element of a box, in row-major order.
std::vector<Expr> delinearize(Expr Index, const std::vector<Expr> &Sizes);
/// The subscripts of the \p Index-th element of \p Box.
std::vector<Expr> elementAt(const Storage &Box, const Expr &Index);

/// Loops over a box of elements, and the subscripts inside those loops.
plan::Block loopOverElements(const Storage &Box, plan::Block Body);
std::vector<Expr> elementIn(const Storage &Box);

/// The subscripts of the only element of \p Footprint.
std::vector<Expr> onlyElement(const isl::set &Footprint);

} // namespace accel

#endif
