// Runs a region on a device that has memory of its own.

#include "dispatch/Offload.h"

#include "coherence/HostAccess.h"
#include "coherence/Mirrors.h"
#include "coherence/MissingUpdates.h"
#include "coherence/Readable.h"
#include "coherence/Residence.h"
#include "cpu/BoxCopy.h"
#include "cpu/OpenMpThreads.h"
#include "device/Faults.h"
#include "dispatch/Run.h"
#include "region/RegionState.h"
#include "support/Diagnostics.h"
#include "support/Locks.h"
#include "support/Profile.h"

#include <fmt/format.h>
#include <map>

namespace accel::runtime {

/// Gaps of at most this size between rows are uploaded too. They are readable,
/// since they lie on the same pages as the rows.
static constexpr size_t NarrowGap = 32;
/// The largest box that may have unreadable pages. Those are not copied, but
/// still take room on the device.
static constexpr size_t MostSkippedBytes = 64 << 20;

namespace {

class DeviceRun final : public accel_run {
public:
  DeviceRun(const accel_request &Request, const accel_program &Program,
            Device &Home)
      : accel_run(Request, Program, Home.kind()), Home(Home),
        Loaded(RegionState::of(*Request.region).moduleFor(Home, Program)) {}

  void launch(const Launch &What) override {
    try {
      Loaded.launch(What);
    } catch (const DeviceError &Error) {
      // A launch may run out of memory for its threads' locals. Empty the
      // buffer pool and try once more.
      if (Error.Affects != DeviceError::Scope::Run || !Home.giveBackIdle())
        throw;
      Loaded.launch(What);
    }
    HasLaunched = true;
    if (isProfiling())
      await();
    admitSignals();
  }

  /// Waits for the kernels. They stand for the user's loop, so signals may
  /// interrupt the wait.
  void await() {
    pollWhile([&] { return Home.isBusy(); }, admitSignals);
    Home.synchronize();
  }

  Address allocate(size_t Bytes) override {
    DeviceBuffer Fresh(Home, Bytes);
    Address Start = Fresh.address();
    Buffers.emplace(Start, std::move(Fresh));
    return Start;
  }

  void release(Address Buffer) override { Buffers.erase(Buffer); }

  void upload(Address To, const void *From, size_t Bytes) override {
    Home.upload(To, static_cast<const std::byte *>(From), {Bytes});
  }

  void setConstant(int64_t Index, size_t Offset, Address From,
                   size_t Bytes) override {
    Home.copy(Loaded.constant(Index) + Offset, From, Bytes);
  }

  VariantTuner *tuner() override { return Loaded.tuner(); }

private:
  Device &Home;
  Module &Loaded;
  std::map<Address, DeviceBuffer> Buffers;
};

/// A piece of a written array that has to come back.
struct Result {
  Box Shape;
  /// The bytes that were uploaded, so that only the changes are stored. Null if
  /// the kernels certainly write all of the piece.
  std::shared_ptr<std::byte[]> Before;
  /// The downloaded bytes. Null if they went straight to their host addresses.
  std::shared_ptr<std::byte[]> After;
};

/// Where one array is during this run: in a mapping, in a temporary buffer, or
/// left in place, because it is already in device memory or no kernel uses it.
struct Binding : Footprint {
  /// What to add to a host address to get the device's.
  Address Shift = 0;
  Mapping *Resident = nullptr;
  DeviceBuffer Buffer;
  bool IsDeviceMemory = false;
  std::vector<Result> Results;
  /// A copy of the hull of what a speculative run writes in place.
  DeviceBuffer Backup;
  /// What is being uploaded. On the stack it would leak if the program's
  /// handler jumped out of a fault in the copy.
  std::vector<Box> Parts;

  const std::vector<Box> &selectParts(const Box &Shape) {
    if (Shape.empty())
      return Parts = {};
    return Parts = Readable ? std::vector{Shape} : readableParts(Shape);
  }

  /// Whether reading all of it could make AddressSanitizer complain.
  bool needsPeeking() const { return !Readable && hasAddressSanitizer(); }
};

class Offload {
public:
  Offload(const accel_request &Request, const accel_program &Program,
          Device &Home)
      : Site(Request.region->site), Home(Home), Run(Request, Program, Home) {
    for (Footprint &Array : footprintsOf(Request))
      Bindings.push_back({std::move(Array)});
  }

  bool isPossible() const {
    return std::ranges::all_of(Bindings, [&](const Binding &Array) {
      Range Span = Array.Touched.hull();
      if (Array.Touched.wraps() && hasReadableParts(Range{0, Span.End}))
        return false;
      return Array.Readable ||
             (Span.size() <= MostSkippedBytes &&
              !Array.is(ACCEL_ARRAY_HOST_ONLY)) ||
             mappingOf(Array.Touched) || Array.isIn(Home) ||
             isReadable(Array.Touched);
    });
  }

  void run(Verifier *Check) {
    for (const Binding &Array : Bindings)
      if (!mappingOf(Array.Touched) && mayReside(Array) && !Array.isIn(Home))
        reside(Array, Site);
    // Nothing is copied until there is room for everything.
    for (Binding &Array : Bindings) {
      bind(Array);
      Bases.push_back(pointerTo(Array.Base + Array.Shift));
    }
    if (worksInPlace() ||
        std::ranges::any_of(Bindings, &Binding::IsDeviceMemory))
      Home.awaitUser();
    for (Binding &Array : Bindings) {
      fill(Array);
      if (Array.IsDeviceMemory || worksInPlace())
        prefetch(Array);
    }
    if (speculates(Run.Request))
      backUp();
    IsUnderWay = true;
    try {
      Run.execute(Bases.data(), Run.Program.kind == ACCEL_PROGRAM_CPU
                                    ? workerCount()
                                    : Home.multiprocessors());
      if (Run.AbandonFlag)
        undoIfGuessWasWrong();
      if (Check)
        return submit(*Check);
      collect();
    } catch (const DeviceError &Error) {
      IsUnderWay = false;
      if (Run.HasLaunched)
        disown(Error);
      throw;
    }
    orFatal(Site, [&] { commit(); });
  }

  /// Cleans up after a signal handler has jumped out of the run. A GPU cannot
  /// be stopped, so this waits for kernels whose writes the program could see,
  /// and invalidates what the others write.
  void abandon() {
    if (!IsUnderWay)
      return;
    if (worksInPlace())
      Home.synchronize();
    for (const Binding &Array : Bindings) {
      if (Array.Written.empty())
        continue;
      if (Array.IsDeviceMemory ||
          (Array.Resident && Array.Resident->isPinned()))
        Home.synchronize();
      if (Array.Resident) {
        RangeSet Spoilt = RangeSet::around(Array.Written);
        Array.Resident->invalidate(Spoilt -
                                   Array.Resident->newerOnDevice(Spoilt));
      }
    }
  }

private:
  /// Whether the kernels use the host's own pointers, because there are no
  /// boxes by which to copy.
  bool worksInPlace() const { return !knowsBoxes(Run.Request); }

  void bind(Binding &Array) {
    if (Array.is(ACCEL_ARRAY_HOST_ONLY) || Array.Touched.empty())
      return;
    Mapping *Mapped = mappingOf(Array.Touched);
    if (Mapped && Mapped->mayUseOn(Home) && !isInsideOriginalCode() &&
        !isResidentElsewhere(Mapped->span())) {
      Mapped->place(Home, Site);
      Array.Resident = Mapped;
      Array.Shift = Mapped->shift();
    } else if (!Mapped && Array.isIn(Home)) {
      Array.IsDeviceMemory = true;
    } else {
      // The buffer covers the touched span, with element 0 aligned.
      Range Span = Array.Touched.hull();
      size_t Skipped = (Span.Begin - Array.Base) % BufferAlignment;
      Array.Buffer = DeviceBuffer(Home, Skipped + Span.size());
      Array.Shift = Array.Buffer.address() + Skipped - Span.Begin;
    }
  }

  void fill(Binding &Array) {
    if (Array.Resident)
      fillResident(Array, *Array.Resident);
    else if (Array.IsDeviceMemory)
      flushMirrors(Array.Touched.hull());
    else if (Array.Buffer.home())
      fillTemporary(Array);
    else
      fetchToHost(Array.Touched, Site);
  }

  /// Spares the kernels a fault for each page of memory that they use in place,
  /// unless the run is too short to touch most of them. Without a box, the
  /// array is taken to be all of its mapping or allocation.
  void prefetch(const Binding &Array) {
    constexpr size_t BytesPerInstruction = 8;
    Range Bytes = Array.Touched.hull();
    if (Array.is(ACCEL_ARRAY_HOST_ONLY) || !Array.Base)
      return;
    if (const Mapping *Mapped =
            worksInPlace() ? mappingOf(Range{Array.Base, Array.Base + 1})
                           : nullptr)
      Bytes = Mapped->span();
    else if (worksInPlace() && Home.owns(Array.Base))
      Bytes = Home.allocationAt(Array.Base);
    if (!Bytes.empty() &&
        Bytes.size() / BytesPerInstruction <= size_t(Run.Request.work))
      Home.prefetch(Bytes, probesOf(Bytes, Array.Base).front());
  }

  void fillResident(const Binding &Array, Mapping &Mapped) {
    Home.awaitUserOf(Mapped.buffer().address());
    if (settings().Verify)
      checkForMissingUpdates(Mapped, Array, Site);
    Mapped.send(Array.LiveIn.hull(), Site);
    if (!Array.replacesWritten())
      Mapped.send(Array.Written.hull(), Site);
  }

  std::shared_ptr<std::byte[]> snapshot(const Binding &Array, const Box &Part) {
    if (Array.needsPeeking())
      return peek(Part);
    std::shared_ptr<std::byte[]> Copy = Home.hostBuffer(Part.size());
    gather(Part, Copy.get());
    return Copy;
  }

  void fillTemporary(Binding &Array) {
    fetchInputs(Array, Site);
    Purpose Why = {Site, Array.Info->name};
    bool ComesBack = Array.is(ACCEL_ARRAY_LIVE_OUT) && !Array.Written.empty();
    bool NeedsSnapshot = ComesBack && !Array.WritesAll;
    if (!Array.is(ACCEL_ARRAY_SKIP_UPLOAD) &&
        !(NeedsSnapshot && Array.LiveIn == Array.Written))
      for (const Box &Part : Array.selectParts(Array.LiveIn.bridged(NarrowGap)))
        upload(Home, Part, Array.Shift, Why,
               Array.needsPeeking() ? peek(Part).get() : nullptr);
    if (NeedsSnapshot) {
      for (const Box &Part : Array.selectParts(Array.Written)) {
        Array.Results.push_back({Part, snapshot(Array, Part)});
        upload(Home, Part, Array.Shift, Why, Array.Results.back().Before.get());
      }
    } else if (ComesBack) {
      Array.Results.push_back({Array.Written});
    }
  }

  void backUp() {
    for (Binding &Array : Bindings)
      if ((Array.Resident || Array.IsDeviceMemory) && Array.needsOldValues()) {
        Range Hull = Array.Written.hull();
        Array.Backup = DeviceBuffer(Home, Hull.size());
        Home.copy(Array.Backup.address(), Hull.Begin + Array.Shift,
                  Hull.size());
      }
  }

  void undoIfGuessWasWrong() {
    int32_t Flag = 0;
    Run.await();
    Home.download(reinterpret_cast<std::byte *>(&Flag), Run.AbandonFlag,
                  {sizeof Flag});
    if (!Flag)
      return;
    for (const Binding &Array : Bindings)
      if (Range Hull = Array.Written.hull(); Array.Backup.home())
        Home.copy(Hull.Begin + Array.Shift, Array.Backup.address(),
                  Hull.size());
    throw WrongGuess();
  }

  void submit(Verifier &Check) {
    IsUnderWay = false;
    for (const Binding &Array : Bindings) {
      if ((Array.Resident ? Array.Resident->buffer() : Array.Buffer)
              .wasOverrun())
        reportDifference(
            *Run.Request.region,
            fmt::format("the kernels write '{}' outside the section "
                        "that is mapped",
                        Array.Info->name));
      Check.collect(Array.Info, Home, Array.Shift);
      if (Array.Resident)
        Array.Resident->invalidate(RangeSet::around(Array.Written));
    }
  }

  /// Downloads the results, without changing any host byte that a second
  /// attempt would read or might leave unwritten. It waits for the device only
  /// if the host needs something.
  void collect() {
    if (!worksInPlace() &&
        std::ranges::none_of(Bindings, [](const Binding &Array) {
          return Array.IsDeviceMemory || !Array.Results.empty();
        }))
      return;
    Run.await();
    for (Binding &Array : Bindings)
      for (Result &Piece : Array.Results) {
        if (Piece.Before || Array.LiveIn.mayOverlap(Piece.Shape))
          Piece.After = Home.hostBuffer(Piece.Shape.size());
        download(Home, Piece.Shape, Array.Shift, {Site, Array.Info->name},
                 Piece.After.get());
      }
  }

  /// Stores the results in host memory. The run can no longer be repeated.
  void commit() {
    for (const Binding &Array : Bindings)
      if (Array.Resident)
        Array.Resident->deviceWrote(Array.Written);
    IsUnderWay = false;
    for (const Binding &Array : Bindings) {
      if (Array.IsDeviceMemory)
        refreshMirrors(Array.Written.hull());
      for (const Result &Piece : Array.Results)
        if (Piece.Before)
          scatterChanges(Piece.Shape, Piece.Before.get(), Piece.After.get(),
                         std::max<int64_t>(Array.Info->number_bytes, 1));
        else if (Piece.After)
          scatter(Piece.Shape, Piece.After.get());
      if (!Array.Results.empty())
        invalidateOnDevice(Array.Written, Site);
    }
    if (std::ranges::any_of(Bindings, [](const Binding &Array) {
          return Array.Resident && Array.Resident->isPinned();
        }))
      Run.await();
  }

  /// After a fault: invalidates what the kernels may have written in place, or
  /// ends the program if a second attempt would need the old values.
  void disown(const DeviceError &Error) {
    if (worksInPlace())
      reportLoss(Site, Bindings.back().Info->name, Error);
    for (const Binding &Array : Bindings) {
      if (Array.Written.empty() || !(Array.Resident || Array.IsDeviceMemory))
        continue;
      RangeSet Spoilt = RangeSet::around(Array.Written);
      if (Array.IsDeviceMemory ||
          (Array.needsOldValues() &&
           !Array.Resident->newerOnDevice(Spoilt).empty()))
        reportLoss(Site, Array.Info->name, Error);
      Array.Resident->invalidate(Spoilt);
    }
  }

  const accel_site &Site;
  Device &Home;
  DeviceRun Run;
  std::vector<Binding> Bindings;
  std::vector<void *> Bases;
  /// True from the first launch until the mappings have recorded the kernels'
  /// writes.
  bool IsUnderWay = false;
};

} // namespace

bool offload(const accel_request &Request, const accel_program &Program,
             Device &Target, Verifier *Check) {
  auto Lock = lockDevices();
  std::optional<Offload> Run(std::in_place, Request, Program, Target);
  std::optional<HostAccess> InPlace;
  if (!knowsBoxes(Request))
    InPlace.emplace(Request, HostAccess::By::Kernels);
  Finally Cleanup([&] {
    orFatal(Request.region->site, [&] {
      Run->abandon();
      if (InPlace)
        InPlace->finish();
    });
    Run.reset();
  });
  if (!Run->isPossible())
    return false;
  Run->run(Check);
  return true;
}

} // namespace accel::runtime
