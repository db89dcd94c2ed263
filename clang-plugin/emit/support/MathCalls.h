// What the emitter knows of libm, and the canonical form of its calls in
// kernels.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_SUPPORT_MATHCALLS_H
#define ACCEL_CLANG_PLUGIN_EMIT_SUPPORT_MATHCALLS_H

#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace accel {

/// Whether every target computes \p ID exactly, without a library.
bool isNativeMath(llvm::Intrinsic::ID ID);

/// Whether \p Name is a function of libm that the kernels' library has.
bool isLibraryMath(llvm::StringRef Name);

/// Whether \p Call is of a function of libm, or of the support library's
/// complex arithmetic, that kernels can call.
bool isMathCall(const llvm::CallBase &Call);

/// Whether \p I calls a math function whose result in a kernel may differ from
/// the C library's.
bool mayDifferFromLibm(const llvm::Instruction &I);

/// Marks calls of libm as not setting errno. Those that targets have
/// instructions for, and those under `-ffast-math`, become intrinsics, which
/// LLVM may simplify. The others become `nobuiltin` calls, which it may not.
void purifyMath(llvm::Module &M);

/// Puts \p M's math in its final form: only native intrinsics, `llvm.powi`, and
/// `nobuiltin` calls that take floats or doubles and return one value.
void settleMath(llvm::Module &M);

/// Stands between libm's name and the width in the name of a vector version.
inline constexpr llvm::StringLiteral WidthMark = ".v";

/// Whether kernels for \p Machine use the library, which needs FMA. If not,
/// they call the C library, as the original code does.
bool usesMathLibrary(const llvm::TargetMachine &Machine);

/// Declares the version for \p Width lanes of \p Scalar, whose name satisfies
/// `isLibraryMath`.
llvm::Function *declareVectorMath(llvm::Function &Scalar, unsigned Width);

} // namespace accel

#endif
