// The ACCEL_ environment variables.

#include "support/Settings.h"

#include "support/Diagnostics.h"
#include "support/Machine.h"
#include "support/Signals.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <fmt/format.h>
#include <memory>
#include <unistd.h>

namespace accel::runtime {

static constexpr std::array TargetNames = {"auto", "host", "cpu", "emu",
                                           "cuda"};
static constexpr std::array EmuCallNames = {"load",     "allocate",   "upload",
                                            "download", "copy",       "launch",
                                            "kernel",   "synchronize"};

const char *nameOf(Target Which) { return TargetNames[size_t(Which)]; }

static std::optional<uint64_t> parseNumber(std::string_view Text,
                                           uint64_t Least, uint64_t Most) {
  uint64_t Value = 0;
  auto [End, Error] = std::from_chars(Text.begin(), Text.end(), Value);
  if (Error != std::errc() || End != Text.end() || Value < Least ||
      Value > Most)
    return std::nullopt;
  return Value;
}

template <typename Enum, size_t Count>
static std::optional<Enum>
parseName(std::string_view Text, const std::array<const char *, Count> &Names) {
  auto Found = std::find(Names.begin(), Names.end(), Text);
  if (Found == Names.end())
    return std::nullopt;
  return Enum(Found - Names.begin());
}

std::optional<Selection> Selection::parse(std::string_view Text) {
  constexpr std::string_view Fallback = ",cpu";
  bool HasFallback = Text.ends_with(Fallback);
  if (HasFallback)
    Text.remove_suffix(Fallback.size());
  size_t Colon = Text.find(':');
  auto Kind = parseName<Target>(Text.substr(0, Colon), TargetNames);
  if (!Kind || (HasFallback && Kind != Target::Cuda && Kind != Target::Emu))
    return std::nullopt;
  Selection Result = {*Kind, HasFallback || Kind == Target::Auto};
  if (Colon == std::string_view::npos)
    return Result;
  auto Ordinal = parseNumber(Text.substr(Colon + 1), 0, INT16_MAX);
  if (!Ordinal || Kind != Target::Cuda)
    return std::nullopt;
  Result.Ordinal = int16_t(*Ordinal);
  return Result;
}

static std::optional<EmuFault> parseFault(std::string_view Text) {
  size_t Colon = Text.find(':');
  auto Call = parseName<EmuCall>(Text.substr(0, Colon), EmuCallNames);
  auto Number = parseNumber(Text.substr(Colon + 1), 1, UINT64_MAX);
  if (!Call || !Number)
    return std::nullopt;
  return EmuFault{*Call, *Number};
}

/// A variable's value, or nothing if it is unset or empty.
template <typename Parser>
static auto readVariable(const char *Name, std::string_view Good, Parser Parse)
    -> decltype(Parse("")) {
  const char *Text = std::getenv(Name);
  if (!Text || !*Text)
    return std::nullopt;
  auto Value = Parse(Text);
  if (!Value)
    fatal(NoSite,
          fmt::format("{} is '{}', but must be ", Name, Text).append(Good));
  return Value;
}

static std::optional<uint64_t> readNumber(const char *Name,
                                          std::string_view Good, uint64_t Least,
                                          uint64_t Most) {
  return readVariable(Name, Good, [&](std::string_view Text) {
    return parseNumber(Text, Least, Most);
  });
}

static bool readFlag(const char *Name) {
  return readNumber(Name, "0 or 1", 0, 1) == 1U;
}

static unsigned readThreads() {
  auto Given =
      readNumber("ACCEL_NUM_THREADS", "a number from 1 to 4096", 1, 4096);
  return Given ? *Given : usableCores();
}

Settings::Settings()
    : Device(readVariable("ACCEL_DEVICE",
                          "auto, host, cpu, emu, cuda or cuda:N; the last "
                          "three may end in ',cpu'",
                          Selection::parse)
                 .value_or(Selection())),
      Threads(readThreads()),
      PoolThreads(std::clamp(allowedCores().count(), 1U, Threads)),
      Strict(readFlag("ACCEL_STRICT")), Log(readFlag("ACCEL_LOG")),
      Verify(readFlag("ACCEL_VERIFY")),
      Fault(readVariable("ACCEL_EMU_FAIL",
                         "CALL:N, with N from 1 and CALL one of load, "
                         "allocate, upload, download, copy, launch, kernel and "
                         "synchronize",
                         parseFault)
                .value_or(EmuFault())),
      EmuMemory(
          readNumber("ACCEL_EMU_MEMORY", "a number of bytes", 0, UINT64_MAX)
              .value_or(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))) {
  if (const char *File = std::getenv("ACCEL_PROFILE"))
    Profile = File;
}

Settings &Settings::publish(std::atomic<Settings *> &Instance) {
  DeferSignals Deferred;
  auto Fresh = std::make_unique<Settings>();
  Settings *Known = nullptr;
  return Instance.compare_exchange_strong(Known, Fresh.get()) ? *Fresh.release()
                                                              : *Known;
}

} // namespace accel::runtime
