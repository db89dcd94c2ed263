// Reads and prints the plugin's options.

#include "Options.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/StringSaver.h"

#include <utility>

using namespace llvm;

namespace accel {
namespace {

/// An option without a value, and what giving it stores.
struct Switch {
  StringLiteral Name;
  bool Options::*Member;
  bool Value;
};

constexpr Switch Switches[] = {{"strict", &Options::Strict, true},
                               {"openacc", &Options::OpenAcc, true},
                               {"openmp", &Options::OpenMp, true},
                               {"no-shared", &Options::UseShared, false},
                               {"no-private", &Options::UsePrivate, false},
                               {"no-constant", &Options::UseConstant, false}};

constexpr std::pair<StringLiteral, std::string Options::*> Paths[] = {
    {"report", &Options::ReportFile},
    {"save-temps", &Options::TempsDirectory},
    {"cuda-path", &Options::CudaToolkit}};

constexpr std::pair<StringLiteral, bool Options::*> Targets[] = {
    {"cuda", &Options::Cuda}, {"cpu", &Options::Cpu}, {"emu", &Options::Emu}};

} // namespace

static Error setTargets(Options &Chosen, StringRef List) {
  for (const auto &[Name, Member] : Targets)
    Chosen.*Member = false;
  for (StringRef Wanted : split(List, ',')) {
    const auto *Found = find_if(
        Targets, [&](const auto &Known) { return Known.first == Wanted; });
    if (Found == std::end(Targets))
      return createStringError("unknown target '" + Wanted +
                               "' in '--accel-targets'; expected 'cuda', "
                               "'cpu' or 'emu'");
    Chosen.*Found->second = true;
  }
  return Error::success();
}

static Error setArchitectures(Options &Chosen, StringRef List) {
  Chosen.GpuArchitectures.clear();
  for (StringRef Name : split(List, ',')) {
    if (!Regex("^sm_[1-9][0-9][0-9]?[af]?$").match(Name))
      return createStringError("unknown GPU '" + Name +
                               "' in '--accel-gpu-arch'; expected a name such "
                               "as 'sm_90'");
    if (!is_contained(Chosen.GpuArchitectures, Name))
      Chosen.GpuArchitectures.push_back(Name.str());
  }
  return Error::success();
}

static Error setThreshold(Options &Chosen, StringRef Setting) {
  if (auto Problem = addOverride(Chosen.Overrides, Setting))
    return createStringError("in '--accel-tune': " + *Problem);
  return Error::success();
}

static Error setOption(Options &Chosen, StringRef Argument) {
  for (const Switch &Known : Switches)
    if (Argument == Known.Name) {
      Chosen.*Known.Member = Known.Value;
      return Error::success();
    }

  auto [Name, Value] = Argument.split('=');
  const auto *Path =
      find_if(Paths, [&](const auto &Known) { return Known.first == Name; });
  if (Path == std::end(Paths) && Name != "targets" && Name != "gpu-arch" &&
      Name != "tune")
    return createStringError("unknown option '--accel-" + Argument +
                             "'; 'accel-cc --help' lists the options");
  if (Value.empty())
    return createStringError("missing value after '--accel-" + Name + "='");
  if (Name == "targets")
    return setTargets(Chosen, Value);
  if (Name == "gpu-arch")
    return setArchitectures(Chosen, Value);
  if (Name == "tune")
    return setThreshold(Chosen, Value);
  Chosen.*Path->second = Value.str();
  return Error::success();
}

Expected<Options> Options::parse(ArrayRef<std::string> Arguments) {
  Options Chosen;
  for (StringRef Argument : Arguments)
    if (Error Problem = setOption(Chosen, Argument))
      return Problem;
  return Chosen;
}

/// The arguments that would give these options, quoted as for a shell.
std::string Options::str() const {
  std::vector<std::string> Arguments;
  std::vector<StringRef> Wanted;
  for (const auto &[Name, Member] : Targets)
    if (this->*Member)
      Wanted.push_back(Name);
  Arguments.push_back("targets=" + join(Wanted, ","));
  if (!GpuArchitectures.empty())
    Arguments.push_back("gpu-arch=" + join(GpuArchitectures, ","));
  for (const Switch &Known : Switches)
    if (this->*Known.Member == Known.Value)
      Arguments.push_back(Known.Name.str());
  for (const auto &[Key, Value] : Overrides)
    Arguments.push_back("tune=" + Key + "=" + std::to_string(Value));
  for (const auto &[Name, Member] : Paths)
    if (!(this->*Member).empty())
      Arguments.push_back((Name + "=" + this->*Member).str());

  std::string Text;
  raw_string_ostream Stream(Text);
  for (StringRef Argument : Arguments) {
    sys::printArg(Stream, Argument, /*Quote=*/true);
    Stream << ' ';
  }
  return Text;
}

Expected<Options> Options::fromString(StringRef Text) {
  BumpPtrAllocator Allocator;
  StringSaver Saver(Allocator);
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(Text, Saver, Words);
  return parse(std::vector<std::string>(Words.begin(), Words.end()));
}

} // namespace accel
