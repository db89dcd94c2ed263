// All live mappings, by host address.

#include "coherence/MappingTable.h"

#include "coherence/Fork.h"
#include "coherence/MissingUpdates.h"
#include "device/Faults.h"

#include <map>
#include <set>

accel_watched accel_watch = {};

namespace accel::runtime {
namespace {

struct Table {
  /// By the end of the span. No two spans overlap.
  std::map<Address, std::shared_ptr<Mapping>> ByEnd;
  std::set<Address> OnDevice;
};

} // namespace

/// Nothing calls into Fork.cpp, so a static link would leave it out.
[[gnu::used]] static constexpr auto *KeepsForkHandlers = &watchForks;

static Table &table() {
  static auto *Instance = new Table;
  return *Instance;
}

Mappings mappingsIn(Range Window) {
  Mappings Found;
  for (auto At = table().ByEnd.upper_bound(Window.Begin);
       At != table().ByEnd.end() && !(At->second->span() & Window).empty();
       ++At)
    Found.push_back(At->second);
  return Found;
}

Mapping *mappingOf(const Box &Shape) {
  auto At = table().ByEnd.upper_bound(Shape.hull().Begin);
  bool Found =
      !Shape.empty() && At != table().ByEnd.end() && At->second->covers(Shape);
  return Found ? At->second.get() : nullptr;
}

Mappings mappingsOnDevices() {
  Mappings Found;
  for (Address End : table().OnDevice)
    Found.push_back(table().ByEnd.at(End));
  return Found;
}

Range shortOfOtherMappings(Range Window) {
  const auto &All = table().ByEnd;
  auto First = All.upper_bound(Window.Begin), Next = First;
  while (Next != All.end() && Next->second->span().Begin < Window.End)
    ++Next;
  return {First == All.begin() ? 0 : std::prev(First)->first,
          Next == All.end() ? UINTPTR_MAX : Next->second->span().Begin};
}

/// Updates accel_watch, which instrumented host code tests before it calls the
/// runtime.
static void publish() {
  std::atomic_ref(accel_watch.mappings) = !table().ByEnd.empty();
  std::atomic_ref(accel_watch.devices) = AnyOnDevice ? Generation.load() : 0;
}

void noteDeviceUse() {
  ++Generation;
  publish();
}

/// Removes a mapping whose last section has ended.
static void retire(Mapping &Ended) {
  if (settings().Verify)
    noteEnd(Ended);
  Ended.abandonDevice();
  table().ByEnd.erase(Ended.span().End);
  publish();
}

void noteOnDevice(Mapping &Which, bool HasBuffer) {
  if (HasBuffer)
    table().OnDevice.insert(Which.span().End);
  else
    table().OnDevice.erase(Which.span().End);
  Placements += HasBuffer;
  AnyOnDevice = !table().OnDevice.empty();
  publish();
}

void mapSection(const Box &Section, const char *Name, size_t ElementBytes,
                int64_t Action, const accel_site &Site) {
  Range Span = Section.hull();
  Mappings Met = mappingsIn(Span);
  if (!Met.empty() && Met.front()->span().contains(Span))
    return Met.front()->enter(RangeSet(Section), Action);
  if (!Met.empty())
    Span = {std::min(Span.Begin, Met.front()->span().Begin),
            std::max(Span.End, Met.back()->span().End)};
  auto Fresh = std::make_shared<Mapping>(Span, Name, ElementBytes);
  Fresh->copyOnDevice(Met);
  StagedBytes Staged;
  Device *Home = nullptr;
  for (const auto &Old : Met) {
    Home = Home ? Home : Old->home();
    Fresh->absorb(*Old, Staged, Site);
    retire(*Old);
  }
  Fresh->enter(RangeSet(Section), Action);
  table().ByEnd.emplace(Span.End, Fresh);
  if (Fresh->home())
    noteOnDevice(*Fresh, true);
  noteDeviceUse();
  if (Staged.Bytes.empty())
    return;
  try {
    Fresh->moveTo(*Home, Staged, Site);
  } catch (const DeviceError &Error) {
    tolerateFault(Site, settings().Device, Error);
  }
}

void unmapSection(const RangeSet &Bytes, int64_t Action,
                  const accel_site &Site) {
  for (const auto &Mapped : mappingsIn(Bytes.hull())) {
    Mapped->exit(Bytes, Action, Site);
    if (Mapped->extent().empty())
      retire(*Mapped);
  }
}

void forgetMemory(Range Memory) {
  for (const auto &Mapped : mappingsIn(Memory)) {
    Mapped->forget(Memory);
    if (Mapped->extent().empty())
      retire(*Mapped);
  }
}

void fetchToHost(const Box &Shape, const accel_site &Site) {
  for (const auto &Mapped : mappingsIn(Shape.hull())) {
    if (!Mapped->home())
      continue;
    RangeSet Bytes = RangeSet::around(Shape);
    Mapped->fetch(Bytes, Site);
    Mapped->settle(Bytes);
  }
}

void invalidateOnDevice(const Box &Shape, const accel_site &Site) {
  for (const auto &Mapped : mappingsIn(Shape.hull())) {
    if (!Mapped->home())
      continue;
    RangeSet Bytes = RangeSet::around(Shape);
    // A kernel may have written the gaps between the runs, which must stay
    // valid.
    if (!RangeSet::canList(Shape) && !Mapped->newerOnDevice(Bytes).empty())
      Bytes = RangeSet(Shape);
    Mapped->invalidate(Bytes);
    Mapped->settle(Bytes);
    Mapped->flushIfPinned(Site);
  }
}

} // namespace accel::runtime
