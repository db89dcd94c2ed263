// A mapping: host memory that a data directive has named, and the record of
// where each of its bytes is current.

#ifndef ACCEL_RUNTIME_COHERENCE_MAPPING_H
#define ACCEL_RUNTIME_COHERENCE_MAPPING_H

#include "coherence/Fingerprints.h"
#include "cpu/BoxCopy.h"
#include "device/Device.h"
#include "support/RangeSet.h"

#include <span>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace accel::runtime {

/// Bytes that have been downloaded to a temporary buffer. Their places in host
/// memory may be read-only, or hold writes that await an `update to`.
struct StagedBytes {
  RangeSet Bytes;
  std::vector<std::pair<Box, Packed>> Pieces;

  /// Stores them at their host addresses, skipping runs that are already equal.
  void store() const;
};

/// One span of host memory, with a device buffer once a region has needed it.
/// It usually holds one section, and more if sections overlap or interleave.
///
/// Each byte is current on the host alone, on both sides, or on the device
/// alone. Nothing moves until someone needs a byte where it is not current.
/// Callers hold lockDevices().
class Mapping {
public:
  Mapping(Range Span, std::string Name, size_t ElementBytes);

  Range span() const { return Span; }
  const char *name() const { return Name.c_str(); }
  /// The bytes that are mapped.
  const RangeSet &extent() const { return Extent; }
  bool covers(const Box &Shape) const;

  // ---- Reference counts ----

  /// Action, here and below, is an accel_data_action with its modifiers.
  void enter(const RangeSet &Section, int64_t Action);
  /// Drops a reference. If it was the last, ACCEL_DATA_EXIT_FROM fetches the
  /// section.
  void exit(const RangeSet &Section, int64_t Action, const accel_site &Site);
  /// The oldest section that holds this byte, if any does.
  const RangeSet *sectionAt(Address Byte);
  /// Takes Memory out of every section, with nothing copied back.
  void forget(Range Memory);
  /// Takes over the data of mappings within this one's span by copying it on
  /// their device. Does nothing unless they are all on one device that has
  /// room.
  void copyOnDevice(std::span<const std::shared_ptr<Mapping>> Others);
  /// Takes over the sections of a mapping that lies within this one's span, and
  /// downloads its data to Into.
  void absorb(Mapping &Other, StagedBytes &Into, const accel_site &Site);

  // ---- The device's side ----

  Device *home() const { return Buffer.home(); }
  const DeviceBuffer &buffer() const { return Buffer; }
  /// What to add to a host address to get the device's.
  Address shift() const { return Buffer.address() - (Span.Begin & -16); }
  /// Whether a region may use the buffer on this device in place.
  bool mayUseOn(const Device &Target) const {
    return !Borrowers && (!Pins || home() == &Target);
  }
  /// Gives the mapping a buffer on Target. Throws DeviceError.
  void place(Device &Target, const accel_site &Site);
  /// Downloads to Into the bytes of Part that are newer on the device. A fault
  /// ends the program.
  void unload(const RangeSet &Part, StagedBytes &Into,
              const accel_site &Site) const;
  /// Replaces the buffer with a new one on Target, and uploads Staged to it. If
  /// that throws DeviceError, Staged has been stored in host memory instead.
  void moveTo(Device &Target, const StagedBytes &Staged,
              const accel_site &Site);
  /// Makes the mapped part of Window current on the device. Throws DeviceError.
  void send(Range Window, const accel_site &Site);
  /// Records a kernel's writes. If the box has too many runs for a RangeSet,
  /// its hull is recorded, so all of the hull must have been sent.
  void deviceWrote(const Box &Written);

  // ---- The host's side ----

  /// The bytes of a set that are current on the device alone.
  RangeSet newerOnDevice(const RangeSet &Part) const { return Newer & Part; }
  /// The bytes of a set that are current on both sides.
  RangeSet sharedWithDevice(const RangeSet &Part) const {
    return (Valid & Part) - Newer;
  }
  size_t bytesToSend(Range Window) const { return unsent(Window).size(); }
  /// Makes these bytes current on the host. A fault ends the program.
  void fetch(const RangeSet &Part, const accel_site &Site);
  /// Marks the device's copy of these bytes as stale.
  void invalidate(const RangeSet &Part);
  /// Marks as stale on the device all that is current on both sides.
  void forgetCopies() { Valid = Newer; }
  /// If the mapping is pinned, sends what the host has written. Throws
  /// DeviceError.
  void flushIfPinned(const accel_site &Site);

  // ---- Host code that announces its accesses ----

  /// Prepares for a host read or write. After many small accesses it expects
  /// more, and moves more than was asked for. A fault ends the program.
  void follow(const Box &Shape, accel_host_action Action);
  /// Records that uninstrumented code was passed Pointer, and that an
  /// `update to` follows. If the host's byte there is stale, the code is
  /// assumed to have written from Pointer on: a hash would miss a store of the
  /// same values.
  void awaitUpdate(Address Pointer);
  /// Carries out an `update to`.
  void takeHostCopy(const RangeSet &Part);
  /// The largest range around Inner where follow would do nothing.
  Range settledAround(Range Inner, accel_host_action Action) const;

  // ---- Code that may touch any of it ----

  /// Lends the whole mapping to host code: makes all of it current on the host,
  /// until reclaim.
  ///
  /// The fetch overwrites stale host bytes, which may be writes of the user's
  /// that await an `update to`. So they are saved, and reclaim restores them in
  /// each element that the borrower has not changed.
  void lend(const accel_site &Site);
  void reclaim(const accel_site &Site);
  /// Excludes these bytes from reclaim, because an update or a region has named
  /// them since they were lent.
  void settle(const RangeSet &Part) { Lent -= Part; }
  /// Whether just one thread has used the mapping, and it is not this one.
  bool belongsToAnotherThread() const;
  void noteUser();

  // ---- Device pointers ----

  /// Records that the user holds the device's address. Until unpin, the
  /// device's copy is always current. Throws DeviceError.
  void pin(Device &Target, const accel_site &Site);
  void unpin();
  bool isPinned() const { return Pins; }

  /// Frees the buffer. Data that only the device had is lost.
  void abandonDevice();

private:
  struct Section {
    RangeSet Bytes;
    size_t References = 0;
    /// Those of them that are ACCEL_DATA_DYNAMIC.
    size_t Dynamic = 0;

    void drop(int64_t Action);
  };

  /// A box that was newer on the device when it was lent. Displaced has the
  /// host's bytes from before the fetch, and Fetched those from after.
  struct HostSnapshot {
    Box Shape;
    Packed Displaced;
    Packed Fetched;
  };

  std::vector<Section>::iterator sectionAround(const RangeSet &Bytes);
  void trimToSections(const RangeSet &Ended);
  void fetchUnchanged(const RangeSet &Part);
  void gainNewer(const RangeSet &Bytes);
  RangeSet unsent(Range Window) const;
  void downloadOrEnd(const Box &Piece, std::byte *Contents,
                     const accel_site &Site) const;
  void restoreDeviceCopy(const HostSnapshot &Snapshot, const accel_site &Site);

  Range Span;
  std::string Name;
  size_t ElementBytes;
  std::vector<Section> Sections;
  RangeSet Extent;
  /// The bytes to copy back for the directive that is being left. They
  /// accumulate over its items, which may alias: the item that drops the last
  /// reference need not be the one with `from`.
  RangeSet Wanted;
  std::string WantedInFile;
  int64_t WantedAtLine = 0;

  DeviceBuffer Buffer;
  /// Valid is current on the device. Newer is the part of it that is stale on
  /// the host.
  RangeSet Valid, Newer;
  /// The last box written, while all of it is in Newer. This is a shortcut for
  /// time loops, which write the same box in every step.
  Box LastWritten;
  /// The part of Newer that nothing has written on the host.
  Fingerprints Unchanged;
  /// Bytes that are not fetched automatically until the next `update to` or
  /// region; see awaitUpdate.
  Range Awaited;
  /// The number of small host accesses that have needed work since the last
  /// region.
  size_t ReadMisses = 0, WriteMisses = 0;

  unsigned Borrowers = 0;
  std::vector<HostSnapshot> Snapshots;
  RangeSet Lent;
  /// The only thread that has used the mapping; the null id once a second has.
  std::thread::id OnlyUser = std::this_thread::get_id();
  unsigned Pins = 0;
  /// Whether the mapping has ever been pinned. If so, Newer may include bytes
  /// that nobody has written.
  bool WasPinned = false;
};

} // namespace accel::runtime

#endif
