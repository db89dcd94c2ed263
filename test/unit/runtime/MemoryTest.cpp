// The buffer pool, and the search for readable pages.

#include "coherence/Readable.h"
#include "support/BufferPool.h"

#include <gtest/gtest.h>

#include <sys/mman.h>
#include <unistd.h>

using namespace accel::runtime;

namespace {

/// Hands out addresses, up to 1 MiB at a time.
struct CountingPool final : BufferPool {
  explicit CountingPool(size_t Limit) { IdleLimit = Limit; }

  Address obtain(size_t Bytes) override {
    if (Held + Bytes > 1 << 20)
      return 0;
    Held += Bytes;
    return ++Obtained << 20;
  }
  void giveBack(Address, size_t Bytes) override { Held -= Bytes; }

  size_t Held = 0, Obtained = 0;
};

TEST(BufferPool, ReusesABufferOfASimilarSize) {
  CountingPool Pool(1 << 20);
  Address First = Pool.allocate(100'000);
  Pool.release(First);
  EXPECT_EQ(Pool.allocate(100'100), First);
  EXPECT_NE(Pool.allocate(100'100), First);
}

TEST(BufferPool, KeepsNoMoreThanItsLimit) {
  CountingPool Pool(8192);
  for (Address Each :
       {Pool.allocate(4096), Pool.allocate(4096), Pool.allocate(4096)})
    Pool.release(Each);
  EXPECT_EQ(Pool.Held, 8192U);
}

TEST(BufferPool, EmptiesItselfBeforeItFails) {
  CountingPool Pool(1 << 20);
  Pool.release(Pool.allocate(600'000));
  EXPECT_NE(Pool.allocate(800'000), 0U);
  EXPECT_EQ(Pool.allocate(800'000), 0U);
}

TEST(BufferPool, KnowsTheBuffersInUse) {
  CountingPool Pool(0);
  Address Buffer = Pool.allocate(100);
  EXPECT_TRUE(Pool.holds(Buffer + 99));
  EXPECT_FALSE(Pool.holds(Buffer + 100));
  EXPECT_FALSE(Pool.holds(Buffer - 1));
  Pool.release(Buffer);
  EXPECT_FALSE(Pool.holds(Buffer));
}

TEST(Readable, FindsAGuardPage) {
  size_t Page = sysconf(_SC_PAGESIZE);
  for (size_t Pages : {4, 4096}) {
    void *Memory = mmap(nullptr, Pages * Page, PROT_READ,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    Range All = {addressOf(Memory), addressOf(Memory) + Pages * Page};
    EXPECT_TRUE(isReadable(All));

    Range Below = {All.Begin, All.Begin + Page};
    Range Above = {Below.End + Page, All.End};
    ASSERT_EQ(mprotect(pointerTo(Below.End), Page, PROT_NONE), 0);
    EXPECT_FALSE(isReadable(All));
    EXPECT_FALSE(isReadable(Range{Below.Begin, Below.End + 1}));
    EXPECT_TRUE(isReadable(Above));
    EXPECT_TRUE(isReadable(Box(All.Begin, 8, {{2, int64_t(2 * Page)}})));
    EXPECT_EQ(readableParts(All), (std::vector<Box>{Below, Above}));
    munmap(Memory, Pages * Page);
  }
}

TEST(Readable, RefusesNullAndWrapping) {
  EXPECT_FALSE(isReadable(Range{0, 8}));
  EXPECT_FALSE(isReadable(Box(Address(-8), 16, {})));
  EXPECT_TRUE(readableParts(Box(Address(-8), 16, {})).empty());
}

} // namespace
