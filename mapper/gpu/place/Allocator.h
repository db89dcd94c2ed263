// Hands out a kernel's memory, and keeps the reason for each decision. Below it
// are the steps of place(), which differ in what they ask it for.

#ifndef ACCEL_MAPPER_GPU_PLACE_ALLOCATOR_H
#define ACCEL_MAPPER_GPU_PLACE_ALLOCATOR_H

#include "gpu/place/Placement.h"

namespace accel::gpu {

class Allocator {
public:
  Allocator(const KernelFacts &Facts, const KernelConfig &Config,
            Allocation &Result)
      : Facts(Facts), Config(Config), Result(Result) {}

  const KernelFacts &Facts;
  const KernelConfig &Config;

  const AddressMap &addresses() const { return Result.Addresses; }
  /// Of shared or constant memory.
  int64_t bytesLeft(Memory Space) const;
  /// The groups of \p Part that are still in global memory, and that a tile in
  /// \p Space could stand in for. Records why it could not for the others.
  std::vector<ReferenceGroup> tileableGroups(const Nest &Part, Memory Space);

  /// A buffer that no reference uses.
  std::string reserve(const std::string &Stem, Memory Space, const Expr &Bytes,
                      int64_t Alignment = SlotBytes);
  /// Allocates \p Copy, which gets its name here, and points \p Uses at it.
  void move(const AccessList &Uses, Storage &Copy, const std::string &Reason);
  /// The same for a tile, of which there may be two. It may be read outside the
  /// accessed elements if \p IsWhole.
  void move(SharedTile &Tile, bool IsDoubleBuffered, bool IsWhole,
            const std::string &Reason);
  /// Allocates \p Copy as the only storage of a local.
  void placeLocal(unsigned Array, Storage Copy, const std::string &Reason);
  /// Makes the update \p Id a SplitUpdate, in code for \p Unroll iterations.
  void split(ReferenceId Id, const Reduction &Of, int64_t Unroll,
             bool IsAtomic);
  void makeAtomic(unsigned Statement) {
    Result.Addresses.AtomicStatements.insert(Statement);
  }
  void keepAround(const std::string &Loop, RegisterTile Tile) {
    Result.Addresses.LoopRegisters[Loop].push_back(std::move(Tile));
  }
  void limitBlocks(const Expr &Most) {
    Result.MaxBlocks = min(Result.MaxBlocks.value_or(Most), Most);
  }

  /// Records why \p Array, or a part of it, is not in \p Space.
  void recordRejection(unsigned Array, Memory Space, std::string Reason) {
    Missed[{Array, Space}] = std::move(Reason);
  }
  /// The same, unless a reason is known.
  void missByDefault(unsigned Array, Memory Space, const char *Reason) {
    Missed.try_emplace({Array, Space}, Reason);
  }
  /// Explains what stays in global memory, and warns of unmet requests.
  void finish();

private:
  void allocate(unsigned Array, Storage &Copy, const std::string &Reason);
  void explain(unsigned Array, Memory Space, const std::string &Reason);

  Allocation &Result;
  std::map<std::pair<unsigned, Memory>, std::string> Missed;
};

/// As in "16×128 floats".
std::string describe(const std::vector<Expr> &Sizes, ScalarType Type);

// Reductions.cpp. Unroll is the most iterations that a thread runs together.
GridReduction placeGridReduction(Allocator &Memories, int64_t Unroll);
std::vector<Partial> placeAccumulators(Allocator &Memories, const Scope &Here,
                                       const Reduction &Of, int64_t Unroll);
Exchange placeExchange(Allocator &Memories, const Team &Members);

// Private.cpp
std::vector<RegisterTile> placeScalars(Allocator &Memories);
std::vector<RegisterTile> placeRegisterTiles(Allocator &Memories,
                                             const Scope &Iteration,
                                             const Nest &Body,
                                             int64_t Registers);
void placeLoopRegisters(Allocator &Memories, const Scope &Iteration,
                        const Nest &Body);
void placeThreadLocals(Allocator &Memories, const StorageMap &Locals,
                       int64_t Unroll);
void placeTeamLocal(Allocator &Memories, unsigned Array, Storage Copy);

// ConstantMemory.cpp
std::vector<Table> placeTables(Allocator &Memories);

// SharedTiles.cpp
SharedTiles placeBlockTiles(Allocator &Memories, const Nest &Body);
std::vector<StripMinedLoop> placeStrips(Allocator &Memories, const Nest &Body);
SharedTiles placeWavefrontTiles(Allocator &Memories, const Scope &InTile);

// Teams.cpp
TeamStep placeTeamWork(Allocator &Memories, const Scope &Outer,
                       const Nest &Tree);

} // namespace accel::gpu

#endif
