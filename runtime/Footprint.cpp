// What one run of a region does to each of its arrays.

#include "Footprint.h"

#include "Device.h"

#include "Diagnostics.h"

namespace accel::runtime {

bool Footprint::isIn(Device &Owner) const {
  return !Touched.empty() &&
         std::ranges::any_of(probesOf(Touched.hull(), Base),
                             [&](Address Each) { return Owner.owns(Each); });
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

std::optional<std::string> findOverlap(const accel_request &Request,
                                       int64_t Flags) {
  const accel_array_info *Infos = Request.region->arrays;
  int64_t Count = Request.region->array_count;
  for (int64_t I = 0; I < Count; ++I) {
    const accel_array &Writer = Request.arrays[I];
    Range Written = reachOf(Writer, Writer.written, Infos[I].rank);
    for (int64_t J = 0; J < Count && !Written.empty(); ++J) {
      const accel_array &Other = Request.arrays[J];
      if (J != I && (Infos[J].flags & Flags) == Flags &&
          !(Written & reachOf(Other, Other.touched, Infos[J].rank)).empty() &&
          Box(Writer, Writer.written, Infos[I].rank)
              .mayOverlap(Box(Other, Other.touched, Infos[J].rank)))
        return format("'%s' is written and overlaps '%s'", Infos[I].name,
                      Infos[J].name);
    }
  }
  return std::nullopt;
}

} // namespace accel::runtime
