// Remarks and warnings about a region, at their source lines.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_REPORT_DIAGNOSTICS_H
#define ACCEL_CLANG_PLUGIN_EMIT_REPORT_DIAGNOSTICS_H

#include "emit/programs/Programs.h"

namespace accel {

/// What the user is told: the mapper's remarks, then each kernel of the best
/// GPU and CPU program with its placements.
std::vector<plan::Remark> remarksOn(const Region &Input,
                                    const CompiledRegion &Compiled);

/// Sends remarks and refusals to Clang, which applies -Rpass, -W and -Werror.
/// If \p Strict, a region that has no program is an error.
void diagnose(const Region &Input, const CompiledRegion &Compiled,
              const llvm::Function &Parent, bool Strict, bool HasFallback);

} // namespace accel

#endif
