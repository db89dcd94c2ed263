// How the iterations of parallel loops are dealt to blocks, warps and threads.

#include "gpu/Grid.h"

#include "gpu/Rewrite.h"
#include "support/Format.h"

#include <algorithm>

namespace accel::gpu {

using namespace plan;

isl::aff Axis::origin(isl::ctx Context) const {
  return parameter(Context, variable()).scale(Alignment);
}

Expr Axis::position(int64_t Point) const {
  int64_t Together = Lanes ? Lanes : Threads;
  return origin() + Warp * (Together * Points) + Lane * Run +
         (Point / Run * Together * Run + Point % Run);
}

int64_t pointsOf(const Axes &Tile) {
  int64_t Result = 1;
  for (const Axis &Each : Tile)
    Result *= Each.Points;
  return Result;
}

Dimensions dimensionsOf(const Axes &Tile) {
  Dimensions Result;
  for (const Axis &Each : Tile)
    Result.push_back(Each.Dim);
  return Result;
}

Scope withinGrid(const Scope &Outer, const Axes &Tile) {
  Scope Result = Outer;
  for (const Axis &Each : Tile) {
    std::optional<int64_t> First =
        (floorDiv(Outer.range(*Each.Dim).Begin, Each.Alignment) *
         Each.Alignment)
            .constant();
    if (!First)
      continue;
    isl::aff Least = constant(Outer.ctx(), *First);
    for (const isl::pw_aff &Value :
         {isl::pw_aff(Each.origin(Outer.ctx())),
          isl::pw_aff(parameter(Outer.ctx(), Each.Dim->Name))})
      Result = Result.assuming(Value.ge_set(Least));
  }
  return Result;
}

Scope withinTile(Scope Outer, const Axes &Tile) {
  for (const Axis &Each : Tile) {
    isl::aff Low = Each.origin(Outer.ctx());
    Outer = Outer.within(*Each.Dim, Low, Low.add_constant(Each.size() - 1));
  }
  return Outer;
}

Spans boxOf(const Axes &Tile) {
  Spans Result;
  for (const Axis &Each : Tile)
    Result.push_back({Each.Dim->Name, Each.origin(), Each.size()});
  return Result;
}

Axes axesInWarp(const Axes &Tile) {
  Axes Result;
  int64_t Threads = 1;
  for (const Axis &Each : Tile) {
    if (Threads < WarpSize && Each.Threads > 1)
      Result.push_back(Each);
    Threads *= Each.Lanes ? Each.Lanes : Each.Threads;
  }
  return Result;
}

void assignThreads(Draft &Kernel, Axes &Tile) {
  // The digits of a thread's number, least significant first: lanes, then
  // warps.
  std::vector<Expr> Sizes;
  std::vector<Expr *> Digits;
  auto Add = [&](Expr &Digit, int64_t Size) {
    if (Size > 1) {
      Sizes.insert(Sizes.begin(), Size);
      Digits.insert(Digits.begin(), &Digit);
    }
  };
  for (Axis &Each : Tile)
    Add(Each.Lane, Each.Lanes ? Each.Lanes : Each.Threads);
  for (Axis &Each : Tile)
    Add(Each.Warp, Each.Lanes ? Each.Threads / Each.Lanes : 1);

  constexpr int64_t MaxDepth = 64;
  size_t Count = Sizes.size();
  bool Flat = std::ranges::any_of(Tile, &Axis::Lanes) || Count > 3 ||
              (Count == 3 && *Sizes.front().constant() > MaxDepth);
  if (Flat)
    Kernel.Built.Threads[0] = *volume(Sizes).constant();
  std::vector<Expr> Values = delinearize(Kernel.rank(), Sizes);
  for (size_t D = 0; D < Count; ++D) {
    *Digits[D] = Flat ? Values[D] : Expr::variable(ThreadIndex[Count - 1 - D]);
    if (!Flat)
      Kernel.Built.Threads[Count - 1 - D] = *Sizes[D].constant();
  }
}

std::string describe(const Axes &Tile) {
  std::string Loops, Sizes;
  for (size_t D = Tile.size(); D-- > 0;) {
    Loops += Tile[D].Dim->Spelling + (D ? ", " : "");
    Sizes += format("{}{}", Tile[D].size() * Tile[D].Repeats, D ? "×" : "");
  }
  return Loops + " in tiles of " + Sizes;
}

/// False for the tiles of a bounding box that miss a triangular domain.
static Expr isOccupied(const Scope &Here, const Axes &Tile) {
  if (Tile.empty())
    return 1;
  Scope InBox = Here;
  for (const Axis &Each : Tile)
    InBox = InBox.assuming(withinTile(Here, {Each}).whereAnyRuns());
  return InBox.test(withinTile(Here, Tile).whereAnyRuns());
}

Block forEachTile(Draft &Kernel, const Scope &Here, const Axes &Tile,
                  Block Body) {
  Body = when(isOccupied(Here, Tile), std::move(Body));
  Expr Number =
      Expr::variable(Kernel.loopsOverTiles() ? "_tile" : BlockIndex[0]);
  std::vector<Expr> Firsts, Counts;
  for (size_t D = Tile.size(); D-- > 0;) {
    const Axis &Each = Tile[D];
    Range Values = Each.Tiles ? Range{Each.Tiles->Begin * Each.Alignment,
                                      Each.Tiles->End * Each.Alignment}
                              : Here.range(*Each.Dim);
    int64_t Size = Each.size() * Each.Repeats;
    Firsts.push_back(floorDiv(Values.Begin, Each.Alignment));
    Counts.push_back(
        ceilDiv(Values.End - Firsts.back() * Each.Alignment, Size));
    Kernel.Tiles = Kernel.Tiles * max(Counts.back(), 0);
    Kernel.Built.TileSizes.push_back(Size);
  }

  Block Code;
  std::vector<Expr> Indices = delinearize(Number, Counts);
  for (size_t D = 0; D < Tile.size(); ++D) {
    const Axis &Each = Tile[Tile.size() - 1 - D];
    int64_t Step = Each.size() / Each.Alignment;
    // The minimum changes nothing, but tells the bound of a quotient.
    bool Divided = Kernel.Narrow && Indices[D].kind() == Expr::Kind::Div;
    Expr First =
        Firsts[D] + (Divided ? min(Indices[D], Counts[D]) : Indices[D]) *
                        (Step * Each.Repeats);
    if (Each.Repeats == 1)
      Code.emplace_back(Let{Each.variable(), First});
    else
      Body = loop(Each.variable(), First,
                  min(First + Step * Each.Repeats,
                      ceilDiv(Here.range(*Each.Dim).End, Each.Alignment)),
                  Step, std::move(Body));
  }
  append(Code, std::move(Body));
  if (Kernel.Tiles.is(1))
    return substitute(std::move(Code), {{Number.name(), 0}});
  if (!Kernel.loopsOverTiles())
    return Code;
  return loop(Number.name(), Expr::variable(BlockIndex[0]), volume(Counts),
              Expr::variable(GridSize[0]), std::move(Code));
}

} // namespace accel::gpu
