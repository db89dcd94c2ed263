// The limit that control groups put on a process's CPU time.
//
// The process is in one group of the version 2 hierarchy, and perhaps in one of
// version 1's `cpu` hierarchy. Each group above those limits it too.

#include "Cgroups.h"

#include <algorithm>
#include <climits>
#include <fstream>
#include <sstream>

namespace accel::runtime {

/// Whether a list such as "rw,cpu,cpuacct" names the `cpu` controller.
static bool namesCpu(const std::string &List) {
  return (',' + List + ',').find(",cpu,") != std::string::npos;
}

/// The path of the process's group, from lines such as "4:cpu,cpuacct:/job" and
/// for version 2 "0::/job".
static std::string groupOf(const std::string &Process, bool IsVersion2) {
  std::ifstream File(Process + "/cgroup");
  for (std::string Number, Controllers, Path;
       std::getline(File, Number, ':') &&
       std::getline(File, Controllers, ':') && std::getline(File, Path);)
    if (IsVersion2 ? Controllers.empty() : namesCpu(Controllers))
      return Path;
  return "/";
}

/// No limit is spelt "max" in version 2, and -1 in version 1.
static unsigned quotaIn(const std::string &Folder, bool IsVersion2) {
  long long Quota = 0, Period = 0;
  if (IsVersion2) {
    std::ifstream(Folder + "/cpu.max") >> Quota >> Period;
  } else {
    std::ifstream(Folder + "/cpu.cfs_quota_us") >> Quota;
    std::ifstream(Folder + "/cpu.cfs_period_us") >> Period;
  }
  return Quota > 0 && Period > 0 ? (Quota + Period - 1) / Period : UINT_MAX;
}

unsigned coreQuota(const std::string &Process) {
  unsigned Least = UINT_MAX;
  std::ifstream Mounts(Process + "/mountinfo");
  // As in "37 36 0:33 ROOT FOLDER rw - cgroup cgroup rw,cpu", where ROOT is the
  // group that FOLDER shows.
  for (std::string Line; std::getline(Mounts, Line);) {
    size_t Dash = Line.find(" - cgroup");
    if (Dash == std::string::npos)
      continue;
    std::string Skipped, Root, Folder, Type, Options;
    std::istringstream(Line) >> Skipped >> Skipped >> Skipped >> Root >> Folder;
    std::istringstream(Line.substr(Dash + 3)) >> Type >> Skipped >> Options;
    bool IsVersion2 = Type == "cgroup2";
    if (!IsVersion2 && !namesCpu(Options))
      continue;
    if (Root == "/")
      Root.clear();
    std::string Path = groupOf(Process, IsVersion2);
    if (!(Path + '/').starts_with(Root + '/'))
      continue;
    for (Path.erase(0, Root.size());; Path.resize(Path.rfind('/'))) {
      Least = std::min(Least, quotaIn(Folder + Path, IsVersion2));
      if (Path.size() <= 1)
        break;
    }
  }
  return Least;
}

} // namespace accel::runtime
