// The data directives, and the device pointers of mapped data.

#include "coherence/HostAccess.h"
#include "coherence/MappingTable.h"
#include "device/Faults.h"
#include "device/Startup.h"
#include "device/cuda/CudaDriver.h"
#include "region/OpenRuns.h"
#include "support/Diagnostics.h"
#include "support/Locks.h"

#include "accel.h"
#include "coherence/MissingUpdates.h"

#include "coherence/Residence.h"
#include <cstring>
#include <fmt/format.h>
#include <functional>
#include <map>
#include <utility>

using namespace accel::runtime;

using SectionVisitor = std::function<void(const Box &, Address, size_t)>;

/// Decodes accel_data's `shape`, and ends the program if it is nonsense. \p
/// Visit gets each section, with its start and the size of its elements.
static void forEachSection(const int64_t *Shape, Address Base, const char *Name,
                           const accel_site &Site,
                           const SectionVisitor &Visit) {
  std::vector<Box::Dimension> Dimensions(Shape[2]);
  for (size_t D = 0; D < Dimensions.size(); ++D) {
    Dimensions[D] = {Shape[3 + 2 * D], Shape[4 + 2 * D]};
    if (Dimensions[D].Count < 0)
      fatal(Site, fmt::format("the section of '{}' has the length {}", Name,
                              Dimensions[D].Count));
  }
  const int64_t *Next = Shape + 3 + 2 * Dimensions.size();
  const Address Start = Base + Shape[0];
  if (Shape[1] != ACCEL_ROW_POINTERS)
    return Visit({Start, Shape[1], std::move(Dimensions)}, Start, Shape[1]);
  const Box Table = {Start, sizeof(Address), std::move(Dimensions)};
  fetchToHost(Table, Site);
  Table.forEachRun([&](Range Run) {
    for (Address Row :
         std::span(reinterpret_cast<Address *>(pointerTo(Run.Begin)),
                   Run.size() / sizeof(Address)))
      if (Row)
        forEachSection(Next, Row, Name, Site, Visit);
  });
}

static void update(const Box &Section, bool ToDevice, const accel_site &Site) {
  for (const auto &Each : mappingsIn(Section.hull())) {
    if (!Each->home())
      continue;
    RangeSet Bytes(Section);
    Each->settle(Bytes);
    if (settings().Verify)
      noteUpdate(*Each, Bytes, ToDevice);
    if (ToDevice) {
      Each->takeHostCopy(Bytes);
      Each->flushIfPinned(Site);
    } else {
      Each->fetch(Bytes, Site);
    }
  }
}

static Mapping *mappingAt(const void *Host) {
  return mappingOf(Range{addressOf(Host), addressOf(Host) + 1});
}

/// An empty section maps nothing. An exit with one that no entry has had, as in
/// `release: p[:0]`, is from the section that it points into.
static void actOnEmpty(Address Start, int64_t Action, const accel_site &Site) {
  static auto &Entered = *new std::map<Address, size_t>;
  const int64_t Kind = Action & ACCEL_DATA_ACTION;
  if (Kind == ACCEL_DATA_ENTER_TO || Kind == ACCEL_DATA_ENTER_ALLOC)
    ++Entered[Start];
  if (Kind != ACCEL_DATA_EXIT_FROM && Kind != ACCEL_DATA_EXIT_RELEASE)
    return;
  if (auto Own = Entered.find(Start); Own != Entered.end()) {
    if (--Own->second == 0)
      Entered.erase(Own);
  } else if (Mapping *Around = mappingAt(pointerTo(Start))) {
    unmapSection(RangeSet(*Around->sectionAt(Start)), Action, Site);
  }
}

static void act(const Box &Section, int64_t Action, const char *Name,
                size_t ElementBytes, const accel_site &Site) {
  switch (const int64_t Kind = Action & ACCEL_DATA_ACTION) {
  case ACCEL_DATA_ENTER_TO:
  case ACCEL_DATA_ENTER_ALLOC:
    if (Action & ACCEL_DATA_ZERO && !mappingOf(Section)) {
      Section.forEachRun(
          [](Range Run) { std::memset(pointerTo(Run.Begin), 0, Run.size()); });
      invalidateOnDevice(Section, Site);
    }
    // They are alike, since nothing is sent until a region reads it.
    return mapSection(Section, Name, ElementBytes, Action, Site);
  case ACCEL_DATA_EXIT_FROM:
  case ACCEL_DATA_EXIT_RELEASE:
    return unmapSection(RangeSet(Section), Action, Site);
  default:
    return update(Section, Kind == ACCEL_DATA_UPDATE_TO, Site);
  }
}

/// Returns false if it has done nothing, for want of a mapping or by request.
static bool actOnShape(const accel_site &Site, const char *Name, int64_t Action,
                       const int64_t *Shape) {
  checkVersion(Site);
  if ((Action & ACCEL_DATA_ACTION) == ACCEL_DATA_NOTHING)
    return false;
  OpenRun::sweep();
  return orFatal(Site, [&] {
    auto Lock = lockDevices();
    bool IsPresent = true;
    if (Action & ACCEL_DATA_IF_PRESENT)
      forEachSection(Shape, 0, Name, Site,
                     [&](const Box &Section, Address, size_t) {
                       IsPresent &= mappingOf(Section) != nullptr;
                     });
    if (IsPresent)
      forEachSection(Shape, 0, Name, Site,
                     [&](const Box &Section, Address Start, size_t Bytes) {
                       if (Section.empty())
                         actOnEmpty(Start, Action, Site);
                       else
                         act(Section, Action, Name, Bytes, Site);
                     });
    return IsPresent;
  });
}

void accel_data(int64_t Version, const char *File, int64_t Line,
                const char *Name, int64_t Action, const int64_t *Shape) {
  actOnShape({Version, File, Line}, Name, Action, Shape);
}

int64_t accel_mapped_bytes(const void *Host, int After) {
  auto Lock = lockDevices();
  const Mapping *Which = mappingAt(Host);
  // Only a directive is the user's word on an extent.
  if (!Which || isResident(Which->span()))
    return 0;
  return int64_t(After ? Which->span().End - addressOf(Host)
                       : addressOf(Host) - Which->span().Begin);
}

/// Leaves all of a mapping to code that works in host memory.
static void handToHost(Mapping &Which, const accel_site &Site) {
  Which.fetch(Which.span(), Site);
  Which.invalidate(Which.span());
}

/// Pins a mapping on the device that regions use, or if they use none, hands it
/// to the host. Returns the address of Host there.
static void *expose(Mapping &Which, const void *Host, const accel_site &Site) {
  Selection Choice = settings().Device;
  if (Choice.Kind != Target::Host && Choice.Kind != Target::Cpu) {
    try {
      if (Device &Target = deviceFor(Choice); !Target.Retired) {
        Which.pin(Target, Site);
        Target.expose(Which.buffer().address());
        return pointerTo(addressOf(Host) + Which.shift());
      }
    } catch (const DeviceError &Error) {
      tolerateFault(Site, Choice, Error);
    }
  }
  handToHost(Which, Site);
  return const_cast<void *>(Host);
}

static void endDevicePointer(const void *Host) {
  orFatal(NoSite, [&] {
    auto Lock = lockDevices();
    Mapping *Which = mappingAt(Host);
    if (!Which)
      return;
    bool WasPinned = Which->isPinned();
    if (WasPinned) {
      Which->unpin();
      Which->home()->conceal(Which->buffer().address());
    }
    if (!WasPinned || isInsideOriginalCode())
      handToHost(*Which, NoSite);
  });
}

namespace {

/// What generated code has room for while one item of a `data` directive is in
/// force.
struct Scope {
  accel_site Site;
  const char *Name;
  /// A section and what ends it, or else the pointer of `use_device_ptr`.
  const int64_t *Shape;
  int64_t OnExit;
  const void *Host;
  bool IsOpen = true;
  bool IsArmed = false;
  UnwindRecord OnJump;

  static void open(int64_t *Record, const Scope &Begun, bool Unwinds) {
    auto *Self = new (Record) Scope(Begun);
    Self->IsArmed = Unwinds;
    if (Unwinds)
      Self->OnJump.arm([](void *Left) { static_cast<Scope *>(Left)->close(); },
                       Self);
  }

  /// A thread's exit may come here both ways.
  void close() {
    if (!std::exchange(IsOpen, false))
      return;
    if (IsArmed)
      OnJump.disarmInAnyOrder();
    if (Shape)
      accel_data(Site.abi_version, Site.file, Site.line, Name, OnExit, Shape);
    else
      endDevicePointer(Host);
  }
};

static_assert(sizeof(Scope) <= ACCEL_SCOPE_WORDS * sizeof(int64_t));

} // namespace

void accel_scope_begin(int64_t Version, const char *File, int64_t Line,
                       const char *Name, int64_t *Record, int64_t Unwinds,
                       int64_t OnEntry, int64_t OnExit, const int64_t *Shape) {
  if (!actOnShape({Version, File, Line}, Name, OnEntry, Shape) &&
      OnEntry & ACCEL_DATA_IF_PRESENT)
    OnExit = ACCEL_DATA_NOTHING;
  Scope::open(Record, {{Version, File, Line}, Name, Shape, OnExit}, Unwinds);
}

void accel_scope_end(int64_t *Record) {
  reinterpret_cast<Scope *>(Record)->close();
}

void *accel_begin_device_pointer(int64_t Version, const char *File,
                                 int64_t Line, const char *Name,
                                 int64_t *Record, int64_t Unwinds,
                                 const void *Host, int64_t MayBeUnmapped) {
  accel_site Site = {Version, File, Line};
  checkVersion(Site);
  OpenRun::sweep();
  Scope::open(Record, {.Site = Site, .Host = Host}, Unwinds);
  return orFatal(Site, [&] {
    auto Lock = lockDevices();
    if (Mapping *Which = mappingAt(Host))
      return expose(*Which, Host, Site);
    bool IsOnDevice =
        emuDevice().owns(addressOf(Host)) || isCudaMemory(addressOf(Host));
    static bool Warned = false;
    if (Host && !IsOnDevice && !MayBeUnmapped && !std::exchange(Warned, true))
      warn(Site, fmt::format("'{}' points at no mapped data, so use_device_ptr "
                             "leaves it as it is",
                             Name));
    return const_cast<void *>(Host);
  });
}

void *accel_device_pointer(const void *Host) {
  return orFatal(NoSite, [&] {
    auto Lock = lockDevices();
    Mapping *Which = mappingAt(Host);
    return Which ? expose(*Which, Host, NoSite) : nullptr;
  });
}
