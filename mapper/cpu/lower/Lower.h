// Lowering: turns a configuration into a kernel, and the host code that divides
// its work into tasks.

#ifndef ACCEL_MAPPER_CPU_LOWER_LOWER_H
#define ACCEL_MAPPER_CPU_LOWER_LOWER_H

#include "cpu/place/Allocator.h"

namespace accel::cpu {

/// Adds the kernels for \p Config to the program, and returns their host code.
plan::Candidate lower(const KernelSite &Site, const KernelFacts &Facts,
                      const KernelConfig &Config);

/// What the parts of lower() work from.
struct Lowering {
  const KernelSite &Site;
  const KernelFacts &Facts;
  const KernelConfig &Config;
  Allocator &Memories;

  /// Defines a fresh variable at the end of \p Code, unless it is a constant.
  Expr define(plan::Block &Code, const std::string &Stem,
              const Expr &Value) const;
  /// The site's work in scalar instructions, once lanes have done their share.
  Expr work() const;
  /// Adds the kernel to the program, and returns its launch.
  plan::Launch launch(plan::Block Body, const std::string &Summary,
                      const Expr &Tasks, const Expr &Work) const;
};

//===-- Tasks.cpp ---------------------------------------------------------===//

/// One task's part of a dimension. It lies within the dimension's range, unless
/// it is a tile, which has at least one value and at most TileSize.
struct Share {
  const Dimension *Dim;
  Range Values;
  std::optional<int64_t> TileSize;
};

/// Runs \p Body for the instances within all of \p Shares.
plan::Block runShares(const Lowering &Kernel, const std::vector<Share> &Shares,
                      const BodyBuilder &Body);

/// How many tasks \p Work repays.
Expr countTasks(const Lowering &Kernel, const Expr &Work);

/// Part \p Index of \p Count even parts of \p Whole, in multiples of \p Unit.
Range shareOf(const Range &Whole, int64_t Unit, const Expr &Index,
              const Expr &Count);

//===-- Reduction.cpp, Wavefront.cpp --------------------------------------===//

plan::Block lowerReduction(const Lowering &Kernel);
plan::Block lowerWavefront(const Lowering &Kernel);

/// Builds code for the arrays as they are placed.
using PlacedBuilder = std::function<plan::Block(const StorageMap &)>;

/// Host code around \p Launches, in whose kernels each of up to \p Tasks tasks
/// has its own partial results. With \p Resets, it sets those first.
plan::Block withPartials(const Lowering &Kernel, const Expr &Tasks, bool Resets,
                         const StorageMap &Global,
                         const PlacedBuilder &Launches);

/// Runs \p Body with \p Count accumulators for each reduced scalar, of which an
/// iteration uses number \p Own, and then combines those into \p Partial.
plan::Block withAccumulators(const Lowering &Kernel, int64_t Count,
                             const Expr &Own, const StorageMap &Partial,
                             const PlacedBuilder &Body);

//===-- Nests.cpp ---------------------------------------------------------===//

plan::Block loopOverTiles(const Lowering &Kernel, const Scope &Here,
                          Tiling Loops, const BodyBuilder &Body,
                          plan::For::Hint How = plan::For::Hint::Plain);

/// Runs the instances of \p Outer in the tree of \p Config.
plan::Block lowerNest(const Lowering &Kernel, const Scope &Outer,
                      const NestConfig &Config, const AddressMap &Addresses);

//===-- MicroKernel.cpp, Separation.cpp, Packing.cpp, SkewedBlocks.cpp ----===//

/// The variables that hold a box's first value of Jam and of Lane, and an
/// iteration's lane.
inline constexpr const char *FirstRow = "_row0";
inline constexpr const char *FirstLane = "_lane0";
inline constexpr const char *LaneIndex = "_lane";

/// A micro-kernel, where no other dimension is pending.
struct MicroNest {
  const Nest &Tree;
  MicroKernel Micro;
  AddressMap Addresses;
};

/// Inside a box: a number below `Rows * strip()` that no other iteration has.
Expr indexInBox(const MicroKernel &Micro);

/// The parameters for which the one box that \p Box holds is not full.
isl::set wherePartial(const Lowering &Kernel, const Scope &Box,
                      const MicroNest &Work);
/// Runs one box without masks or guards, which is right only if it is full.
plan::Block lowerFullBox(const Lowering &Kernel, const Scope &Box,
                         const MicroNest &Work);
plan::Block lowerAnyBox(const Lowering &Kernel, const Scope &Box,
                        MicroNest Work);

/// Runs the row of boxes that cover \p Lanes, the values of the micro-kernel's
/// Lane if it has one. \p Rows holds one box's values of Jam.
plan::Block lowerRowOfBoxes(const Lowering &Kernel, const Scope &Rows,
                            const Range &Lanes, const MicroNest &Work);

/// Runs all boxes of a Packed micro-kernel, whose tree is one loop over a leaf.
plan::Block lowerPacked(const Lowering &Kernel, const Scope &Here,
                        const MicroNest &Work);

/// Runs a Skewed micro-kernel, whose tree is a loop over diagonals.
plan::Block lowerSkewed(const Lowering &Kernel, const Scope &Here,
                        MicroNest Work);

/// Copies \p Use's field of \p Element from its array to \p To.
plan::Copy copyIn(const KernelFacts &Facts, const AddressMap &Addresses,
                  const Access &Use, const std::vector<Expr> &Element,
                  plan::Address To);

} // namespace accel::cpu

#endif
