// Arbitrary sets of bytes, as sorted ranges.

#include "support/RangeSet.h"

#include <algorithm>
#include <iterator>

namespace accel::runtime {

RangeSet::RangeSet(const Box &Shape) {
  std::vector<Range> Runs;
  Runs.reserve(Shape.runs());
  Shape.forEachRun([&](Range Run) { Runs.push_back(Run); });
  if (!std::ranges::is_sorted(Runs, {}, &Range::Begin))
    std::ranges::sort(Runs, {}, &Range::Begin);
  for (Range Run : Runs)
    append(Run);
}

size_t RangeSet::size() const {
  size_t Bytes = 0;
  for (Range Run : Ranges)
    Bytes += Run.size();
  return Bytes;
}

Range RangeSet::hull() const {
  return empty() ? Range() : Range{Ranges.front().Begin, Ranges.back().End};
}

std::span<const Range> RangeSet::meeting(Range Window) const {
  auto First = std::ranges::upper_bound(Ranges, Window.Begin, {}, &Range::End);
  return {First, std::ranges::lower_bound(First, Ranges.end(), Window.End, {},
                                          &Range::Begin)};
}

Range RangeSet::gapAround(Range Inner) const {
  auto Next = std::ranges::upper_bound(Ranges, Inner.Begin, {}, &Range::End);
  Range Gap = {Next == Ranges.begin() ? 0 : std::prev(Next)->End,
               Next == Ranges.end() ? UINTPTR_MAX : Next->Begin};
  return Gap.contains(Inner) ? Gap : Range();
}

bool RangeSet::contains(Range Part) const {
  std::span<const Range> Near = meeting(Part);
  return Part.empty() || (!Near.empty() && Near.front().contains(Part));
}

bool RangeSet::contains(const RangeSet &Other) const {
  return contains(Other.hull()) ||
         std::ranges::all_of(Other, [&](Range Run) { return contains(Run); });
}

void RangeSet::append(Range Next) {
  if (Next.empty())
    return;
  if (empty() || Ranges.back().End < Next.Begin)
    Ranges.push_back(Next);
  else
    Ranges.back().End = std::max(Ranges.back().End, Next.End);
}

RangeSet RangeSet::operator&(const RangeSet &Other) const {
  RangeSet Result;
  for (Range Mine : meeting(Other.hull()))
    for (Range Theirs : Other.meeting(Mine))
      Result.append(Mine & Theirs);
  return Result;
}

RangeSet RangeSet::operator-(const RangeSet &Other) const {
  RangeSet Result;
  for (Range Rest : Ranges) {
    for (Range Hole : Other.meeting(Rest)) {
      Result.append({Rest.Begin, Hole.Begin});
      Rest.Begin = Hole.End;
    }
    Result.append(Rest);
  }
  return Result;
}

RangeSet &RangeSet::operator|=(const RangeSet &Other) {
  if (contains(Other.hull()))
    return *this;
  std::vector<Range> Both;
  std::ranges::merge(Ranges, Other.Ranges, std::back_inserter(Both), {},
                     &Range::Begin, &Range::Begin);
  Ranges.clear();
  for (Range Run : Both)
    append(Run);
  return *this;
}

RangeSet &RangeSet::operator-=(const RangeSet &Other) {
  if (!meeting(Other.hull()).empty())
    *this = *this - Other;
  return *this;
}

/// Joins each run of \p Parts that are alike and evenly spaced into one box.
static std::vector<Box> stack(const std::vector<Box> &Parts) {
  std::vector<Box> Boxes;
  for (size_t I = 0; I < Parts.size();) {
    const Box &First = Parts[I++];
    Box::Dimension Repeat;
    for (; I < Parts.size(); ++I) {
      const Address Step = Parts[I].hull().Begin - Parts[I - 1].hull().Begin;
      if (Parts[I] != Parts[I - 1].shifted(Step) ||
          (Repeat.Count > 1 && int64_t(Step) != Repeat.Stride))
        break;
      Repeat = {Repeat.Count + 1, int64_t(Step)};
    }
    Boxes.push_back(Box(First.hull().Begin, int64_t(First.runBytes()),
                        {Repeat, First.rows()}));
  }
  return Boxes;
}

std::vector<Box> RangeSet::boxes() const {
  // Runs make rows, and those make planes.
  return stack(stack({Ranges.begin(), Ranges.end()}));
}

} // namespace accel::runtime
