// Gives rows to a loop that runs flat over an array that has them.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_ARRAYS_UNFLATTEN_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_ARRAYS_UNFLATTEN_H

#include "extract/Model.h"
#include "extract/ast/AstBuilder.h"

namespace accel::extract {

/// Next to `c[i*m + j]`, the loop `for (k = 0; k < n*m; k++) c[k] = 0` becomes
/// two, with k = i*m + j. Otherwise its subscript would run from row to row.
void unflattenLoops(RegionModel &Model, const AstBuilder &Build,
                    clang::DeclContext *Owner);

} // namespace accel::extract

#endif
