// Tests a surveyed loop on entry, and finds the memory that it touches.

#include "inspection/Inspection.h"

#include "coherence/MappingTable.h"
#include "coherence/Readable.h"
#include "cpu/FaultHandlers.h"
#include "cpu/OpenMpThreads.h"
#include "cpu/WorkerPool.h"
#include "device/cuda/CudaDriver.h"
#include "inspection/Trace.h"
#include "region/RegionState.h"
#include "support/Diagnostics.h"
#include "support/Locks.h"
#include "support/Settings.h"

#include <cstring>
#include <fmt/format.h>
#include <numeric>

namespace accel::runtime {

static Range joined(Range A, Range B) {
  return A.empty() ? B
         : B.empty()
             ? A
             : Range{std::min(A.Begin, B.Begin), std::max(A.End, B.End)};
}

static std::string describe(const accel_access &Writer,
                            const accel_access &Other) {
  if (std::strcmp(Writer.name, Other.name) == 0)
    return fmt::format("its iterations may depend on each other through '{}'",
                       Writer.name);
  return fmt::format(
      "what it writes through '{}' may overlap what it uses through '{}'",
      Writer.name, Other.name);
}

/// A scan makes no stores, so it may follow a value that the loop would have
/// replaced. If the fault is the program's own, the original code meets it too.
static constexpr const char *Misled =
    "it may write what decides its addresses, or one of them is invalid";

Inspection::Inspection(const accel_request &Given)
    : Run(*Given.inspection), Survey(*Run.survey),
      Accesses(Survey.accesses, Survey.access_count), Derived(Given) {}

/// Computes the linear facts, or finds them in the region's cache: a time loop
/// returns with the same values, or alternates between a few sets.
void Inspection::learnFacts() {
  auto &Recent = RegionState::of(*Derived.region).RecentFacts;
  {
    auto Lock = lockTables();
    auto Known = std::ranges::find_if(Recent, [&](const auto &Earlier) {
      return Earlier && Earlier->describe(Run);
    });
    Facts = Known == Recent.end() ? nullptr : *Known;
  }
  if (!Facts) {
    Facts = std::make_shared<LinearFacts>(Run);
    auto Lock = lockTables();
    std::shift_right(Recent.begin(), Recent.end(), 1);
    Recent.front() = Facts;
  }
  Hulls.clear();
  for (size_t A = 0; A < Accesses.size(); ++A)
    Hulls.push_back(Accesses[A].scanned < 0 ? Facts->Reaches[A].Hull : Range());
}

/// A store that is seen to reach the array of \p Read before either is scanned,
/// or null. A scan would follow old values, perhaps in a circle.
const accel_access *Inspection::writerOf(size_t Read) const {
  auto Known = [&](size_t A) {
    const Address Base = addressOf(Derived.arrays[Accesses[A].array].base);
    return joined(Accesses[A].scanned < 0 ? Hulls[A] : Range(),
                  Base ? Range{Base, Base + 1} : Range());
  };
  for (size_t W = 0; W < Accesses.size(); ++W)
    if (const accel_access &Write = Accesses[W];
        Write.flags & ACCEL_ACCESS_WRITES && Write.array >= 0 &&
        std::max(Write.scanned, Accesses[Read].scanned) >= 0 &&
        !(Known(W) & Known(Read)).empty())
      return &Write;
  return nullptr;
}

/// Makes current on the host what the scans read, as far as that is known.
std::string Inspection::prepareToScan() const {
  for (size_t A = 0; A < Accesses.size(); ++A) {
    const accel_access &Made = Accesses[A];
    if (!(Made.flags & ACCEL_ACCESS_STEERS) || Made.array < 0)
      continue;
    if (const accel_access *Writer = writerOf(A))
      return describe(*Writer, Made);
    if (Address Base = addressOf(Derived.arrays[Made.array].base);
        mayHaveCudaMemory() && isCudaMemory(Base))
      return fmt::format(
          "'{}' is in CUDA's memory, where it cannot be inspected; "
          "add 'independent'",
          Made.name);
    if (AnyOnDevice) {
      auto Lock = lockDevices();
      Address Base = addressOf(Derived.arrays[Made.array].base);
      const Mapping *Around = mappingOf(Range{Base, Base + 1});
      fetchToHost(Facts->IsBounded && Made.scanned < 0 ? Hulls[A]
                  : Around                             ? Around->span()
                                                       : Range(),
                  Derived.region->site);
    }
  }
  return "";
}

/// Returns false if it faults.
bool Inspection::scan() {
  constexpr int64_t LeastSharedWork = 1 << 18;
  const int64_t Count = Run.end - Run.begin, Words = 2 * Survey.scanned_count;
  const int64_t Parts = std::min<int64_t>(
      Derived.work < LeastSharedWork ? 1 : 4 * workerCount(), Count);
  Bounds.resize(Parts * Words);
  auto ScanParts = [&](uint64_t First, uint64_t Past) {
    for (auto Part = int64_t(First); Part < int64_t(Past); ++Part)
      Survey.scan(Run.frame, Run.begin + Count * Part / Parts,
                  Run.begin + Count * (Part + 1) / Parts,
                  &Bounds[Part * Words]);
  };
  if (!runsWithoutFault([&] {
        if (Parts > 1)
          parallelFor(Parts, ScanParts);
        else
          ScanParts(0, Parts);
      }))
    return false;
  for (size_t A = 0; A < Accesses.size(); ++A)
    for (int64_t Part = 0; Accesses[A].scanned >= 0 && Part < Parts; ++Part) {
      const int64_t *Own = &Bounds[Part * Words + 2 * Accesses[A].scanned];
      Hulls[A] = joined(
          Part ? Hulls[A] : Range(),
          scaled(Facts->Reaches[A].Hull, Accesses[A].scale, Own[0], Own[1]));
    }
  return true;
}

/// Fetches the index arrays that a scan has read. Returns whether any were
/// stale on the host, in which case the scan must be repeated.
bool Inspection::fetchStaleTables() const {
  if (!AnyOnDevice)
    return false;
  auto Lock = lockDevices();
  bool WereStale = false;
  for (size_t A = 0; A < Accesses.size(); ++A)
    if (Accesses[A].flags & ACCEL_ACCESS_STEERS) {
      for (const auto &Mapped : mappingsIn(Hulls[A]))
        WereStale |=
            !Mapped->isPinned() && !Mapped->newerOnDevice(Hulls[A]).empty();
      fetchToHost(Hulls[A], Derived.region->site);
    }
  return WereStale;
}

bool Inspection::mayWriteExclusive() const {
  for (size_t W = 0; W < Accesses.size(); ++W)
    for (size_t A = 0;
         Accesses[W].flags & ACCEL_ACCESS_WRITES && A < Accesses.size(); ++A)
      if (A != W && !(Hulls[W] & Hulls[A]).empty() &&
          (Accesses[W].flags | Accesses[A].flags) & ACCEL_ACCESS_EXCLUSIVE)
        return true;
  return false;
}

/// Whether `independent` and the linear facts suffice for running on the CPU.
bool Inspection::needsNoScan() const {
  int64_t Linear = 0, Scanned = 0;
  for (const accel_access &Made : Accesses)
    (Made.scanned < 0 ? Linear : Scanned) |= Made.flags;
  if (!is(ACCEL_SURVEY_INDEPENDENT) || is(ACCEL_SURVEY_OVERRUNS))
    return false;
  return !((Linear | Scanned) & ACCEL_ACCESS_MOVED) ||
         (Facts->IsBounded && !Facts->Writer &&
          !(Scanned & (ACCEL_ACCESS_WRITES | ACCEL_ACCESS_MOVED)));
}

/// Finds the hull of every access. Returns why the iterations must stay in
/// order, or an empty string.
std::string Inspection::testAccesses() {
  if (is(ACCEL_SURVEY_INCOMPLETE))
    return "the compiler cannot see all the memory that it touches";
  if (!Facts->IsBounded)
    return "a subscript may wrap around";
  if (Facts->Writer)
    return describe(*Facts->Writer, *Facts->Other);
  if (is(ACCEL_SURVEY_OVERRUNS) && !std::ranges::all_of(Hulls, [](Range Hull) {
        return Hull.empty() || isReadable(Hull) ||
               (mayHaveCudaMemory() && isCudaMemory(Hull.End - 1));
      }))
    return "an array ends before the loop's bound";
  if (!Survey.scanned_count)
    return "";
  if (std::string Problem = prepareToScan(); !Problem.empty())
    return Problem;
  do {
    if (!scan())
      return Misled;
  } while (fetchStaleTables());
  // `independent` says nothing about the accesses within one iteration, which
  // the compiler may have reordered.
  if (is(ACCEL_SURVEY_INDEPENDENT) && !mayWriteExclusive())
    return "";
  std::optional<Collision> Found = findCollision(Run, *Facts, Hulls);
  return Found ? describe(*Found->Writer, *Found->Other) : "";
}

std::string Inspection::test() {
  learnFacts();
  if (const accel_access *Unmet = Facts->Unmet)
    return Unmet->flags & ACCEL_ACCESS_SCRATCH ? describe(*Unmet, *Unmet)
                                               : "its counter may wrap around";
  if (Survey.find && Facts->MayTakeRarePath) {
    // The search for the first rare path runs the loop without its stores, so
    // no store may feed a later iteration.
    if (!Facts->IsBounded)
      return "a subscript may wrap around";
    if (Facts->Writer)
      return describe(*Facts->Writer, *Facts->Other);
    if (std::string Problem = prepareToScan(); !Problem.empty())
      return Problem;
    // No scan has run yet, so an indirect load could read anything: fetch it
    // all.
    if (AnyOnDevice &&
        std::ranges::any_of(Accesses, [&](const accel_access &Made) {
          return Made.flags & ACCEL_ACCESS_STEERS &&
                 Made.flags & ACCEL_ACCESS_INDIRECT;
        })) {
      auto Lock = lockDevices();
      fetchToHost(Range{0, UINTPTR_MAX}, Derived.region->site);
    }
    int64_t First = 0;
    if (!runsWithoutFault(
            [&] { First = Survey.find(Run.frame, Run.begin, Run.end); }))
      return Misled;
    if (First < Run.end) {
      Run.end = First;
      Run.is_whole = false;
      Parameters.assign(Derived.parameters,
                        Derived.parameters + Survey.parameter_count);
      Parameters[1] = First;
      Derived.parameters = Parameters.data();
      learnFacts();
    }
  }
  return needsNoScan() || findBoxes() ? "" : *Conflict;
}

const std::string &Inspection::failure() {
  if (!Failure)
    Failure = test();
  return *Failure;
}

bool Inspection::findBoxes() {
  if (!Conflict && Conflict.emplace(testAccesses()).empty())
    describeArrays();
  return Conflict->empty();
}

/// Arrays that overlap where one is written must share a buffer. So the first
/// of each such cluster gets a box that holds them all, and the others get
/// none.
void Inspection::describeArrays() {
  struct Cluster {
    Range Touched, Read, Written;
  };
  const int64_t Count = Derived.region->array_count;
  std::vector<Cluster> Clusters(Count);
  for (size_t A = 0; A < Accesses.size(); ++A)
    if (Accesses[A].array >= 0) {
      auto &[Touched, Read, Written] = Clusters[Accesses[A].array];
      Range &Own = Accesses[A].flags & ACCEL_ACCESS_WRITES ? Written : Read;
      Own = joined(Own, Hulls[A]);
      Touched = joined(Read, Written);
    }
  Owners.resize(Count);
  std::iota(Owners.begin(), Owners.end(), 0);
  for (bool Changed = true; std::exchange(Changed, false);)
    for (int64_t I = Survey.first_array; I < Count; ++I)
      for (int64_t J = I + 1; J < Count; ++J) {
        Cluster &Kept = Clusters[I], &Other = Clusters[J];
        if ((Kept.Written & Other.Touched).empty() &&
            (Kept.Touched & Other.Written).empty())
          continue;
        Kept = {joined(Kept.Touched, Other.Touched),
                joined(Kept.Read, Other.Read),
                joined(Kept.Written, Other.Written)};
        Other = {};
        std::ranges::replace(Owners, J, I);
        Changed = true;
      }

  Arrays.assign(Derived.arrays, Derived.arrays + Count);
  for (int64_t I = Survey.first_array; I < Count; ++I) {
    const Cluster &Own = Clusters[I];
    // A device preserves a base's alignment, and kernels assume this much.
    constexpr Address Alignment = 16;
    Address Base = addressOf(Arrays[I].base);
    Base = (Base ? Base : Own.Touched.Begin) & -Alignment;
    auto BoxOf = [&](Range Bytes) {
      return accel_box{int64_t(Bytes.Begin - Base),
                       Bytes.empty() ? 0 : int64_t(Bytes.size())};
    };
    Arrays[I] = {pointerTo(Base), nullptr, BoxOf(Own.Touched), BoxOf(Own.Read),
                 BoxOf(Own.Written)};
  }
  for (size_t A = 0; A < Accesses.size(); ++A)
    if (Accesses[A].array >= 0 && Facts->Reaches[A].IsDense &&
        !is(ACCEL_SURVEY_OVERRUNS)) {
      int64_t Owner = Owners[Accesses[A].array];
      Arrays[Owner].writes_all |= Accesses[A].flags & ACCEL_ACCESS_WRITES &&
                                  Hulls[A] == Clusters[Owner].Written;
      Arrays[Owner].readable |= Hulls[A] == Clusters[Owner].Touched;
    }
  Derived.arrays = Arrays.data();
  Run.owners = Owners.data();
}

bool Inspection::isAssertedBeyondScan() const {
  return is(ACCEL_SURVEY_INDEPENDENT) && !Run.owners &&
         (Survey.scanned_count || is(ACCEL_SURVEY_INCOMPLETE));
}

void Inspection::prepareForOriginal() {
  if (!Run.is_whole || Derived.region->flags & ACCEL_REGION_SPECULATES ||
      is(ACCEL_SURVEY_OVERRUNS))
    Run.owners = nullptr;
}

/// The box of an indirect store also covers memory between its targets, which
/// other code may change.
bool Inspection::isComparable() const {
  return Run.owners && Run.is_whole && !is(ACCEL_SURVEY_OVERRUNS) &&
         std::ranges::none_of(Accesses, [](const accel_access &Made) {
           return Made.flags & ACCEL_ACCESS_WRITES &&
                  Made.flags & ACCEL_ACCESS_INDIRECT;
         });
}

void shiftArrays(const accel_request &Request, void *const *Bases) {
  const accel_inspection &Run = *Request.inspection;
  const int64_t First = Run.survey->first_array;
  for (int64_t I = First; I < Request.region->array_count; ++I) {
    int64_t Owner = Run.owners ? Run.owners[I] : I;
    Run.frame[I - First] = int64_t(addressOf(Bases[Owner]) -
                                   addressOf(Request.arrays[Owner].base));
  }
}

} // namespace accel::runtime
