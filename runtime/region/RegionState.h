// What the runtime keeps about a region from one run to the next.

#ifndef ACCEL_RUNTIME_REGION_REGIONSTATE_H
#define ACCEL_RUNTIME_REGION_REGIONSTATE_H

#include "device/Device.h"
#include "device/Routines.h"

#include "cpu/Sharing.h"
#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <map>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace accel::runtime {

struct LinearFacts;

/// What `auto` has measured of runs of about one size. Threads update it
/// without a lock; a lost update only loses a sample.
struct History {
  /// Nanoseconds for a unit of work; 0 until measured.
  std::atomic<float> OriginalRate = 0, CpuRate = 0;
  /// A GPU's measured time over its estimate; 0 until measured.
  std::atomic<float> GpuFactor = 0;
  /// The runs there that could be timed, and those that mostly sent data.
  std::atomic<unsigned> GpuRuns = 0, GpuFills = 0;
  /// Nanoseconds since the slower of the original code and the CPU kernel ran.
  std::atomic<float> SinceTrial = 0;
  std::atomic<int> TrialsLeft = 0;
  /// How many inspected runs choose without boxes since the last that had them,
  /// and how many of those are still to come.
  std::atomic<int> BlindRuns = 0, BlindRunsLeft = 0;
  Sharing Threads;
};

struct RegionState {
  explicit RegionState(const accel_region &Region);

  /// It lives as long as the region's descriptor.
  static RegionState &of(const accel_region &Region) {
    void *Known =
        std::atomic_ref(*Region.cache).load(std::memory_order_acquire);
    return Known ? *static_cast<RegionState *>(Known) : create(Region);
  }

  /// Loads a program on first use. Throws DeviceError. CUDA takes long over
  /// that, so it should first be called without lockDevices().
  Module &moduleFor(Device &Target, const accel_program &Program);

  /// The routines that its kernels call.
  Routines Called;
  /// The best that this machine can run, or null.
  const accel_program *CpuProgram;
  bool HasCudaProgram;
  /// Of its PTX, unless that has been assembled.
  float PtxBytes = 0;
  /// Whether timing may choose between the original code and the kernels, and
  /// between a GPU and the host. It may if the two give the same bits.
  bool MayTimeOriginal, MayTimeGpu;
  /// A device has failed at this region, and is not asked again.
  std::atomic<bool> Failed = false;
  std::atomic<bool> RanOnGpu = false;
  /// The nanoseconds that a GPU would have saved it, until it has run there.
  std::atomic<float> MissedOnGpu = 0;
  /// ACCEL_VERIFY has reported a difference.
  std::atomic<bool> Reported = false;
  std::atomic<bool> WarnedOfCudaArray = false;
  /// For each array, the cache of firstInCuda.
  std::vector<std::atomic<Address>> HostAddresses;
  /// Whether any run has used kernels, and until one has, the total work of
  /// those that fell back.
  std::atomic<bool> HasRunKernels = false;
  std::atomic<int64_t> WorkGivenUp = 0;
  /// The linear facts of the latest inspections. Needs lockTables().
  std::array<std::shared_ptr<const LinearFacts>, 4> RecentFacts;
  /// One for each power of four of work.
  std::array<History, 32> Histories;
  History &historyOf(const accel_request &Request) {
    return Histories[std::bit_width(uint64_t(Request.work) >> 1) / 2];
  }

private:
  static RegionState &create(const accel_region &Region);

  std::map<std::pair<Device *, const accel_program *>, std::unique_ptr<Module>>
      Modules;
};

/// Whether a program's results may differ from those of the original code.
inline bool isInexact(const accel_region &Region) {
  return std::ranges::any_of(std::span(Region.programs, Region.program_count),
                             [](const accel_program &Program) {
                               return resultsOf(Program) !=
                                      ACCEL_RESULTS_ORIGINAL;
                             });
}

/// The program of this kind with the highest level up to Level. If all are
/// higher, the lowest, which a GPU's driver may still accept. Null if there is
/// none of this kind. One that wants fast doubles is the last resort of a GPU
/// without them.
const accel_program *programFor(const accel_region &Region,
                                accel_program_kind Kind, int64_t Level,
                                bool HasFastDoubles = true);

} // namespace accel::runtime

#endif
