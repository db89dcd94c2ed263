// Finds the strides that only the distance between two accesses shows.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_ARRAYS_SHIFTS_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_ARRAYS_SHIFTS_H

#include "extract/arrays/Delinearize.h"

namespace accel::extract {

/// \p Strides, extended with those that are no counter's step but that put
/// \p Offsets in separate rows.
std::vector<Polynomial> withShiftStrides(SymbolTable &Symbols,
                                         llvm::ArrayRef<Offset> Offsets,
                                         std::vector<Polynomial> Strides);

} // namespace accel::extract

#endif
