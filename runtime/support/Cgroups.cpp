// The limit that control groups put on a process's CPU time.
//
// The `cpu` controller belongs to one hierarchy: one of version 1 if that names
// it, and otherwise version 2's. The process is in one group there, and each
// group above that limits it too.

#include "support/Cgroups.h"

#include "support/SystemFiles.h"

#include <algorithm>
#include <climits>

namespace accel::runtime {
namespace {

struct Group {
  std::string Path;
  bool IsVersion2 = true;
};

} // namespace

/// Whether a list such as "rw,cpu,cpuacct" names the `cpu` controller.
static bool namesCpu(std::string_view List) {
  while (!List.empty())
    if (takeField(List, ',') == "cpu")
      return true;
  return false;
}

/// From lines such as "4:cpu,cpuacct:/job", and for version 2 "0::/job".
static Group groupOf(const std::string &Process) {
  Group Found;
  std::string Text = readFile(Process + "/cgroup");
  for (std::string_view Lines = Text; !Lines.empty();) {
    std::string_view Line = takeField(Lines, '\n');
    takeField(Line, ':');
    std::string_view Controllers = takeField(Line, ':');
    if (namesCpu(Controllers))
      return {std::string(Line), /*IsVersion2=*/false};
    if (Controllers.empty())
      Found.Path = Line;
  }
  return Found;
}

/// No limit is spelt "max" in version 2, and -1 in version 1.
static unsigned quotaIn(const std::string &Folder, bool IsVersion2) {
  std::string Text =
      readFile(Folder + (IsVersion2 ? "/cpu.max" : "/cpu.cfs_quota_us"));
  std::string_view Fields = Text;
  int64_t Quota = leadingNumber(takeField(Fields, ' '));
  if (Quota <= 0)
    return UINT_MAX;
  int64_t Period = IsVersion2
                       ? leadingNumber(Fields)
                       : leadingNumber(readFile(Folder + "/cpu.cfs_period_us"));
  return Period > 0 ? std::min<int64_t>((Quota - 1) / Period + 1, UINT_MAX)
                    : UINT_MAX;
}

/// The least quota that one mount shows. Its line is as in
/// "37 36 0:33 ROOT FOLDER rw - cgroup cgroup rw,cpu", where ROOT is the group
/// that FOLDER shows.
static unsigned quotaUnder(std::string_view Mount, const Group &Own) {
  size_t Dash = Mount.find(Own.IsVersion2 ? " - cgroup2 " : " - cgroup ");
  if (Dash == std::string_view::npos ||
      (!Own.IsVersion2 && !namesCpu(Mount.substr(Mount.rfind(' ') + 1))))
    return UINT_MAX;
  for (int Skipped = 0; Skipped < 3; ++Skipped)
    takeField(Mount, ' ');
  std::string Root(takeField(Mount, ' ')), Folder(takeField(Mount, ' '));
  if (Root == "/")
    Root.clear();
  if (!(Own.Path + '/').starts_with(Root + '/'))
    return UINT_MAX;
  unsigned Least = UINT_MAX;
  for (std::string Path = Own.Path.substr(Root.size());;
       Path.resize(Path.rfind('/'))) {
    Least = std::min(Least, quotaIn(Folder + Path, Own.IsVersion2));
    if (Path.size() <= 1 || !Path.starts_with('/'))
      return Least;
  }
}

unsigned coreQuota(const std::string &Process) {
  Group Own = groupOf(Process);
  std::string Text = readFile(Process + "/mountinfo");
  unsigned Least = UINT_MAX;
  for (std::string_view Mounts = Text; !Mounts.empty();)
    Least = std::min(Least, quotaUnder(takeField(Mounts, '\n'), Own));
  return Least;
}

} // namespace accel::runtime
