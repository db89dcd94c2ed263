// Reference groups: the references that must move to a copy together.
//
//   a[i] = a[i] + a[i + n] * b[i];
//
// If a[i] is written in a register, every reference that may touch the same
// element must use that register too. So two references are in one group if
// they may overlap and one of them writes. Where a[i + n] cannot overlap a[i],
// this statement has three groups, and each may go to a memory of its own.

#ifndef ACCEL_MAPPER_ANALYSIS_REFERENCEGROUPS_H
#define ACCEL_MAPPER_ANALYSIS_REFERENCEGROUPS_H

#include "analysis/Strides.h"
#include "analysis/TripCounts.h"

namespace accel {

/// Whether \p A and \p B can reach the same byte from \p Here.
bool mayOverlap(const Scope &Here, const Access &A, const Access &B);

/// Whether any of \p Others can write from \p Here what \p Use accesses.
bool mayBeWritten(const Scope &Here, const Access &Use,
                  const AccessList &Others);

/// References to one array.
struct ReferenceGroup {
  AccessList Members;

  const Access &front() const { return *Members.front(); }
  const Reference &field() const { return *front().Ref; }
  const Array &source() const { return *front().Source; }
  unsigned array() const { return field().Array; }
  bool isWritten() const;

  /// Why no copy can stand in for the group, or null.
  const char *whyNotCopyable(const Region &Model) const;

  isl::set touched(const Scope &Here) const;
  /// The elements that a copy must hold before the instances of \p Here run,
  /// and those that it must give back, if there are any.
  std::optional<isl::set> needed(const Scope &Here) const;
  std::optional<isl::set> changed(const Scope &Here) const;
};

/// The finest grouping of some references that is legal throughout a scope.
class ReferenceGroups {
public:
  ReferenceGroups(const Scope &Here, const AccessList &All);

  /// Whether some member of the group of \p Use writes.
  bool mayBeWritten(const Access &Use) const {
    return Written.contains(Use.Id);
  }
  /// Divides \p Some of the references among their groups.
  std::vector<ReferenceGroup> partition(const AccessList &Some) const;

private:
  /// The first member of each reference's group.
  std::map<ReferenceId, ReferenceId> Leaders;
  std::set<ReferenceId> Written;
};

/// A box of elements of constant size, with a span for each subscript.
struct Footprint {
  /// No memory that a copy could go to has room for this many elements.
  static constexpr int64_t TooLarge = 1 << 16;

  Spans Sides;

  /// It saturates at TooLarge.
  int64_t volume() const;
  /// The box around this and \p Other, if they are a constant apart.
  std::optional<Footprint> unite(const Footprint &Other) const;
};

/// What \p Group touches over \p Outer and the short loops of \p Tree, if that
/// is a small box of constant size.
std::optional<Footprint> footprintOf(const ReferenceGroup &Group,
                                     const TripCounts &Loops, const Nest &Tree,
                                     const Spans &Outer = {});

/// Unnamed storage for the group's field of \p Elements. The stride of
/// subscript d is an odd multiple of Padding[d], unless that is 0 or absent.
Storage layOut(const ReferenceGroup &Group, const Footprint &Elements,
               Memory Space, const std::vector<int64_t> &Padding = {});

} // namespace accel

#endif
