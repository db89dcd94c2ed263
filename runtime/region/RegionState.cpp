// What the runtime keeps about a region from one run to the next.

#include "region/RegionState.h"

#include "support/Locks.h"
#include "support/Machine.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <iterator>
#include <linux/futex.h>
#include <span>
#include <sys/syscall.h>
#include <tuple>
#include <unistd.h>

namespace accel::runtime {

const accel_program *programFor(const accel_region &Region,
                                accel_program_kind Kind, int64_t Level,
                                bool HasFastDoubles) {
  auto Distance = [&](const accel_program &Program) {
    return std::tuple(Program.level > Level,
                      !HasFastDoubles &&
                          Program.flags & ACCEL_PROGRAM_WANTS_FAST_DOUBLES,
                      std::abs(Level - Program.level));
  };
  const accel_program *Best = nullptr;
  for (const accel_program &Program :
       std::span(Region.programs, Region.program_count))
    if (Program.kind == Kind && (!Best || Distance(Program) < Distance(*Best)))
      Best = &Program;
  return Best;
}

RegionState::RegionState(const accel_region &Region)
    : Called(Region.program_count ? Region.programs->imports : nullptr),
      CpuProgram(programFor(Region, ACCEL_PROGRAM_CPU, cpuLevel())),
      HasCudaProgram(programFor(Region, ACCEL_PROGRAM_CUDA, 0) &&
                     Called.havePtx()),
      HostAddresses(Region.array_count) {
  if (CpuProgram && CpuProgram->level > cpuLevel())
    CpuProgram = nullptr;
  const accel_program *Gpu = programFor(Region, ACCEL_PROGRAM_CUDA, 0);
  if (Gpu && Gpu->ptx && !Gpu->cubin)
    PtxBytes = float(std::strlen(Gpu->ptx));
  MayTimeOriginal = !isInexact(Region);
  MayTimeGpu = MayTimeOriginal ||
               (Gpu && CpuProgram && resultsOf(*Gpu) == ACCEL_RESULTS_SHARED &&
                CpuProgram->results == ACCEL_RESULTS_SHARED);
}

namespace {

struct OwnedState {
  std::unique_ptr<RegionState> State;
  /// The descriptor's word, which may no longer exist.
  void **Cache;

  /// Whether the descriptor still points at State. A dlclose may unmap it at
  /// any moment and without notice, so the kernel does the reading: this futex
  /// call wakes no thread, but fails if the word's first half is unmapped or
  /// different.
  bool mayBeInUse() const {
    const void *Pointer = State.get();
    uint32_t Half = 0;
    std::memcpy(&Half, static_cast<const void *>(&Pointer), sizeof Half);
    return syscall(SYS_futex, Cache, FUTEX_CMP_REQUEUE_PRIVATE, 0, nullptr,
                   &Half, Half) == 0 ||
           (errno != EFAULT && errno != EAGAIN);
  }
};

} // namespace

/// Also frees the states whose descriptors have gone, whenever the number of
/// all has doubled.
RegionState &RegionState::create(const accel_region &Region) {
  // Unloading a module waits for its GPU, so destroy these after the lock is
  // released.
  std::vector<OwnedState> Gone;
  auto Lock = lockTables();
  std::atomic_ref Cache(*Region.cache);
  if (void *Known = Cache.load())
    return *static_cast<RegionState *>(Known);

  static auto &All = *new std::vector<OwnedState>;
  static size_t Survivors = 0;
  if (All.size() > 2 * Survivors) {
    std::ranges::move(std::ranges::partition(All, &OwnedState::mayBeInUse),
                      std::back_inserter(Gone));
    Survivors = All.size() - Gone.size();
    All.resize(Survivors);
  }
  All.push_back({std::make_unique<RegionState>(Region), Region.cache});
  Cache = All.back().State.get();
  return *All.back().State;
}

Module &RegionState::moduleFor(Device &Target, const accel_program &Program) {
  const std::pair Key(&Target, &Program);
  if (auto Lock = lockDevices(); Modules.contains(Key))
    return *Modules[Key];
  // Of two threads that have both loaded it, the second drops its copy.
  std::unique_ptr<Module> Loaded = Target.load(Program);
  auto Lock = lockDevices();
  return *Modules.try_emplace(Key, std::move(Loaded)).first->second;
}

} // namespace accel::runtime
