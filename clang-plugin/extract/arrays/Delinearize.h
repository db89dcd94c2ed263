// Finds the strides in flat offsets, and splits an offset into subscripts.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_ARRAYS_DELINEARIZE_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_ARRAYS_DELINEARIZE_H

#include "extract/Model.h"

namespace accel::extract {

/// An offset from an array's origin that is a multiple of the element's size.
struct Offset {
  Polynomial Bytes;
  std::vector<Row> Rows;
  isl::set Where;
};

/// Strides that suit \p Offsets, outermost first. The last is \p ElementBytes.
std::vector<Polynomial> findStrides(SymbolTable &Symbols,
                                    llvm::ArrayRef<Offset> Offsets,
                                    int64_t ElementBytes);

/// Affine subscripts whose products with \p Strides add up to the offset.
std::optional<std::vector<Polynomial>>
subscriptsOf(SymbolTable &Symbols, const Offset &Flat,
             llvm::ArrayRef<Polynomial> Strides);

/// Where the subscript for `Strides[Position]` is outside the row that the
/// stride before it spans. Absent if that row has no whole length.
std::optional<isl::set> outsideRow(SymbolTable &Symbols,
                                   const Polynomial &Subscript,
                                   llvm::ArrayRef<Polynomial> Strides,
                                   size_t Position);

} // namespace accel::extract

#endif
