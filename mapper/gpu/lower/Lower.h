// Lowering: turns a configuration and its placement into a kernel's code. It
// chooses no tile and no memory, and only adds private temporaries.

#ifndef ACCEL_MAPPER_GPU_LOWER_LOWER_H
#define ACCEL_MAPPER_GPU_LOWER_LOWER_H

#include "gpu/Scans.h"
#include "gpu/place/Placement.h"
#include "gpu/rewrite/Rewrites.h"

namespace accel::gpu {

/// A variable of host code: the diagonal of tiles that a wavefront's launch
/// runs, which is the sum of a tile's numbers along each axis.
inline constexpr const char *Wave = "_wave";

struct LoweredKernel {
  plan::Block Body;
  /// The placement's buffers, and the temporaries.
  BufferTable Buffers;
  /// The tiles that the grid must cover.
  Expr Tiles = 1;
  /// Host code for before the launch, in which BlockCount is defined.
  plan::Block Setup;
  /// A kernel of one block for after it.
  std::optional<plan::Kernel> Finisher;
};

LoweredKernel lower(const KernelFacts &Facts, const KernelConfig &Config,
                    const Placement &Placed);

/// Whether the storage of a site's arrays lets lowerScan run \p Found.
bool canLowerScan(const KernelFacts &Facts, const Scan &Found);
/// Adds the kernels for \p Found to the program, and returns their host code.
plan::Block lowerScan(const KernelSite &Site, const KernelFacts &Facts,
                      const Scan &Found);

/// What the parts of lower() work from.
struct Lowering {
  const KernelFacts &Facts;
  const KernelConfig &Config;
  const Placement &Placed;
  BufferTable &Buffers;

  /// Runs \p Body for \p Variable = 0 ... Count - 1, dealt to the threads.
  plan::Block dealToThreads(const std::string &Variable, const Expr &Count,
                            plan::Block Body) const {
    return {plan::For{Variable, Config.rank(), Count, Config.threads(),
                      plan::For::Hint::Plain, std::move(Body)}};
  }
  Vectorizer vectorizer() const {
    const bool IsEnabled = Facts.Machine.UsePrivate && Facts.Tune.Vectorizes;
    return {Facts.Model, Facts.Uses, Buffers,
            IsEnabled ? Facts.Machine.VectorBytes : 0};
  }
};

//===-- Statements.cpp ----------------------------------------------------===//

/// The code with which one thread runs \p Tree. With \p IsUnclamped, no
/// subscript is clamped at any instance of \p Outer.
plan::Block lowerSerially(const KernelFacts &Facts, const AddressMap &Addresses,
                          const Scope &Outer, const Nest &Tree,
                          bool IsUnclamped = false);

//===-- ThreadTile.cpp ----------------------------------------------------===//

/// What a thread runs for each of its iterations of a tile.
struct ThreadWork {
  const Scope &Iteration;
  const Axes &Tile;
  const Nest &Tree;
  /// The register tiles that are loaded before the tree, and stored after it.
  std::vector<RegisterTile> Loaded, Stored;
  /// Whether no private value outlives the code, so that the iterations of a
  /// partial tile may run one after another.
  bool IsSelfContained = true;
};
plan::Block lowerThreadTile(const Lowering &Kernel, const ThreadWork &Work);

std::optional<FullTile>
findFullTile(const KernelFacts &Facts, const Scope &Iteration, const Axes &Tile,
             const Nest &Tree, std::span<const isl::set> Needs = {},
             const std::optional<isl::set> &Existing = {});

/// Unrolls the short loops in the code of one iteration of a full \p Tile.
plan::Block unrollShortLoops(const KernelFacts &Facts, plan::Block Code,
                             const Axes &Tile);

//===-- BlockTile.cpp -----------------------------------------------------===//

/// A block's code for one tile of Kind::Tiles, less the copies of
/// Placed.Shared.
plan::Block lowerBlockTile(const Lowering &Kernel, const Scope &InTile);

//===-- Teams.cpp ---------------------------------------------------------===//

/// The code with which a team runs Placed.Steps. Adds what it needs to \p
/// Setup.
plan::Block lowerTeam(const Lowering &Kernel, plan::Block &Setup);

//===-- Copies.cpp --------------------------------------------------------===//

enum class Direction : uint8_t { In, Out };

/// Loads or stores one iteration's register tile.
plan::Block copyRegisters(const KernelFacts &Facts, const Scope &Here,
                          const RegisterTile &Tile, Direction Way);

/// Runs \p Work between the copies of \p Tiles for the instances of \p Here.
/// With \p RunsAgain, it ends so that the next copy-in may follow.
plan::Block aroundCopies(const Lowering &Kernel, const Scope &Here,
                         const SharedTiles &Tiles, plan::Block Work,
                         bool RunsAgain);

/// Host code that fills a constant table, or a block's that fills a shared one.
plan::Block fillTable(const Lowering &Kernel, const Table &Copied);

//===-- Reductions.cpp ----------------------------------------------------===//

plan::Block assign(const plan::Reducer &How, const plan::Accumulator &To,
                   const plan::Accumulator &From);
plan::Block onLeader(const Team &Members, plan::Block Code);

/// Leaves a team's total of \p Own with its leader. The order of the operations
/// is fixed. All threads of the block must take part.
plan::Block reduceToLeader(const Exchange &Through, const plan::Reducer &How,
                           const plan::Accumulator &Own);

/// Runs \p Body between the start and the end of Placed.Reduced in each block.
plan::Block aroundGridReduction(const Lowering &Kernel, plan::Block Body);
/// The kernel that combines the blocks' totals, if they leave any.
std::optional<plan::Kernel> lowerFinisher(const Lowering &Kernel);

} // namespace accel::gpu

#endif
