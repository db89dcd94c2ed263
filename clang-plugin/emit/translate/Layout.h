// How kernels receive their arguments and their shared memory.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_TRANSLATE_LAYOUT_H
#define ACCEL_CLANG_PLUGIN_EMIT_TRANSLATE_LAYOUT_H

#include "accel/mapper/Plan.h"
#include "emit/support/BodyBuilder.h"

#include <vector>

namespace accel {

/// Where a kernel's shared buffers lie in the memory that a launch asks for.
struct SharedLayout {
  /// Absent for a buffer that a GPU kernel declares statically instead.
  std::vector<std::optional<Expr>> Offsets;
  Expr Bytes;
};
SharedLayout layOutShared(const plan::Kernel &Kernel, const Target &Machine);

/// A kernel's arguments, packed as a GPU packs parameters.
struct ArgumentLayout {
  std::vector<int64_t> Offsets;
  int64_t Bytes = 0;

  /// If false, a GPU kernel has one parameter, which points to the arguments in
  /// global memory.
  bool fitsInLaunch() const { return Bytes <= 4096; }
};
ArgumentLayout layOutArguments(const plan::Kernel &Kernel);

/// An i64 for an integer, and a pointer for a buffer or a Value.
llvm::SmallVector<llvm::Type *> parameterTypes(const plan::Kernel &Kernel,
                                               llvm::LLVMContext &Context);

/// Marks the first parameters of \p F, which are the kernel's arguments: a
/// Value as `byval`, and a buffer with what is known of it.
void describeParameters(llvm::Function &F, const plan::Kernel &Kernel);

/// Creates an accel_block_function that calls \p Body. The first \p Count
/// arguments are loaded from `arguments`; \p Rest appends the others, given
/// `place` and `shared`.
void createBlockFunction(
    const llvm::Twine &Name, llvm::Function &Body, unsigned Count,
    llvm::function_ref<void(BodyBuilder &,
                            llvm::SmallVectorImpl<llvm::Value *> &,
                            llvm::Value *Place, llvm::Value *Shared)>
        Rest);

} // namespace accel

#endif
