// An iteration's calls of routines in other files.
//
// A routine touches only what its arguments lead to, which the runtime confirms
// from its definition. So a call that is passed only the iteration's private
// memory is *confined*, and adds no access to the survey. Any other call needs
// `independent`.

#ifndef ACCEL_CLANG_PLUGIN_READER_ROUTINES_H
#define ACCEL_CLANG_PLUGIN_READER_ROUTINES_H

#include "reader/Survey.h"

namespace accel::reader {

/// Marks the calls in \p Body that are confined.
void confineRoutines(llvm::Function &Body);
bool isConfined(const llvm::CallBase &Call);

/// Whether \p Body calls routines, and does nothing else that needs the host.
bool callsOnlyRoutines(const llvm::Function &Body);

/// Gives \p Listed an array without accesses for each pointer that the loop
/// uses, so that the runtime can tell whether a device reaches them all.
void listPointers(Iteration &Loop, Survey &Listed);

} // namespace accel::reader

#endif
