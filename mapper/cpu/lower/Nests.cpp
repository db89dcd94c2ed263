// The loops of one task, from its cache tiles down to the micro-kernels.
//
//   for (cache tile)
//     for (t)                  // a loop of the schedule that keeps its place
//       for (rows) { a row of boxes for S1; a row of boxes for S2; }
//
// It follows the configuration, which moves and tiles only parallel loops.

#include "cpu/lower/Lower.h"

namespace accel::cpu {

using plan::Block;

Block loopOverTiles(const Lowering &Kernel, const Scope &Here, Tiling Loops,
                    const BodyBuilder &Body, plan::For::Hint How) {
  if (Loops.empty())
    return Body(Here);
  const auto [Dim, Size] = Loops.front();
  Loops.erase(Loops.begin());
  auto Rest = [&](const Scope &Inside) {
    return loopOverTiles(Kernel, Inside, Loops, Body, How);
  };
  if (Size == 1)
    return loopOver(Here, *Dim, How, Rest);
  if (Here.extent(*Dim).value_or(Size + 1) <= Size)
    return Rest(Here);
  return stripMine(Here, *Dim, Kernel.Memories.fresh("tile"), Size, Rest);
}

/// Runs all boxes of a micro-kernel.
static Block lowerBoxes(const Lowering &Kernel, const Scope &Here,
                        const MicroNest &Work) {
  const MicroKernel &Micro = Work.Micro;
  if (Micro.Blocks == MicroKernel::Blocking::Skewed)
    return lowerSkewed(Kernel, Here, Work);
  auto Unblocked = [&](const Scope &Tile) {
    auto Row = [&](const Scope &Rows) {
      return lowerRowOfBoxes(
          Kernel, Rows, Micro.Lane ? Rows.range(*Micro.Lane) : Range(), Work);
    };
    return Micro.Jam ? stripMine(Tile, *Micro.Jam, FirstRow, Micro.Rows, Row)
                     : Row(Tile);
  };
  // A local that lived from one strip to the next would need a copy for every
  // iteration of the tile.
  if (Micro.Blocks == MicroKernel::Blocking::None ||
      !localsSpanning(Kernel.Facts.Model, Work.Tree, Work.Addresses.Arrays)
           .empty())
    return loopOverTiles(Kernel, Here, Micro.reusingLoops(), Unblocked);
  if (Micro.Blocks == MicroKernel::Blocking::Packed)
    return lowerPacked(Kernel, Here, Work);
  return loopOverTiles(Kernel, Here,
                       {{&Work.Tree.Band.front(), Kernel.Facts.Tune.Streams}},
                       Unblocked);
}

/// Runs the tree's own loop, if it keeps its order, around the children.
static Block lowerChildren(const Lowering &Kernel, const Scope &Here,
                           const NestConfig &Config, AddressMap Addresses) {
  const Nest &Tree = *Config.Tree;
  Block Code = Kernel.Memories.placeLocals(Here, Tree, {}, Addresses.Arrays);
  auto Children = [&](const Scope &Inside) {
    Block Body;
    for (const NestConfig &Child : Config.Children)
      append(Body, lowerNest(Kernel, Inside, Child, Addresses));
    return Body;
  };
  const bool IsLoop =
      Tree.Type == Nest::Kind::Sequential || Tree.Type == Nest::Kind::Reduction;
  append(Code, IsLoop ? loopOver(Here, Tree.Band.front(),
                                 plan::For::Hint::Plain, Children)
                      : Children(Here));
  return Code;
}

Block lowerNest(const Lowering &Kernel, const Scope &Outer,
                const NestConfig &Config, const AddressMap &Addresses) {
  const Nest &Tree = *Config.Tree;
  // Where the mapper adds neither lanes nor rows, LLVM has its own try.
  const bool IsScalar =
      Config.Micro && !Config.Micro->Lane && !Config.Micro->Jam;
  return loopOverTiles(
      Kernel, Outer.only(Tree.Statements), Config.Loops,
      [&](const Scope &Tile) {
        return Config.Micro
                   ? lowerBoxes(Kernel, Tile, {Tree, *Config.Micro, Addresses})
                   : lowerChildren(Kernel, Tile, Config, Addresses);
      },
      IsScalar ? plan::For::Hint::Optimize : plan::For::Hint::Plain);
}

} // namespace accel::cpu
