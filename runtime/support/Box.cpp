// Strided sets of bytes.

#include "support/Box.h"

#include <functional>

namespace accel::runtime {

Box::Box(Address First, int64_t RunBytes, std::vector<Dimension> Repeats) {
  auto IsEmpty = [](Dimension Dim) { return Dim.Count <= 0; };
  if (RunBytes <= 0 || std::ranges::any_of(Repeats, IsEmpty))
    return;
  Start = First;
  Bytes = RunBytes;
  for (Dimension &Dim : Repeats)
    if (Dim.Stride < 0) {
      Start += (Dim.Count - 1) * Dim.Stride;
      Dim.Stride = -Dim.Stride;
    }
  std::ranges::sort(Repeats, std::less(), &Dimension::Stride);
  for (Dimension Dim : Repeats) {
    if (Dim.Count == 1)
      continue;
    if (Dimensions.empty() && size_t(Dim.Stride) <= Bytes)
      Bytes += (Dim.Count - 1) * Dim.Stride;
    else if (!Dimensions.empty() &&
             Dim.Stride == Dimensions.back().Count * Dimensions.back().Stride)
      Dimensions.back().Count *= Dim.Count;
    else
      Dimensions.push_back(Dim);
  }
  std::ranges::reverse(Dimensions);
}

Box::Box(const accel_array &Array, const accel_box &Part, int64_t Rank) {
  if (Part.bytes <= 0)
    return;
  std::vector<Dimension> Repeats(Rank);
  for (int64_t D = 0; D < Rank; ++D)
    Repeats[D] = {Part.counts[D], Array.strides[D]};
  *this =
      Box(addressOf(Array.base) + Part.offset, Part.bytes, std::move(Repeats));
}

size_t Box::runs() const {
  size_t Runs = empty() ? 0 : 1;
  for (Dimension Dim : Dimensions)
    Runs *= Dim.Count;
  return Runs;
}

Range Box::hull() const {
  Range Hull = {Start, Start + Bytes};
  for (Dimension Dim : Dimensions)
    Hull.End += (Dim.Count - 1) * Dim.Stride;
  return Hull;
}

/// How far past Start the box reaches, when addresses count modulo Period.
size_t Box::widthModulo(int64_t Period) const {
  size_t Width = Bytes;
  for (Dimension Dim : Dimensions)
    Width += (Dim.Count - 1) * (Dim.Stride % Period);
  return Width;
}

bool Box::mayOverlap(const Box &Other) const {
  if (wraps() || Other.wraps())
    return !empty() && !Other.empty();
  if ((hull() & Other.hull()).empty())
    return false;
  const Box &Low = Start <= Other.Start ? *this : Other;
  const Box &High = Start <= Other.Start ? Other : *this;
  // Two blocks of one matrix, or two fields of an array of structs, are
  // disjoint modulo a stride although their hulls overlap.
  auto Separates = [&](Dimension Dim) {
    size_t Distance = (High.Start - Low.Start) % Dim.Stride;
    return Low.widthModulo(Dim.Stride) <= Distance &&
           Distance + High.widthModulo(Dim.Stride) <= size_t(Dim.Stride);
  };
  return std::ranges::none_of(Dimensions, Separates) &&
         std::ranges::none_of(Other.Dimensions, Separates);
}

Box Box::bridged(size_t Gap) const {
  if (Dimensions.empty() || Dimensions.back().Stride - Bytes > Gap)
    return *this;
  auto [Count, Stride] = Dimensions.back();
  return Box(Start, (Count - 1) * Stride + int64_t(Bytes),
             {Dimensions.begin(), Dimensions.end() - 1});
}

} // namespace accel::runtime
