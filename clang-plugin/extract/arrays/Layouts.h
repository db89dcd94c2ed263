// Groups a region's accesses into arrays, and gives each array an element type
// and strides, and each access its subscripts.
//
// An access with a data-dependent subscript becomes a may-access range:
//
//   x[col[i]]   =>   { [k] : 0 <= k < n }, given map(to: x[0:n])
//
// Dependence analysis takes distinct subscripts for distinct elements. Where
// that cannot be proved of a written array, it becomes an assumption that is
// tested on entry.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_ARRAYS_LAYOUTS_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_ARRAYS_LAYOUTS_H

#include "extract/Model.h"

namespace accel::extract {

/// An access, in terms of its array.
struct Subscripted {
  Access *Made = nullptr;
  /// { [subscripts] }, with the loops' dimensions as symbols.
  isl::set Elements;
  /// Whether it is a may-access range. If not, Field is its offset in bytes
  /// within the one element that it accesses.
  bool IsView = false;
  int64_t Field = 0;
  /// The extent that Elements assumes, if that is only a guess.
  std::optional<Extent> Guessed;
};

/// A base, or one member of it, as an array.
struct ArrayLayout {
  Base *Object = nullptr;
  /// The offset of element [0]...[0] in the base.
  int64_t Origin = 0;
  std::string Spelling;
  /// How a clause names it, before a range.
  std::string InClause;
  /// Null if the elements are of no one type.
  clang::QualType Element;
  int64_t ElementBytes = 1;
  int64_t Alignment = 1;
  std::vector<Polynomial> Strides;
  bool Readable = false;
  std::vector<const Annotation *> Annotations;
  std::vector<Subscripted> Accesses;
};

/// Partitions all accesses into arrays, and records the assumptions that make
/// distinct subscripts distinct elements. \p HasData says that a data directive
/// may be in force, so that its mappings may give extents.
std::vector<ArrayLayout>
findLayouts(RegionModel &Model, const clang::ASTContext &Context, bool HasData);

} // namespace accel::extract

#endif
