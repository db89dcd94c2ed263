// Arbitrary sets of bytes, as sorted ranges.

#ifndef ACCEL_RUNTIME_SUPPORT_RANGESET_H
#define ACCEL_RUNTIME_SUPPORT_RANGESET_H

#include "support/Box.h"

#include <span>
#include <vector>

namespace accel::runtime {

class RangeSet {
public:
  RangeSet() = default;
  RangeSet(Range Only) { append(Only); }
  explicit RangeSet(const Box &Shape);

  /// Whether a box has few enough runs to be worth listing them.
  static bool canList(const Box &Shape) { return Shape.runs() <= 1 << 16; }
  /// The box if it can be listed, and otherwise its hull.
  static RangeSet around(const Box &Shape) {
    return canList(Shape) ? RangeSet(Shape) : Shape.hull();
  }

  bool empty() const { return Ranges.empty(); }
  size_t size() const;
  Range hull() const;
  auto begin() const { return Ranges.begin(); }
  auto end() const { return Ranges.end(); }

  bool contains(Range Part) const;
  bool contains(const RangeSet &Other) const;

  /// The ranges that overlap Window.
  std::span<const Range> meeting(Range Window) const;
  /// The largest range that holds Inner and no byte of the set. It is empty if
  /// there is none.
  Range gapAround(Range Inner) const;

  /// Adds a range that starts no earlier than any in the set.
  void append(Range Next);

  RangeSet operator&(const RangeSet &Other) const;
  RangeSet operator-(const RangeSet &Other) const;
  RangeSet &operator|=(const RangeSet &Other);
  RangeSet &operator-=(const RangeSet &Other);
  bool operator==(const RangeSet &) const = default;

  /// The same bytes, with evenly spaced ranges of one size in one box.
  std::vector<Box> boxes() const;

private:
  /// Not empty, in order, and with a gap between each two.
  std::vector<Range> Ranges;
};

} // namespace accel::runtime

#endif
