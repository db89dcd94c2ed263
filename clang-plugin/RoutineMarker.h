// How the front end tells the LLVM pass which functions are routines.

#ifndef ACCEL_CLANG_PLUGIN_ROUTINEMARKER_H
#define ACCEL_CLANG_PLUGIN_ROUTINEMARKER_H

namespace accel::marker {

/// The directive becomes an attribute of this name, and that an annotation with
/// this text, which Clang lists in `llvm.global.annotations`. The pass makes it
/// an attribute of the IR function.
inline constexpr const char *Routine = "accel_routine";

/// The same for OpenACC's and OpenMP's routines, which may do what accel's may
/// not. One that does stays an ordinary function.
inline constexpr const char *RoutineIfPossible = "accel_routine_if_possible";

} // namespace accel::marker

#endif
