// Which parallel loops become SIMD lanes and register tiles, and where.
//
// Costs are instructions, in the unit of Statement::Cost.

#include "cpu/Strategy.h"

#include "analysis/Dependences.h"

#include <algorithm>
#include <bit>

namespace accel::cpu {

/// For each lane, what it costs to load or store elements that are not
/// neighbours. A core runs several scalar instructions in that time.
static constexpr double GatherCost = 5, ScatterCost = 8;
/// What the unrolled copies of a body may cost together.
static constexpr int64_t MostUnrolledCost = 320;
/// A loop this short is no reason for blocking, and fills no vector well.
static constexpr int64_t ShortLoop = 16;

bool mayStage(const Facts &Given, ReferenceId Id, Memory Space) {
  const Reference &Ref = lookUp(Given.Model, Id);
  return (Space == Memory::Shared ? Given.Machine.UseShared
                                  : Given.Machine.UsePrivate) &&
         Ref.Must && !Ref.IsView &&
         (Ref.Type != ScalarType::Opaque ||
          (Space == Memory::Private && Ref.Bytes <= 64)) &&
         Given.Model.Arrays[Ref.Array].Requested != Memory::Global;
}

const Shape &Strategy::dominant() const {
  return Bundle ? *Bundle
                : std::ranges::max_element(Children, {}, &Strategy::Cost)
                      ->dominant();
}

namespace {
/// Prices the ways to run one subtree as a bundle.
class Appraiser {
public:
  Appraiser(const Facts &Given, const Dimensions &Pending, const Nest &Tree);

  Shape shapeFor(const Dimension *Lane) const;
  double cost(const Shape &Candidate) const;

private:
  int64_t step(ReferenceId Id, const Dimension *Along) const {
    return Along ? Given.Estimates.step(Id, *Along) : 0;
  }
  /// Whether \p Id is a vector operand that the rows along \p Jam share.
  bool isShared(ReferenceId Id, const Dimension *Lane,
                const Dimension *Jam) const {
    return Jam && Jam != Lane && !lookUp(Model, Id).Writes &&
           step(Id, Lane) != 0 && step(Id, Jam) == 0 &&
           (Inner.empty() ? step(Id, Lane) > lookUp(Model, Id).Bytes
                          : step(Id, Inner.back()) != 0);
  }
  bool isPrivate(ReferenceId Id) const;
  bool walksColumn(ReferenceId Id, const Dimension *Lane) const;
  int64_t countShared(const Dimension *Lane, const Dimension *Jam) const;
  int64_t laneBytes() const;
  int64_t accumulators() const;
  Shape scalarShape() const;
  double accessCost(ReferenceId Id, const Shape &Candidate) const;

  const Facts &Given;
  const Region &Model;
  const Dimensions &Pending;
  const Nest &Tree;
  /// The loops down to the heaviest statement, and the references there.
  Dimensions Inner;
  std::vector<ReferenceId> Hot;
  int64_t BodyCost = 0;
  bool HasLoop = false;
};
} // namespace

Appraiser::Appraiser(const Facts &Given, const Dimensions &Pending,
                     const Nest &Tree)
    : Given(Given), Model(Given.Model), Pending(Pending), Tree(Tree),
      Inner(dimensionsOf(Tree, heaviestStatement(Model, Tree))) {
  for (unsigned S : Tree.Statements) {
    BodyCost += std::max<int64_t>(Model.Statements[S].Cost, 1);
    HasLoop |= Model.Statements[S].HasLoop;
    if (dimensionsOf(Tree, S) == Inner)
      std::ranges::copy(referencesOf(Model, {S}), std::back_inserter(Hot));
  }
}

/// Whether \p Id is to a scalar or a small array of which each point has a
/// copy.
bool Appraiser::isPrivate(ReferenceId Id) const {
  const unsigned Local = lookUp(Model, Id).Array;
  const Array &Of = Model.Arrays[Local];
  if (!Of.isLocal() || Of.FreshDepth == 0 || Of.FreshDepth == Of.rank())
    return Of.isLocal() && Of.FreshDepth > 0;
  return referencesOf(Model, Tree.Statements, Local).size() ==
             referencesOf(Model, allStatements(Model), Local).size() &&
         (lookUp(Model, Id).IsView ||
          std::ranges::all_of(dimensionsOf(Tree, Id.Statement),
                              [&](const Dimension *Dim) {
                                return Given.Estimates.trips(*Dim) <= ShortLoop;
                              }));
}

/// Whether \p Id reads one vector from each of many rows, and never again.
bool Appraiser::walksColumn(ReferenceId Id, const Dimension *Lane) const {
  Dimensions Loops = dimensionsOf(Tree, Id.Statement);
  constexpr int64_t Row = 256;
  return !Loops.empty() && !isPrivate(Id) && step(Id, Lane) != 0 &&
         !lookUp(Model, Id).IsView && step(Id, Loops.back()) > Row &&
         Given.Estimates.trips(*Loops.back()) > ShortLoop &&
         std::ranges::none_of(
             Loops, [&](const Dimension *Dim) { return step(Id, Dim) == 0; });
}

int64_t Appraiser::countShared(const Dimension *Lane,
                               const Dimension *Jam) const {
  return std::ranges::count_if(Hot, [&](ReferenceId Id) {
    return !isPrivate(Id) && isShared(Id, Lane, Jam);
  });
}

/// The widest number that is computed with. C promotes narrower ones to int.
int64_t Appraiser::laneBytes() const {
  return std::ranges::any_of(
             Hot, [&](ReferenceId Id) { return lookUp(Model, Id).Bytes > 4; })
             ? 8
             : 4;
}

/// The registers that each point holds throughout the innermost loop.
int64_t Appraiser::accumulators() const {
  std::map<std::pair<unsigned, int64_t>, int64_t> Held;
  for (ReferenceId Id : Hot) {
    const Reference &Ref = lookUp(Model, Id);
    const Array &Of = Model.Arrays[Ref.Array];
    if (isPrivate(Id) && Of.rank() > Of.FreshDepth)
      Held[{Ref.Array, 0}] = Given.Machine.Registers;
    else if (Ref.Writes && !Inner.empty() && step(Id, Inner.back()) == 0)
      Held[{Ref.Array, Ref.Offset}] = (Ref.Bytes + 7) / 8;
  }
  int64_t Total = 0;
  for (const auto &Entry : Held)
    Total += Entry.second;
  return std::max<int64_t>(Total, 1);
}

/// Without lanes, several chains of dependent operations still overlap.
Shape Appraiser::scalarShape() const {
  int64_t Rows = std::min({int64_t(8), MostUnrolledCost / 2 / BodyCost,
                           Given.Machine.Registers / 2 / accumulators()});
  if (Pending.empty() || Inner.empty() || HasLoop || Rows < 2 ||
      !Given.Machine.UsePrivate ||
      Given.Estimates.trips(*Inner.back()) <= ShortLoop)
    return {};
  return {.Jam = Pending.back(), .Rows = Rows};
}

Shape Appraiser::shapeFor(const Dimension *Lane) const {
  if (!Lane)
    return scalarShape();
  const Target &Machine = Given.Machine;
  const int64_t Trips = Given.Estimates.trips(*Lane);
  // A loop of unknown length cannot be jammed, but it can have more lanes.
  int64_t Width = Machine.VectorBytes / laneBytes() * (HasLoop ? 2 : 1);
  Shape Result{.Lane = Lane,
               .Width =
                   std::min<int64_t>(Width, std::bit_ceil<uint64_t>(Trips)),
               .MaskedOnly = HasLoop || BodyCost > MostUnrolledCost ||
                             !Machine.UsePrivate};
  if (Result.MaskedOnly)
    return Result;

  const int64_t Copies = MostUnrolledCost / BodyCost;
  const int64_t MostVectors = std::max<int64_t>(Trips / Result.Width, 1);
  int64_t Operands = 0;
  for (const Dimension *Jam : Pending)
    if (int64_t Count = countShared(Lane, Jam);
        Count > 0 && Count >= Operands && Given.Estimates.trips(*Jam) > 1) {
      Result.Jam = Jam;
      Operands = Count;
    }
  if (Result.Jam) {
    // Each shared operand takes a row of vectors, and two more for its partner.
    Result.Vectors =
        Inner.empty() || Copies < 12
            ? 1
            : std::min<int64_t>(Machine.Registers > 16 ? 3 : 2, MostVectors);
    int64_t Free = Machine.Registers - Operands * (Result.Vectors + 2);
    Result.Rows = std::min({int64_t(8), Copies / Result.Vectors,
                            Free / Result.Vectors / accumulators(),
                            Given.Estimates.trips(*Result.Jam)});
  }
  if (Result.Rows < 2) {
    Result.Jam = nullptr;
    Result.Rows = 1;
    Result.Vectors =
        std::clamp<int64_t>(std::min({Copies / 4, MostVectors,
                                      Machine.Registers / 3 / accumulators()}),
                            1, Inner.empty() ? 2 : 4);
  }
  constexpr int64_t CheapBody = 40;
  if (Tree.Type == Nest::Kind::Leaf && !Result.Jam && !Machine.HasMasks &&
      BodyCost < CheapBody) {
    Result.ScalarRest = true;
    Result.Vectors = 1;
  }

  if (Inner.size() == 1 && Tree.Type != Nest::Kind::Sequence &&
      Tree.child().Type == Nest::Kind::Leaf &&
      Given.Estimates.trips(*Inner.back()) > ShortLoop) {
    if (std::ranges::any_of(Hot, [&](ReferenceId Id) {
          return isShared(Id, Lane, Result.Jam) &&
                 mayStage(Given, Id, Memory::Shared) &&
                 (walksColumn(Id, Lane) ||
                  step(Id, Lane) > lookUp(Model, Id).Bytes);
        })) {
      Result.Blocks = Shape::Blocking::Packed;
      Result.Panels = Machine.SharedBytes / Shape::PanelDepth /
                      (Machine.VectorBytes * Result.Vectors);
    } else if (std::ranges::any_of(Hot, [&](ReferenceId Id) {
                 return walksColumn(Id, Lane);
               })) {
      Result.Blocks = Shape::Blocking::Streamed;
    }
  }
  return Result;
}

/// What one execution of \p Id by all lanes costs, beyond Statement::Cost.
double Appraiser::accessCost(ReferenceId Id, const Shape &Candidate) const {
  const Reference &Ref = lookUp(Model, Id);
  const double Accesses = Ref.Reads && Ref.Writes ? 2 : 1;
  const auto Width = static_cast<double>(Candidate.Width);
  if (isPrivate(Id))
    return -Accesses;
  const double Scattered =
      (Ref.Reads * GatherCost + Ref.Writes * ScatterCost) / Accesses * Width;
  if (Ref.IsView)
    return !Candidate.Lane
               ? 0
               : Accesses * Scattered *
                     (Model.Statements[Id.Statement].HasLoop ? 16 : 1);

  // What stays in a register, or is gathered once, is not accessed each time.
  const int64_t Step = step(Id, Candidate.Lane);
  const bool Gathered =
      Step > Ref.Bytes && !Ref.Writes && mayStage(Given, Id, Memory::Private);
  double Reuse = 1;
  Dimensions Loops = dimensionsOf(Tree, Id.Statement);
  for (const Dimension *Dim : Loops)
    if (step(Id, Dim) == 0 && (Dim == Loops.back() || Gathered))
      Reuse *= static_cast<double>(Given.Estimates.trips(*Dim));
  if (Candidate.Jam && !Ref.Writes && step(Id, Candidate.Jam) == 0)
    Reuse *= static_cast<double>(Candidate.Blocks == Shape::Blocking::Packed
                                     ? Profile::Many
                                     : Candidate.Rows);

  double Each = Step <= Ref.Bytes ? 1 : Step <= 4 * Ref.Bytes ? 4 : Scattered;
  constexpr double Miss = 3;
  bool Misses = Candidate.Blocks == Shape::Blocking::None &&
                walksColumn(Id, Candidate.Lane);
  return Accesses * (Each / Reuse - 1) + (Misses ? Miss : 0);
}

double Appraiser::cost(const Shape &Candidate) const {
  double Total = 0;
  for (unsigned S : Tree.Statements) {
    const Statement &Each = Model.Statements[S];
    auto Cost = static_cast<double>(Each.Cost - Each.Factors.has_value());
    for (ReferenceId Id : referencesOf(Model, {S}))
      Cost += accessCost(Id, Candidate);
    if (Candidate.Lane)
      Cost +=
          GatherCost * static_cast<double>(Each.Scattered * Candidate.Width);
    Total += Given.Estimates.weight(S) * std::max(Cost, 1.0);
  }
  if (!Candidate.Lane)
    return Total;
  // A short loop pays for its masks and its set-up.
  const int64_t Trips = Given.Estimates.trips(*Candidate.Lane);
  return Total / static_cast<double>(std::min(Candidate.Width, Trips)) *
         (Trips < ShortLoop ? 3 : 1);
}

Strategy chooseBundle(const Facts &Given, const Dimensions &Pending,
                      const Nest &Tree) {
  Appraiser Prices(Given, Pending, Tree);
  Strategy Best{&Tree, Prices.shapeFor(nullptr)};
  Best.Cost = Prices.cost(*Best.Bundle);
  for (const Dimension *Lane : Pending) {
    if (Given.Estimates.trips(*Lane) < 2)
      continue;
    Shape Candidate = Prices.shapeFor(Lane);
    if (double Cost = Prices.cost(Candidate); Cost <= Best.Cost)
      Best = {&Tree, Candidate, {}, Cost};
  }
  return Best;
}

Strategy chooseStrategy(const Facts &Given, Dimensions Pending,
                        const Nest &Tree) {
  Strategy Whole = chooseBundle(Given, Pending, Tree);
  if (Tree.Type == Nest::Kind::Leaf)
    return Whole;
  // Values that pass from part to part go through memory, and a loop around
  // the pending ones puts all their data between two uses of an element.
  double Penalty = Tree.Type == Nest::Kind::Sequence ? 1.05 : 1.5;
  if (Pending.empty() || Tree.Type >= Nest::Kind::Parallel)
    Penalty = 1;
  if (Tree.Type == Nest::Kind::Parallel)
    for (const Dimension &Dim : Tree.Band)
      Pending.push_back(&Dim);
  Strategy Parts{&Tree};
  for (const Nest &Child : Tree.Children) {
    Parts.Children.push_back(chooseStrategy(Given, Pending, Child));
    Parts.Cost += Penalty * Parts.Children.back().Cost;
  }
  if (Tree.Type >= Nest::Kind::Parallel && Parts.Cost == Whole.Cost)
    return Parts;
  return Parts.Cost < Whole.Cost ? Parts : Whole;
}

} // namespace accel::cpu
