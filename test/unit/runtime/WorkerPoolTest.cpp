// The threads that run CPU kernels.

#include "cpu/WorkerPool.h"

#include "support/Settings.h"

#include <gtest/gtest.h>

#include <atomic>
#include <latch>
#include <thread>

using namespace accel::runtime;

namespace {

/// Races need several workers, however few cores there are.
const unsigned Threads = settings().PoolThreads = 4;

/// The counters are plain, so ThreadSanitizer checks the pool's ordering.
void expectEachTaskOnce(uint64_t Count) {
  std::vector<int> Runs(Count);
  parallelFor(Count, [&](uint64_t Begin, uint64_t End) {
    for (uint64_t Task = Begin; Task < End; ++Task)
      ++Runs[Task];
  });
  EXPECT_EQ(Runs, std::vector(Count, 1));
}

TEST(WorkerPool, RunsEachTaskOnce) {
  for (uint64_t Round = 0; Round < 3000; ++Round)
    expectEachTaskOnce(Round % 300);
}

TEST(WorkerPool, CountsPast32Bits) {
  constexpr uint64_t Count = (uint64_t{1} << 40) + 12345;
  std::atomic<uint64_t> Done = 0;
  parallelFor(Count,
              [&](uint64_t Begin, uint64_t End) { Done += End - Begin; });
  EXPECT_EQ(Done, Count);
}

/// It would hang if a worker stayed asleep.
TEST(WorkerPool, WakesEveryWorker) {
  for (int Round = 0; Round < 10; ++Round) {
    std::latch Everyone(Threads);
    parallelFor(Threads,
                [&](uint64_t, uint64_t) { Everyone.arrive_and_wait(); });
    std::this_thread::sleep_for(std::chrono::milliseconds(Round));
  }
}

TEST(WorkerPool, StartsAgainAfterDismissal) {
  for (int Round = 0; Round < 50; ++Round) {
    std::jthread Other(dismissWorkers);
    expectEachTaskOnce(100);
  }
}

TEST(WorkerPool, GivesEachThreadItsOwnScratch) {
  for (size_t Bytes : {64, 4096}) {
    std::vector<std::byte> Own(Bytes);
    std::latch Everyone(Threads);
    Team Workers;
    Workers.run(Threads, Own, [&](uint64_t Task, uint64_t, std::byte *Scratch) {
      std::memset(Scratch, int(Task), Bytes);
      Everyone.arrive_and_wait();
      EXPECT_EQ(Scratch[Bytes - 1], std::byte(Task));
    });
  }
}

TEST(WorkerPool, ServesNestedAndConcurrentCallers) {
  std::vector<std::jthread> Callers;
  for (int I = 0; I < 4; ++I)
    Callers.emplace_back([] {
      for (int Round = 0; Round < 200; ++Round)
        parallelFor(8, [](uint64_t, uint64_t) { expectEachTaskOnce(50); });
    });
}

} // namespace
