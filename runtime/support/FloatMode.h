// The calling thread's floating-point mode, as far as kernels care.

#ifndef ACCEL_RUNTIME_SUPPORT_FLOATMODE_H
#define ACCEL_RUNTIME_SUPPORT_FLOATMODE_H

#include <cfenv>
#include <cstdint>

namespace accel::runtime {

/// How it differs from the default, which is the only mode that a GPU has.
struct FloatMode {
  bool Traps = false;
  bool RoundsDirected = false;
  bool FlushesSubnormals = false;
};

/// <cfenv> knows nothing of subnormals, and on x86 reads the x87's register.
inline FloatMode currentFloatMode() {
#if defined(__x86_64__)
  uint32_t Mxcsr = __builtin_ia32_stmxcsr();
  return {(Mxcsr & 0x1F80) != 0x1F80, (Mxcsr & 0x6000) != 0,
          (Mxcsr & 0x8040) != 0};
#elif defined(__aarch64__)
  uint64_t Fpcr = 0;
  asm volatile("mrs %0, fpcr" : "=r"(Fpcr));
  return {(Fpcr & 0x9F00) != 0, (Fpcr & 0xC00000) != 0,
          (Fpcr & 0x1000000) != 0};
#else
  return {fegetexcept() > 0, fegetround() != FE_TONEAREST};
#endif
}

} // namespace accel::runtime

#endif
