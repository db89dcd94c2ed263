// What the emitter knows of libm.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_MATH_H
#define ACCEL_CLANG_PLUGIN_EMIT_MATH_H

#include "llvm/IR/Module.h"

namespace accel {

/// Whether \p Name is one of libm's functions of real numbers, in double or
/// float.
bool isMathFunction(llvm::StringRef Name);

/// Turns calls of libm into intrinsics where there are any, and marks the rest
/// as not setting errno.
void purifyMath(llvm::Module &M);

/// Whether programs for \p Target can call glibc's vector functions.
bool hasLibmvec(const llvm::Triple &Target);

/// Whether every target computes \p ID exactly, without a library.
bool isExactMath(llvm::Intrinsic::ID ID);

/// The libm function, in double, that \p ID stands for; empty if none.
llvm::StringRef mathFunctionOf(llvm::Intrinsic::ID ID);

} // namespace accel

#endif
