// Splits an array of structs into an array for each field, where the fields are
// accumulators.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_ARRAYS_FIELDS_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_ARRAYS_FIELDS_H

#include "extract/Model.h"

namespace accel::extract {

/// Accesses that make one array.
struct FieldGroup {
  std::vector<Access *> Accesses;
  /// If they are to one field of each struct: the struct's size, and where in
  /// it the field starts.
  int64_t Stride = 0;
  int64_t Offset = 0;
  /// The type of the accumulator, if any of them is an update.
  clang::QualType Accumulator;
};

/// Partitions \p Accesses, which are to \p Object or to its member \p Within.
std::vector<FieldGroup> groupByField(SymbolTable &Symbols,
                                     const clang::ASTContext &Context,
                                     const Base &Object,
                                     const std::optional<Member> &Within,
                                     llvm::ArrayRef<Access *> Accesses);

} // namespace accel::extract

#endif
