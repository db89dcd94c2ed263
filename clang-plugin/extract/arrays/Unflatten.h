// Splits a collapsed loop into two, so that its accesses delinearize like those
// of the other loops over the same array:
//
//   for (k < n*m) c[k] = 0;   =>   for (i < n) for (j < m) c[i*m + j] = 0;
//
// Next to `c[i*m + j]` elsewhere, the subscript `k` would run from row to row,
// and fail the entry test. This is strip-mining by the row's length, so the
// order of execution is unchanged. That the length is positive is tested on
// entry.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_ARRAYS_UNFLATTEN_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_ARRAYS_UNFLATTEN_H

#include "extract/Model.h"
#include "extract/ast/AstBuilder.h"

namespace accel::extract {

/// Splits each loop of \p Model that needs it and whose dimension is
/// constrained only by its own bounds.
void unflattenLoops(RegionModel &Model, const AstBuilder &Build,
                    clang::DeclContext *Owner);

} // namespace accel::extract

#endif
