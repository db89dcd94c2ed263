// The order and the tiles of the parallel loops around each micro-kernel.
//
//   for (i) for (j) b[i][j] = a[j][i];   =>   64×64 tiles of i and j
//
// Their iterations are independent, so any order and any tiling is legal.

#include "cpu/choose/Choose.h"

namespace accel::cpu {

/// How many cache lines one step along \p Dim enters. Writes count double.
static double linesEntered(const AccessList &Uses, const Dimension &Dim) {
  double Total = 0;
  for (const Access *Use : Uses) {
    if (Use->Ref->IsView || Use->Source->FreshDepth > 0)
      continue;
    // Of two long strides, the shorter stays closer to the lines before.
    const auto Stride = static_cast<double>(Use->byteStride(Dim));
    Total += (1 + Use->Ref->Writes) *
             (Stride < CacheLine ? Stride / CacheLine : 2 - CacheLine / Stride);
  }
  return Total;
}

/// The one of \p Pending that runs along the rows of an array whose rows
/// \p Inner runs across, or null.
static const Dimension *findTransposed(const AccessList &Uses,
                                       const Dimensions &Pending,
                                       const Dimension &Inner) {
  for (const Access *Use : Uses)
    for (const Dimension *Along : Pending)
      if (Use->Source->FreshDepth == 0 && Use->byteStride(Inner) >= CacheLine &&
          Use->byteStride(*Along) == Use->Ref->Bytes)
        return Along;
  return nullptr;
}

static Tiling loopsAround(const KernelFacts &Facts, const Nest &Tree,
                          const MicroKernel &Micro, Dimensions Pending) {
  const AccessList Uses = Facts.Uses.of(Tree.Statements);
  sortBy(Pending,
         [&](const Dimension *Dim) { return -linesEntered(Uses, *Dim); });
  Tiling Loops;
  if (Tree.Type == Nest::Kind::Leaf && Pending.size() > 1 &&
      Facts.Machine.UseShared) {
    const Dimension *Inner = Micro.Lane ? Micro.Lane : Pending.back();
    if (const Dimension *Along = findTransposed(Uses, Pending, *Inner);
        Along && (!Micro.Jam || Micro.Jam == Along))
      Loops = {{Along, Facts.Tune.SquareTile}, {Inner, Facts.Tune.SquareTile}};
  }
  // The rows that a reduction reads stay in the cache for the other loops.
  if (Micro.Reduced && Micro.Jam && Pending.size() > 1)
    Loops = {{Micro.Jam, Facts.Tune.SquareTile}};
  for (const Dimension *Dim : Pending)
    if (Dim != Micro.Lane && Dim != Micro.Jam && !has(Micro.Reusing, Dim))
      Loops.emplace_back(Dim, 1);
  return Loops;
}

/// The values of \p Dim that the micro-kernels of \p Config want at once, to
/// repay their packing or to keep their streams long.
static int64_t demandFor(const NestConfig &Config, const Dimension *Dim) {
  constexpr int64_t ManyBoxes = 64, FewReuses = 4;
  int64_t Result = 1;
  for (const NestConfig &Child : Config.Children)
    Result = std::max(Result, demandFor(Child, Dim));
  if (!Config.Micro)
    return Result;
  const MicroKernel &Micro = *Config.Micro;
  const bool IsPacked = Micro.Blocks == MicroKernel::Blocking::Packed;
  if (Dim == Micro.Jam)
    return Micro.Rows * (IsPacked ? ManyBoxes : 1);
  if (Dim != Micro.Lane)
    return has(Micro.Reusing, Dim) ? FewReuses : 1;
  return Micro.Blocks == MicroKernel::Blocking::Streamed
             ? ManyBoxes * Micro.strip()
         : IsPacked ? Micro.packedStrip()
                    : 2 * Micro.strip();
}

void tileForCaches(const KernelFacts &Facts, NestConfig &Config,
                   Dimensions Pending) {
  const Nest &Tree = *Config.Tree;
  if (Config.Micro) {
    Config.Loops = loopsAround(Facts, Tree, *Config.Micro, Pending);
  } else if (Tree.Type == Nest::Kind::Parallel) {
    append(Pending, bandOf(Tree));
  } else if (Tree.Type != Nest::Kind::Tiled) {
    // The children take turns on one tile, whose data stays in the cache.
    for (const Dimension *Dim : Pending)
      Config.Loops.emplace_back(Dim, demandFor(Config, Dim));
    std::erase_if(Pending, [&](const Dimension *Dim) {
      return demandFor(Config, Dim) == 1;
    });
  }
  for (NestConfig &Child : Config.Children)
    tileForCaches(Facts, Child, Pending);
}

} // namespace accel::cpu
