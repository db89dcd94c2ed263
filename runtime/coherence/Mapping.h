// Host memory that data directives have mapped, and where it is current.

#ifndef ACCEL_RUNTIME_COHERENCE_MAPPING_H
#define ACCEL_RUNTIME_COHERENCE_MAPPING_H

#include "coherence/Fingerprints.h"
#include "cpu/Packing.h"
#include "device/Device.h"
#include "support/RangeSet.h"

#include <span>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace accel::runtime {

/// Bytes that have been downloaded, but not to their places in host memory.
/// Those may hold writes that wait for an `update to`, or be read-only.
struct StagedBytes {
  RangeSet Bytes;
  std::vector<std::pair<Box, Packed>> Pieces;

  /// Puts them in their places, except for runs that are the same there.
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

  /// Each takes an accel_data_action with its modifiers.
  void enter(const RangeSet &Section, int64_t Action);
  /// Drops a reference. If it was the last, ACCEL_DATA_EXIT_FROM fetches the
  /// section.
  void exit(const RangeSet &Section, int64_t Action, const accel_site &Site);
  /// The oldest section that holds this byte, if any does.
  const RangeSet *sectionAt(Address Byte);
  /// Takes Memory out of every section, with nothing copied back.
  void forget(Range Memory);
  /// Takes over the contents of mappings within its span that are all on one
  /// device, without a detour through the host. It may do nothing.
  void copyOnDevice(std::span<const std::shared_ptr<Mapping>> Others);
  /// Takes over the sections of a mapping that lies within this one's span,
  /// and unloads it.
  void absorb(Mapping &Other, StagedBytes &Into, const accel_site &Site);

  // ---- The device's side ----

  Device *home() const { return Buffer.home(); }
  const DeviceBuffer &buffer() const { return Buffer; }
  /// From a host address to the device's.
  Address shift() const { return Buffer.address() - (Span.Begin & -16); }
  /// Whether a region may use the buffer on this device in place.
  bool mayUseOn(const Device &Target) const {
    return !Borrowers && (!Pins || home() == &Target);
  }
  /// Gives it a buffer there. Throws DeviceError.
  void place(Device &Target, const accel_site &Site);
  /// Adds what is newer on the device within Part, or ends the program.
  void unload(const RangeSet &Part, StagedBytes &Into,
              const accel_site &Site) const;
  /// Trades its buffer for a new one that holds Load. If it throws DeviceError,
  /// Load is in host memory instead.
  void moveTo(Device &Target, const StagedBytes &Staged,
              const accel_site &Site);
  /// Makes the mapped part of Window current on the device. Throws DeviceError.
  void send(Range Window, const accel_site &Site);
  /// If the box is too fine to list, all its hull must have been sent.
  void deviceWrote(const Box &Written);

  // ---- The host's side ----

  /// The bytes of a set that are current on the device alone.
  RangeSet newerOnDevice(const RangeSet &Part) const { return Newer & Part; }
  /// And those that are current on both sides.
  RangeSet sharedWithDevice(const RangeSet &Part) const {
    return (Valid & Part) - Newer;
  }
  size_t bytesToSend(Range Window) const { return unsent(Window).size(); }
  /// Makes these bytes current on the host, or ends the program.
  void fetch(const RangeSet &Part, const accel_site &Site);
  /// Says that the device's copy of these bytes no longer counts.
  void invalidate(const RangeSet &Part);
  /// Says so of all that is not newer there.
  void forgetCopies() { Valid = Newer; }
  /// Under a pin, sends what the host has written. Throws DeviceError.
  void flushIfPinned(const accel_site &Site);

  // ---- Host code that announces its accesses ----

  /// Makes ready for a read or a write, or ends the program. Many small ones
  /// are taken as a sign of more to come, and move more than they need.
  void follow(const Box &Shape, accel_host_action Action);
  /// Unseen code was handed Pointer, and an `update to` follows. If the host's
  /// byte there is stale, the code is taken to have written from there on,
  /// though it may have stored the values that were there.
  void awaitUpdate(Address Pointer);
  /// Carries out an `update to`.
  void takeHostCopy(const RangeSet &Part);
  /// The largest range around Inner where follow would do nothing.
  Range settledAround(Range Inner, accel_host_action Action) const;

  // ---- Code that may touch any of it ----

  /// Makes everything current on the host, until reclaim.
  ///
  /// The host's bytes that this replaces may be the user's own writes, which
  /// wait for an `update to`. So reclaim puts them back wherever the borrower
  /// has left an element as it was lent.
  void lend(const accel_site &Site);
  void reclaim(const accel_site &Site);
  /// An update or a region has named these bytes: reclaim is to leave them be.
  void settle(const RangeSet &Part) { Lent -= Part; }
  /// Whether no thread but a single other one has used it.
  bool belongsToAnotherThread() const;
  void noteUser();

  // ---- Device pointers ----

  /// While the user holds the device's address, that copy is always current.
  /// Throws DeviceError.
  void pin(Device &Target, const accel_site &Site);
  void unpin();
  bool isPinned() const { return Pins; }

  /// Frees the buffer, with whatever is only there.
  void abandonDevice();

private:
  struct Section {
    RangeSet Bytes;
    size_t References = 0;
    /// Those of them that are ACCEL_DATA_DYNAMIC.
    size_t Dynamic = 0;

    void drop(int64_t Action);
  };

  /// A piece of what was newer on the device when it was lent.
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
  void restoreDeviceCopy(const HostSnapshot &Each, const accel_site &Site);

  Range Span;
  std::string Name;
  size_t ElementBytes;
  std::vector<Section> Sections;
  RangeSet Extent;
  /// What the directive that is being left copies back. Its sections may alias,
  /// and the last reference need not be that of the one that asks.
  RangeSet Wanted;
  std::string WantedInFile;
  int64_t WantedAtLine = 0;

  DeviceBuffer Buffer;
  /// Current on the device, and of those, not on the host.
  RangeSet Valid, Newer;
  /// A box that is all in Newer, as time loops write the same one every step.
  Box LastWritten;
  /// The part of Newer that nothing has written on the host.
  Fingerprints Unchanged;
  /// What is not fetched unasked until the next `update to` or region.
  Range Awaited;
  /// The small accesses that follow has had to act on since the last region.
  size_t ReadMisses = 0, WriteMisses = 0;

  unsigned Borrowers = 0;
  std::vector<HostSnapshot> Snapshots;
  RangeSet Lent;
  /// Stands for no thread once there have been two.
  std::thread::id OnlyUser = std::this_thread::get_id();
  unsigned Pins = 0;
  /// If so, Newer holds bytes that nobody may have written.
  bool WasPinned = false;
};

} // namespace accel::runtime

#endif
