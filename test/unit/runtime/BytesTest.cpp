// Boxes and range sets, against sets that list every byte.

#include "cpu/BoxCopy.h"
#include "support/RangeSet.h"

#include <gtest/gtest.h>

#include <bitset>
#include <numeric>
#include <random>

using namespace accel::runtime;

namespace {

using Bytes = std::bitset<1024>;

Bytes bytesOf(const RangeSet &Set) {
  Bytes All;
  for (Range Each : Set)
    for (Address At = Each.Begin; At < Each.End; ++At)
      All.set(At);
  return All;
}

/// A box of two dimensions, whose strides may be negative, 0 or overlapping.
struct Sample {
  Box Shape;
  Bytes Expected;

  explicit Sample(std::mt19937 &Random) {
    auto Pick = [&](int64_t Least, int64_t Most) {
      return std::uniform_int_distribution(Least, Most)(Random);
    };
    int64_t Start = Pick(480, 520), Run = Pick(0, 6);
    Box::Dimension Outer = {Pick(1, 5), 8 * Pick(-8, 8)};
    Box::Dimension Inner = {Pick(0, 5), Pick(-12, 12)};
    Shape = Box(Start, Run, {Outer, Inner});
    for (int64_t I = 0; I < Outer.Count; ++I)
      for (int64_t J = 0; J < Inner.Count; ++J)
        for (int64_t K = 0; K < Run; ++K)
          Expected.set(Start + I * Outer.Stride + J * Inner.Stride + K);
  }
};

TEST(Box, HoldsExactlyItsBytes) {
  for (unsigned Seed = 0; Seed < 2000; ++Seed) {
    std::mt19937 Random(Seed);
    Sample Each(Random);
    RangeSet Set(Each.Shape);
    ASSERT_EQ(bytesOf(Set), Each.Expected);
    ASSERT_EQ(Each.Shape.hull(), Set.hull());
  }
}

TEST(Box, FoldsWhatIsContiguous) {
  EXPECT_EQ(Box(64, 8, {{10, 80}, {10, 8}}), Box(Range{64, 864}));
  EXPECT_EQ(Box(64, 8, {{10, 160}, {10, 16}}), Box(64, 8, {{100, 16}}));
}

TEST(Box, MissesNoOverlap) {
  for (unsigned Seed = 0; Seed < 10000; ++Seed) {
    std::mt19937 Random(Seed);
    Sample A(Random), B(Random);
    ASSERT_TRUE(A.Shape.mayOverlap(B.Shape) ||
                (A.Expected & B.Expected).none());
  }
}

TEST(Box, TellsBlocksAndFieldsApart) {
  EXPECT_FALSE(Box(0, 40, {{10, 80}}).mayOverlap(Box(40, 40, {{10, 80}})));
  EXPECT_FALSE(Box(0, 4, {{100, 8}}).mayOverlap(Box(4, 4, {{100, 8}})));
}

TEST(Box, BridgesOnlyNarrowGaps) {
  Box Fields(0, 4, {{10, 16}});
  EXPECT_EQ(Fields.bridged(12), Box(Range{0, 148}));
  EXPECT_EQ(Fields.bridged(11), Fields);
}

TEST(Box, ScattersOnlyWhatHasChanged) {
  std::vector<unsigned char> Memory(64);
  std::iota(Memory.begin(), Memory.end(), 0);
  Box Shape(addressOf(Memory.data()), 19, {{2, 32}});
  Packed Before = gather(Shape), After = gather(Shape);
  After[3] = After[37] = std::byte{200};
  // Another thread writes a neighbour meanwhile.
  Memory[4] = 100;
  std::vector Expected = Memory;
  Expected[3] = Expected[50] = 200;
  scatterChanges(Shape, Before.get(), After.get());
  EXPECT_EQ(Memory, Expected);
}

TEST(Box, ScattersChangedNumbersWhole) {
  // Large enough for the workers. Some lines change in all numbers, some in
  // none, and the rest in every third.
  constexpr size_t Bytes = (3 << 20) + 40;
  for (size_t Unit : {1, 2, 4, 8}) {
    std::vector<std::byte> Memory(Bytes, std::byte{7}), Expected = Memory;
    std::vector<std::byte> Before(Bytes), After(Bytes);
    for (size_t At = 0; At < Bytes; At += Unit)
      if (At / 256 % 3 == 0 || (At / 256 % 3 == 1 && At / Unit % 3 == 0)) {
        After[At] = std::byte{1};
        std::copy_n(&After[At], Unit, &Expected[At]);
      }
    const Address Start = addressOf(Memory.data());
    scatterChanges(Range{Start, Start + Bytes}, Before.data(), After.data(),
                   Unit);
    EXPECT_TRUE(Memory == Expected) << Unit;
  }
}

TEST(RangeSet, AgreesWithSetsOfBytes) {
  for (unsigned Seed = 0; Seed < 2000; ++Seed) {
    std::mt19937 Random(Seed);
    Sample A(Random), B(Random);
    RangeSet Left(A.Shape), Right(B.Shape), Both = Left, Rest = Left;
    ASSERT_EQ(bytesOf(Left & Right), A.Expected & B.Expected);
    ASSERT_EQ(bytesOf(Both |= Right), A.Expected | B.Expected);
    ASSERT_EQ(bytesOf(Rest -= Right), A.Expected & ~B.Expected);
    ASSERT_EQ(Left.contains(Right), (B.Expected & ~A.Expected).none());
    ASSERT_EQ(Both.size(), (A.Expected | B.Expected).count());

    RangeSet Rebuilt;
    for (const Box &Piece : Both.boxes())
      Rebuilt |= RangeSet(Piece);
    ASSERT_EQ(Rebuilt, Both);
  }
}

TEST(RangeSet, MakesOneBoxOfAColumn) {
  Box Column(8, 8, {{100, 800}});
  EXPECT_EQ(RangeSet(Column).boxes(), std::vector{Column});
}

} // namespace
