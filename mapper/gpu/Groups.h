// Which references to an array share one copy, and what the copy holds.

#ifndef ACCEL_MAPPER_GPU_GROUPS_H
#define ACCEL_MAPPER_GPU_GROUPS_H

#include "gpu/Draft.h"

namespace accel::gpu {

/// References to one field of one array.
struct Group {
  std::vector<const Access *> Members;

  unsigned array() const { return Members.front()->Ref->Array; }
  const Array &source() const { return *Members.front()->Source; }
  const Reference &field() const { return *Members.front()->Ref; }
  bool isWritten() const;
  /// Whether the kernel may write an element that the group touches.
  bool isContested() const { return Members.front()->IsContested; }

  isl::set touched(const Scope &Here) const;
  /// The elements that a copy must hold before the instances of \p Here run,
  /// and those that it must give back, if there are any.
  std::optional<isl::set> needed(const Scope &Here) const;
  std::optional<isl::set> changed(const Scope &Here) const;
};

/// No memory that a copy could go to has room for this many elements.
inline constexpr int64_t MostElements = 1 << 16;

/// A box of elements, with a span for each subscript.
struct Footprint {
  Spans Sides;

  int64_t volume() const;
  std::vector<Expr> sizes() const;
};

/// The smallest groups of \p Tree that still refer to global memory, and that
/// could refer to a copy in \p Space. Records what hinders the others.
std::vector<Group> copyableGroups(Draft &Kernel, const Nest &Tree,
                                  Memory Space);

/// What \p Refs touches over \p Outer and the short loops of \p Tree, if that
/// is a small box of constant size.
std::optional<Footprint> footprintOf(const Draft &Kernel, const Group &Refs,
                                     const Nest &Tree, const Spans &Outer);

/// The box around both, if they are a constant apart.
std::optional<Footprint> unite(const Footprint &A, const Footprint &B);

/// Undeclared storage for one field of \p Elements. The stride of subscript d
/// is an odd multiple of Padding[d], unless that is 0 or absent.
Storage layOut(const Group &Refs, const Footprint &Elements, Memory Space,
               const std::vector<int64_t> &Padding = {});

} // namespace accel::gpu

#endif
