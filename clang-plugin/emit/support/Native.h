// Compiling kernels for a CPU, and adding them to the user's module.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_SUPPORT_NATIVE_H
#define ACCEL_CLANG_PLUGIN_EMIT_SUPPORT_NATIVE_H

#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

#include <memory>
#include <string>

namespace accel {

struct NativeTarget {
  llvm::Triple Triple;
  std::string Processor;
  std::string Features;
  std::string Tuning;
  bool WideVectors = false;
  bool AddressSanitizer = false;
  /// Whether the kernels get line tables.
  bool Debug = false;
  /// Whether indirect calls must land on marked instructions.
  bool BranchProtection = false;
};

/// Kernels are embedded as assembly, so that they are optimised once, and
/// fully, whatever the host's -O level. To be instrumented by AddressSanitizer,
/// or to keep their line tables, they stay IR.
struct NativeCode {
  std::string Assembly;
  std::string Bitcode;
};

/// The machine that \p F is compiled for.
NativeTarget nativeTargetOf(const llvm::Function &F);

/// Points \p M and each of its functions at \p Target.
std::unique_ptr<llvm::TargetMachine> retarget(llvm::Module &M,
                                              const NativeTarget &Target);

/// Compiles an optimised module. No name that begins with \p Prefix may occur
/// in the user's module, or in any that it is linked with.
NativeCode generateNative(llvm::Module &M, llvm::TargetMachine &Machine,
                          const NativeTarget &Target, llvm::StringRef Prefix);

/// Defines, as local symbols of \p Host, what the kernels' module exported.
void embed(const NativeCode &Code, llvm::Module &Host);

} // namespace accel

#endif
