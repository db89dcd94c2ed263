// Keeps the host code of a file that has data directives coherent with devices.
//
// Before host code touches memory that could be mapped, it announces the access
// to the runtime. That fetches what is read, and invalidates the device's copy
// of what is written:
//
//   for (i = 0; i < n; i++)      if (accel_watch.devices)
//     sum += a[i];          =>     accel_host_access(a, 8, n, 8, READ);
//                                for (i = 0; i < n; i++)
//                                  sum += a[i];
//
// Only a region can make the host's copy stale. So in a loop that cannot run
// one, the calls are hoisted if they can be; otherwise the loop is versioned,
// with a copy that has no calls for when no data is on a device. The pass runs
// after inlining and before vectorization, where loops are easiest to analyse
// and that copy can still become SIMD code.

#ifndef ACCEL_CLANG_PLUGIN_COHERENCE_PASS_H
#define ACCEL_CLANG_PLUGIN_COHERENCE_PASS_H

namespace llvm {
class Module;
class PassBuilder;
} // namespace llvm

namespace accel {

/// Marks a function that the pass skips: it is instrumented already, or the
/// emitter has made it.
inline constexpr const char *CoherentAttribute = "accel-coherent";

/// Makes the pass run on \p M even if it has no data directive.
void requireCoherence(llvm::Module &M);

void registerCoherencePass(llvm::PassBuilder &Builder);

} // namespace accel

#endif
