// What the user is told of a bug in accel.

#ifndef ACCEL_CLANG_PLUGIN_INTERNALERRORS_H
#define ACCEL_CLANG_PLUGIN_INTERNALERRORS_H

#include <cstdlib>
#include <string>

namespace accel {

inline std::string describeInternalError(const std::string &What) {
  return "internal error in accel, which falls back to slower code: " + What +
         "; please report it";
}

/// A user's compile goes on with a warning, but a test must fail.
inline bool areInternalErrorsFatal() {
  return std::getenv("ACCEL_FATAL_INTERNAL_ERRORS");
}

} // namespace accel

#endif
