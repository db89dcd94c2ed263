// Compiles a copy of the main file that has pragmas added.

#ifndef ACCEL_CLANG_PLUGIN_SUGGEST_TRIAL_H
#define ACCEL_CLANG_PLUGIN_SUGGEST_TRIAL_H

#include "Options.h"

#include "clang/Frontend/CompilerInstance.h"
#include "llvm/Support/Error.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace accel::suggest {

/// Whole directives, by their places in the main file.
using Pragmas = std::map<clang::SourceLocation, std::string>;

/// What matters here of a region in the report; see docs/report.md.
struct Outcome {
  struct Remark {
    std::string Kind;
    int Line = 0;
    std::string Text;
  };

  std::string File;
  int Line = 0;
  std::string Rung;
  bool IsSerial = false;
  /// Absent if it depends on the region's parameters.
  std::optional<int64_t> Work;
  std::optional<std::string> Refusal;
  std::vector<Remark> Remarks;
};

/// Each region of the copy, after those inside it. Every line keeps its number,
/// and a pragma has that of its place.
llvm::Expected<std::vector<Outcome>> runTrial(clang::CompilerInstance &Compiler,
                                              Options Chosen,
                                              const Pragmas &Added);

} // namespace accel::suggest

#endif
