// Where a kernel keeps each array, for one configuration.
//
//   for (i) for (j) for (k) c[i][j] += a[i][k] * b[k][j];
//
// puts c in registers, cuts k into strips, and gives a and b a shared tile for
// each strip. Placement emits no code: it returns buffers, the address of each
// reference, and a list of the copies that lowering must make. Each step says
// why its own copies are legal.

#ifndef ACCEL_MAPPER_GPU_PLACE_PLACEMENT_H
#define ACCEL_MAPPER_GPU_PLACE_PLACEMENT_H

#include "analysis/Reductions.h"
#include "analysis/RegisterPromotion.h"
#include "gpu/Buffers.h"
#include "gpu/Config.h"
#include "gpu/Facts.h"

namespace accel::gpu {

/// A variable of host code: the blocks of the launch at hand.
inline constexpr const char *BlockCount = "_blocks";

/// A slot has room for any reduction's value and its position.
inline constexpr int64_t SlotBytes = 16;
/// The accumulator in the \p Index-th slot of \p Buffer.
plan::Accumulator slotOf(const std::string &Buffer, const Expr &Index,
                         bool HasPosition);

/// An update that is split in two: the statement updates a temporary that holds
/// the identity, and a Combine merges that into the reference's address.
struct SplitUpdate {
  plan::Reducer How;
  plan::Accumulator Temporary;
  bool IsAtomic = false;
};

/// Where each reference points.
struct AddressMap {
  StorageMap Arrays;
  /// The references that use a copy instead. Those in UnclampedOnly do so only
  /// where their subscripts are known not to be clamped.
  std::map<ReferenceId, Storage> Copies;
  std::set<ReferenceId> UnclampedOnly;
  std::map<ReferenceId, SplitUpdate> SplitUpdates;
  /// The statements that run as their AtomicFunction.
  std::set<unsigned> AtomicStatements;
  /// The register tiles that last only as long as one loop, by its name.
  std::map<std::string, std::vector<RegisterTile>> LoopRegisters;

  std::vector<RegisterTile> registersAround(const Dimension &Loop) const;

  const Storage &storageOf(const Access &Use, bool IsUnclamped) const;
  /// The references of \p Part that still go to global memory, and that could
  /// go to \p Space. A group with a member in LoopRegisters cannot.
  AccessList unplaced(const KernelFacts &Facts, const Nest &Part,
                      Memory Space) const;
};

/// Makes room in \p Copy, which is private, for each of \p Unroll iterations.
void replicate(Storage &Copy, int64_t Unroll);

/// A whole copy of a small read-only array, in the array's own layout.
struct Table : ReferenceGroup {
  isl::set Elements;
  Storage Copy;
};

struct SharedTile : ReferenceGroup {
  Footprint Elements;
  Storage Copy;
  /// The elements that one aligned copy moves.
  int64_t Width = 1;
  /// How many threads read each element.
  double Readers = 1;
  /// Whether adjacent threads would otherwise touch distant elements.
  bool IsUncoalesced = false;
};
using SharedTiles = std::vector<SharedTile>;

/// A long loop that is cut into strips, and the tiles that each strip uses.
struct StripMinedLoop {
  Axis Strip;
  SharedTiles Tiles;
  bool IsDoubleBuffered = false;
};

/// A thread's partial result for one reduced element.
struct Partial {
  plan::Reducer How;
  plan::Accumulator Own;
  plan::Accumulator Original;
};

/// The shared memory through which a team's partial results pass.
struct Exchange {
  Team Members;
  /// Empty if shuffles are enough.
  std::string Buffer;

  /// The threads that shuffles can combine.
  int64_t shuffleWidth() const {
    return Members.Adjacent && Members.Size % WarpSize == 0 ? WarpSize : 1;
  }
  int64_t slots() const { return Members.Size / shuffleWidth(); }
};

/// The storage for the reductions that are spread over the whole grid.
struct GridReduction {
  /// The arrays of which each block has a copy that it updates by atomics.
  std::vector<std::pair<Reduction, Storage>> BlockCopies;
  /// The elements of which each thread has a copy in registers. Each block
  /// combines those through Block, and leaves its total in the buffer Totals.
  /// If there is none, it updates the original by an atomic.
  std::vector<Partial> Partials;
  Exchange Block;
  std::string Totals;
};

/// How a team runs one node of the schedule.
struct TeamStep {
  enum class Kind : uint8_t {
    Leader,     ///< One thread runs all of Tree.
    Sequence,   ///< The team runs Children, in Loop if there is one.
    WorkShared, ///< Tree's band is dealt to the threads as Tile says.
  };
  Kind Type;
  Scope Here;
  /// It is on the heap because Tile points into it.
  std::shared_ptr<const Nest> Tree;
  std::optional<LoopShell> Loop;
  std::vector<TeamStep> Children;
  Axes Tile;
  std::vector<Partial> Partials;
  /// Whether this is KernelConfig::Sliced.
  bool IsSliced = false;
};

/// The part of a placement that all of its steps add to, through an Allocator.
struct Allocation {
  AddressMap Addresses;
  BufferTable Buffers;
  /// The most blocks that there is memory for, or that are of use.
  std::optional<Expr> MaxBlocks;
  /// The host's test that the buffers that are sized at launch fit.
  Expr Fits = 1;
  std::vector<plan::Placement> Explanations;
  /// About `place` clauses that could not be obeyed.
  std::vector<std::string> Warnings;
};

struct Placement : Allocation {
  GridReduction Reduced;
  /// The copies that are made once for each block, or for the whole launch.
  std::vector<RegisterTile> Scalars;
  std::vector<Table> Tables;
  /// The copies that are made for each tile.
  SharedTiles Shared;
  std::vector<RegisterTile> Registers;

  /// For Kind::Tiles: what one iteration runs, with one loop in each band.
  Nest Body;
  std::vector<StripMinedLoop> StripMined;
  /// For the other kinds.
  Exchange TeamExchange;
  std::optional<TeamStep> Steps;
};

Placement place(const KernelFacts &Facts, const KernelConfig &Config);

/// Whether a block may have to run more than one tile.
inline bool loopsOverTiles(const KernelConfig &Config,
                           const Allocation &Placed) {
  return !Config.IsBounded || Placed.MaxBlocks;
}

} // namespace accel::gpu

#endif
