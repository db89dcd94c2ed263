// accel-map: reads a region as text and prints its plan.

#include "accel/mapper/IslContext.h"
#include "accel/mapper/Mapper.h"
#include "accel/mapper/Text.h"

#include <algorithm>
#include <fstream>
#include <getopt.h>
#include <iostream>
#include <sstream>
#include <utility>

using namespace accel;

static constexpr const char *Usage = R"(usage: accel-map [options] FILE

Prints the plan of each region in FILE, or in the standard input for '-'.

  --target=LIST   sm_NN, baseline, avx2, avx512 or neon (default: sm_90)
  --no-shared     place nothing in shared memory
  --no-private    build no private tiles
  --no-constant   place nothing in constant memory
  --tune=KEY=VALUE
                  override a threshold, as --accel-tune does
  --print-tuning  list the thresholds, and read no FILE
  --print-after=PASS
                  print the result of one pass instead: split-pivots,
                  expand-scratch, map-scalars, contract-scratch,
                  sink-definitions, dependences, schedule, copy-inputs,
                  candidates, kernels or entry
  --print-region  print the region as it was read, and map nothing
)";

namespace {
struct Options {
  std::string Targets = "sm_90";
  std::string PrintAfter;
  int UseShared = true;
  int UsePrivate = true;
  int UseConstant = true;
  int PrintRegion = false;
  int PrintTuning = false;
  TuningOverrides Overrides;
};
} // namespace

static std::vector<Target> findTargets(const Options &Given) {
  std::vector<Target> Targets;
  std::istringstream Names(Given.Targets);
  for (std::string Name; std::getline(Names, Name, ',');) {
    std::optional<Target> Found = findTarget(Name);
    if (!Found)
      throw std::runtime_error("unknown target '" + Name + "'");
    Found->UseShared = Given.UseShared;
    Found->UsePrivate = Given.UsePrivate;
    Found->UseConstant = Given.UseConstant;
    Found->Overrides = Given.Overrides;
    Targets.push_back(*Found);
  }
  return Targets;
}

/// Cuts a file before each `region` line but the first.
static std::vector<std::string> readRegions(const std::string &Path) {
  std::ifstream File(Path == "-" ? "/dev/stdin" : Path);
  std::vector<std::string> Texts(1);
  bool SeenRegion = false;
  size_t Lines = 0;
  for (std::string Line; std::getline(File, Line); ++Lines) {
    // Blank lines keep the line numbers in messages those of the file.
    if (Line.starts_with("region") && std::exchange(SeenRegion, true))
      Texts.emplace_back(Lines, '\n');
    Texts.back() += Line + '\n';
  }
  if (!File.eof())
    throw std::runtime_error("cannot read '" + Path + "'");
  return Texts;
}

/// Throws if the mapper meets an internal error, whether or not it recovers.
static void map(const Options &Given, const Region &Input,
                std::span<const Target> Targets) {
  Plan Output =
      mapRegion(Input, Targets, [&](std::string_view Pass, const auto &Print) {
        if (Pass == Given.PrintAfter)
          std::cout << Print();
      });
  if (Given.PrintAfter.empty() || !Output.Refusal.empty())
    std::cout << printPlan(Input, Output);
  for (const plan::Remark &Said : Output.Remarks)
    if (Said.Severity == plan::Remark::Kind::InternalError)
      throw std::runtime_error("internal error: " + Said.Text);
}

static void run(const Options &Given, const std::string &Path) {
  if (!Given.PrintAfter.empty() &&
      std::ranges::count(PassNames, Given.PrintAfter) == 0)
    throw std::runtime_error("unknown pass '" + Given.PrintAfter + "'");
  std::vector<Target> Targets = findTargets(Given);
  for (const std::string &Text : readRegions(Path)) {
    IslContext Context;
    Region Input = parseRegion(Context, Text);
    if (Given.PrintRegion)
      std::cout << printRegion(Input);
    else
      map(Given, Input, Targets);
  }
}

int main(int Count, char **Arguments) {
  Options Given;
  const option Table[] = {
      {"target", required_argument, nullptr, 't'},
      {"print-after", required_argument, nullptr, 'p'},
      {"tune", required_argument, nullptr, 'u'},
      {"print-tuning", no_argument, &Given.PrintTuning, true},
      {"no-shared", no_argument, &Given.UseShared, false},
      {"no-private", no_argument, &Given.UsePrivate, false},
      {"no-constant", no_argument, &Given.UseConstant, false},
      {"print-region", no_argument, &Given.PrintRegion, true},
      {"help", no_argument, nullptr, 'h'},
      {}};
  int Option = 0;
  while (Option == 0 || Option == 't' || Option == 'p' || Option == 'u') {
    Option = getopt_long(Count, Arguments, "", Table, nullptr);
    if (Option == 't')
      Given.Targets = optarg;
    if (Option == 'p')
      Given.PrintAfter = optarg;
    if (Option != 'u')
      continue;
    if (auto Problem = addOverride(Given.Overrides, optarg)) {
      std::cerr << "accel-map: in '--tune': " << *Problem << '\n';
      return 2;
    }
  }
  if (Option == -1 && Given.PrintTuning) {
    std::cout << printTuning(Given.Overrides);
    return 0;
  }
  if (Option != -1 || optind + 1 != Count) {
    (Option == 'h' ? std::cout : std::cerr) << Usage;
    return Option == 'h' ? 0 : 2;
  }
  try {
    run(Given, Arguments[optind]);
  } catch (const std::runtime_error &Error) {
    std::cerr << "accel-map: " << Error.what() << '\n';
    return 1;
  }
}
