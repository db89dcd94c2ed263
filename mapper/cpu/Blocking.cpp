// The loops around a bundle, cut into blocks that fit the caches.

#include "cpu/Blocking.h"

#include "cpu/Bundle.h"
#include "cpu/Pack.h"
#include "cpu/Strips.h"

#include <algorithm>

namespace accel::cpu {

using plan::Block;

/// The rows that are read side by side, each by a hardware prefetcher.
static constexpr int64_t Streams = 8;

Block loopOverTiles(Draft &Kernel, const Scope &Here, Tiling Sizes,
                    const BodyBuilder &Body) {
  if (Sizes.empty())
    return Body(Here);
  auto [Dim, Size] = Sizes.front();
  Sizes.erase(Sizes.begin());
  auto Rest = [&](const Scope &Inside) {
    return loopOverTiles(Kernel, Inside, Sizes, Body);
  };
  if (Size == 1)
    return loopOver(Here, *Dim, plan::For::Hint::Plain, Rest);
  if (Here.extent(*Dim).value_or(Size + 1) <= Size)
    return Rest(Here);
  return stripMine(Here, *Dim, Kernel.fresh("tile"), Size, Rest);
}

/// The bundles of the pending dimensions that are in \p Bundle.
static Block loopOverBundles(Draft &Kernel, const Scope &Here, const Nest &Tree,
                             const Shape &Bundle, const Places &Where) {
  auto Strips = [&](const Scope &Rows) {
    return runStrips(Kernel, Rows,
                     Bundle.Lane ? Rows.range(*Bundle.Lane) : Range(), Tree,
                     Bundle, Where);
  };
  return Bundle.Jam
             ? stripMine(Here, *Bundle.Jam, FirstRow, Bundle.Rows, Strips)
             : Strips(Here);
}

/// How many cache lines one step along \p Dim enters. Writes count double.
static double linesEntered(const Facts &Given, const Nest &Tree,
                           const Dimension &Dim) {
  double Total = 0;
  for (ReferenceId Id : referencesOf(Given.Model, Tree.Statements)) {
    const Reference &Ref = lookUp(Given.Model, Id);
    if (Ref.IsView || Given.Model.Arrays[Ref.Array].FreshDepth > 0)
      continue;
    // Of two long steps, the shorter stays closer to the lines before.
    const auto Step = static_cast<double>(Given.Estimates.step(Id, Dim));
    Total += (1 + Ref.Writes) *
             (Step < CacheLine ? Step / CacheLine : 2 - CacheLine / Step);
  }
  return Total;
}

/// Square tiles, if \p Inner runs across the rows of some array and another of
/// \p Pending along them.
static Tiling transposingTiles(const Facts &Given, const Dimensions &Pending,
                               const Nest &Tree, const Dimension &Inner) {
  constexpr int64_t Side = 64;
  for (ReferenceId Id : referencesOf(Given.Model, Tree.Statements))
    for (const Dimension *Along : Pending) {
      const Reference &Ref = lookUp(Given.Model, Id);
      if (Given.Model.Arrays[Ref.Array].FreshDepth == 0 &&
          Given.Estimates.step(Id, Inner) >= CacheLine &&
          Given.Estimates.step(Id, *Along) == Ref.Bytes)
        return {{Along, Side}, {&Inner, Side}};
    }
  return {};
}

Block runBundles(Draft &Kernel, const Scope &Here, Dimensions Pending,
                 const Nest &Tree, const Shape &Bundle, const Places &Where) {
  std::multimap<double, const Dimension *, std::greater<>> ByLocality;
  for (const Dimension *Dim : Pending)
    ByLocality.emplace(linesEntered(Kernel, Tree, *Dim), Dim);
  std::ranges::transform(ByLocality, Pending.begin(),
                         [](const auto &Entry) { return Entry.second; });
  Tiling Outer;
  if (Tree.Type == Nest::Kind::Leaf && Pending.size() > 1 && !Bundle.Jam &&
      Kernel.Machine.UseShared)
    Outer = transposingTiles(Kernel, Pending, Tree,
                             Bundle.Lane ? *Bundle.Lane : *Pending.back());
  for (const Dimension *Dim : Pending)
    if (Dim != Bundle.Lane && Dim != Bundle.Jam)
      Outer.emplace_back(Dim, 1);

  // A local that lives from strip to strip would need a copy for every point.
  Shape::Blocking Blocks = Bundle.Blocks;
  if (Blocks != Shape::Blocking::None &&
      !localsSpanning(Kernel.Model, Tree, Where.Arrays).empty())
    Blocks = Shape::Blocking::None;
  if (Blocks == Shape::Blocking::Streamed)
    Outer.emplace_back(&Tree.Band.front(), Streams);
  return loopOverTiles(Kernel, Here, Outer, [&](const Scope &Tile) {
    return Blocks == Shape::Blocking::Packed
               ? runPacked(Kernel, Tile, Tree, Bundle, Where)
               : loopOverBundles(Kernel, Tile, Tree, Bundle, Where);
  });
}

} // namespace accel::cpu
