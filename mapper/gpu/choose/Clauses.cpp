// Obeys the `tile` and `threads` clauses, as far as the hardware allows.

#include "gpu/Registers.h"
#include "gpu/choose/Candidates.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace accel::gpu {

bool hasRequests(const Region &Model, const Nest &Tree) {
  return !Model.TileSizes.empty() || !Model.ThreadCounts.empty() ||
         any_of(referencesOf(Model, Tree.Statements), [&](ReferenceId Id) {
           return Model.Arrays[lookUp(Model, Id).Array].Requested >
                  Memory::Global;
         });
}

KernelConfig applyClauses(const KernelFacts &Facts, KernelConfig Config,
                          std::optional<int64_t> Registers,
                          std::vector<std::string> &Warnings) {
  const std::vector<int64_t> &Sizes = Facts.Model.TileSizes;
  const std::vector<Dimension> &Band = Facts.Tree.Band;
  std::vector<int64_t> Counts = Facts.Model.ThreadCounts;
  Counts.resize(std::min(Counts.size(), Band.size()));
  int64_t Threads = 1;
  for (int64_t Count : Counts)
    Threads =
        std::min(Threads, MaxThreads + 1) * std::min(Count, MaxThreads + 1);
  if (Threads > MaxThreads) {
    Warnings.push_back(fmt::format(
        "the threads clause is ignored: a block has at most {} threads",
        MaxThreads));
    Counts.clear();
  }

  Threads = 1;
  double Unroll = 1;
  for (Axis &Along : Config.Tile) {
    const auto D = static_cast<size_t>(Along.Dim - Band.data());
    const int64_t Size = D < Sizes.size() ? std::min(Sizes[D], LargestTile) : 0;
    if (!Counts.empty())
      Along.Threads = D < Counts.size() ? Counts[D] : 1;
    else
      while (Size % Along.Threads != 0)
        --Along.Threads;
    if (Size != 0)
      Along.Unroll = (Size + Along.Threads - 1) / Along.Threads;
    else if (!Counts.empty())
      Along.Unroll = 1;
    if (Size != 0 && Along.size() != Sizes[D])
      Warnings.push_back(fmt::format(
          "the tile size {} becomes {}: it must be a multiple of the {} "
          "threads, and at most {}",
          Sizes[D], Along.size(), Along.Threads, LargestTile));
    Threads *= Along.Threads;
    Unroll *= static_cast<double>(Along.Unroll);
  }

  const int64_t Fitting = registerBudget(Facts.Machine, Threads) /
                          std::max<int64_t>(Registers.value_or(1), 1);
  Config.ExceedsRegisters =
      Unroll > std::clamp<int64_t>(
                   Fitting, 1, maxUnroll(Facts, Facts.Tree.child(), Registers));
  const bool KeepsWarps = all_of(Config.Tile, [](const Axis &Along) {
    return Along.WarpLanes == 0 || Along.Threads % Along.WarpLanes == 0;
  });
  for (Axis &Along : Config.Tile) {
    if (Config.ExceedsRegisters)
      std::swap(Along.Repeats, Along.Unroll);
    Along.Vector = std::gcd(Along.Unroll, Along.Vector);
    Along.WarpLanes = KeepsWarps ? Along.WarpLanes : 0;
    Along.Alignment = std::gcd(Along.size(), WarpSize);
  }
  Config.UsesMma &= KeepsWarps && Config.Tile.front().Vector == MmaColumnVector;
  // One more size than there are parallel loops is the length of a strip.
  constexpr int64_t LongestStrip = 1024;
  if (Sizes.size() > Band.size())
    Config.StripSize = std::min(Sizes[Band.size()], LongestStrip);
  Config.assignThreads();
  return Config;
}

} // namespace accel::gpu
