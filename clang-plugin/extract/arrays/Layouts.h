// Recovers arrays and subscripts from offsets in bytes.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_ARRAYS_LAYOUTS_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_ARRAYS_LAYOUTS_H

#include "extract/Model.h"

namespace accel::extract {

/// An access, in terms of its array.
struct Subscripted {
  Access *Made = nullptr;
  /// { [subscripts] }, with the loops' dimensions as symbols.
  isl::set Elements;
  /// Whether it may be of more than one element, and otherwise its field.
  bool IsView = false;
  int64_t Field = 0;
  /// What Elements takes the access to stay within, if that is only a guess.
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

/// Divides all accesses among arrays, and assumes what makes distinct
/// subscripts distinct elements. \p HasData says that a data directive may be
/// in force, so that its mappings may give extents.
std::vector<ArrayLayout>
findLayouts(RegionModel &Model, const clang::ASTContext &Context, bool HasData);

} // namespace accel::extract

#endif
