// How the front end hands a region to the LLVM pass.
//
// Everything travels in the IR, so the pass also works where the front end has
// not run in the same process, as under -save-temps. A region becomes
//
//   {
//     frame F = <copies and addresses of the variables that it uses>;
//     void *State __attribute__((cleanup(accel_region_leave)));
//     if (__accel_region(Region, Options, &F, &State, Flags, 0, f0, f1, ...))
//       <copy written scalars out of F>
//     else
//       <the original code>
//   }
//
// and the pass replaces that call with the region's entry code.
//
// The pass can also read a loop from the original code itself, so that carries
// notes for it. Where the whole may have to be left to the host, each outermost
// loop inside is moreover a region of its own, which the pass keeps only then.

#ifndef ACCEL_CLANG_PLUGIN_MARKER_H
#define ACCEL_CLANG_PLUGIN_MARKER_H

namespace accel::marker {

/// `int (const char *, const char *, void *, void **, int64_t, int *, ...)`,
/// with C linkage.
inline constexpr const char *RegionFunction = "__accel_region";

/// The cleanup of its state.
inline constexpr const char *LeaveFunction = "accel_region_leave";

enum Argument : unsigned char {
  RegionText,    ///< From printRegion.
  OptionsText,   ///< From Options::str.
  Frame,         ///< What each parameter's function is given.
  State,         ///< For accel_region_enter.
  Flags,         ///< Of accel_region_flags: those that the front end knows.
  Declined,      ///< Null, or set to 1 if OpenMP's version is to run instead.
  FirstFunction, ///< FunctionIndex 0.
};

/// `int (void *State)`, with C linkage. It is 0 if the region with this state
/// is refused, and otherwise 1.
inline constexpr const char *HasKernelsFunction = "__accel_has_kernels";

/// `void (int64_t Independent, const int *If, ...)`, with C linkage. It starts
/// the body of a loop that is a whole region. `If` may be null. For each item
/// of a clause there follow its address, its bytes, its Operator or
/// one of the two below, and its ScalarType.
inline constexpr const char *LoopFunction = "__accel_loop";
/// A whole is all that the loop reaches from its address. A part is a field.
inline constexpr int PrivateWhole = -1, PrivatePart = -2;

/// With a name after it, this annotates each local variable that such a loop
/// names. So the IR shows where the variable is declared.
inline constexpr const char *VariablePrefix = "accel.variable:";

/// A statement's AtomicFunction updates through undefined functions
/// `void __accel_atomic_OP_TYPE(TYPE *, TYPE)`, with C linkage, which the pass
/// defines. OP is the Operator's value and TYPE the ScalarType's, in decimal.
inline constexpr const char *AtomicPrefix = "__accel_atomic_";

/// `int64_t (int64_t Offset, int64_t Least, int64_t Greatest)`, with C linkage.
/// In a statement it returns Offset, or abandons the run if that is outside.
inline constexpr const char *WithinFunction = "__accel_within";

} // namespace accel::marker

#endif
