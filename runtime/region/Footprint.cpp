// What one run of a region does to each of its arrays.

#include "region/Footprint.h"

#include "device/Device.h"

#include "support/Diagnostics.h"

#include <fmt/format.h>

namespace accel::runtime {

bool Footprint::isIn(Device &Owner) const {
  return !Touched.empty() &&
         std::ranges::any_of(probesOf(Touched.hull(), Base),
                             [&](Address Probe) { return Owner.owns(Probe); });
}

std::vector<Footprint> footprintsOf(const accel_request &Request) {
  std::vector<Footprint> All;
  All.reserve(Request.region->array_count);
  for (int64_t I = 0; I < Request.region->array_count; ++I) {
    const accel_array_info &Info = Request.region->arrays[I];
    const accel_array &Array = Request.arrays[I];
    Box Touched(Array, Array.touched, Info.rank);
    Box LiveIn = Info.flags & ACCEL_ARRAY_HOST_ONLY
                     ? Touched
                     : Box(Array, Array.live_in, Info.rank);
    All.push_back({&Info, addressOf(Array.base), std::move(Touched),
                   std::move(LiveIn), Box(Array, Array.written, Info.rank),
                   Array.writes_all != 0, Array.readable != 0});
  }
  return All;
}

/// The hull, without any part of it that lies below address 0.
static Range reachOf(const accel_array &Array, const accel_box &Part,
                     int64_t Rank) {
  Range Hull = hullOf(Array, Part, Rank);
  return Hull.Begin > Hull.End ? Range{0, Hull.End} : Hull;
}

/// Whether Test(I, J) holds for any two arrays where the written hull of I
/// overlaps the touched hull of J.
template <typename Predicate>
static bool anyMeetingHulls(const accel_request &Request, Predicate Test) {
  const accel_array_info *Infos = Request.region->arrays;
  int64_t Count = Request.region->array_count;
  for (int64_t I = 0; I < Count; ++I) {
    const accel_array &Writer = Request.arrays[I];
    Range Written = reachOf(Writer, Writer.written, Infos[I].rank);
    for (int64_t J = 0; J < Count && !Written.empty(); ++J) {
      const accel_array &Other = Request.arrays[J];
      if (J != I &&
          !(Written & reachOf(Other, Other.touched, Infos[J].rank)).empty() &&
          Test(I, J))
        return true;
    }
  }
  return false;
}

bool doHullsOverlap(const accel_request &Request) {
  return anyMeetingHulls(Request, [](int64_t, int64_t) { return true; });
}

std::optional<std::string> findOverlap(const accel_request &Request,
                                       int64_t Flags) {
  const accel_array_info *Infos = Request.region->arrays;
  std::optional<std::string> Found;
  anyMeetingHulls(Request, [&](int64_t I, int64_t J) {
    const accel_array &Writer = Request.arrays[I], &Other = Request.arrays[J];
    if ((Infos[J].flags & Flags) == Flags &&
        Box(Writer, Writer.written, Infos[I].rank)
            .mayOverlap(Box(Other, Other.touched, Infos[J].rank)))
      Found = fmt::format("'{}' is written and overlaps '{}'", Infos[I].name,
                          Infos[J].name);
    return Found.has_value();
  });
  return Found;
}

} // namespace accel::runtime
