// The cost of a micro-kernel: the instructions that it runs for the whole site,
// in the unit of Statement::Cost.
//
// A statement's own cost counts 1 for each access. This corrects that for what
// the micro-kernel makes of the access: more for a gather or a cache miss, and
// less for an element that stays in a register or that the rows share. The sum
// is divided among the lanes.

#include "cpu/choose/Choose.h"

namespace accel::cpu {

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
  // Statement::Cost counts 16 iterations of a loop of unknown length.
  if (Ref.IsView)
    return Micro.Lane
               ? Accesses * Scattered *
                     (Facts.Model.Statements[Use.Id.Statement].HasLoop ? 16 : 1)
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

  // A small stride takes a few whole vectors and shuffles, and no gather.
  const double Once = Stride <= Ref.Bytes       ? 1
                      : Stride <= 4 * Ref.Bytes ? 4
                                                : Scattered;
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
    for (const Dimension *Dim : dimensionsOf(Facts.Tree, S))
      Runs *= Facts.Loops.span(*Dim);
    Total += Runs * std::max(Cost, 1.0);
  }
  if (!Micro.Lane)
    return Total;
  // A short loop pays for its masks and its set-up.
  const int64_t Trips = Facts.Loops.span(*Micro.Lane);
  return Total / std::min(Micro.Width, Trips) *
         (Trips < Facts.Tune.ShortLoop ? 3 : 1);
}

} // namespace accel::cpu
