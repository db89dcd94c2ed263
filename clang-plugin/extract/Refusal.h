// How extraction gives up, and the limits past which it does.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_REFUSAL_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_REFUSAL_H

#include "clang/Basic/SourceLocation.h"

#include <string>

namespace accel::extract {

/// Thrown at a construct that keeps a region as the original code.
struct Refusal {
  /// Invalid for the region as a whole.
  clang::SourceLocation Where;
  /// The reason and, after a semicolon, what would help.
  std::string Reason;
};

namespace limit {
inline constexpr unsigned Statements = 400;
/// How many loops of a refused region may become regions of their own.
inline constexpr unsigned InnerRegions = 64;
inline constexpr unsigned LoopDepth = 12;
inline constexpr unsigned Arrays = 500;
inline constexpr unsigned Parameters = 1000;
/// The depth of nested statements and expressions.
inline constexpr unsigned Nesting = 400;
/// Expressions visited, with each helper counted once for each call.
inline constexpr unsigned Steps = 100'000;
inline constexpr unsigned long IslOperations = 20'000'000;
} // namespace limit

/// The refusal of a region that has more than \p Limit of \p What.
inline Refusal tooMany(clang::SourceLocation Where, unsigned Limit,
                       const std::string &What) {
  return {Where, "it has more than " + std::to_string(Limit) + " " + What +
                     "; split it into smaller regions"};
}

} // namespace accel::extract

#endif
