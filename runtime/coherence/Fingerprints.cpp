// Hashes stale host memory, page by page, to detect writes to it.

#include "coherence/Fingerprints.h"

#include "cpu/WorkerPool.h"

#include <functional>
#include <string_view>

namespace accel::runtime {

std::vector<size_t> Fingerprints::pagesOf(const RangeSet &Part) const {
  std::vector<size_t> Pages;
  for (Range Run : Part)
    for (size_t Index = (Run.Begin - Span.Begin) / PageBytes;
         Index <= (Run.End - 1 - Span.Begin) / PageBytes; ++Index)
      if (Pages.empty() || Pages.back() != Index)
        Pages.push_back(Index);
  return Pages;
}

Range Fingerprints::page(size_t Index) const {
  return {Span.Begin + Index * PageBytes, Span.Begin + (Index + 1) * PageBytes};
}

RangeSet Fingerprints::pagesAround(const RangeSet &Part) const {
  RangeSet Whole;
  for (size_t Index : pagesOf(Part))
    Whole.append(page(Index));
  return Whole;
}

size_t Fingerprints::hash(size_t Index) const {
  size_t Hash = 0;
  for (Range Run : Bytes.meeting(page(Index))) {
    Run = Run & page(Index);
    Hash =
        31 * Hash +
        std::hash<std::string_view>()(
            {reinterpret_cast<const char *>(pointerTo(Run.Begin)), Run.size()});
  }
  return Hash;
}

bool Fingerprints::check(const RangeSet &Part) {
  RangeSet Changed;
  for (size_t Index : pagesOf(Bytes & Part))
    if (hash(Index) != Hashes[Index])
      Changed.append(page(Index));
  Bytes -= Changed;
  return !Changed.empty();
}

void Fingerprints::rehash(const RangeSet &Part) {
  constexpr size_t PagesWorthSharing = 256;
  std::vector<size_t> Pages = pagesOf(Part);
  auto Run = [&](uint64_t Begin, uint64_t End) {
    for (size_t Index : std::span(Pages).subspan(Begin, End - Begin))
      Hashes[Index] = hash(Index);
  };
  if (Pages.size() < PagesWorthSharing)
    Run(0, Pages.size());
  else
    parallelFor(Pages.size(), Run);
}

void Fingerprints::add(const RangeSet &Part) {
  RangeSet New = Part - Bytes;
  Hashes.resize(Span.size() / PageBytes + 1);
  Bytes |= New;
  rehash(New);
}

void Fingerprints::remove(const RangeSet &Part) {
  RangeSet Old = Bytes & Part;
  Bytes -= Old;
  rehash(Old);
}

} // namespace accel::runtime
