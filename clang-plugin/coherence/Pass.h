// Keeps the host code of a file that has data directives coherent with devices.
//
// Before host code touches memory that could be mapped, it tells the runtime,
// which fetches what it reads and forgets the device's copy of what it writes:
//
//   for (i = 0; i < n; i++)        if (accel_watch.devices) {
//     sum += a[i];            =>     accel_host_access(a, 8, n, 8, READ);
//                                    for (...) sum += a[i];
//                                  } else
//                                    for (...) sum += a[i];
//
// Only a region can make the host's copy stale. So a loop that cannot run one
// tests the runtime's word once, and has a copy without any call for when no
// data is on a device. The pass runs after inlining and before vectorisation,
// where loops are easiest to analyse and that copy still becomes SIMD code.

#ifndef ACCEL_CLANG_PLUGIN_COHERENCE_PASS_H
#define ACCEL_CLANG_PLUGIN_COHERENCE_PASS_H

namespace llvm {
class Module;
class PassBuilder;
} // namespace llvm

namespace accel {

/// The attribute of a function that the pass leaves alone: one that it has
/// seen, or that the emitter has made.
inline constexpr const char *CoherentAttribute = "accel-coherent";

/// Has the pass run on \p M, even if that has no data directive.
void requireCoherence(llvm::Module &M);

void registerCoherencePass(llvm::PassBuilder &Builder);

} // namespace accel

#endif
