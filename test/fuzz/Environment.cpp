// Fuzzes what the runtime reads when it starts: ACCEL_DEVICE, the launchers'
// variables, and the files of control groups. Each part of the input, up to a
// '|', is one of those. No real file is opened.

#include "support/Cgroups.h"
#include "support/Machine.h"
#include "support/Settings.h"
#include "support/SystemFiles.h"

#include <cstdlib>
#include <sys/mman.h>

using namespace accel::runtime;

static constexpr std::array Files = {"/cgroup", "/mountinfo", "/cpu.max",
                                     "_quota_us", "_period_us"};
static std::array<std::string_view, Files.size()> Contents;

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __wrap_open(const char *Path, int) {
  for (size_t Index = 0; Index < Files.size(); ++Index)
    if (std::string_view(Path).ends_with(Files[Index])) {
      const int File = memfd_create("input", 0);
      if (pwrite(File, Contents[Index].data(), Contents[Index].size(), 0) < 0)
        std::abort();
      return File;
    }
  return -1;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  std::string_view Text(reinterpret_cast<const char *>(Data), Size);
  if (const auto Chosen = Selection::parse(takeField(Text, '|'));
      Chosen && Chosen->Ordinal >= 0 && Chosen->Kind != Target::Cuda)
    std::abort();
  for (const char *Name :
       {"FLUX_TASK_LOCAL_ID", "FLUX_JOB_SIZE", "FLUX_JOB_NNODES"})
    setenv(Name, std::string(takeField(Text, '|')).c_str(), /*replace=*/1);
  for (std::string_view &File : Contents)
    File = takeField(Text, '|');
  localRank();
  if (coreQuota() == 0 || usableCores() == 0)
    std::abort();
  return 0;
}
