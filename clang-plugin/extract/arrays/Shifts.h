// Finds the strides that only the distance between two accesses shows.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_ARRAYS_SHIFTS_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_ARRAYS_SHIFTS_H

#include "extract/arrays/Delinearize.h"

namespace accel::extract {

/// \p Strides, with any that no counter steps by, but that keep \p Offsets in
/// rows of their own.
std::vector<Polynomial> withShiftStrides(SymbolTable &Symbols,
                                         llvm::ArrayRef<Offset> Offsets,
                                         std::vector<Polynomial> Strides);

} // namespace accel::extract

#endif
