// Delinearization: recovers multidimensional subscripts from flat offsets.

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

/// Affine subscripts whose products with \p Strides add up to the offset, if
/// there are any.
std::optional<std::vector<Polynomial>>
subscriptsOf(SymbolTable &Symbols, const Offset &Flat,
             llvm::ArrayRef<Polynomial> Strides);

/// The instances in which the subscript for `Strides[Position]` is outside its
/// row. Absent if the next outer stride is not a multiple of this one.
std::optional<isl::set> outsideRow(SymbolTable &Symbols,
                                   const Polynomial &Subscript,
                                   llvm::ArrayRef<Polynomial> Strides,
                                   size_t Position);

} // namespace accel::extract

#endif
