// Removes the statements that only keep counters and index temporaries.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_OUTLINE_PRUNE_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_OUTLINE_PRUNE_H

#include "extract/Model.h"

namespace accel::extract {

/// What a variable that no statement uses is left with, where it is assigned.
struct LastValue {
  Base *Variable = nullptr;
  isl::pw_aff Value;
};

/// Drops each read of what its own statement has written, and then each
/// statement whose writes nothing reads, or only the code after the region.
std::vector<LastValue> prune(RegionModel &Model);

} // namespace accel::extract

#endif
