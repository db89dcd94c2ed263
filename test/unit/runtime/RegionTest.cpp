// Coherence through abi.h, with a region that is written by hand. These need no
// compiler, so they also run under ThreadSanitizer.

#include "coherence/MappingTable.h"

#include "accel.h"
#include "accel/abi.h"

#include <gtest/gtest.h>

#include <array>
#include <functional>
#include <numeric>
#include <random>
#include <thread>

using namespace accel::runtime;

namespace {

/// for (i = 0; i < Count; i++) Out[i * Step] = 3 * Out[i * Step] + In[i];
/// where an `if` may skip the odd values of In.
struct Loop {
  unsigned *Out;
  const unsigned *In;
  int64_t Count, Step = 1;
  bool SkipsOdd = false;

  void iterate(int64_t I) const {
    if (!SkipsOdd || In[I] % 2 == 0)
      Out[I * Step] = 3 * Out[I * Step] + In[I];
  }

  void runOriginal() const {
    for (int64_t I = 0; I < Count; ++I)
      iterate(I);
  }
};

constexpr int64_t Word = sizeof(unsigned), PlentyOfWork = 1 << 16;

void runBlock(void *const *Arguments, const int64_t *Place, void *) {
  static_cast<const Loop *>(Arguments[0])->iterate(Place[0]);
}

void launch(accel_run *Run, const int64_t *Parameters, void *const *Arrays,
            int64_t) {
  Loop Kernel = {static_cast<unsigned *>(Arrays[0]),
                 static_cast<unsigned *>(Arrays[1]), Parameters[0],
                 Parameters[1], Parameters[2] != 0};
  int64_t Grid[] = {Kernel.Count, 1, 1};
  void *Arguments[] = {&Kernel};
  accel_launch(Run, 0, Grid, 0, Arguments, PlentyOfWork);
}

void *Cache = nullptr;
const accel_kernel Kernel = {"kernel", 1, {1, 1, 1}, runBlock};
const accel_program Programs[] = {{ACCEL_PROGRAM_CPU, 0, ACCEL_RESULTS_ORIGINAL,
                                   nullptr, 1, &Kernel, 0, nullptr, launch},
                                  {ACCEL_PROGRAM_EMU, 0, ACCEL_RESULTS_ORIGINAL,
                                   nullptr, 1, &Kernel, 0, nullptr, launch}};
const accel_array_info Infos[] = {
    {"out", ACCEL_ARRAY_LIVE_OUT, 1, Word, ACCEL_NUMBER_UNSIGNED, Word},
    {"in", 0, 1, Word, ACCEL_NUMBER_UNSIGNED, Word}};
const accel_region Region = {.site = {ACCEL_ABI_VERSION, "loop.c", 1},
                             .array_count = 2,
                             .arrays = Infos,
                             .program_count = 2,
                             .programs = Programs,
                             .cache = &Cache};

enum class Entry { Passes, IfClauseFalse, TestFails };

/// Meanwhile is called just before the original code.
void run(
    const Loop &Which, Entry How = Entry::Passes,
    const std::function<void()> &Meanwhile = [] {}) {
  int64_t Parameters[] = {Which.Count, Which.Step, Which.SkipsOdd};
  int64_t OutStride = Which.Step * Word;
  accel_box All = {0, Word, &Which.Count};
  accel_array Arrays[] = {
      {Which.Out, &OutStride, All, All, All, !Which.SkipsOdd, 1},
      {const_cast<unsigned *>(Which.In), &Word, All, All, {}, 0, 1}};
  accel_request Request = {&Region,
                           Parameters,
                           Arrays,
                           How == Entry::TestFails ? "a test" : nullptr,
                           How == Entry::IfClauseFalse,
                           PlentyOfWork};
  void *State = nullptr;
  if (!accel_region_enter(&Request, &State)) {
    Meanwhile();
    Which.runOriginal();
  }
  accel_region_leave(&State);
}

void data(accel_data_action Action, const unsigned *First, int64_t Count,
          int64_t Step = 1) {
  int64_t Shape[] = {int64_t(addressOf(First)), Word, 1, Count, Step * Word};
  accel_data(ACCEL_ABI_VERSION, "loop.c", 2, "a", Action, Shape);
}

constexpr std::array Devices = {"emu", "emu", "emu", "cpu", "host", "auto"};

/// A random program that uses its directives rightly, next to the same program
/// with none.
class Program {
public:
  explicit Program(unsigned Seed) : Random(Seed) {
    std::iota(Memory.begin(), Memory.end(), Seed);
    Plain = Memory;
  }

  void check(int Steps, bool ChangesDevice) {
    for (int I = 0; I < Steps; ++I) {
      if (ChangesDevice && pick(4) == 0)
        ASSERT_EQ(accel_set_device(Devices[pick(Devices.size())]), 0);
      step();
    }
    while (!Open.empty())
      leave();
    EXPECT_EQ(Memory, Plain);
  }

private:
  static constexpr int64_t Size = 96;

  struct Section {
    int64_t First, Count, Step;
  };

  int64_t pick(int64_t Choices) { return int64_t(Random() % Choices); }

  /// Often a part of an open one, so that regions find their data present.
  Section section() {
    Section Whole = !Open.empty() && pick(2) ? Open[pick(Open.size())]
                                             : Section{0, Size, 1};
    int64_t Skipped = pick(Whole.Count), Step = pick(3) ? 1 : 2 + pick(2);
    return {Whole.First + Skipped * Whole.Step,
            1 + pick((Whole.Count - Skipped - 1) / Step + 1),
            Step * Whole.Step};
  }

  void act(accel_data_action Action, Section Part) {
    data(Action, &Memory[Part.First], Part.Count, Part.Step);
  }

  void leave() {
    act(ACCEL_DATA_EXIT_FROM, Open.back());
    Open.pop_back();
  }

  void step() {
    Section Part = section();
    switch (pick(10)) {
    case 0:
      act(ACCEL_DATA_ENTER_TO, Part);
      return Open.push_back(Part);
    case 1:
      return Open.empty() ? void() : leave();
    case 2:
      act(ACCEL_DATA_UPDATE_FROM, Part);
      for (int64_t I = 0, At = Part.First; I < Part.Count; ++I, At += Part.Step)
        ASSERT_EQ(Memory[At], Plain[At]);
      return;
    case 3:
      for (int64_t I = 0, At = Part.First; I < Part.Count; ++I, At += Part.Step)
        Memory[At] = Plain[At] = Random();
      return act(ACCEL_DATA_UPDATE_TO, Part);
    default:
      return region(Part);
    }
  }

  void region(Section Out) {
    int64_t In = pick(Size - Out.Count + 1);
    bool SkipsOdd = pick(2);
    Loop{&Plain[Out.First], &Plain[In], Out.Count, Out.Step, SkipsOdd}
        .runOriginal();
    run({&Memory[Out.First], &Memory[In], Out.Count, Out.Step, SkipsOdd},
        pick(4) ? Entry::Passes : Entry(1 + pick(2)));
  }

  std::mt19937 Random;
  std::array<unsigned, Size> Memory, Plain;
  std::vector<Section> Open;
};

TEST(Coherence, RandomPrograms) {
  for (unsigned Seed = 0; Seed < 1500 && !HasFailure(); ++Seed) {
    SCOPED_TRACE(Seed);
    Program(Seed).check(60, /*ChangesDevice=*/true);
    EXPECT_TRUE(mappingsIn({0, UINTPTR_MAX}).empty());
  }
}

TEST(Coherence, ConcurrentPrograms) {
  for (const char *Device : {"emu", "cpu", "auto"}) {
    ASSERT_EQ(accel_set_device(Device), 0);
    std::vector<std::jthread> Threads;
    for (unsigned First = 0; First < 4; ++First)
      Threads.emplace_back([First] {
        for (unsigned Seed = First; Seed < 200; Seed += 4)
          Program(Seed).check(60, /*ChangesDevice=*/false);
      });
  }
}

TEST(Coherence, ThreadsShareOneMapping) {
  ASSERT_EQ(accel_set_device("emu"), 0);
  constexpr int64_t Threads = 4, Count = 100;
  std::vector<unsigned> In(Count, 7), Out(Threads * Count, 1), Plain = Out;
  data(ACCEL_DATA_ENTER_TO, Out.data(), Threads * Count);
  {
    std::vector<std::jthread> Owners;
    for (int64_t Own = 0; Own < Threads; ++Own)
      Owners.emplace_back([&, Own] {
        for (int Round = 0; Round < 300; ++Round) {
          Loop{&Plain[Own * Count], In.data(), Count}.runOriginal();
          run({&Out[Own * Count], In.data(), Count}, Entry(Round % 7 % 3));
        }
      });
  }
  data(ACCEL_DATA_EXIT_FROM, Out.data(), Threads * Count);
  EXPECT_EQ(Out, Plain);
}

TEST(Coherence, AnotherThreadSendsWhatTheOriginalCodeIsWriting) {
  for (const char *Device : {"host", "emu"})
    for (Entry How : {Entry::IfClauseFalse, Entry::TestFails}) {
      ASSERT_EQ(accel_set_device(Device), 0);
      std::array<unsigned, 4> In = {1, 1}, Out = {1, 1, 1, 1};
      data(ACCEL_DATA_ENTER_TO, Out.data(), 4);
      Loop Even = {Out.data(), In.data(), 2, 2},
           Odd = {&Out[1], In.data(), 2, 2};
      run(Odd, How, [&] {
        ASSERT_EQ(accel_set_device("emu"), 0);
        std::thread([&] { run(Even); }).join();
      });
      run(Odd);
      data(ACCEL_DATA_EXIT_FROM, Out.data(), 4);
      EXPECT_EQ(Out, (std::array<unsigned, 4>{4, 13, 4, 13}));
    }
}

/// As `data map(to: in[0:2]) map(from: out[0:2])` does when they are one array.
TEST(Coherence, OneDirectiveNamesAnArrayTwice) {
  ASSERT_EQ(accel_set_device("emu"), 0);
  std::array<unsigned, 2> In = {1, 1}, Out = {1, 1};
  data(ACCEL_DATA_ENTER_TO, Out.data(), 2);
  data(ACCEL_DATA_ENTER_ALLOC, Out.data(), 2);
  run({Out.data(), In.data(), 2});
  data(ACCEL_DATA_EXIT_FROM, Out.data(), 2);
  data(ACCEL_DATA_EXIT_RELEASE, Out.data(), 2);
  EXPECT_EQ(Out, (std::array<unsigned, 2>{4, 4}));
}

TEST(Coherence, AFallbackKeepsAWriteThatAwaitsItsUpdate) {
  ASSERT_EQ(accel_set_device("emu"), 0);
  std::array<unsigned, 2> In = {1, 1}, Out = {1, 1}, Other = {};
  data(ACCEL_DATA_ENTER_TO, Out.data(), 2);
  run({Out.data(), In.data(), 2});
  Out[1] = 50;
  run({Other.data(), In.data(), 2}, Entry::TestFails);
  data(ACCEL_DATA_UPDATE_TO, &Out[1], 1);
  data(ACCEL_DATA_EXIT_FROM, Out.data(), 2);
  EXPECT_EQ(Out, (std::array<unsigned, 2>{4, 50}));
}

TEST(Coherence, JoiningMappingsKeepsAWriteThatAwaitsItsUpdate) {
  ASSERT_EQ(accel_set_device("emu"), 0);
  std::array<unsigned, 3> In = {1, 1}, Out = {1, 1, 1};
  data(ACCEL_DATA_ENTER_TO, Out.data(), 2);
  run({Out.data(), In.data(), 2});
  Out[1] = 50;
  data(ACCEL_DATA_ENTER_TO, &Out[1], 2);
  data(ACCEL_DATA_UPDATE_TO, &Out[1], 1);
  data(ACCEL_DATA_EXIT_FROM, &Out[1], 2);
  data(ACCEL_DATA_EXIT_FROM, Out.data(), 2);
  EXPECT_EQ(Out, (std::array<unsigned, 3>{4, 50, 1}));
}

} // namespace
