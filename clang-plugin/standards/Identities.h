// Combines a reduction's variable with its operator's identity.
//
// A standard's reduction gives each thread a copy that starts as the identity,
// and combines the copies with the variable. Serial code that only updates the
// variable differs from that where the identity does not leave it as it is:
//
//   int all = 5;                                  int all = 5;
//   #pragma omp parallel for reduction(&&: all)   all = all && 1;
//   for (...)                                =>   for (...)
//     if (rarely) all = all && x[i];                if (rarely) all = ...;
//
// Combining twice does no more than once, so OpenMP's own version may follow.

#ifndef ACCEL_CLANG_PLUGIN_STANDARDS_IDENTITIES_H
#define ACCEL_CLANG_PLUGIN_STANDARDS_IDENTITIES_H

#include "directives/Directive.h"

namespace accel::standards {

/// The identities of `min` and `max` for floating-point numbers. Clang's OpenMP
/// takes the finite ones, which change a variable that starts as an infinity.
enum class Extremes : uint8_t { Finite, Infinite };

/// Code for \p Parent that does so for each element of the item, or null if no
/// value would change. The sign of a zero sum is left open.
clang::Stmt *combineWithIdentity(const Clauses::Reduction &Reduction,
                                 Extremes Limits, clang::FunctionDecl &Parent);

} // namespace accel::standards

#endif
