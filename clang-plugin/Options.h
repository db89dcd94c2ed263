// The plugin's options: each `--accel-X` of the driver.

#ifndef ACCEL_CLANG_PLUGIN_OPTIONS_H
#define ACCEL_CLANG_PLUGIN_OPTIONS_H

#include "accel/mapper/Tuning.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace accel {

struct Options {
  bool Cuda = true;
  bool Cpu = true;
  bool Emu = false;
  /// Empty for the default.
  std::vector<std::string> GpuArchitectures;
  bool Strict = false;
  bool OpenAcc = false;
  bool OpenMp = false;
  bool UseShared = true;
  bool UsePrivate = true;
  bool UseConstant = true;
  TuningOverrides Overrides;
  std::string ReportFile;
  std::string TempsDirectory;
  /// Empty for the one that the build found, if any.
  std::string CudaToolkit;

  /// Reads arguments such as `targets=cpu,emu`.
  static llvm::Expected<Options> parse(llvm::ArrayRef<std::string> Arguments);

  /// The form in which options travel in IR, and its inverse.
  std::string str() const;
  static llvm::Expected<Options> fromString(llvm::StringRef Text);
};

} // namespace accel

#endif
