// Runs a region's CPU program, in the host's own memory.

#include "dispatch/CpuRun.h"

#include "coherence/HostAccess.h"
#include "coherence/Readable.h"
#include "cpu/Blocks.h"
#include "cpu/BoxCopy.h"
#include "cpu/OpenMpThreads.h"
#include "dispatch/Run.h"
#include "region/RegionState.h"
#include "support/Diagnostics.h"
#include "support/Locks.h"
#include "support/Machine.h"

#include <alloca.h>
#include <array>
#include <cstdlib>
#include <cstring>
#include <fmt/format.h>
#include <sys/mman.h>

namespace accel::runtime {
namespace {

class HostBuffers final : public BufferPool {
public:
  HostBuffers() { IdleLimit = 256 << 20; }

private:
  static constexpr size_t HugePage = 2 << 20;

  /// Huge pages spare a fresh buffer most of its page faults.
  Address obtain(size_t Bytes) override {
    bool IsLarge = Bytes >= HugePage;
    void *Memory = nullptr;
    if (posix_memalign(&Memory, IsLarge ? HugePage : BufferAlignment, Bytes))
      return 0;
    if (IsLarge)
      madvise(Memory, Bytes & -HugePage, MADV_HUGEPAGE);
    return addressOf(Memory);
  }

  void giveBack(Address Buffer, size_t /*Bytes*/) override {
    std::free(pointerTo(Buffer));
  }
};

/// Prefetches are wasted on arrays that the caches hold, and stores that go
/// around the caches are then far slower. So both the run's arrays and the
/// launch must be large.
accel_streaming streamingFor(const accel_request &Request, int64_t Work) {
  constexpr int64_t LeastWork = 1 << 20, LeastBypassingWork = 4 << 20;
  if (Work < LeastWork)
    return ACCEL_STREAMING_NONE;
  if (!knowsBoxes(Request))
    return ACCEL_STREAMING_PREFETCH;
  // What the last-level caches of large processors hold.
  const size_t Cached = (size_t{24} + size_t{4} * workerCount()) << 20;
  size_t Bytes = 0;
  for (const Footprint &Array : footprintsOf(Request))
    Bytes += Array.Touched.size();
  return Bytes > 2 * Cached && Work >= LeastBypassingWork
             ? ACCEL_STREAMING_BYPASS
         : Bytes > Cached ? ACCEL_STREAMING_PREFETCH
                          : ACCEL_STREAMING_NONE;
}

class CpuRun final : public accel_run {
public:
  using accel_run::accel_run;

  void executeAndLearn(void *const *Bases) {
    const unsigned Threads = workerCount();
    if (Threads == 1)
      return execute(Bases, Threads);
    Sharing &Habit =
        RegionState::of(*Request.region).historyOf(Request).Threads;
    const bool IsAlone = Habit.startsAlone();
    const int64_t Start = now();
    AloneUntil = IsAlone ? Start + Sharing::LongRun : 0;
    execute(Bases, Threads);
    Habit.learn(IsAlone, now() - Start, Threads);
  }

  void launch(const Launch &What) override {
    HasLaunched = true;
    Launch Own = What;
    Own.Streaming = streamingFor(Request, What.Work);
    runBlocks(Program, Own);
  }

  Address allocate(size_t Bytes) override {
    if (Bytes < Small.size() - SmallBytes) {
      size_t Taken = (Bytes + BufferAlignment) & -BufferAlignment;
      return addressOf(&Small[std::exchange(SmallBytes, SmallBytes + Taken)]);
    }
    auto Lock = lockTables();
    if (Address Buffer = buffers().allocate(Bytes))
      return Large.emplace_back(Buffer);
    throw DeviceError(fmt::format("out of memory for {} bytes", Bytes));
  }

  void release(Address Buffer) override {
    if (Buffer - addressOf(Small.data()) < Small.size())
      return;
    auto Lock = lockTables();
    buffers().release(Buffer);
    std::erase(Large, Buffer);
    if (Large.empty())
      Large.shrink_to_fit();
  }

  /// Frees everything now, since a longjmp would skip the destructor.
  void releaseAll() {
    while (!Large.empty())
      release(Large.back());
  }

  void upload(Address To, const void *From, size_t Bytes) override {
    std::memcpy(pointerTo(To), From, Bytes);
  }

  void setConstant(int64_t /*Index*/, size_t /*Offset*/, Address /*From*/,
                   size_t /*Bytes*/) override {
    throw DeviceError("a CPU program has no constant memory");
  }

private:
  static BufferPool &buffers() {
    static auto *Instance = new HostBuffers;
    return *Instance;
  }

  /// Room for the partial results of reductions, without the cost of a lock.
  alignas(BufferAlignment) std::array<std::byte, 4096> Small;
  size_t SmallBytes = 0;
  std::vector<Address> Large;
};

/// Saves what a speculative run may overwrite, in case the original code has to
/// run after it.
class Backup {
public:
  Backup(const accel_request &Request, void *const *Bases) {
    for (const Footprint &Array : footprintsOf(Request)) {
      Address Shift = addressOf(*Bases++) - Array.Base;
      if (Array.needsOldValues())
        for (const Box &Part : readableParts(Array.Written.shifted(Shift)))
          Pieces.emplace_back(Part, peek(Part));
    }
  }

  void restore() const {
    for (const auto &[Part, Before] : Pieces)
      scatterChanges(Part, peek(Part).get(), Before.get());
  }

private:
  std::vector<std::pair<Box, Packed>> Pieces;
};

} // namespace

bool runOnCpu(const accel_request &Request, const accel_program &Program,
              const MirroredArrays *Mirrored) {
  const accel_site &Site = Request.region->site;
  int64_t Count = Request.region->array_count;
  auto **Bases = static_cast<void **>(alloca(Count * sizeof(void *)));
  for (int64_t I = 0; I < Count; ++I)
    Bases[I] = pointerTo(addressOf(Request.arrays[I].base) +
                         (Mirrored ? Mirrored->shiftOf(I) : 0));
  CpuRun Run(Request, Program, Target::Cpu);
  HostAccess Access(Request, HostAccess::By::Kernels);
  std::optional<Backup> Saved;
  if (speculates(Request))
    Saved.emplace(Request, Bases);
  Finally Cleanup([&] {
    Saved.reset();
    Run.releaseAll();
    orFatal(Site, [&] { Access.finish(); });
  });
  try {
    withSignals([&] { Run.executeAndLearn(Bases); });
  } catch (const DeviceError &Error) {
    if (Run.HasLaunched)
      fatal(Site, Error.what());
  }
  if (Run.AbandonFlag &&
      *reinterpret_cast<const int32_t *>(pointerTo(Run.AbandonFlag))) {
    Saved->restore();
    throw WrongGuess();
  }
  return !Run.Failure;
}

} // namespace accel::runtime
