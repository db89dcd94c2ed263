// Lets the CPU kernels and the original code work on CUDA's own memory.

#include "coherence/Mirrors.h"

#include "coherence/HostAccess.h"
#include "cpu/BoxCopy.h"
#include "device/Startup.h"
#include "region/CudaArrays.h"
#include "support/Diagnostics.h"
#include "support/Locks.h"

#include <cstring>
#include <fmt/format.h>
#include <list>
#include <sys/mman.h>
#include <unistd.h>

namespace accel::runtime {

static constexpr size_t ChunkBytes = 4 << 20;
/// Changes are found in blocks of this size. So the unchanged bytes that are
/// written back with them span less than CUDA's alignment of 256, and cannot be
/// an array that someone else is using.
static constexpr size_t BlockBytes = 128;

static Range pagesAround(Range Bytes) {
  Address Page = getpagesize();
  return {Bytes.Begin & -Page, (Bytes.End + Page - 1) & -Page};
}

namespace {

/// Zeros that take no memory until they are written.
class ZeroPages {
public:
  explicit ZeroPages(size_t Bytes)
      : Start(mmap(nullptr, Bytes, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)),
        Bytes(Bytes) {
    if (Start == MAP_FAILED)
      throw DeviceError(fmt::format("out of memory for {} bytes", Bytes));
  }
  ZeroPages(const ZeroPages &) = delete;
  ZeroPages &operator=(const ZeroPages &) = delete;
  ~ZeroPages() { munmap(Start, Bytes); }

  std::byte *data() const { return static_cast<std::byte *>(Start); }

private:
  void *Start;
  size_t Bytes;
};

} // namespace

/// One allocation, shared by all runs that use it at a time. A snapshot holds
/// what both sides last agreed on, so either side's changes can be carried to
/// the other without disturbing its own. Mirror and snapshot start as zeros,
/// and only the parts that runs touch are ever filled.
class Mirror {
public:
  Mirror(Range Span, Device &Home, Purpose Why)
      : Span(Span), Home(Home), Site(Why.Site), Name(Why.Array),
        Snapshot(Span.size()) {
    Range Pages = pagesAround(Span);
    if (mprotect(pointerTo(Pages.Begin), Pages.size(), PROT_READ | PROT_WRITE))
      Shift = addressOf(Elsewhere.emplace(Pages.size()).data()) - Pages.Begin;
  }

  /// Copies the device's changes to the mirror.
  void refresh(Range Part) {
    forEachChunk(Part, [&](Range Chunk, std::byte *Agreed, std::byte *Fresh) {
      download(Home, Chunk, 0, {Site, Name.c_str()}, Fresh);
      scatterChanges(Range{Chunk.Begin + Shift, Chunk.End + Shift}, Agreed,
                     Fresh);
    });
  }

  /// Copies the mirror's changes to the device.
  void flush(Range Part) {
    forEachChunk(Part, [&](Range Chunk, std::byte *Agreed, std::byte *Fresh) {
      std::memcpy(Fresh, pointerTo(Chunk.Begin + Shift), Chunk.size());
      for (Range Run : changes(Agreed, Fresh, Chunk.size()))
        upload(Home, Range{Chunk.Begin + Run.Begin, Chunk.Begin + Run.End}, 0,
               {Site, Name.c_str()}, Fresh + Run.Begin);
    });
    Home.synchronize();
  }

  /// Leaves the addresses as CUDA had them, except for the pages at its ends
  /// that are Shared with other mirrors.
  void close(const RangeSet &Shared) const {
    if (Elsewhere)
      return;
    for (Range Own : (Shared & Span))
      std::memset(pointerTo(Own.Begin), 0, Own.size());
    for (Range Pages : RangeSet(pagesAround(Span)) - Shared)
      if (madvise(pointerTo(Pages.Begin), Pages.size(), MADV_DONTNEED) ||
          mprotect(pointerTo(Pages.Begin), Pages.size(), PROT_NONE))
        throw DeviceError(
            fmt::format("cannot close CUDA's pages: {}", std::strerror(errno)));
  }

  const Range Span;
  Address Shift = 0;
  unsigned Users = 0;

private:
  /// Calls Visit(Chunk, Agreed, Fresh) for each chunk of Part. Visit fills
  /// Fresh, which then replaces Agreed in the snapshot.
  template <typename Visitor> void forEachChunk(Range Part, Visitor Visit) {
    Packed Fresh = roomFor(Part & Range{Part.Begin, Part.Begin + ChunkBytes});
    for (Address At = Part.Begin; At < Part.End; At += ChunkBytes) {
      Range Chunk = Part & Range{At, At + ChunkBytes};
      std::byte *Agreed = Snapshot.data() + (At - Span.Begin);
      Visit(Chunk, Agreed, Fresh.get());
      std::memcpy(Agreed, Fresh.get(), Chunk.size());
    }
  }

  /// Runs of offsets that start and end with a byte that differs.
  static std::vector<Range> changes(const std::byte *Old, const std::byte *New,
                                    size_t Bytes) {
    RangeSet Blocks;
    for (size_t At = 0; At < Bytes; At += BlockBytes)
      if (size_t Count = std::min(BlockBytes, Bytes - At);
          std::memcmp(Old + At, New + At, Count) != 0)
        Blocks.append({At, At + Count});
    std::vector<Range> Runs(Blocks.begin(), Blocks.end());
    for (Range &Run : Runs) {
      while (Old[Run.Begin] == New[Run.Begin])
        ++Run.Begin;
      while (Old[Run.End - 1] == New[Run.End - 1])
        --Run.End;
    }
    return Runs;
  }

  Device &Home;
  accel_site Site;
  std::string Name;
  ZeroPages Snapshot;
  std::optional<ZeroPages> Elsewhere;
};

/// Needs lockDevices().
static std::list<Mirror> &mirrors() {
  static auto *Instance = new std::list<Mirror>;
  return *Instance;
}

void flushMirrors(Range Part) {
  for (Mirror &Open : mirrors())
    if (!(Open.Span & Part).empty())
      Open.flush(Open.Span & Part);
}

void refreshMirrors(Range Part) {
  for (Mirror &Open : mirrors())
    if (!(Open.Span & Part).empty())
      Open.refresh(Open.Span & Part);
}

static Mirror &openMirror(Range Span, Device &Home, Purpose Why) {
  auto Known = std::ranges::find(mirrors(), Span, &Mirror::Span);
  Mirror &Result = Known != mirrors().end()
                       ? *Known
                       : mirrors().emplace_back(Span, Home, Why);
  ++Result.Users;
  return Result;
}

static void closeMirror(Mirror &Which) {
  if (--Which.Users)
    return;
  RangeSet Shared;
  for (const Mirror &Other : mirrors())
    if (Other.Users)
      Shared |= pagesAround(Other.Span);
  Which.close(Shared);
  mirrors().remove_if([](const Mirror &Open) { return !Open.Users; });
}

[[noreturn]] static void failToCopy(const accel_region &Region, int64_t Array,
                                    const DeviceError &Error) {
  fatal(Region.site,
        fmt::format("{}; '{}' is in CUDA's memory, and the CPU needs it",
                    Error.what(), Region.arrays[Array].name));
}

MirroredArrays::MirroredArrays(const accel_request &Request)
    : Region(*Request.region) {
  RegionState &State = RegionState::of(Region);
  bool HasBoxes = canGoByBoxes(Request);
  auto Lock = lockDevices();
  for (int64_t I = 0; I < Region.array_count; ++I)
    try {
      if (Address Inside =
              addressInCuda(Request, State, I, knowsBoxes(Request)))
        add(Request, I, Inside, HasBoxes);
    } catch (const DeviceError &Error) {
      failToCopy(Region, I, Error);
    }
}

void MirroredArrays::add(const accel_request &Request, int64_t Array,
                         Address Inside, bool HasBoxes) {
  CudaPointer Pointer(Inside);
  Device &Home = deviceFor({Target::Cuda, false, int16_t(Pointer.Ordinal)});
  Home.awaitUser();
  if (Pointer.IsManaged)
    return;
  const accel_array &Given = Request.arrays[Array];
  Range Wanted = Pointer.Reserved;
  if (HasBoxes)
    Wanted = Wanted & hullOf(Given, Given.touched, Region.arrays[Array].rank);
  // A reservation may be backed by several allocations, side by side.
  Address At = Inside;
  while (At > Wanted.Begin && isCudaMemory(Home.allocationAt(At).Begin - 1))
    At = Home.allocationAt(At).Begin - 1;
  for (At = std::max(At, Wanted.Begin); At < Wanted.End && isCudaMemory(At);) {
    Range Span = Home.allocationAt(At);
    Mirror &Copy =
        openMirror(Span, Home, {Region.site, Region.arrays[Array].name});
    Uses.push_back({Array, &Copy, Span & Wanted});
    Copy.refresh(Span & Wanted);
    At = Span.End;
  }
}

void MirroredArrays::finish() {
  auto Lock = lockDevices();
  for (const Use &Used : std::exchange(Uses, {}))
    try {
      Used.Of->flush(Used.Part);
      closeMirror(*Used.Of);
    } catch (const DeviceError &Error) {
      failToCopy(Region, Used.Array, Error);
    }
}

Address MirroredArrays::shiftOf(int64_t Array) const {
  auto Found = std::ranges::find(Uses, Array, &Use::Array);
  return Found == Uses.end() ? 0 : Found->Of->Shift;
}

void MirroredArrays::requireInPlace(const accel_request &Request,
                                    const char *Why) const {
  for (const Use &Used : Uses) {
    if (!Used.Of->Shift)
      continue;
    std::string Text = fmt::format(
        "'{}' is in CUDA's memory, at an address that the host cannot "
        "map, but the region has to run on the host: {}",
        Region.arrays[Used.Array].name, Why);
    if (knowsBoxes(Request) && Request.arrays[Used.Array].readable)
      fatal(Region.site, Text);
    if (!RegionState::of(Region).WarnedOfCudaArray.exchange(true))
      warn(Region.site, Text);
  }
}

} // namespace accel::runtime
