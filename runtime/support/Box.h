// Ranges and boxes of bytes. A box is a strided set, such as a block of a
// matrix: what a region or a section covers of an array.

#ifndef ACCEL_RUNTIME_SUPPORT_BOX_H
#define ACCEL_RUNTIME_SUPPORT_BOX_H

#include "accel/abi.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace accel::runtime {

/// A host or device address. Arithmetic wraps, so it can also hold a
/// difference.
using Address = uintptr_t;

inline Address addressOf(const void *Pointer) {
  return reinterpret_cast<Address>(Pointer);
}

inline std::byte *pointerTo(Address Where) {
  return reinterpret_cast<std::byte *>(Where); // NOLINT(*-no-int-to-ptr)
}

/// The bytes [Begin, End).
struct Range {
  Address Begin = 0;
  Address End = 0;

  bool empty() const { return Begin >= End; }
  size_t size() const { return End - Begin; }
  bool contains(Range Other) const {
    return Begin <= Other.Begin && Other.End <= End;
  }
  Range operator&(Range Other) const {
    return {std::max(Begin, Other.Begin), std::min(End, Other.End)};
  }
  bool operator==(const Range &) const = default;
};

/// Runs of Bytes bytes, the first at Start, repeated along each dimension.
class Box {
public:
  struct Dimension {
    int64_t Count = 1;
    int64_t Stride = 0;
    bool operator==(const Dimension &) const = default;
  };

  Box() = default;
  Box(Range Whole) : Start(Whole.Begin), Bytes(Whole.size()) {}
  /// Folds together whatever is contiguous, and orders the rest by stride.
  Box(Address Start, int64_t Bytes, std::vector<Dimension> Repeats);
  Box(const accel_array &Array, const accel_box &Part, int64_t Rank);

  bool empty() const { return Bytes == 0; }
  size_t runBytes() const { return Bytes; }
  size_t runs() const;
  size_t size() const { return runs() * Bytes; }
  /// From the first byte to the last.
  Range hull() const;
  /// Whether it starts below address 0, as p[i - 1] does for a null p.
  bool wraps() const { return !empty() && hull().empty(); }
  /// The innermost dimension: the rows of a two-dimensional copy.
  Dimension rows() const {
    return Dimensions.empty() ? Dimension{1, int64_t(Bytes)}
                              : Dimensions.back();
  }

  /// The dimension around that.
  Dimension planes() const {
    return Dimensions.size() < 2 ? Dimension() : Dimensions.end()[-2];
  }

  /// Calls Visit with the address at which each group of rows() starts.
  template <typename Visitor> void forEachSlab(Visitor Visit) const {
    if (!empty())
      visitSlabs(0, Start, Visit);
  }

  template <typename Visitor> void forEachRun(Visitor Visit) const {
    Dimension Rows = rows();
    forEachSlab([&](Address Row) {
      for (int64_t I = 0; I < Rows.Count; ++I, Row += Rows.Stride)
        Visit(Range{Row, Row + Bytes});
    });
  }

  /// False only if the two certainly share no byte. It takes constant time.
  bool mayOverlap(const Box &Other) const;

  Box shifted(Address By) const {
    Box Result = *this;
    Result.Start += By;
    return Result;
  }

  /// This box with the gaps between its rows filled in, if they are at most Gap
  /// bytes.
  Box bridged(size_t Gap) const;

  bool operator==(const Box &) const = default;

private:
  template <typename Visitor>
  void visitSlabs(size_t Depth, Address From, Visitor &Visit) const {
    if (Depth + 1 >= Dimensions.size())
      return Visit(From);
    for (int64_t I = 0; I < Dimensions[Depth].Count; ++I)
      visitSlabs(Depth + 1, From + I * Dimensions[Depth].Stride, Visit);
  }

  size_t widthModulo(int64_t Period) const;

  Address Start = 0;
  size_t Bytes = 0;
  std::vector<Dimension> Dimensions;
};

/// The same as Box(Array, Part, Rank).hull(), without allocating.
inline Range hullOf(const accel_array &Array, const accel_box &Part,
                    int64_t Rank) {
  if (Part.bytes <= 0)
    return {};
  Address Start = addressOf(Array.base) + Part.offset;
  Range Hull = {Start, Start + Part.bytes};
  for (int64_t D = 0; D < Rank; ++D) {
    if (Part.counts[D] <= 0)
      return {};
    int64_t Reach = (Part.counts[D] - 1) * Array.strides[D];
    (Reach < 0 ? Hull.Begin : Hull.End) += Reach;
  }
  return Hull;
}

} // namespace accel::runtime

#endif
