// Traces a loop's data-dependent addresses to find conflicts between
// iterations.
//
// Each iteration claims the bytes that it writes, and no byte may be claimed
// twice. A second pass tests that no iteration reads another's claim. A linear
// access is not traced; it reserves its whole hull.

#include "inspection/Trace.h"

#include <bit>
#include <utility>

/// The scanned values of the iteration at hand.
struct accel_trace { // NOLINT(readability-identifier-naming)
  struct Values {
    int64_t Scanned, Least, Greatest;
  };
  std::vector<Values> Seen;
};

void accel_trace_values(accel_trace *Into, int64_t Scanned, int64_t Least,
                        int64_t Greatest) {
  if (Least <= Greatest)
    Into->Seen.push_back({Scanned, Least, Greatest});
}

namespace accel::runtime {
namespace {
/// A set of disjoint ranges. It starts as a list, and becomes a bitmap of the
/// hull as soon as that is smaller.
class Claims {
public:
  /// No claim is shorter than Grain.
  Claims(Range Hull, size_t Grain)
      : Hull(Hull), Shift(std::countr_zero(Grain)) {}

  void add(Range Bytes) {
    if (Bits.empty() &&
        (List.size() + 1) * sizeof(Range) * 8 > Hull.size() >> Shift) {
      Bits.resize((Hull.size() >> Shift) / 64 + 2);
      for (Range Earlier : std::exchange(List, {}))
        add(Earlier);
    }
    if (Bits.empty())
      return List.push_back(Bytes);
    forEachWord(Bytes, [&](uint64_t &Word, uint64_t Mask) {
      IsDisjoint &= !(Word & Mask);
      Word |= Mask;
    });
  }

  /// Ends the adding, and returns whether no byte was claimed twice.
  bool close() {
    std::ranges::sort(List, {}, &Range::Begin);
    return IsDisjoint &&
           std::ranges::adjacent_find(List, [](Range Left, Range Right) {
             return Left.End > Right.Begin;
           }) == List.end();
  }

  bool meets(Range Bytes) {
    Bytes = Bytes & Hull;
    if (Bytes.empty())
      return false;
    auto Next = std::ranges::upper_bound(List, Bytes.Begin, {}, &Range::End);
    bool Meets = Next != List.end() && Next->Begin < Bytes.End;
    if (!Bits.empty())
      forEachWord(Bytes, [&](uint64_t Word, uint64_t Mask) {
        Meets |= (Word & Mask) != 0;
      });
    return Meets;
  }

private:
  void forEachWord(Range Bytes, auto Visit) {
    size_t First = (Bytes.Begin >> Shift) - (Hull.Begin >> Shift);
    size_t Last = ((Bytes.End - 1) >> Shift) - (Hull.Begin >> Shift);
    for (size_t Word = First / 64; Word <= Last / 64; ++Word)
      Visit(Bits[Word],
            (Word == First / 64 ? ~0ULL << First % 64 : ~0ULL) &
                (Word == Last / 64 ? ~0ULL >> (63 - Last % 64) : ~0ULL));
  }

  Range Hull;
  int Shift;
  std::vector<Range> List;
  std::vector<uint64_t> Bits;
  bool IsDisjoint = true;
};

struct Touch {
  Range Bytes;
  const accel_access *By;

  bool is(accel_access_flags Flag) const { return By->flags & Flag; }
};

class Tracer {
public:
  Tracer(const accel_inspection &Run, const LinearFacts &Facts,
         std::span<const Range> Hulls);

  std::optional<Collision> run();

private:
  std::optional<Collision> runUpTo(int64_t End);
  void addTouch(Touch New);
  void follow(int64_t Iteration);
  std::optional<Collision> findWithinIteration() const;
  void mergeWrites();
  bool readsOthers(Range Read, Claims &Written) const;

  const accel_inspection &Run;
  const LinearFacts &Facts;
  /// For each scanned value, the accesses whose hull overlaps that of a write.
  std::vector<std::vector<const accel_access *>> Suspects;
  /// The hulls of the linear accesses that overlap a scanned one.
  std::vector<Touch> Reserved;
  /// The first pair of accesses whose hulls overlap, and whether any suspect is
  /// a read.
  std::optional<Collision> Likely;
  bool HasReads = false;
  Range Writable = {UINTPTR_MAX, 0};
  size_t Grain = 8;

  accel_trace Values;
  std::vector<Touch> Touches;
  /// For each access, the index in Touches of its latest touch. It may be out
  /// of date.
  std::vector<size_t> LastTouches;
  /// What the iteration at hand writes, in order and disjoint.
  std::vector<Range> Own;
};
} // namespace

Tracer::Tracer(const accel_inspection &Run, const LinearFacts &Facts,
               std::span<const Range> Hulls)
    : Run(Run), Facts(Facts), Suspects(Run.survey->scanned_count),
      LastTouches(Run.survey->access_count) {
  std::span Accesses(Run.survey->accesses, Run.survey->access_count);
  std::vector<bool> IsInDoubt(Accesses.size());
  for (size_t W = 0; W < Accesses.size(); ++W)
    for (size_t A = 0;
         Accesses[W].flags & ACCEL_ACCESS_WRITES && A < Accesses.size(); ++A)
      if ((Accesses[W].scanned >= 0 || Accesses[A].scanned >= 0) &&
          !(Hulls[W] & Hulls[A]).empty() &&
          !(Accesses[W].flags & ACCEL_ACCESS_COMMUTES &&
            Accesses[W].array == Accesses[A].array)) {
        IsInDoubt[W] = IsInDoubt[A] = true;
        Likely = Likely.value_or(Collision{&Accesses[W], &Accesses[A]});
      }
  for (size_t A = 0; A < Accesses.size(); ++A) {
    const accel_access &Made = Accesses[A];
    if (!IsInDoubt[A])
      continue;
    if (Made.scanned < 0) {
      Reserved.push_back({Hulls[A], &Made});
      continue;
    }
    Suspects[Made.scanned].push_back(&Made);
    HasReads |= !(Made.flags & ACCEL_ACCESS_WRITES);
    if (Made.flags & ACCEL_ACCESS_WRITES) {
      Writable = {std::min(Writable.Begin, Hulls[A].Begin),
                  std::max(Writable.End, Hulls[A].End)};
      size_t Sizes = Grain | Hulls[A].Begin | Facts.Reaches[A].Hull.size();
      Grain = Sizes & -Sizes;
    }
  }
}

/// Merges with the access's last touch if they are adjacent, so that a walk
/// along a row is one touch.
void Tracer::addTouch(Touch New) {
  if (New.Bytes.empty())
    return;
  size_t &Last = LastTouches[New.By - Run.survey->accesses];
  if (Last < Touches.size() && Touches[Last].By == New.By) {
    Range &Old = Touches[Last].Bytes;
    if (New.Bytes.Begin <= Old.End && Old.Begin <= New.Bytes.End) {
      Old = {std::min(Old.Begin, New.Bytes.Begin),
             std::max(Old.End, New.Bytes.End)};
      return;
    }
  }
  Last = Touches.size();
  Touches.push_back(New);
}

void Tracer::follow(int64_t Iteration) {
  Values.Seen.clear();
  Touches.clear();
  Run.survey->trace(Run.frame, Iteration, &Values);
  for (auto [Scanned, Least, Greatest] : Values.Seen)
    for (const accel_access *Made : Suspects[Scanned])
      addTouch({scaled(Facts.Reaches[Made - Run.survey->accesses].Hull,
                       Made->scale, Least, Greatest),
                Made});
  mergeWrites();
}

void Tracer::mergeWrites() {
  Own.clear();
  for (const Touch &Made : Touches)
    if (Made.is(ACCEL_ACCESS_WRITES))
      Own.push_back(Made.Bytes);
  std::ranges::sort(Own, {}, &Range::Begin);
  size_t Count = 0;
  for (Range Next : Own)
    if (Count && Next.Begin <= Own[Count - 1].End)
      Own[Count - 1].End = std::max(Own[Count - 1].End, Next.End);
    else
      Own[Count++] = Next;
  Own.resize(Count);
}

std::optional<Collision> Tracer::findWithinIteration() const {
  const bool SplitsIterations = Run.survey->parallel_loops > 1;
  for (const Touch &Made : Touches) {
    for (const Touch &Linear : Reserved)
      if ((Made.is(ACCEL_ACCESS_WRITES) || Linear.is(ACCEL_ACCESS_WRITES)) &&
          !(Made.Bytes & Linear.Bytes).empty())
        return Made.is(ACCEL_ACCESS_WRITES) ? Collision{Made.By, Linear.By}
                                            : Collision{Linear.By, Made.By};
    auto Next =
        std::ranges::upper_bound(Own, Made.Bytes.Begin, {}, &Range::End);
    if ((!SplitsIterations && !Made.is(ACCEL_ACCESS_EXCLUSIVE)) ||
        Next == Own.end() || Next->Begin >= Made.Bytes.End)
      continue;
    constexpr size_t MostCompared = 256;
    if (Touches.size() > MostCompared)
      return Likely;
    for (const Touch &Write : Touches)
      if (&Write != &Made && Write.is(ACCEL_ACCESS_WRITES) &&
          !(Write.Bytes & Made.Bytes).empty() &&
          (Made.is(ACCEL_ACCESS_EXCLUSIVE) || Write.Bytes != Made.Bytes ||
           !Write.is(ACCEL_ACCESS_ELEMENTWISE) ||
           !Made.is(ACCEL_ACCESS_ELEMENTWISE)))
        return Collision{Write.By, Made.By};
  }
  return std::nullopt;
}

bool Tracer::readsOthers(Range Read, Claims &Written) const {
  for (auto Next = std::ranges::upper_bound(Own, Read.Begin, {}, &Range::End);
       Next != Own.end() && Next->Begin < Read.End; ++Next) {
    if (Written.meets({Read.Begin, Next->Begin}))
      return true;
    Read.Begin = Next->End;
  }
  return Written.meets(Read);
}

std::optional<Collision> Tracer::runUpTo(int64_t End) {
  Claims Written(Writable, Grain);
  // Usually an iteration reads only what it writes, or far from all writes.
  bool NeedsSecondPass = false;
  for (int64_t Iteration = Run.begin; Iteration < End; ++Iteration) {
    follow(Iteration);
    if (std::optional<Collision> Found = findWithinIteration())
      return Found;
    for (Range Bytes : Own)
      Written.add(Bytes);
    NeedsSecondPass =
        NeedsSecondPass ||
        (HasReads && std::ranges::any_of(Touches, [&](const Touch &Made) {
           auto Next =
               std::ranges::upper_bound(Own, Made.Bytes.Begin, {}, &Range::End);
           return !(Made.Bytes & Writable).empty() &&
                  (Next == Own.end() || !Next->contains(Made.Bytes));
         }));
  }
  if (!Written.close())
    return Likely;
  for (int64_t Iteration = Run.begin; NeedsSecondPass && Iteration < End;
       ++Iteration) {
    follow(Iteration);
    for (const Touch &Made : Touches)
      if (!Made.is(ACCEL_ACCESS_WRITES) && readsOthers(Made.Bytes, Written))
        return Collision{Likely->Writer, Made.By};
  }
  return std::nullopt;
}

/// Tracing takes far longer than running. Iterations that depend on each other
/// mostly do so from the start, so short prefixes of the loop come first.
std::optional<Collision> Tracer::run() {
  constexpr int64_t Growth = 16;
  if (!Likely)
    return std::nullopt;
  const int64_t Longest = (Run.end - Run.begin) / Growth;
  for (int64_t Prefix = 2; Prefix <= Longest; Prefix *= Growth)
    if (std::optional<Collision> Found = runUpTo(Run.begin + Prefix))
      return Found;
  return runUpTo(Run.end);
}

std::optional<Collision> findCollision(const accel_inspection &Run,
                                       const LinearFacts &Facts,
                                       std::span<const Range> Hulls) {
  return Tracer(Run, Facts, Hulls).run();
}

} // namespace accel::runtime
