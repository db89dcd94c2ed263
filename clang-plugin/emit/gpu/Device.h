// Translates a GPU program to NVVM IR, from which both the PTX and the `emu`
// kernels are made.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_GPU_DEVICE_H
#define ACCEL_CLANG_PLUGIN_EMIT_GPU_DEVICE_H

#include "emit/translate/Backends.h"

#include "llvm/IR/Module.h"

#include <memory>

namespace accel {

/// The most registers that a thread and a block may have.
inline constexpr int64_t ThreadRegisters = 255, BlockRegisters = 65536;

inline int64_t threadCount(const plan::Kernel &Kernel) {
  return Kernel.Threads[0] * Kernel.Threads[1] * Kernel.Threads[2];
}

/// Builds \p Kernels of \p Program, with their statements inlined, for a GPU of
/// the given compute capability. libm is still called by its own names. Throws
/// Unsupported for whatever a GPU cannot run.
std::unique_ptr<llvm::Module>
buildDeviceModule(const CompiledProgram &Program,
                  llvm::ArrayRef<plan::Kernel> Kernels, int64_t Capability,
                  const BackendInput &Input, llvm::LLVMContext &Context);

/// Readies \p Statements for the NVPTX back end, or throws Unsupported.
void retargetToDevice(llvm::Module &Statements);

/// The PTX of \p Root's module, to be appended to that of a kernel which calls
/// it as \p Name. Throws Unsupported for whatever a GPU cannot run.
std::string compileRoutine(llvm::Function &Root, llvm::StringRef Name);

/// Throws Unsupported unless \p Statements uses only what the NVPTX back end is
/// known to compile. On anything else, that may abort the compiler.
void checkForDevice(const llvm::Module &Statements);

} // namespace accel

#endif
