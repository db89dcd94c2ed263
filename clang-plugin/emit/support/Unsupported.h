// How the emitter gives up on one program without ending the compile.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_SUPPORT_UNSUPPORTED_H
#define ACCEL_CLANG_PLUGIN_EMIT_SUPPORT_UNSUPPORTED_H

#include "llvm/ADT/Twine.h"

#include <stdexcept>

namespace accel {

/// Why some code cannot be compiled for a target, in words for the user. It is
/// never thrown through LLVM's own frames.
struct Unsupported : std::runtime_error {
  explicit Unsupported(const llvm::Twine &Reason)
      : runtime_error(Reason.str()) {}
};

} // namespace accel

#endif
