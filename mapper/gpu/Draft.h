// One variant of a kernel, while it is being built.

#ifndef ACCEL_MAPPER_GPU_DRAFT_H
#define ACCEL_MAPPER_GPU_DRAFT_H

#include "analysis/Storage.h"
#include "gpu/Accesses.h"

#include <bit>
#include <optional>

namespace accel::gpu {

inline constexpr int64_t MaxThreads = 1024;
/// The threads of a block, unless there is a reason for another number.
inline constexpr int64_t BlockThreads = 256;
/// The most iterations along one side of a tile that a clause can ask for.
inline constexpr int64_t LargestTile = 1 << 20;
/// The most nodes that a loop may become, to put an array in registers.
inline constexpr int64_t MostUnrolled = 1024;
/// The most shared memory for a buffer whose size is known only at launch.
inline constexpr int64_t MostDynamicBytes = 16 << 10;

/// A variable of host code: the blocks of the launch at hand.
inline constexpr const char *BlockCount = "_blocks";
/// Which of a thread's points the code is for, until the points are written
/// out.
inline constexpr const char *PointIndex = "_point";

/// An update that is made to a fresh private value, which is then combined into
/// the reference's place.
struct Relay {
  plan::Reducer How;
  plan::Accumulator Fresh;
  bool Atomic = false;
};

class Draft {
public:
  Draft(const KernelSite &Site, const Accesses &Uses);

  const KernelSite &Site;
  const Accesses &Uses;
  const Region &Model;
  const Target &Machine;

  plan::Kernel Built;
  /// What the host must find true to launch this variant.
  Expr When = 1;
  /// Whether a later variant stands in where When is false, so that this one
  /// can compute its indices in 32 bits.
  bool Narrow = false;
  /// The tiles that there are, and the most blocks that may share them.
  Expr Tiles = 1;
  std::optional<Expr> BlockLimit;
  /// The grid's second dimension.
  int64_t Layers = 1;
  /// Host code before the launch, and a one-block kernel after it.
  plan::Block Before;
  std::optional<plan::Kernel> Finisher;
  /// Code that each block runs before its first tile, and after its last.
  plan::Block Prologue;
  plan::Block Epilogue;

  /// Where each array is, and where single references go instead. Some do so
  /// only at instances in their interior piece.
  StorageMap Arrays;
  std::map<ReferenceId, Storage> Copies;
  std::set<ReferenceId> CopiedInInterior;
  /// The shared buffers that no thread writes, and that have room for every
  /// address of a tile. They may be read where the statements would not.
  NameSet ReadOnlyTiles;
  std::map<ReferenceId, Relay> Relays;
  std::set<unsigned> AtomicStatements;
  /// The arrays that all blocks update, and that are placed for that alone.
  std::set<unsigned> Reduced;

  /// Why an array, or all of it, is not in a memory.
  std::map<std::pair<unsigned, Memory>, std::string> Obstacles;

  int64_t threads() const;
  /// The thread's number within its block.
  Expr rank() const;
  /// Whether a block may run more than one tile.
  bool loopsOverTiles() const { return !Narrow || BlockLimit; }
  /// Whether the array's elements are in global memory that outlives the
  /// kernel.
  bool isGlobal(unsigned Array) const { return Site.Global.contains(Array); }
  void limitBlocks(const Expr &Most);

  /// Whether the options and the `place` clause allow a copy in \p Space.
  bool mayPlace(unsigned Array, Memory Space) const;
  bool isRequested(unsigned Array, Memory Space) const;
  int64_t sharedBytesLeft() const;
  int64_t constantBytesLeft() const;
  /// Declares a buffer in any memory under a new name made from \p Stem.
  plan::Buffer declare(const std::string &Stem, Memory Space, const Expr &Bytes,
                       int64_t Alignment);
  void declare(const std::string &Stem, Storage &Copy);
  /// Records a decision for the user.
  void explain(unsigned Array, Memory Space, const std::string &Reason);
  Memory spaceOf(const std::string &Buffer) const;

  const Storage &storageOf(ReferenceId Id, bool Interior) const;
  /// The code of one thread for \p Tree. With \p Interior, all instances are
  /// known to lie in the interior pieces of their references.
  plan::Block serial(const Scope &Here, const Nest &Tree,
                     bool Interior = false) const;

  /// Completes the kernel around \p Body.
  void finish(plan::Block Body);
  /// Adds it to the program, and returns the host code that runs it.
  plan::Block launch();

private:
  plan::Block call(const Scope &Here, unsigned Statement, bool Interior) const;
  void explainTheRest();
  void warnOfIgnoredRequests() const;

  std::map<std::string, Memory> Spaces;
  plan::Block Privates;
  int64_t SharedBytes = 0;
  int64_t ConstantBytes = 0;
};

inline int64_t powerOfTwoAbove(int64_t Value) {
  return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(Value)));
}

/// As in "16×128 floats".
std::string describe(const std::vector<Expr> &Sizes, ScalarType Type);

/// Runs \p Body for \p Variable = 0 ... Count - 1, dealt to the block's
/// threads.
plan::Block dealToThreads(const Draft &Kernel, const std::string &Variable,
                          const Expr &Count, plan::Block Body);

/// A copy of one field of an element.
plan::Node copyField(const Region &Model, const Reference &Field,
                     plan::Address To, plan::Address From);

/// Adds a warning at the region, unless it has the same one.
void warn(const KernelSite &Site, const std::string &Text);

} // namespace accel::gpu

#endif
