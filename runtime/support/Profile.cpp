// ACCEL_PROFILE: a Chrome trace, and a table by source line.
//
// Events go to the file as they happen, so a long run costs no memory.

#include "support/Profile.h"

#include "support/Diagnostics.h"
#include "support/Locks.h"

#include <nlohmann/json.hpp>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <fmt/format.h>
#include <map>
#include <sys/syscall.h>
#include <tuple>
#include <unistd.h>
#include <utility>

namespace accel::runtime {

using Json = nlohmann::json;

/// Viewers cannot open much more. The summary counts the rest too.
static constexpr uint64_t MostEvents = 1'000'000;
/// An array gets a hint from this many copies one way, of this many bytes each.
static constexpr uint64_t ManyCopies = 4, LargeCopy = 4096;

static thread_local Counts ThisThread;

namespace {

struct Crossings {
  uint64_t Copies = 0;
  uint64_t Bytes = 0;
};

/// The totals of one directive on one device.
struct Row {
  uint64_t Runs = 0;
  int64_t RunTime = 0;
  int64_t CopyTime = 0;
  Counts Total;
  std::map<std::pair<std::string, Direction>, Crossings> Arrays;

  /// A region's time includes its copies; a data directive has only those.
  double seconds() const { return double(Runs ? RunTime : CopyTime) * 1e-9; }
};

class Profile {
public:
  /// Needs lockTables().
  static Profile &get() {
    static auto *Instance = new Profile;
    return *Instance;
  }

  Row &rowOf(const accel_site &Site, Target Where) {
    return Rows[{fileOf(Site), Site.line, Where}];
  }

  /// Returns its duration.
  int64_t addEvent(const char *Category, const std::string &Name,
                   const accel_site &Site, Target Where, int64_t Start,
                   Json Details) {
    int64_t Duration = now() - Start;
    if (Events >= MostEvents || !isWriting())
      return Duration;
    Details["file"] = fileOf(Site);
    Details["line"] = Site.line;
    Details["device"] = nameOf(Where);
    Unwritten += Events++ ? ",\n" : "";
    Unwritten += encode({{"name", Name},
                         {"cat", Category},
                         {"ph", "X"},
                         {"ts", double(Start) * 1e-3},
                         {"dur", double(Duration) * 1e-3},
                         {"pid", Process},
                         {"tid", syscall(SYS_gettid)},
                         {"args", std::move(Details)}});
    if (Unwritten.size() > 1 << 20)
      flush();
    return Duration;
  }

private:
  Profile() : Path(settings().Profile) {
    if (size_t At = Path.find("%p"); At != std::string::npos)
      Path.replace(At, 2, std::to_string(Process));
    File = open(Path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (File < 0)
      fatal(NoSite,
            fmt::format("ACCEL_PROFILE must name a file that can be written:"
                        " {}: {}",
                        Path, std::strerror(errno)));
    std::atexit([] {
      auto Lock = lockTables();
      get().finish();
    });
  }

  static const char *fileOf(const accel_site &Site) {
    return Site.file ? Site.file : "(runtime)";
  }

  static std::string encode(const Json &Value) {
    return Value.dump(-1, ' ', false, Json::error_handler_t::replace);
  }

  /// Only the process that opened the file writes it. stdio is not used, since
  /// the child of a fork would flush its buffer again.
  bool isWriting() const { return File >= 0 && getpid() == Process; }

  void flush() {
    if (dprintf(File, "%s", Unwritten.c_str()) < 0) {
      warn(NoSite,
           fmt::format("cannot write {}: {}", Path, std::strerror(errno)));
      close(std::exchange(File, -1));
    }
    Unwritten.clear();
  }

  void finish() {
    if (!isWriting())
      return;
    Json Summary = Json::array();
    for (const auto &[Key, Totals] : Rows)
      Summary.push_back({{"file", std::get<0>(Key)},
                         {"line", std::get<1>(Key)},
                         {"device", nameOf(std::get<2>(Key))},
                         {"runs", Totals.Runs},
                         {"seconds", Totals.seconds()},
                         {"launches", Totals.Total.Launches},
                         {"bytes_to_device", Totals.Total.BytesTo},
                         {"bytes_from_device", Totals.Total.BytesFrom}});
    Unwritten += "\n],\"accelSummary\":" + encode(Summary) + "}\n";
    flush();
    close(std::exchange(File, -1));
    printTable();
    printHints();
  }

  void printTable() const {
    std::string Table = fmt::format(
        "profile written to {}\n{:>11} {:>8} {:>9} {:>13} {:>13}  {:<6}  {}",
        Path, "seconds", "runs", "launches", "bytes to", "bytes from", "device",
        "line");
    for (const auto &[Key, Totals] : Rows) {
      const auto &[Source, Line, Where] = Key;
      Table += fmt::format("\n{:11.6f} {:8} {:9} {:13} {:13}  {:<6}  {}:{}",
                           Totals.seconds(), Totals.Runs, Totals.Total.Launches,
                           Totals.Total.BytesTo, Totals.Total.BytesFrom,
                           nameOf(Where), Source, Line);
    }
    note(NoSite, Table);
  }

  void printHints() const {
    for (const auto &[Key, Totals] : Rows)
      for (const auto &[Array, Crossed] : Totals.Arrays)
        if (Totals.Runs >= ManyCopies && Crossed.Copies >= Totals.Runs &&
            Crossed.Bytes >= LargeCopy * Crossed.Copies)
          note({0, std::get<0>(Key).c_str(), std::get<1>(Key)},
               fmt::format("hint: '{}' was copied {} the device {} times; "
                           "'#pragma accel data' around the loop that runs "
                           "this region would keep it there",
                           Array.first,
                           Array.second == Direction::ToDevice ? "to" : "from",
                           Crossed.Copies));
  }

  std::string Path;
  pid_t Process = getpid();
  int File = -1;
  std::string Unwritten = "{\"traceEvents\":[\n";
  uint64_t Events = 0;
  std::map<std::tuple<std::string, int64_t, Target>, Row> Rows;
};

} // namespace

Counts threadCounts() { return ThisThread; }

void recordRegion(const accel_site &Site, Target Where, int64_t Start,
                  Counts Before, std::string_view Reason) {
  auto Lock = lockTables();
  Row &Totals = Profile::get().rowOf(Site, Where);
  ++Totals.Runs;
  Totals.RunTime += Profile::get().addEvent(
      "region", fmt::format("{}:{}", Site.file, Site.line), Site, Where, Start,
      {{"launches", ThisThread.Launches - Before.Launches},
       {"bytes_to_device", ThisThread.BytesTo - Before.BytesTo},
       {"bytes_from_device", ThisThread.BytesFrom - Before.BytesFrom},
       {"reason", Reason}});
}

void recordKernel(const accel_site &Site, Target Where, int64_t Start,
                  const accel_kernel &Kernel) {
  auto Lock = lockTables();
  ++ThisThread.Launches;
  ++Profile::get().rowOf(Site, Where).Total.Launches;
  Profile::get().addEvent("kernel", Kernel.name, Site, Where, Start,
                          {{"kernel_line", Kernel.line}});
}

void recordCopy(const accel_site &Site, Target Where, int64_t Start,
                const char *Array, Direction Way, size_t Bytes) {
  auto Lock = lockTables();
  Row &Totals = Profile::get().rowOf(Site, Where);
  bool IsUpload = Way == Direction::ToDevice;
  for (Counts *Sum : {&ThisThread, &Totals.Total})
    (IsUpload ? Sum->BytesTo : Sum->BytesFrom) += Bytes;
  Crossings &Crossed = Totals.Arrays[{Array, Way}];
  ++Crossed.Copies;
  Crossed.Bytes += Bytes;
  const char *Word = IsUpload ? "to" : "from";
  Totals.CopyTime += Profile::get().addEvent(
      "copy", fmt::format("{} {} device", Array, Word), Site, Where, Start,
      {{"array", Array}, {"bytes", Bytes}, {"direction", Word}});
}

} // namespace accel::runtime
