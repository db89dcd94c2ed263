// The mapper's entry point.

#ifndef ACCEL_MAPPER_MAPPER_H
#define ACCEL_MAPPER_MAPPER_H

#include "accel/mapper/Plan.h"
#include "accel/mapper/Region.h"
#include "accel/mapper/Target.h"

#include <array>
#include <functional>
#include <span>
#include <string_view>

namespace accel {

/// The passes whose results can be printed, in the order in which they run.
inline constexpr std::array<std::string_view, 11> PassNames = {
    "split-pivots",     "expand-scratch", "map-scalars", "contract-scratch",
    "sink-definitions", "dependences",    "schedule",    "copy-inputs",
    "candidates",       "kernels",        "entry"};

/// Is told of each pass that has finished, and given a way to print its result.
using PassObserver = std::function<void(
    std::string_view Pass, const std::function<std::string()> &Print)>;

/// Is given each target's program as soon as it is ready, with the target's
/// index. The region may still be refused afterwards.
using ProgramObserver = std::function<void(size_t, const plan::Program &)>;

/// Plans \p Input for each of \p Targets. Never throws: a region that is past
/// a limit or a budget gives a Plan with a refusal. After an internal error it
/// has a remark that says so, and a refusal unless a cheaper strategy worked.
Plan mapRegion(const Region &Input, std::span<const Target> Targets,
               const PassObserver &Observe = {},
               const ProgramObserver &Deliver = {});

} // namespace accel

#endif
