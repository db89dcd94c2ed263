// Lists the configurations that could run a site, and ranks them.
//
// Sizes are seldom known until run time, and no configuration is best for all.
// So each candidate is meant for one class of problem. The cheapest of each
// class is compiled, and the host takes the first whose class the problem is
// in. Any choice is legal: the band's iterations may run in any order.

#ifndef ACCEL_MAPPER_GPU_CHOOSE_CHOOSE_H
#define ACCEL_MAPPER_GPU_CHOOSE_CHOOSE_H

#include "gpu/Config.h"
#include "gpu/Facts.h"
#include "schedule/Widen.h"

namespace accel::gpu {

/// From the most special to the most general, which is the order of the tests.
enum class ProblemClass : uint8_t {
  /// Too few iterations to give each multiprocessor a team.
  FewLongReductions,
  /// Inner loops that are better spread over a block, or over a warp.
  LongInnerLoops,
  ShortInnerLoops,
  /// Rows that would leave most of a warp idle.
  ShortRows,
  /// Enough iterations to fill the machine with the largest tiles, and with
  /// ordinary ones.
  Huge,
  Large,
  /// All others, including those whose indices need 64 bits.
  Any,
};

struct Candidate {
  /// Its kind, for people.
  const char *Name;
  ProblemClass Class;
  KernelConfig Config;
  /// The host's test for whether the problem is in that class.
  Expr Preferred = 1;
  double Cost = 0;
};

struct Ranking {
  /// The candidates to compile, in the order of their classes.
  std::vector<Candidate> Chosen;
  /// A line for each candidate, chosen or not.
  std::string Text;
  /// About clauses that could not be obeyed.
  std::vector<std::string> Warnings;
};

/// An equivalent of \p Tree whose outermost band suits a grid.
Nest reshapeBands(const Tuning &Tune, const Scope &Here, const Nest &Tree);

/// Another tree for a site, and the host's test for when to use it.
struct Alternative {
  Nest Tree;
  Expr Preferred;
};

/// For a parallel band around a reduction into elements that the data choose,
/// which no team can share: the two interchanged, with atomic updates.
std::optional<Alternative> hoistScatter(const KernelFacts &Facts);

/// A Sequence of the parts of a site that should be kernels of their own, if it
/// has such parts.
std::optional<Nest> distribute(const KernelFacts &Facts);

/// The same for a parallel band in which one of several parts is a product. Its
/// test leaves out the room for the locals that pass between the parts.
std::optional<Alternative> isolateProduct(const KernelFacts &Facts);

/// Whether each cell of a Tiled band has so long a loop of its own that the
/// cells of a whole diagonal should run at once, and not those of a few tiles.
bool hasLongCells(const KernelFacts &Facts);

/// A site in a region of its own, in which some loops and subscripts are
/// joined.
struct CoalescedSite {
  Region Model;
  Nest Tree;
  /// Host code that defines the parameters that Model adds.
  plan::Block Extents;
};
std::optional<CoalescedSite> coalesceLoops(const KernelFacts &Facts);

/// A site in a region of its own, in which the shares of the loops inside
/// statements are iterations of further loops.
struct SharedSite {
  Region Model;
  Nest Tree;
  int64_t TeamSize;
  /// The host's test for when to use it.
  Expr Preferred;
};
/// The ways to share such loops, from the most threads for each to the fewest.
std::vector<SharedSite> shareLoops(const KernelFacts &Facts);
/// A team of \p Size threads for each iteration of such a site's band.
KernelConfig chooseTeams(const KernelFacts &Facts, int64_t Size);

/// For any site but a Tiled band.
Ranking chooseConfigs(const KernelFacts &Facts);

/// Says why a site that may have much work gets few threads in each of
/// \p Chosen, if it does.
std::optional<plan::Remark> explainNarrow(const KernelFacts &Facts,
                                          const std::vector<Candidate> &Chosen);

/// For a Tiled band.
KernelConfig chooseWavefront(const KernelFacts &Facts);

/// The variable of host code that numbers the blocks of pivots.
inline constexpr const char *PivotBlock = "_pivots";

/// A part of what one block of pivots updates. Its tree is a Parallel band, or
/// a Tiled band of one dimension, whose tiles are independent.
struct PivotPhase {
  Scope Here;
  Nest Tree;
};

/// The instances of \p Site, a sequential loop, in the block PivotBlock.
Scope withinPivots(const Tuning &Tune, const KernelSite &Site);
/// For a sequential loop that is an elimination: the phases of each block of
/// pivots, in order. Otherwise none. Its locals must outlive each phase.
std::vector<PivotPhase> blockPivots(const Tuning &Tune, const KernelSite &Site);
/// For such a loop that also updates the rows or columns before its pivot: a
/// region in which it reads copies of the pivot's, and its schedule there.
std::optional<ScheduledRegion> copyPivots(const KernelSite &Site);
/// For the Tiled band of such a phase.
KernelConfig choosePanel(const KernelFacts &Facts, int64_t Threads);

/// The variable of host code that numbers the blocks of a stencil's steps.
inline constexpr const char *StepBlock = "_steps";

struct TimeTiles {
  /// The values of StepBlock, and the instances in one block.
  Range Blocks;
  Scope Here;
  /// Tiled bands whose tiles are independent, in order. Each has a dimension
  /// for every axis, and then another for its Axis::Other.
  std::vector<Nest> Phases;
  int64_t Size;
  /// The host's test for whether there are steps enough to gain.
  Expr Preferred;
};
/// For a sequential loop whose steps are stencils.
std::optional<TimeTiles> tileSteps(const Tuning &Tune, const KernelSite &Site);
/// For one of its phases.
KernelConfig chooseTimeTile(const KernelFacts &Facts, int64_t Size);

/// For a sequential loop around parallel ones: whether to prefer one block for
/// the whole loop to launches in each of its iterations.
Expr prefersOneBlock(const KernelSite &Site);
KernelConfig oneBlock(const KernelFacts &Facts);

} // namespace accel::gpu

#endif
