// The micro-kernels that could run a subtree. There is a scalar one, and one
// with an inner reduction in lanes. Each parallel loop that is still to be
// placed ("pending") may give the lanes instead: vectors alone, or a register
// tile with a second loop jammed; each unblocked, streamed or packed. Their
// sizes are the largest that the registers hold. The cost model picks one.

#include "cpu/choose/Choose.h"

#include <algorithm>
#include <bit>

namespace accel::cpu {

Subtree::Subtree(const KernelFacts &Facts, const Nest &Tree)
    : Facts(Facts), Tree(Tree),
      Inner(dimensionsOf(Tree, heaviestStatement(Facts.Model, Tree))) {
  for (unsigned S : Tree.Statements) {
    BodyCost += std::max<int64_t>(Facts.Model.Statements[S].Cost, 1);
    HasLoop |= Facts.Model.Statements[S].HasLoop;
    if (dimensionsOf(Tree, S) == Inner) {
      append(Hot, Facts.Uses.of({S}));
      HotCost += std::max<int64_t>(Facts.Model.Statements[S].Cost, 1);
    }
  }
}

bool Subtree::isPrivate(const Access &Use) const {
  const Region &Model = Facts.Model;
  const Array &Of = *Use.Source;
  if (!Of.isLocal() || Of.FreshDepth == 0 || Of.FreshDepth == Of.rank())
    return Of.isLocal() && Of.FreshDepth > 0;
  return referencesOf(Model, Tree.Statements, Use.Ref->Array).size() ==
             referencesOf(Model, allStatements(Model), Use.Ref->Array).size() &&
         (Use.Ref->IsView ||
          none_of(dimensionsOf(Tree, Use.Id.Statement),
                  [&](const Dimension *Dim) { return isLong(*Dim); }));
}

bool Subtree::walksColumn(const Access &Use, const Dimension *Lane) const {
  constexpr int64_t PrefetchedStride = 256;
  const Dimensions Loops = dimensionsOf(Tree, Use.Id.Statement);
  return !Loops.empty() && !isPrivate(Use) && strideOf(Use, Lane) != 0 &&
         !Use.Ref->IsView && strideOf(Use, Loops.back()) > PrefetchedStride &&
         isLong(*Loops.back()) && none_of(Loops, [&](const Dimension *Dim) {
           return strideOf(Use, Dim) == 0;
         });
}

bool Subtree::isRagged(const Dimension &Along) const {
  const auto [Known, IsNew] = Ragged.try_emplace(&Along);
  if (!IsNew || Inner.empty())
    return Known->second;
  const Scope Inside =
      Facts.Here.only({heaviestStatement(Facts.Model, Tree)}).at(Along);
  return Known->second = any_of(Inner, [&](const Dimension *Dim) {
           return Dim != &Along &&
                  mentions(Inside.range(*Dim).size(), {Along.Name});
         });
}

/// Whether \p Use is a vector operand that the rows along \p Jam share.
static bool isRowInvariant(const Subtree &Part, const Access &Use,
                           const Dimension *Lane, const Dimension *Jam) {
  return Jam && Jam != Lane && !Use.Ref->Writes && strideOf(Use, Lane) != 0 &&
         strideOf(Use, Jam) == 0 &&
         (Part.Inner.empty() ? strideOf(Use, Lane) > Use.Ref->Bytes
                             : strideOf(Use, Part.Inner.back()) != 0);
}

/// The registers that each iteration holds throughout the innermost loop.
static int64_t accumulators(const Subtree &Part) {
  std::map<std::pair<unsigned, int64_t>, int64_t> Held;
  for (const Access *Use : Part.Hot) {
    const Reference &Ref = *Use->Ref;
    if (Part.isPrivate(*Use) && Use->Source->rank() > Use->Source->FreshDepth)
      Held[{Ref.Array, 0}] = Part.Facts.Machine.Registers;
    else if (Ref.Writes && !Part.Inner.empty() &&
             strideOf(*Use, Part.Inner.back()) == 0)
      Held[{Ref.Array, Ref.Offset}] = (Ref.Bytes + 7) / 8;
  }
  int64_t Total = 0;
  for (const auto &[Field, Registers] : Held)
    Total += Registers;
  return std::max<int64_t>(Total, 1);
}

/// Without lanes, jamming still overlaps several chains of dependent
/// operations.
static MicroKernel scalar(const Subtree &Part, const Dimensions &Pending) {
  const KernelFacts &Facts = Part.Facts;
  const int64_t Rows = std::min(
      {Facts.Tune.MaxRows, Facts.Tune.MaxJammedCost / 2 / Part.BodyCost,
       Facts.Machine.Registers / 2 / accumulators(Part)});
  if (Pending.empty() || Part.Inner.empty() || Part.HasLoop || Rows < 2 ||
      !Facts.Machine.UsePrivate || !Part.isLong(*Part.Inner.back()))
    return {};
  return {.Jam = Pending.back(), .Rows = Rows};
}

/// The innermost loop, if it is a long reduction over rows, of a kind that
/// LLVM's vectoriser handles. The kernel's own has lanes in Reduction.cpp.
static const Dimension *rowReduction(const Subtree &Part) {
  const KernelFacts &Facts = Part.Facts;
  const Nest *Loop = findAround(
      Part.Tree, heaviestStatement(Facts.Model, Part.Tree), [](const Nest &At) {
        return At.Type == Nest::Kind::Reduction &&
               At.child().Type == Nest::Kind::Leaf;
      });
  if (!Loop || Loop->Reduced == Facts.Tree.Reduced || Part.HasLoop ||
      Part.BodyCost >= Facts.Tune.CheapBody || !Part.isLong(Loop->Band.front()))
    return nullptr;
  auto IsSimple = [](const Reduction &Of) {
    return !Of.Position &&
           (Of.How.Op == Operator::Add || Of.How.Type < ScalarType::F32);
  };
  auto IsDense = [&](const Access *Use) {
    const Reference &Ref = *Use->Ref;
    const int64_t Stride = Use->byteStride(Loop->Band.front());
    return Part.isPrivate(*Use) || (!Ref.IsView && Ref.Must && !Use->Interior &&
                                    (Stride == 0 || Stride == Ref.Bytes));
  };
  return all_of(reductionsOf(Facts.Model, *Loop), IsSimple) &&
                 all_of(Part.Hot, IsDense)
             ? &Loop->Band.front()
             : nullptr;
}

static MicroKernel vectors(const Subtree &Part, const Dimension &Lane) {
  const Target &Machine = Part.Facts.Machine;
  const Tuning &Tune = Part.Facts.Tune;
  // A loop of unknown length or a math function overlaps with no copy that is
  // jammed after it, but it can have more lanes.
  const bool IsLong =
      Part.HasLoop || any_of(Part.Tree.Statements, [&](unsigned S) {
        return Part.Facts.Model.Statements[S].Cost >= Tune.CheapBody;
      });
  const int64_t Trips = Part.Facts.Loops.span(Lane);
  MicroKernel Result{
      .Lane = &Lane,
      .Width = std::min<int64_t>(Machine.VectorBytes / (Part.isWide() ? 8 : 4) *
                                     (IsLong ? Tune.Chains : 1),
                                 std::bit_ceil<uint64_t>(Trips)),
      .MaskedOnly = Part.HasLoop || Part.BodyCost > Tune.MaxJammedCost ||
                    !Machine.UsePrivate};
  if (Result.MaskedOnly)
    return Result;
  // A row that is read again and again is gathered once instead.
  auto IsReused = [&](const Access &Use) {
    return any_of(Part.Inner, [&](const Dimension *Dim) {
      return strideOf(Use, Dim) == 0;
    });
  };
  for (const Access *Use : Part.Hot)
    if (!Part.Inner.empty() && Part.isLong(*Part.Inner.back()) &&
        !Part.isRagged(Lane) && strideOf(*Use, &Lane) >= CacheLine &&
        !IsReused(*Use) && strideOf(*Use, Part.Inner.back()) == Use->Ref->Bytes)
      Result.Steps = std::clamp<int64_t>(RunBytes / Use->Ref->Bytes,
                                         Result.Steps, MostSteps);
  Result.ScalarEpilogue = Part.Tree.Type == Nest::Kind::Leaf &&
                          !Machine.HasMasks && Part.BodyCost < Tune.CheapBody;
  // Loops that are unrolled away overlap with the next box's by themselves.
  const unsigned Heaviest = heaviestStatement(Part.Facts.Model, Part.Tree);
  const bool IsStraight = Part.Facts.Loops.trips(Part.Tree, Heaviest) <=
                          double(Tune.MaxUnrolledTrips);
  if (!Result.ScalarEpilogue)
    Result.Vectors = std::clamp<int64_t>(
        std::min(
            {Tune.MaxJammedCost / std::max(Part.BodyCost, 4 * Part.HotCost),
             Trips / Result.Width, Machine.Registers / 3 / accumulators(Part)}),
        1,
        Part.Inner.empty() ? 2
        : IsStraight       ? 1
        // Each lane then reads a row of its own, and prefetchers follow few.
        : Result.Steps > 1 ? std::max<int64_t>(Tune.Streams / Result.Width, 1)
                           : Tune.MaxVectors);
  return Result;
}

/// Jams the pending loop whose rows share the most operands, if there is one.
static std::optional<MicroKernel> registerTile(const Subtree &Part,
                                               const MicroKernel &Vector,
                                               const Dimensions &Pending) {
  const KernelFacts &Facts = Part.Facts;
  const int64_t Registers = Facts.Machine.Registers;
  MicroKernel Result{Vector.Lane, Vector.Width};
  int64_t Operands = 0;
  for (const Dimension *Jam : Pending) {
    const int64_t Count = count_if(Part.Hot, [&](const Access *Use) {
      return !Part.isPrivate(*Use) &&
             isRowInvariant(Part, *Use, Result.Lane, Jam);
    });
    if (Count > 0 && Count >= Operands && Facts.Loops.span(*Jam) > 1) {
      Result.Jam = Jam;
      Operands = Count;
    }
  }
  if (!Result.Jam)
    return std::nullopt;
  const int64_t Copies = Facts.Tune.MaxJammedCost / Part.BodyCost;
  if (!Part.Inner.empty() && Copies >= 12)
    Result.Vectors =
        std::clamp<int64_t>(Facts.Loops.span(*Result.Lane) / Result.Width, 1,
                            Registers > 16 ? 3 : 2);
  // Each shared operand takes a row of vectors, and two more for its partner.
  const int64_t Free = Registers - Operands * (Result.Vectors + 2);
  Result.Rows = std::min({Facts.Tune.MaxRows, Copies / Result.Vectors,
                          Free / Result.Vectors / accumulators(Part),
                          Facts.Loops.span(*Result.Jam)});
  return Result.Rows < 2 ? std::nullopt : std::optional(Result);
}

/// Jams the pending loop along which the lanes' scattered accesses have their
/// neighbours, as in a transposition.
static std::optional<MicroKernel> transposingTile(const Subtree &Part,
                                                  const MicroKernel &Vector,
                                                  const Dimensions &Pending) {
  for (const Access *Use : Part.Hot)
    for (const Dimension *Jam : Pending)
      if (const int64_t Rows = RunBytes / Use->Ref->Bytes;
          Part.Inner.empty() && !Part.isPrivate(*Use) && Part.isLong(*Jam) &&
          Rows > 1 && Rows * Part.BodyCost <= Part.Facts.Tune.MaxJammedCost &&
          strideOf(*Use, Vector.Lane) >= CacheLine &&
          strideOf(*Use, Jam) == Use->Ref->Bytes)
        return MicroKernel{Vector.Lane, Vector.Width, 1, Jam, Rows};
  return std::nullopt;
}

/// Adds \p Micro, and each way to block its inner loop that changes an access.
static void addBlockings(const Subtree &Part, MicroKernel Micro,
                         const Dimensions &Pending,
                         std::vector<MicroKernel> &All) {
  const KernelFacts &Facts = Part.Facts;
  All.push_back(Micro);
  if (Micro.MaskedOnly || Part.Inner.size() != 1 ||
      Part.Tree.Type == Nest::Kind::Sequence ||
      Part.Tree.child().Type != Nest::Kind::Leaf ||
      !Part.isLong(*Part.Inner.back()))
    return;
  auto WalksColumn = [&](const Access *Use) {
    return Part.walksColumn(*Use, Micro.Lane);
  };
  auto GainsByPacking = [&](const Access *Use) {
    return isRowInvariant(Part, *Use, Micro.Lane, Micro.Jam) &&
           Facts.mayCopy(*Use, Memory::Shared) &&
           (WalksColumn(Use) || strideOf(*Use, Micro.Lane) > Use->Ref->Bytes);
  };
  Micro.Blocks = MicroKernel::Blocking::Streamed;
  if (any_of(Part.Hot, WalksColumn))
    All.push_back(Micro);
  Micro.Blocks = MicroKernel::Blocking::Packed;
  Micro.Panels = Facts.Machine.SharedBytes / Facts.Tune.PanelDepth /
                 (Facts.Machine.VectorBytes * Micro.Vectors);
  for (const Dimension *Dim : Pending)
    if (Dim != Micro.Lane && Dim != Micro.Jam &&
        none_of(Part.Hot, [&](const Access *Use) {
          return isRowInvariant(Part, *Use, Micro.Lane, Micro.Jam) &&
                 Use->variesWith(*Dim);
        }))
      Micro.Reusing.push_back(Dim);
  if (any_of(Part.Hot, GainsByPacking))
    All.push_back(Micro);
}

std::vector<MicroKernel> microKernelCandidates(const Subtree &Part,
                                               Dimensions Pending) {
  if (!Part.Facts.Tune.HasMicroKernels)
    return {MicroKernel()};
  // After skewing, the loops outside may leave a loop only one value.
  const unsigned Heaviest = heaviestStatement(Part.Facts.Model, Part.Tree);
  std::erase_if(Pending, [&](const Dimension *Dim) {
    return Part.Facts.Loops.trips(Heaviest, *Dim) < 2;
  });
  std::vector<MicroKernel> All{scalar(Part, Pending)};
  const Dimension *Loop = rowReduction(Part);
  if (Loop) {
    // With one parallel loop each row is read once, from memory, and is
    // prefetched best in order. LLVM gives each row several accumulators.
    MicroKernel Rows = Pending.size() > 1 ? All.front() : MicroKernel();
    Rows.Rows = (Rows.Rows + 1) / 2;
    Rows.Reduced = Loop;
    All.push_back(Rows);
  }
  for (const Dimension *Lane : Pending) {
    // No box along a triangle's side is full, so a reduction's lanes do better.
    if (Loop && Part.isRagged(*Lane))
      continue;
    const MicroKernel Vector = vectors(Part, *Lane);
    addBlockings(Part, Vector, Pending, All);
    for (auto Jam : {transposingTile, registerTile})
      if (auto Tile = Jam(Part, Vector, Pending); Tile && !Vector.MaskedOnly)
        addBlockings(Part, *Tile, Pending, All);
  }
  return All;
}

} // namespace accel::cpu
