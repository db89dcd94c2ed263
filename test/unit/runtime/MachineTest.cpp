// How much of the machine a process may use.

#include "support/Machine.h"

#include "support/Cgroups.h"

#include <gtest/gtest.h>

#include <climits>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <thread>

using namespace accel::runtime;

namespace {

/// A folder that stands for both /proc/self and the mounted hierarchies.
class Quota : public testing::Test {
protected:
  void SetUp() override { ASSERT_TRUE(mkdtemp(Root.data())); }
  void TearDown() override { std::filesystem::remove_all(Root); }

  void write(const std::string &Name, const std::string &Text) {
    std::filesystem::path File = Root + '/' + Name;
    std::filesystem::create_directories(File.parent_path());
    std::ofstream(File) << Text << '\n';
  }

  std::string Root = testing::TempDir() + "cgroupXXXXXX";
};

TEST_F(Quota, IsTheLeastOfNestedGroups) {
  write("mountinfo", "1 0 0:1 / " + Root + "/v2 rw shared:4 - cgroup2 none rw");
  write("cgroup", "0::/jobs/ours/step");
  EXPECT_EQ(coreQuota(Root), UINT_MAX);
  write("v2/jobs/ours/step/cpu.max", "max 100000");
  write("v2/jobs/ours/cpu.max", "800000 100000");
  write("v2/jobs/theirs/cpu.max", "100000 100000");
  EXPECT_EQ(coreQuota(Root), 8U);
  write("v2/cpu.max", "250000 100000");
  EXPECT_EQ(coreQuota(Root), 3U);
}

TEST_F(Quota, IsFoundInAContainerWithVersion1) {
  write("mountinfo",
        "1 0 0:1 /docker/c " + Root + "/set rw - cgroup cgroup rw,cpuset\n" +
            "2 0 0:2 /docker/c " + Root + "/v1 rw - cgroup x rw,cpu,cpuacct");
  write("cgroup", "3:cpuset:/docker/c\n2:cpu,cpuacct:/docker/c/inner\n0::/");
  write("v1/inner/cpu.cfs_quota_us", "-1");
  write("v1/inner/cpu.cfs_period_us", "100000");
  write("v1/cpu.cfs_quota_us", "200000");
  write("v1/cpu.cfs_period_us", "50000");
  EXPECT_EQ(coreQuota(Root), 4U);
}

TEST_F(Quota, IsFoundAmongManyMountsOfBothVersions) {
  std::string Mounts = "1 0 0:1 / " + Root + "/v2 rw - cgroup2 none rw\n";
  for (int I = 0; I < 500; ++I)
    Mounts += "2 0 0:2 / /data rw - tmpfs cgroup rw,cpu\n";
  write("mountinfo", Mounts + "3 0 0:3 / " + Root + "/v1 rw - cgroup x rw,cpu");
  write("v2/a:b/cpu.max", "300000 100000");
  write("v1/job/cpu.cfs_quota_us", "500000");
  write("v1/job/cpu.cfs_period_us", "100000");
  EXPECT_EQ(coreQuota(Root), UINT_MAX);
  write("cgroup", "4:memory:/job\n0::/a:b");
  EXPECT_EQ(coreQuota(Root), 3U);
  write("cgroup", "4:cpu:/job\n0::/");
  EXPECT_EQ(coreQuota(Root), 5U);
}

TEST_F(Quota, SurvivesOddFiles) {
  write("mountinfo", "1 0 0:1 / " + Root + "/v2 rw - cgroup2 none rw");
  write("cgroup", "0::/");
  write("v2/cpu.max", "9223372036854775807 2");
  EXPECT_EQ(coreQuota(Root), UINT_MAX);
  write("v2/cpu.max", "4294967296 1");
  EXPECT_EQ(coreQuota(Root), UINT_MAX);
}

/// Sets variables while it lives.
struct Environment {
  std::map<const char *, const char *> Variables;

  Environment(std::initializer_list<decltype(Variables)::value_type> List)
      : Variables(List) {
    for (auto [Name, Value] : Variables)
      setenv(Name, Value, /*replace=*/1);
  }
  ~Environment() {
    for (auto [Name, Value] : Variables)
      unsetenv(Name);
  }
};

TEST(Ranks, AreReadFromEachLauncher) {
  for (auto [Rank, Ranks] : {std::pair("LOCAL_RANK", "LOCAL_WORLD_SIZE"),
                             {"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
                             {"PMI_LOCAL_RANK", "PMI_LOCAL_SIZE"},
                             {"FLUX_TASK_LOCAL_ID", "FLUX_JOB_SIZE"}}) {
    Environment Job = {{Rank, "5"},
                       {Ranks, "9000"},
                       {"SLURM_LOCALID", "0"},
                       {"SLURM_STEP_TASKS_PER_NODE", "1"}};
    EXPECT_EQ(localRank(), 5U) << Rank;
    EXPECT_EQ(usableCores(), 1U) << Ranks;
  }
}

TEST(Ranks, OnOtherHostsTakeNothing) {
  unsigned Alone = usableCores();
  Environment Job = {{"FLUX_JOB_SIZE", "64"}, {"FLUX_JOB_NNODES", "64"}};
  EXPECT_EQ(usableCores(), Alone);
}

TEST(Ranks, MayBeMoreThanAnIntegerHolds) {
  Environment Job = {{"LOCAL_WORLD_SIZE", "4294967296"}};
  EXPECT_EQ(usableCores(), 1U);
}

TEST(Cores, DoNotDependOnWhichThreadAsks) {
  unsigned OfMain = usableCores();
  std::jthread([&] {
    cpu_set_t One = {};
    CPU_SET(sched_getcpu(), &One);
    ASSERT_EQ(sched_setaffinity(0, sizeof One, &One), 0);
    EXPECT_EQ(usableCores(), OfMain);
  });
}

} // namespace
