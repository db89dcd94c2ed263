// The choice among a kernel's variants, on a clock that the test sets.

#include "device/Variants.h"

#include <gtest/gtest.h>

#include <array>

using namespace accel::runtime;

namespace {

class VariantsTest : public testing::Test, Stopwatch {
protected:
  using PerVariant = std::array<int, 3>;

  /// Launches a kernel whose variants take that many microseconds, and counts
  /// the launches of each.
  PerVariant launch(int Count, PerVariant Times,
                    Variants Among = {.Usual = 1, .Rivals = 7}) {
    PerVariant Launches = {};
    for (int I = 0; I < Count; ++I) {
      const int64_t Chosen = Tuner.begin(Among);
      ++Launches.at(Chosen);
      Clock += Times.at(Chosen);
      Tuner.end();
    }
    return Launches;
  }

  bool IsBehind = false;

private:
  void start() override { Start = Clock; }
  void stop() override { Stop = Clock; }
  std::optional<float> read() override {
    return IsBehind ? std::nullopt : std::optional(1e3F * float(Stop - Start));
  }

  int64_t Clock = 0, Start = 0, Stop = 0;
  VariantTuner Tuner{*this};
};

TEST_F(VariantsTest, KeepsTheFastest) {
  EXPECT_EQ(launch(16, {80, 100, 50}), (PerVariant{0, 16, 0}));
  launch(10, {80, 100, 50});
  EXPECT_EQ(launch(100, {80, 100, 50}), (PerVariant{0, 0, 100}));
}

TEST_F(VariantsTest, ASmallGainIsTakenForNoise) {
  EXPECT_EQ(launch(100, {95, 100, 101}), (PerVariant{2, 96, 2}));
}

TEST_F(VariantsTest, ASlowTrialPutsOffTheNext) {
  EXPECT_EQ(launch(150, {1000, 100, 1000}), (PerVariant{1, 149, 0}));
  EXPECT_EQ(launch(1000, {1000, 100, 1000}), (PerVariant{0, 999, 1}));
}

TEST_F(VariantsTest, TriesOnlyRivalsOfTheUsualOne) {
  EXPECT_EQ(launch(100, {20, 100, 50}, {.Usual = 1, .Rivals = 6})[0], 0);
  EXPECT_EQ(launch(100, {20, 100, 50}, {.Usual = 1, .Rivals = 5})[1], 100);
}

TEST_F(VariantsTest, LeavesABriefKernelAlone) {
  EXPECT_EQ(launch(100, {2, 5, 2})[1], 100);
}

TEST_F(VariantsTest, DoesNotWaitForTheDevice) {
  IsBehind = true;
  EXPECT_EQ(launch(100, {50, 100, 50})[1], 100);
  IsBehind = false;
  EXPECT_GT(launch(100, {50, 100, 50})[0], 90);
}

TEST_F(VariantsTest, EachSizeHasItsOwnWinner) {
  for (int64_t Shape = 0; Shape < 1000; ++Shape)
    launch(1, {50, 100, 200}, {.Shape = Shape, .Usual = 1, .Rivals = 7});
  for (int Round = 0; Round < 2; ++Round) {
    EXPECT_GT(
        launch(100, {50, 100, 200}, {.Shape = 1, .Usual = 1, .Rivals = 7})[0],
        75);
    EXPECT_GT(
        launch(200, {200, 100, 50}, {.Shape = 2, .Usual = 1, .Rivals = 7})[2],
        140);
  }
}

} // namespace
