// The cost of a micro-kernel: the instructions that it runs for the whole site,
// in the unit of Statement::Cost.
//
// A statement's own cost counts 1 for each access. This corrects that for what
// the micro-kernel makes of the access: more for a gather or a cache miss, and
// less for an element that stays in a register or that the rows share. The sum
// is divided among the lanes.

#include "cpu/choose/Choose.h"

#include <algorithm>
#include <cmath>

namespace accel::cpu {

/// How often its statement makes the accesses of a view. Statement::Cost counts
/// 16 iterations of a loop of unknown length, and each of the view's free
/// subscripts is taken to have such a loop, as far as the cost allows.
static double runsOfView(const Statement &Stmt, const Access &Use) {
  if (!Stmt.HasLoop)
    return 1;
  const auto Free =
      static_cast<int>(Use.Source->rank() - Use.Source->FreshDepth);
  return std::clamp(Stmt.Cost / 4.0, 16.0, std::pow(16.0, std::max(Free, 1)));
}

/// The iterations of a reduction that one vector instruction makes. There are
/// instructions that multiply and add pairs of narrow integers.
static double reducedAtOnce(const Subtree &Part) {
  int64_t Bytes = 2;
  for (const Access *Use : Part.Hot)
    if (!Use->Ref->Writes || Use->Ref->Type != ScalarType::I32)
      Bytes = std::max(Bytes, Use->Ref->Bytes);
  return std::max<double>(Part.Facts.Machine.VectorBytes / double(Bytes), 1);
}

/// How many neighbouring elements an iteration accesses along with \p Use, in
/// straight-line code. The emitter moves those at once, and transposes them.
static int64_t neighbours(const Subtree &Part, const Access &Use,
                          const MicroKernel &Micro) {
  const int64_t Bytes = Use.Ref->Bytes;
  if (!Use.IsCertain || Use.Ref->Type == ScalarType::Opaque)
    return 1;
  std::set<int64_t> Fields;
  for (const Access *Other : Part.Hot)
    if (const int64_t Offset = Other->TypicalOffset.constant() +
                               Other->Ref->Offset - Use.Ref->Offset -
                               Use.TypicalOffset.constant();
        Other->Ref->Array == Use.Ref->Array && Other->IsCertain &&
        Other->Ref->Writes == Use.Ref->Writes && std::abs(Offset) < RunBytes &&
        Other->TypicalOffset.terms() == Use.TypicalOffset.terms())
      Fields.insert(Offset);
  int64_t Count = std::ssize(Fields);
  if (strideOf(Use, Micro.Jam) == Bytes)
    Count = Micro.Rows;
  else if (const Dimensions Loops = dimensionsOf(Part.Tree, Use.Id.Statement);
           !Loops.empty() && strideOf(Use, Loops.back()) == Bytes)
    Count = Part.Facts.Loops.isUnrollable(Use.Id.Statement, *Loops.back())
                ? Part.Facts.Loops.span(*Loops.back())
                : std::max(Count, Micro.Steps);
  return std::max<int64_t>(std::min(Count, RunBytes / Bytes), 1);
}

/// What one execution of \p Use by all lanes costs, beyond Statement::Cost.
static double accessCost(const Subtree &Part, const Access &Use,
                         const MicroKernel &Micro) {
  const KernelFacts &Facts = Part.Facts;
  const Tuning &Tune = Facts.Tune;
  const Reference &Ref = *Use.Ref;
  const double Accesses = Ref.Reads && Ref.Writes ? 2 : 1;
  if (Part.isPrivate(Use))
    return -Accesses;
  const double Scattered =
      (Ref.Reads * Tune.GatherCost + Ref.Writes * Tune.ScatterCost) / Accesses *
      Micro.Width;
  if (Ref.IsView)
    return Micro.Lane
               ? Accesses * Scattered *
                     runsOfView(Facts.Model.Statements[Use.Id.Statement], Use)
               : 0;

  // What stays in a register, or is gathered once, is not accessed each time.
  const int64_t Stride = strideOf(Use, Micro.Lane);
  const bool IsGathered =
      Stride > Ref.Bytes && !Ref.Writes && Facts.mayCopy(Use, Memory::Private);
  double Reuse = 1;
  const Dimensions Loops = dimensionsOf(Part.Tree, Use.Id.Statement);
  for (const Dimension *Dim : Loops)
    if (strideOf(Use, Dim) == 0 && (Dim == Loops.back() || IsGathered))
      Reuse *= Facts.Loops.span(*Dim);
  if (Micro.Jam && !Ref.Writes && strideOf(Use, Micro.Jam) == 0)
    Reuse *= Micro.Blocks == MicroKernel::Blocking::Packed ? Tune.UnknownTrips
                                                           : Micro.Rows;

  // Along a triangle's side every box has masks, which double a gather's cost.
  auto Gathered = [&] {
    return Part.isRagged(*Micro.Lane)
               ? 2 * Scattered
               : Scattered / neighbours(Part, Use, Micro);
  };
  // A small stride takes a few whole vectors and shuffles, and no gather.
  const double Once = Stride <= Ref.Bytes       ? 1
                      : Stride <= 4 * Ref.Bytes ? 4
                                                : Gathered();
  const bool Misses = Micro.Blocks == MicroKernel::Blocking::None &&
                      Part.walksColumn(Use, Micro.Lane);
  return Accesses * (Once / Reuse - 1) + (Misses ? Tune.MissCost : 0);
}

double estimateCost(const Subtree &Part, const MicroKernel &Micro) {
  const KernelFacts &Facts = Part.Facts;
  double Total = 0;
  for (unsigned S : Part.Tree.Statements) {
    const Statement &Stmt = Facts.Model.Statements[S];
    // A product and its sum are one instruction.
    double Cost = Stmt.Cost - Stmt.Factors.has_value();
    for (const Access *Use : Facts.Uses.of({S}))
      Cost += accessCost(Part, *Use, Micro);
    if (Micro.Lane)
      Cost += Facts.Tune.GatherCost * Stmt.Scattered * Micro.Width;
    double Runs = 1;
    Cost = std::max(Cost, 1.0);
    for (const Dimension *Dim : dimensionsOf(Facts.Tree, S)) {
      const auto Trips = static_cast<double>(Facts.Loops.span(*Dim));
      Runs *= Trips;
      if (Dim == Micro.Reduced)
        Cost = Cost / reducedAtOnce(Part) + Facts.Tune.CombineCost / Trips;
    }
    Total += Runs * Cost;
  }
  if (!Micro.Lane)
    return Total;
  const int64_t Trips = Facts.Loops.span(*Micro.Lane);
  if (Trips >= Facts.Tune.ShortLoop)
    return Total / std::min(Micro.Width, Trips);
  // A short loop pays for its masks and its set-up. A cheap body never repays
  // them: each masked store holds up the load of the next, overlapping, vector.
  const bool Stalls = Trips % Micro.Width != 0 && Part.Inner.empty() &&
                      Part.BodyCost < Facts.Tune.CheapBody;
  return Total * 3 / (Stalls ? 1 : std::min(Micro.Width, Trips));
}

} // namespace accel::cpu
