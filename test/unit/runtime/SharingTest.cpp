// Tests the choice between one thread and all, with times that are made up.

#include "cpu/Sharing.h"

#include <gtest/gtest.h>

using accel::runtime::Sharing;

/// The share of many runs that start alone, if they take these times.
static double shareAlone(Sharing &Habit, int64_t Alone, int64_t Shared) {
  constexpr int Runs = 100'000;
  int Count = 0;
  for (int Run = 0; Run < Runs; ++Run) {
    const bool IsAlone = Habit.startsAlone();
    Habit.learn(IsAlone, IsAlone ? Alone : Shared, /*Threads=*/4);
    Count += IsAlone;
  }
  return double(Count) / Runs;
}

TEST(Sharing, FollowsTheFasterWay) {
  Sharing Habit;
  EXPECT_FALSE(Habit.startsAlone());
  EXPECT_GT(shareAlone(Habit, 2000, 5000), 0.95);
  EXPECT_LT(shareAlone(Habit, 2000, 1000), 0.1);
}

TEST(Sharing, NeverTriesALongRunAlone) {
  Sharing Habit;
  EXPECT_EQ(shareAlone(Habit, 1, Sharing::LongRun), 0);
}
