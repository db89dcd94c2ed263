// Dead-statement elimination: removes the statements that only maintain
// counters and index temporaries.
//
//   k = 2*i;  a[k] = 0;   =>   a[2*i] = 0;
//
// The walk has already substituted such variables into their uses. If one is
// live after the region, its last value is computed on entry instead.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_OUTLINE_PRUNE_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_OUTLINE_PRUNE_H

#include "extract/Model.h"

namespace accel::extract {

/// The final value of a variable that no statement reads, as a function of the
/// parameters. It is undefined where the region does not assign the variable.
struct LastValue {
  Base *Variable = nullptr;
  isl::pw_aff Value;
};

/// Drops each read that follows a write of the same bytes in its own statement.
/// Then drops each statement whose writes are dead, or are read only after the
/// region and have a closed form.
std::vector<LastValue> prune(RegionModel &Model);

/// The bases in which a statement may see a value from before it ran.
llvm::DenseSet<const Base *> basesRead(const RegionModel &Model);

} // namespace accel::extract

#endif
