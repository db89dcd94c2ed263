// Tracks where each byte of a mapping is current, and moves it on demand.

#include "coherence/Mapping.h"

#include "coherence/HostAccess.h"
#include "coherence/MappingTable.h"
#include "cpu/WorkerPool.h"
#include "device/Faults.h"
#include "support/Diagnostics.h"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>
#include <utility>

namespace accel::runtime {

/// A section that names a whole array has the array as its one element. Larger
/// elements than this are therefore compared byte by byte.
static constexpr size_t LargestElement = 16;

void StagedBytes::store() const {
  for (const auto &[Shape, Contents] : Pieces) {
    const std::byte *From = Contents.get();
    Shape.forEachRun([&](Range Run) {
      if (std::memcmp(pointerTo(Run.Begin), From, Run.size()) != 0)
        copyBytes(pointerTo(Run.Begin), From, Run.size());
      From += Run.size();
    });
  }
}

Mapping::Mapping(Range Span, std::string Name, size_t ElementBytes)
    : Span(Span), Name(std::move(Name)),
      ElementBytes(ElementBytes <= LargestElement ? ElementBytes : 1),
      Unchanged(Span) {}

bool Mapping::covers(const Box &Shape) const {
  return Extent.contains(Shape.hull()) ||
         (Span.contains(Shape.hull()) && RangeSet::canList(Shape) &&
          Extent.contains(RangeSet(Shape)));
}

/// The oldest section that contains Bytes, so that an exit finds the same
/// section as its enter did.
std::vector<Mapping::Section>::iterator
Mapping::sectionAround(const RangeSet &Bytes) {
  return std::ranges::find_if(Sections, [&](const Section &Live) {
    return Live.Bytes.contains(Bytes);
  });
}

void Mapping::enter(const RangeSet &Bytes, int64_t Action) {
  noteUser();
  Wanted = {};
  auto Present = sectionAround(Bytes);
  if (Present == Sections.end()) {
    Present = Sections.insert(Present, {Bytes});
    Extent |= Bytes;
  }
  ++Present->References;
  Present->Dynamic += (Action & ACCEL_DATA_DYNAMIC) != 0;
}

void Mapping::Section::drop(int64_t Action) {
  const bool IsDynamic = Action & ACCEL_DATA_DYNAMIC;
  const size_t Held = IsDynamic ? Dynamic : References;
  const size_t Dropped = Action & ACCEL_DATA_FINAL ? Held : Held != 0;
  References -= Dropped;
  Dynamic = IsDynamic ? Dynamic - Dropped : std::min(Dynamic, References);
}

void Mapping::exit(const RangeSet &Bytes, int64_t Action,
                   const accel_site &Site) {
  if (WantedAtLine != Site.line || WantedInFile != Site.file)
    Wanted = {};
  if ((Action & ACCEL_DATA_ACTION) == ACCEL_DATA_EXIT_FROM) {
    Wanted |= Bytes;
    WantedInFile = Site.file;
    WantedAtLine = Site.line;
  }
  auto Around = sectionAround(Bytes);
  const Section *Only = Around == Sections.end() ? nullptr : &*Around;
  RangeSet Ended;
  for (Section &Live : Sections) {
    bool IsNamed = Only ? &Live == Only : !(Live.Bytes & Bytes).empty();
    if (IsNamed)
      Live.drop(Action);
    if (!Live.References)
      Ended |= Live.Bytes;
  }
  if (!std::erase_if(Sections,
                     [](const Section &Live) { return !Live.References; }))
    return;
  fetch(Ended & Wanted, Site);
  settle(Ended & Wanted);
  trimToSections(Ended);
}

const RangeSet *Mapping::sectionAt(Address Byte) {
  auto Found = sectionAround(Range{Byte, Byte + 1});
  return Found == Sections.end() ? nullptr : &Found->Bytes;
}

void Mapping::forget(Range Memory) {
  for (Section &Mapped : Sections)
    Mapped.Bytes -= Memory;
  std::erase_if(Sections,
                [](const Section &Mapped) { return Mapped.Bytes.empty(); });
  trimToSections(RangeSet(Extent));
}

/// Forgets the bytes of Ended that no remaining section holds.
void Mapping::trimToSections(const RangeSet &Ended) {
  Extent = {};
  for (const Section &Live : Sections)
    Extent |= Live.Bytes;
  invalidate(Ended - Extent);
  settle(Ended - Extent);
}

void Mapping::copyOnDevice(std::span<const std::shared_ptr<Mapping>> Others) {
  Device *Home = Others.empty() ? nullptr : Others.front()->home();
  if (!Home || Home->Retired ||
      !std::ranges::all_of(Others, [&](const auto &Other) {
        return Other->home() == Home && !Other->Borrowers && !Other->WasPinned;
      }))
    return;
  try {
    Buffer = DeviceBuffer(*Home, Span.End - (Span.Begin & -16));
    for (const auto &Other : Others)
      if (Range Run = Other->Valid.hull(); !Run.empty())
        Home->copy(Run.Begin + shift(), Run.Begin + Other->shift(), Run.size());
  } catch (const DeviceError &Error) {
    Buffer = {};
    // Going through host memory needs less room on the device.
    if (Error.Affects != DeviceError::Scope::Run)
      throw;
    return;
  }
  for (const auto &Other : Others) {
    Other->Unchanged.check(Other->Span);
    Valid |= Other->Valid;
    Newer |= Other->Newer;
    Unchanged.add(Other->Unchanged.bytes());
    Other->abandonDevice();
  }
}

void Mapping::absorb(Mapping &Other, StagedBytes &Into,
                     const accel_site &Site) {
  if (Other.Pins)
    fatal(Site,
          fmt::format("this section reaches outside the mapping of '{}', "
                      "which cannot move while its device pointer is in use",
                      Other.name()));
  Other.unload(Other.Span, Into, Site);
  Other.abandonDevice();
  Sections.insert(Sections.end(), Other.Sections.begin(), Other.Sections.end());
  Extent |= Other.Extent;
  WasPinned |= Other.WasPinned;
  if (Other.OnlyUser != OnlyUser)
    OnlyUser = {};
}

void Mapping::place(Device &Target, const accel_site &Site) {
  noteUser();
  if (home() == &Target)
    return;
  StagedBytes Staged;
  unload(Span, Staged, Site);
  moveTo(Target, Staged, Site);
}

void Mapping::downloadOrEnd(const Box &Piece, std::byte *Contents,
                            const accel_site &Site) const {
  try {
    download(*home(), Piece, shift(), {Site, name()}, Contents);
  } catch (const DeviceError &Error) {
    reportLoss(Site, name(), Error);
  }
}

void Mapping::unload(const RangeSet &Part, StagedBytes &Into,
                     const accel_site &Site) const {
  RangeSet Stale = Newer & Part;
  for (const Box &Piece : Stale.boxes()) {
    Into.Pieces.emplace_back(Piece, roomFor(Piece));
    downloadOrEnd(Piece, Into.Pieces.back().second.get(), Site);
  }
  Into.Bytes |= Stale;
}

void Mapping::moveTo(Device &Target, const StagedBytes &Staged,
                     const accel_site &Site) {
  abandonDevice();
  try {
    Buffer = DeviceBuffer(Target, Span.End - (Span.Begin & -16));
    noteOnDevice(*this, true);
    for (const auto &[Shape, Contents] : Staged.Pieces)
      upload(Target, Shape, shift(), {Site, name()}, Contents.get());
  } catch (const DeviceError &) {
    Staged.store();
    throw;
  }
  gainNewer(Staged.Bytes);
}

void Mapping::abandonDevice() {
  if (!home())
    return;
  invalidate(Span);
  Buffer = {};
  Snapshots.clear();
  Lent = {};
  Borrowers = Pins = 0;
  noteOnDevice(*this, false);
}

RangeSet Mapping::unsent(Range Window) const {
  return Valid.contains(Window) ? RangeSet() : (Extent & Window) - Valid;
}

void Mapping::send(Range Window, const accel_site &Site) {
  RangeSet Missing = unsent(Window);
  for (const Box &Piece : Missing.boxes())
    upload(*home(), Piece, shift(), {Site, name()});
  Valid |= Missing;
  ReadMisses = WriteMisses = 0;
  Awaited = {};
  noteDeviceUse();
}

void Mapping::gainNewer(const RangeSet &Bytes) {
  Valid |= Bytes;
  Newer |= Bytes;
  Unchanged.add(Bytes);
  noteDeviceUse();
}

void Mapping::deviceWrote(const Box &Written) {
  Awaited = {};
  if (Written.empty() || Written == LastWritten)
    return;
  gainNewer(RangeSet::around(Written) & Extent);
  LastWritten = Written;
}

void Mapping::fetch(const RangeSet &Part, const accel_site &Site) {
  RangeSet Stale = Newer & Part;
  if (Stale.empty())
    return;
  if (WasPinned) {
    StagedBytes Staged;
    unload(Stale, Staged, Site);
    Staged.store();
  } else {
    for (const Box &Piece : Stale.boxes())
      downloadOrEnd(Piece, nullptr, Site);
  }
  if (Pins)
    return;
  Newer -= Stale;
  Unchanged.remove(Stale);
  LastWritten = {};
}

void Mapping::fetchUnchanged(const RangeSet &Part) {
  if (Unchanged.check(Part))
    LastWritten = {};
  fetch((Unchanged.bytes() & Part) - Awaited, NoSite);
}

void Mapping::follow(const Box &Shape, accel_host_action Action) {
  Range Hull = Shape.hull();
  if (!settledAround(Hull, Action).empty())
    return;
  RangeSet Bytes = RangeSet(Shape) & Span;
  bool Reads = Action == ACCEL_HOST_READ || Action == ACCEL_HOST_MODIFY;
  if (Reads && !(Unchanged.bytes() & Bytes).empty()) {
    // The latency of a copy is that of moving some 100 KB. So after the first
    // few misses, each one prefetches twice as far ahead and behind as the
    // last.
    constexpr size_t Probes = 4, FirstReach = 32 << 10, MostDoublings = 30;
    RangeSet Wanted = Bytes;
    if (++ReadMisses > Probes) {
      size_t Reach = FirstReach << std::min(ReadMisses - Probes, MostDoublings);
      Wanted =
          Range{Hull.Begin - std::min(Reach, Hull.Begin), Hull.End + Reach};
    }
    fetchUnchanged(Wanted);
  }
  if (Action == ACCEL_HOST_READ || (Valid & Bytes).empty())
    return;

  // Once scattered stores have cost as much as a round trip of the whole
  // mapping, fetch all of it and invalidate the device's copy.
  constexpr size_t SmallStore = 256, FreeMisses = 4096, BytesPerMiss = 8192;
  if (Shape.size() < SmallStore &&
      ++WriteMisses > FreeMisses + Span.size() / BytesPerMiss) {
    fetchUnchanged(Span);
    forgetCopies();
  }
  // The store is about to change these pages, so check them first. Of a
  // contiguous store, only the first and last page can have stale bytes left.
  if (Action != ACCEL_HOST_WROTE) {
    Unchanged.check(Shape.runs() > 1 ? Bytes
                                     : Range{Hull.Begin, Hull.Begin + 1});
    Unchanged.check(Range{Hull.End - 1, Hull.End});
  }
  invalidate(Bytes);
}

void Mapping::awaitUpdate(Address Pointer) {
  if (Newer.contains(Range{Pointer, Pointer + 1}))
    Awaited = {Awaited.empty() ? Pointer : std::min(Pointer, Awaited.Begin),
               Span.End};
}

void Mapping::takeHostCopy(const RangeSet &Part) {
  invalidate(Part);
  Awaited = {};
  // The update explains why these pages changed, so their other stale bytes may
  // be fetched automatically again.
  RangeSet Restored =
      (Newer & Unchanged.pagesAround(Part & Span)) - Unchanged.bytes();
  if (!Restored.empty())
    gainNewer(Restored);
}

Range Mapping::settledAround(Range Inner, accel_host_action Action) const {
  // While the user holds the device's address, updates are the user's job.
  if (Pins)
    return {0, UINTPTR_MAX};
  return (Action == ACCEL_HOST_READ ? Unchanged.bytes() : Valid)
      .gapAround(Inner);
}

void Mapping::invalidate(const RangeSet &Part) {
  Valid -= Part;
  Newer -= Part;
  Unchanged.remove(Part);
  LastWritten = {};
}

void Mapping::flushIfPinned(const accel_site &Site) {
  if (!Pins || Borrowers || isInsideOriginalCode())
    return;
  send(Span, Site);
  Newer = Valid;
  // MPI, for one, does not wait for our stream.
  home()->synchronize();
}

void Mapping::pin(Device &Target, const accel_site &Site) {
  place(Target, Site);
  send(Span, Site);
  Target.synchronize();
  Newer = Valid;
  Lent = {};
  ++Pins;
  WasPinned = true;
}

void Mapping::unpin() {
  if (--Pins)
    return;
  Unchanged.remove(Span);
  gainNewer(Newer);
}

void Mapping::lend(const accel_site &Site) {
  if (Borrowers++ == 0) {
    Lent = Newer;
    for (const Box &Piece : Lent.boxes())
      Snapshots.push_back({Piece, gather(Piece)});
  }
  fetch(Span, Site);
  invalidate(Span);
  for (HostSnapshot &Snapshot : Snapshots)
    if (!Snapshot.Fetched)
      Snapshot.Fetched = gather(Snapshot.Shape);
}

/// Makes the device's copy of a lent box the current one again: uploads what
/// the borrower changed, and puts the displaced host bytes back elsewhere.
/// Settled bytes may be in use by another thread, and are not touched.
void Mapping::restoreDeviceCopy(const HostSnapshot &Snapshot,
                                const accel_site &Site) {
  RangeSet Owed = RangeSet(Snapshot.Shape) & Lent, Changed;
  auto ForEachOwed = [&](auto Visit) {
    size_t RunOffset = 0;
    Snapshot.Shape.forEachRun([&](Range Run) {
      RangeSet Parts = Owed & Run;
      for (Range Part : Parts)
        Visit(Part, RunOffset + (Part.Begin - Run.Begin));
      RunOffset += Run.size();
    });
  };
  auto IsAsLent = [&](Range Part, size_t Offset) {
    return std::memcmp(pointerTo(Part.Begin), &Snapshot.Fetched[Offset],
                       Part.size()) == 0;
  };

  ForEachOwed([&](Range Part, size_t Offset) {
    if (!IsAsLent(Part, Offset))
      Changed.append(Part);
  });
  for (const Box &Piece : Changed.boxes())
    upload(*home(), Piece, shift(), {Site, name()});

  ForEachOwed([&](Range Part, size_t Offset) {
    size_t Step = Changed.contains(Part) ? ElementBytes : Span.size();
    for (Address At = Part.Begin; At < Part.End;) {
      Range Piece = {At,
                     std::min(At + Step - (At - Span.Begin) % Step, Part.End)};
      if (IsAsLent(Piece, Offset) &&
          std::memcmp(pointerTo(At), &Snapshot.Displaced[Offset],
                      Piece.size()) != 0)
        std::memcpy(pointerTo(At), &Snapshot.Displaced[Offset], Piece.size());
      At = Piece.End;
      Offset += Piece.size();
    }
  });
  gainNewer(Owed);
}

void Mapping::reclaim(const accel_site &Site) {
  // Abandoning the buffer has already ended the loan.
  if (!Borrowers)
    return;
  if (--Borrowers)
    return;
  try {
    for (const HostSnapshot &Snapshot : Snapshots)
      restoreDeviceCopy(Snapshot, Site);
  } catch (const DeviceError &Error) {
    // What was not restored stays current on the host.
    home()->Retired = true;
    tolerateFault(Site, settings().Device, Error);
  }
  Snapshots.clear();
  Lent = {};
  flushIfPinned(Site);
}

bool Mapping::belongsToAnotherThread() const {
  return OnlyUser != std::thread::id() &&
         OnlyUser != std::this_thread::get_id();
}

void Mapping::noteUser() {
  if (OnlyUser != std::this_thread::get_id())
    OnlyUser = {};
}

} // namespace accel::runtime
