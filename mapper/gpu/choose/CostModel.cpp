// The cost of a configuration: the time of its memory accesses, for one
// iteration of the parallel loops on a full machine. All configurations do the
// same arithmetic, so that is left out.
//
// The unit is one load by one thread. An H100's multiprocessor issues about as
// many of those in a cycle as it gets bytes from the second-level cache, so a
// byte of traffic also costs 1. For each element that an iteration touches:
//
//   loads   = conflicts / iterations of the thread that share the element
//   traffic = bytes fetched / iterations of the block that share it
//
// In `c[i][j] += a[i][k] * b[k][j]` on floats, one iteration for each thread in
// a 32×8 tile costs 2 + 0.63 for each k, and 8×8 in 128×128 cost 0.25 + 0.06.

#include "gpu/choose/Candidates.h"

namespace accel::gpu {

/// The unit in which the caches fetch global memory.
static constexpr int64_t LineBytes = 128;
/// A thread's index arithmetic, which its iterations share.
static constexpr double ThreadOverhead = 1;

static double accessCost(const KernelFacts &Facts, const Axes &Tile,
                         const Access &Use) {
  const unsigned S = Use.Id.Statement;
  // The neighbouring elements that a block uses at about the same time.
  double Elements = 1, Neighbours = 1;
  for (const Dimension *Loop : dimensionsOf(Facts.Tree.child(), S)) {
    if (Use.variesWith(*Loop))
      Elements *= Facts.Loops.trips(S, *Loop);
    if (Use.isContiguous(*Loop))
      Neighbours *= Facts.Loops.trips(S, *Loop);
  }
  double ThreadReuse = 1, BlockReuse = 1;
  for (const Axis &Along : Tile) {
    if (Use.isContiguous(*Along.Dim))
      Neighbours *= Along.size();
    if (!Use.variesWith(*Along.Dim)) {
      ThreadReuse *= Along.Unroll;
      BlockReuse *= Along.size();
    }
  }
  // Threads that are several rows apart meet in one bank, whatever the padding.
  const Axis &Adjacent = Tile.front();
  const double Conflicts = Use.changesRow(*Adjacent.Dim) ? Adjacent.Vector : 1;
  const double Fetched =
      std::max<double>(Use.Source->ElementBytes, LineBytes / Neighbours);
  return Elements * (Conflicts / ThreadReuse + Fetched / BlockReuse);
}

double estimateCost(const KernelFacts &Facts, const KernelConfig &Config) {
  double Cost = ThreadOverhead / unrollOf(Config.Tile);
  // Scalars and data-dependent subscripts cost the same in any configuration.
  for (const Access *Use : Facts.globalUses(Facts.Tree))
    if (!Use->Subscripts.empty())
      Cost += accessCost(Facts, Config.Tile, *Use);
  return Cost;
}

} // namespace accel::gpu
