// Lets threads share the loops inside a statement.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_OUTLINE_SHARES_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_OUTLINE_SHARES_H

#include "extract/Model.h"
#include "extract/ast/AstBuilder.h"

namespace accel::extract {

/// Sets Code::Shares, and rewrites the loops, of each statement whose work can
/// be shared. \p Model must have been pruned.
void findShares(RegionModel &Model, const AstBuilder &Build,
                clang::DeclContext *Owner);

} // namespace accel::extract

#endif
