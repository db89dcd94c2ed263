// The order in which a kernel's arrays claim its memories: what correctness
// needs comes first, then constant memory, registers and shared memory.

#include "gpu/Registers.h"
#include "gpu/place/Allocator.h"

namespace accel::gpu {

const Storage &AddressMap::storageOf(const Access &Use,
                                     bool IsUnclamped) const {
  auto Copy = Copies.find(Use.Id);
  return Copy == Copies.end() ||
                 (!IsUnclamped && UnclampedOnly.contains(Use.Id))
             ? Arrays.at(Use.Ref->Array)
             : Copy->second;
}

AccessList AddressMap::unplaced(const KernelFacts &Facts, const Nest &Part,
                                Memory Space) const {
  AccessList Result = Facts.movableUses(Part, Space);
  std::erase_if(Result, [&](const Access *Use) {
    return Copies.contains(Use->Id) || Facts.isReduced(Use->Ref->Array);
  });
  for (const auto &[Loop, Tiles] : LoopRegisters)
    for (const RegisterTile &Tile : Tiles)
      std::erase_if(Result, [&](const Access *Use) {
        return Facts.Groups.partition({Use, &Tile.front()}).size() == 1;
      });
  return Result;
}

std::vector<RegisterTile>
AddressMap::registersAround(const Dimension &Loop) const {
  auto Found = LoopRegisters.find(Loop.Name);
  return Found == LoopRegisters.end() ? std::vector<RegisterTile>()
                                      : Found->second;
}

static void placeTiles(Allocator &Memories, Placement &Result) {
  const KernelFacts &Facts = Memories.Facts;
  const KernelConfig &Config = Memories.Config;
  const int64_t Unroll = unrollOf(Config.Tile);
  Result.Reduced = placeGridReduction(Memories, Unroll);
  Result.Scalars = placeScalars(Memories);
  Result.Tables = placeTables(Memories);

  const bool IsSerial = Config.Tile.empty();
  Result.Body = asSingleLoops(IsSerial ? Facts.Tree : Facts.Tree.child());
  const Scope Iteration =
      IsSerial ? Facts.Here : Facts.Here.at(bandOf(Facts.Tree));
  const StorageMap Locals = sizeLocals(Iteration, Result.Body, Facts.Global);
  placeThreadLocals(Memories, Locals, Unroll);
  const int64_t Budget = registerBudget(
      Facts.Machine, std::max(Config.threads(), Facts.Tune.BlockThreads));
  Result.Registers =
      placeRegisterTiles(Memories, Iteration, Result.Body,
                         Budget - registersFor(Facts, Locals).value_or(0));
  if (!IsSerial) {
    Result.Shared = placeBlockTiles(Memories, Result.Body);
    Result.StripMined = placeStrips(Memories, Result.Body);
  }
  placeLoopRegisters(Memories, Iteration, Result.Body);
}

static void placeTeams(Allocator &Memories, Placement &Result) {
  const KernelFacts &Facts = Memories.Facts;
  const KernelConfig &Config = Memories.Config;
  const Nest &Work = Config.ComputesSlices ? *Config.Sliced
                     : Config.Tile.empty() ? Facts.Tree
                                           : Facts.Tree.child();
  Result.Reduced = placeGridReduction(Memories, Config.Members.MaxUnroll);
  Result.TeamExchange = hasReduction(Work)
                            ? placeExchange(Memories, Config.Members)
                            : Exchange{Config.Members};
  Result.Scalars = placeScalars(Memories);
  Result.Steps =
      placeTeamWork(Memories, atIteration(Facts.Here, Config.Tile), Work);
}

static void placeWavefront(Allocator &Memories, Placement &Result) {
  const KernelFacts &Facts = Memories.Facts;
  Scope InTile = withinTile(Facts.Here, Memories.Config.Tile);
  InTile = InTile.assuming(InTile.whereAnyRuns());
  Result.Reduced = placeGridReduction(Memories, /*Unroll=*/1);
  Result.TeamExchange = placeExchange(Memories, Memories.Config.Members);
  Result.Shared = placeWavefrontTiles(Memories, InTile);
  Result.Scalars = placeScalars(Memories);
  Result.Steps = placeTeamWork(Memories, InTile, Facts.Tree);
}

Placement place(const KernelFacts &Facts, const KernelConfig &Config) {
  Placement Result{{{Facts.Global}, BufferTable(Facts.Suffix)}};
  Allocator Memories(Facts, Config, Result);
  if (Config.Type == KernelConfig::Kind::Tiles)
    placeTiles(Memories, Result);
  else if (Config.Type == KernelConfig::Kind::Teams)
    placeTeams(Memories, Result);
  else
    placeWavefront(Memories, Result);
  Memories.finish();
  return Result;
}

} // namespace accel::gpu
