// What is tested, estimated and transferred each time a region is entered.

#ifndef ACCEL_MAPPER_HOST_ENTRY_H
#define ACCEL_MAPPER_HOST_ENTRY_H

#include "accel/mapper/Plan.h"
#include "analysis/Scope.h"
#include "ir/Nest.h"

namespace accel {

/// The arrays' boxes. Without \p Exact, nothing is known to be dead or dense.
std::vector<plan::Transfer> planTransfers(const Region &Model, bool Exact);

/// Whether the parameters are small enough for the arithmetic of the kernels.
Expr noOverflowCondition(const Region &Model);

/// Whether a GPU runs a sequential loop in parallel, as a scan.
using ScanTest = std::function<bool(const Scope &Outer, const Nest &Loop)>;

/// The tests, final values and estimates.
plan::Entry planEntry(const Region &Model, const Nest &Schedule,
                      const ScanTest &IsScan = {});

} // namespace accel

#endif
