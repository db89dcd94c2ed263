// Runs a grid of blocks on the CPU.

#include "cpu/Blocks.h"

#include "cpu/WorkerPool.h"
#include "support/BufferPool.h"
#include "support/Diagnostics.h"
#include "support/Locks.h"
#include "support/Settings.h"
#include "support/ThreadExit.h"

#include <array>
#include <cstdlib>
#include <fmt/format.h>
#include <set>
#include <utility>

namespace accel::runtime {

/// A smaller launch is finished before a worker could have joined in.
static constexpr int64_t LeastSharedWork = 8192;

/// The launching thread's shared memory for a block, kept between launches.
static thread_local void *OwnMemory = nullptr;
static thread_local size_t OwnBytes = 0;

/// The OwnMemory of every thread. Needs lockTables().
static std::set<void *> &allMemory() {
  static auto *Instance = new std::set<void *>;
  return *Instance;
}

static void freeOwnMemory() {
  auto Lock = lockTables();
  allMemory().erase(OwnMemory);
  std::free(std::exchange(OwnMemory, nullptr));
  OwnBytes = 0;
}

void freeOtherThreadsMemory() {
  auto Lock = lockTables();
  std::erase_if(allMemory(), [](void *Memory) {
    if (Memory == OwnMemory)
      return false;
    std::free(Memory);
    return true;
  });
}

std::span<std::byte> threadScratch(size_t Bytes) {
  if (Bytes > OwnBytes) {
    auto Lock = lockTables();
    freeOwnMemory();
    atThreadExit<freeOwnMemory>();
    if (posix_memalign(&OwnMemory, BufferAlignment, Bytes))
      fatal(NoSite,
            fmt::format("out of memory for a worker's {} bytes", Bytes));
    OwnBytes = Bytes;
    allMemory().insert(OwnMemory);
  }
  return {static_cast<std::byte *>(OwnMemory), Bytes};
}

void runBlocks(const accel_program &Program, const Launch &What) {
  accel_block_function *Function = Program.kernels[What.Kernel].function;
  bool Poisons = Program.kind == ACCEL_PROGRAM_EMU && What.SharedBytes;
  int64_t Width = What.Grid[0], Height = What.Grid[1], Depth = What.Grid[2];
  // A routine may announce its host accesses. On a worker, that would wait for
  // the lock that the launching thread holds.
  bool IsLocked = Program.imports && ScopedLock::isAnyHeld();
  auto Run = [=, Arguments = What.Arguments, Bytes = What.SharedBytes,
              Streaming = What.Streaming](uint64_t Begin, uint64_t End,
                                          std::byte *Shared) {
    bool WorksForHolder = IsLocked && !ScopedLock::isAnyHeld();
    if (WorksForHolder)
      ScopedLock::setWorksForHolder(true);
    for (auto Block = int64_t(Begin); Block < int64_t(End); ++Block) {
      std::array<int64_t, 7> Place = {Block,  0,     0,        Width,
                                      Height, Depth, Streaming};
      if (Block >= Width) {
        Place[0] = Block % Width;
        Place[1] = Block / Width % Height;
        Place[2] = Block / Width / Height;
      }
      if (Poisons)
        poison(Shared, Bytes);
      Function(Arguments, Place.data(), Shared);
    }
    if (WorksForHolder)
      ScopedLock::setWorksForHolder(false);
  };

  uint64_t Count = Width * Height * Depth;
  std::span Own = threadScratch(What.SharedBytes);
  if (settings().Verify)
    // Run the blocks backwards, so that a dependence between them always shows.
    for (uint64_t Block = Count; Block-- > 0;)
      Run(Block, Block + 1, Own.data());
  else if (What.Work < LeastSharedWork)
    Run(0, Count, Own.data());
  else
    What.Workers->run(Count, Own, Run);
}

} // namespace accel::runtime
