// Running LLVM's optimiser and code generators on a module of kernels.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_SUPPORT_PIPELINE_H
#define ACCEL_CLANG_PLUGIN_EMIT_SUPPORT_PIPELINE_H

#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

#include <memory>
#include <string>

namespace accel {

/// A context for kernels, apart from the user's: remarks go nowhere, and an
/// error is kept instead of ending the compile.
class KernelContext : public llvm::LLVMContext {
public:
  KernelContext();
  /// Throws Unsupported if LLVM has reported an error.
  void check() const;

private:
  std::string Error;
};

std::string writeBitcode(const llvm::Module &M);
std::unique_ptr<llvm::Module> readBitcode(llvm::StringRef Bitcode,
                                          llvm::LLVMContext &Context);
std::string printModule(const llvm::Module &M);

/// A machine that makes position-independent code, and fuses only what the IR
/// allows.
std::unique_ptr<llvm::TargetMachine> createMachine(const llvm::Triple &Target,
                                                   llvm::StringRef Processor,
                                                   llvm::StringRef Features);

/// Throws InternalError if \p M is not valid IR.
void verify(const llvm::Module &M);

/// Runs a pipeline in the syntax of `opt -passes`. \p Machine may be null.
void runPasses(llvm::Module &M, llvm::TargetMachine *Machine,
               llvm::StringRef Pipeline);

/// The same for a pipeline of function passes, on \p Functions alone.
void runPasses(llvm::ArrayRef<llvm::Function *> Functions,
               llvm::TargetMachine &Machine, llvm::StringRef Pipeline);

/// Inlines everything and promotes private buffers to registers.
void flatten(llvm::Module &M);

/// A short pipeline. Kernels need no more, since the mapper has already
/// transformed their loops.
void optimize(llvm::Module &M, llvm::TargetMachine &Machine);

std::string emitAssembly(llvm::Module &M, llvm::TargetMachine &Machine);

} // namespace accel

#endif
