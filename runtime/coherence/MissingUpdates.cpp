// ACCEL_VERIFY: finds missing `update` directives.
//
// An `update to` is missing if the device's copy counts as current, but differs
// from the host's. An `update from` is missing if a function of another file is
// passed a pointer to bytes that only the device would have, and runs no
// region. That function may have only written them, so the report waits to see
// whether an `update to` follows.

#include "coherence/MissingUpdates.h"

#include "coherence/HostAccess.h"
#include "coherence/MappingTable.h"
#include "support/Diagnostics.h"
#include "support/Locks.h"
#include "support/Settings.h"

#include <cstdlib>
#include <cstring>
#include <fmt/format.h>
#include <map>
#include <optional>
#include <set>

namespace accel::runtime {

namespace {

/// A source location that owns its file name, since the library may be
/// unloaded.
struct Line {
  std::string File;
  int64_t Number = 0;

  accel_site site() const { return {ACCEL_ABI_VERSION, File.c_str(), Number}; }
  auto operator<=>(const Line &) const = default;
};

/// A call of uninstrumented code that was passed a pointer into a mapping.
struct Handover {
  Line Where;
  std::string Callee;
  Address Pointer = 0;
};

struct Ledger {
  std::string Array;
  /// What only the device would have, and the last region to write there.
  RangeSet Unfetched;
  Line Writer;
  /// Since the last region: the latest call, and all calls that were passed
  /// unfetched bytes.
  std::optional<Handover> Latest;
  std::map<Line, Handover> Suspects;
};

} // namespace

static void report(const Line &Where, const std::string &Text) {
  static auto &Reported = *new std::set<Line>;
  if (settings().Strict)
    fatal(Where.site(), "verify: " + Text);
  if (Reported.insert(Where).second)
    note(Where.site(), "verify: " + Text);
}

static void reportSuspects(Ledger &Kept) {
  for (const auto &[Where, Call] : std::exchange(Kept.Suspects, {}))
    report(Where, fmt::format("'{}' is handed '{}', which the region at {}:{} "
                              "has left on the device; add 'update from({})' "
                              "before this call",
                              Call.Callee, Kept.Array, Kept.Writer.File,
                              Kept.Writer.Number, Kept.Array));
}

static std::map<const Mapping *, Ledger> &ledgers() {
  static auto *Instance = [] {
    std::atexit([] {
      auto Lock = lockDevices();
      for (auto &[Mapped, Kept] : ledgers())
        reportSuspects(Kept);
    });
    return new std::map<const Mapping *, Ledger>;
  }();
  return *Instance;
}

/// Whether any byte of Part that counts as current on both sides differs
/// between them.
static bool isOutOfDate(const Mapping &Mapped, const Box &Part,
                        const accel_site &Site) {
  return std::ranges::any_of(
      Mapped.sharedWithDevice(RangeSet::around(Part)).boxes(),
      [&](const Box &Piece) {
        Packed Copy = roomFor(Piece);
        download(*Mapped.home(), Piece, Mapped.shift(), {Site, Mapped.name()},
                 Copy.get());
        return std::memcmp(Copy.get(), gather(Piece).get(), Piece.size()) != 0;
      });
}

void checkForMissingUpdates(Mapping &Mapped, const Footprint &Array,
                            const accel_site &Region) {
  Ledger &Kept = ledgers()[&Mapped];
  std::optional<Handover> Call = std::exchange(Kept.Latest, {});
  if (!Mapped.isPinned() && isOutOfDate(Mapped, Array.LiveIn, Region)) {
    Kept.Suspects.clear();
    Line Here = {Region.file, Region.line};
    report(Call ? Call->Where : Here,
           fmt::format(
               "{} has changed '{}' on the host; add 'update to({})' before "
               "the region at {}:{}",
               Call ? "'" + Call->Callee + "'" : "unseen code", Mapped.name(),
               Mapped.name(), Region.file, Region.line));
  }
  reportSuspects(Kept);
}

void noteResults(Mapping &Mapped, const RangeSet &Bytes,
                 const accel_site &Region) {
  Ledger &Kept = ledgers()[&Mapped];
  Kept.Array = Mapped.name();
  Kept.Unfetched |= Bytes;
  Kept.Writer = {Region.file, Region.line};
}

void noteUpdate(Mapping &Mapped, const RangeSet &Bytes, bool ToDevice) {
  Ledger &Kept = ledgers()[&Mapped];
  Kept.Unfetched -= Bytes;
  if (ToDevice)
    std::erase_if(Kept.Suspects, [&](const auto &Entry) {
      Address Pointer = Entry.second.Pointer;
      return Bytes.contains(Range{Pointer, Pointer + 1});
    });
}

void noteEnd(Mapping &Mapped) {
  if (auto Ended = ledgers().extract(&Mapped))
    reportSuspects(Ended.mapped());
}

void noteHandover(Mapping &Mapped, Address Pointer, const char *Callee,
                  const accel_site &Call) {
  Ledger &Kept = ledgers()[&Mapped];
  Kept.Latest = {{Call.file, Call.line}, Callee, Pointer};
  if (Kept.Unfetched.contains(Range{Pointer, Pointer + 1}))
    Kept.Suspects.emplace(Kept.Latest->Where, *Kept.Latest);
}

} // namespace accel::runtime
