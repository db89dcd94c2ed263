// What this process may use of the machine that it runs on.

#include "support/Machine.h"

#include "support/Cgroups.h"
#include "support/SystemFiles.h"

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <string>
#include <strings.h>
#include <unistd.h>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" [[gnu::weak]] int omp_get_num_places();
extern "C" [[gnu::weak]] int omp_get_place_num_procs(int);
extern "C" [[gnu::weak]] void omp_get_place_proc_ids(int, int *);
// NOLINTEND(readability-identifier-naming)

namespace accel::runtime {

CoreSet CoreSet::of(pid_t Process) {
  CoreSet Cores;
  sched_getaffinity(Process, sizeof Cores.Words, Cores.Words.data());
  return Cores;
}

void CoreSet::add(const CoreSet &Other) {
  CPU_OR_S(sizeof Words, Words.data(), Words.data(), Other.Words.data());
}

CoreSet CoreSet::without(int Core) const {
  CoreSet Rest = *this;
  CPU_CLR_S(Core, sizeof Words, Rest.Words.data());
  return Rest.count() ? Rest : *this;
}

/// The main thread's affinity when the runtime is loaded. LLVM's OpenMP binds
/// that thread later than this, but GCC's does so earlier.
static constinit CoreSet CoresAtStart;

[[gnu::constructor]] static void noteCoresAtStart() {
  CoresAtStart = CoreSet::of(getpid());
}

static bool doesOpenMpBind() {
  if (const char *Bind = std::getenv("OMP_PROC_BIND"))
    return strcasecmp(Bind, "false") != 0;
  return std::getenv("OMP_PLACES") || std::getenv("GOMP_CPU_AFFINITY") ||
         std::getenv("KMP_AFFINITY");
}

CoreSet allowedCores() {
  CoreSet Cores = CoreSet::of(getpid());
  if (!doesOpenMpBind())
    return Cores;
  Cores.add(CoresAtStart);
  if (!omp_get_num_places || !omp_get_place_num_procs ||
      !omp_get_place_proc_ids)
    return Cores;
  for (int Place = 0; Place < omp_get_num_places(); ++Place) {
    std::vector<int> Numbers(omp_get_place_num_procs(Place));
    omp_get_place_proc_ids(Place, Numbers.data());
    for (int Core : Numbers)
      CPU_SET_S(Core, sizeof Cores.Words, Cores.Words.data());
  }
  return Cores;
}

namespace {

/// The variables in which a launcher describes the ranks on this host.
struct Launcher {
  const char *Rank;
  const char *Ranks;
  /// If not null, Ranks counts those on this many hosts.
  const char *Hosts = nullptr;
};

} // namespace

/// In order of precedence: a launcher that is often started by another comes
/// first.
static constexpr Launcher Launchers[] = {
    {"LOCAL_RANK", "LOCAL_WORLD_SIZE"}, // torchrun
    {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},
    {"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"}, // Cray
    {"PMI_LOCAL_RANK", "PMI_LOCAL_SIZE"},     // Cray
    {"FLUX_TASK_LOCAL_ID", "FLUX_JOB_SIZE", "FLUX_JOB_NNODES"},
    {"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE"}};

/// The number that starts a variable, and at least Least.
static unsigned numberIn(const char *Name, int Least) {
  const char *Value = Name ? std::getenv(Name) : nullptr;
  return std::clamp<long>(Value ? std::strtol(Value, nullptr, 10) : 0, Least,
                          INT_MAX);
}

/// The first launcher for which this variable is set, or null.
static const Launcher *launcherWith(const char *Launcher::*Variable) {
  for (const Launcher &Candidate : Launchers)
    if (std::getenv(Candidate.*Variable))
      return &Candidate;
  return nullptr;
}

unsigned localRank() {
  const Launcher *Used = launcherWith(&Launcher::Rank);
  return Used ? numberIn(Used->Rank, 0) : 0;
}

static bool hasVariable(pid_t Process, const char *Name) {
  std::string Text = readFile("/proc/" + std::to_string(Process) + "/environ");
  for (std::string_view Entries = Text; !Entries.empty();)
    if (takeField(Entries, '\0').starts_with(std::string(Name) + '='))
      return true;
  return false;
}

/// 0 if it is unknown.
static pid_t parentOf(pid_t Process) {
  std::string Text = readFile("/proc/" + std::to_string(Process) + "/status");
  for (std::string_view Lines = Text; !Lines.empty();)
    if (auto Line = takeField(Lines, '\n'); takeField(Line, '\t') == "PPid:")
      return leadingNumber(Line);
  return 0;
}

/// The number of cores that the whole job has on this host. A rank's own mask
/// does not tell whether the other ranks share its cores, but the launcher's
/// mask holds them all. The launcher is the nearest ancestor that lacks the
/// rank's variable; a wrapper script has it.
static unsigned coresOfJob(const Launcher &Used, CoreSet Own) {
  pid_t Ancestor = getppid();
  while (Ancestor && hasVariable(Ancestor, Used.Rank))
    Ancestor = parentOf(Ancestor);
  if (!Ancestor)
    return sysconf(_SC_NPROCESSORS_ONLN);
  Own.add(CoreSet::of(Ancestor));
  return Own.count();
}

unsigned usableCores() {
  CoreSet Allowed = allowedCores();
  if (Allowed.count() <= 1)
    return 1;
  unsigned Share = coreQuota();
  if (const Launcher *Used = launcherWith(&Launcher::Ranks)) {
    unsigned Hosts = numberIn(Used->Hosts, 1);
    unsigned Ranks = (numberIn(Used->Ranks, 1) + Hosts - 1) / Hosts;
    Share = std::min(Share, coresOfJob(*Used, Allowed)) / Ranks;
  }
  return std::max(std::min(Share, Allowed.count()), 1U);
}

accel_cpu_level cpuLevel() {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("x86-64-v4"))
    return ACCEL_CPU_X86_64_V4;
  if (__builtin_cpu_supports("x86-64-v3"))
    return ACCEL_CPU_X86_64_V3;
#endif
  return ACCEL_CPU_BASELINE;
}

} // namespace accel::runtime
