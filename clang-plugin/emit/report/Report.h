// The files of --accel-report and --accel-save-temps.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_REPORT_REPORT_H
#define ACCEL_CLANG_PLUGIN_EMIT_REPORT_REPORT_H

#include "emit/programs/Programs.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/JSON.h"

namespace accel {

/// What runs a region, as in docs/regions.md.
enum class Rung : uint8_t { Affine, Inspected, Asserted, HostControl, None };

/// One of the report's `regions`, as docs/report.md describes them.
llvm::json::Value reportRegion(const Region &Input,
                               const CompiledRegion &Compiled, Rung Taken,
                               const llvm::Function &Parent);

/// If \p Path is a directory, the report goes in it, named after \p Source.
llvm::Error writeReport(llvm::StringRef Path, llvm::StringRef Source,
                        llvm::json::Array Regions);

/// Writes each stage of a region to \p Directory, in files that begin with
/// \p Stem.
llvm::Error saveTemps(llvm::StringRef Directory, llvm::StringRef Stem,
                      const Region &Input, const CompiledRegion &Compiled);

} // namespace accel

#endif
