// The data directives, and the device pointers of mapped data.

#include "CudaDriver.h"
#include "Diagnostics.h"
#include "Faults.h"
#include "HostAccess.h"
#include "Locks.h"
#include "MappingTable.h"
#include "OpenRuns.h"
#include "Startup.h"

#include "accel.h"

#include <cinttypes>
#include <utility>

using namespace accel::runtime;

/// Decodes accel_data's `shape`, and ends the program if it is nonsense.
static Box sectionOf(const int64_t *Shape, const char *Name,
                     const accel_site &Site) {
  std::vector<Box::Dimension> Dimensions(Shape[2]);
  for (size_t D = 0; D < Dimensions.size(); ++D) {
    Dimensions[D] = {Shape[3 + 2 * D], Shape[4 + 2 * D]};
    if (Dimensions[D].Count < 0)
      fatal(Site, format("the section of '%s' has the length %" PRId64, Name,
                         Dimensions[D].Count));
  }
  return {Address(Shape[0]), Shape[1], std::move(Dimensions)};
}

static void update(const Box &Section, bool ToDevice, const accel_site &Site) {
  for (const auto &Each : mappingsIn(Section.hull())) {
    if (!Each->home())
      continue;
    RangeSet Bytes(Section);
    Each->settle(Bytes);
    if (ToDevice) {
      Each->invalidate(Bytes);
      Each->flushIfPinned(Site);
    } else {
      Each->fetch(Bytes, Site);
    }
  }
}

void accel_data(int64_t Version, const char *File, int64_t Line,
                const char *Name, int64_t Action, const int64_t *Shape) {
  accel_site Site = {Version, File, Line};
  checkVersion(Site);
  OpenRun::sweep();
  orFatal(Site, [&] {
    DeferSignals Deferred;
    Box Section = sectionOf(Shape, Name, Site);
    if (Section.empty())
      return;
    auto Lock = lockDevices();
    switch (accel_data_action(Action)) {
    case ACCEL_DATA_ENTER_TO:
    case ACCEL_DATA_ENTER_ALLOC:
      // They are alike, since nothing is sent until a region reads it.
      return mapSection(Section, Name, Shape[1], Site);
    case ACCEL_DATA_EXIT_FROM:
    case ACCEL_DATA_EXIT_RELEASE:
      return unmapSection(Section, Action == ACCEL_DATA_EXIT_FROM, Site);
    case ACCEL_DATA_UPDATE_TO:
    case ACCEL_DATA_UPDATE_FROM:
      return update(Section, Action == ACCEL_DATA_UPDATE_TO, Site);
    }
  });
}

static Mapping *mappingAt(const void *Host) {
  return mappingOf(Range{addressOf(Host), addressOf(Host) + 1});
}

int64_t accel_mapped_bytes(const void *Host, int After) {
  auto Lock = lockDevices();
  const Mapping *Which = mappingAt(Host);
  if (!Which)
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

void *accel_begin_device_pointer(int64_t Version, const char *File,
                                 int64_t Line, const char *Name,
                                 const void *Host) {
  accel_site Site = {Version, File, Line};
  checkVersion(Site);
  OpenRun::sweep();
  return orFatal(Site, [&] {
    auto Lock = lockDevices();
    if (Mapping *Which = mappingAt(Host))
      return expose(*Which, Host, Site);
    bool IsOnDevice =
        emuDevice().owns(addressOf(Host)) || isCudaMemory(addressOf(Host));
    static bool Warned = false;
    if (Host && !IsOnDevice && !std::exchange(Warned, true))
      warn(Site, format("'%s' points at no mapped data, so use_device_ptr "
                        "leaves it as it is",
                        Name));
    return const_cast<void *>(Host);
  });
}

void accel_end_device_pointer(const void *Host) {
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

void *accel_device_pointer(const void *Host) {
  return orFatal(NoSite, [&] {
    auto Lock = lockDevices();
    Mapping *Which = mappingAt(Host);
    return Which ? expose(*Which, Host, NoSite) : nullptr;
  });
}
