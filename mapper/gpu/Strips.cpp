// A block's code for one tile, with long loops cut into strips for sharing.

#include "gpu/Strips.h"

#include "gpu/Copies.h"
#include "gpu/Mma.h"
#include "gpu/Vectorize.h"

#include <algorithm>
#include <utility>

namespace accel::gpu {

using namespace plan;

namespace {
/// A loop's strip, and the tiles that are copied in for each.
struct Staging {
  Axis Strip;
  std::vector<SharedTile> Tiles;
  bool Pipelined = false;
};

class TileBuilder {
public:
  TileBuilder(Draft &Kernel, const Shape &Sizes, const Scope &AtPoint);

  Block sequence(const Scopes &Here, const Nest &Tree,
                 std::span<const PrivateTile> Privates, bool Again);
  bool isStaged(const Nest &Tree);

private:
  Staging chooseStaging(const Nest &Loop);
  bool stagesDeeper(const Nest &Loop);
  Block loop(const Scopes &Here, const Nest &Loop, bool Again);
  Block stagedLoop(const Scopes &Here, const Nest &Loop, bool Again);
  bool isHarmless(const Nest &Body) const;
  Block fullStrip(const Scope &AtPoint, const Axis &Strip, const Nest &Loop,
                  AlignmentTest &Aligned);
  Block partialStrip(const Scopes &Here, const Nest &Loop);
  Block strip(const Scopes &Here, const Axis &Strip, const Nest &Loop);

  Draft &Kernel;
  const Shape &Sizes;
  const Axes &Tile;
  /// The points that have any instance.
  isl::set Existing;
};
} // namespace

TileBuilder::TileBuilder(Draft &Kernel, const Shape &Sizes,
                         const Scope &AtPoint)
    : Kernel(Kernel), Sizes(Sizes), Tile(Sizes.Tile),
      Existing(isl::set::empty(AtPoint.known().space())) {
  for (unsigned S : AtPoint.statements())
    Existing = Existing.unite(AtPoint.instances(S).params()).coalesce();
}

/// The longest strip for which all tiles that are worth having fit.
Staging TileBuilder::chooseStaging(const Nest &Loop) {
  constexpr int64_t Shortest = 4;
  const Dimension &Dim = Loop.Band.front();
  if (Kernel.Uses.isShort(heaviestStatement(Kernel.Model, Loop), Dim))
    return {};
  for (int64_t Size = Sizes.StripSize;; Size /= 2) {
    Staging Result{
        {.Dim = &Dim, .Points = Size, .Run = Size, .Alignment = Size}};
    Result.Tiles = chooseSharedTiles(
        Kernel, {Tile, &Result.Strip, Loop.child(), Sizes.ForMma});
    Result.Pipelined = Kernel.Machine.HasAsyncCopy &&
                       std::ranges::none_of(Result.Tiles, &Group::isContested);
    int64_t Bytes = 0;
    for (const SharedTile &Each : Result.Tiles)
      Bytes += (Each.bytes() + Kernel.Machine.VectorBytes) *
               (Result.Pipelined ? 2 : 1);
    if (Bytes <= Kernel.sharedBytesLeft() || Size / 2 < Shortest)
      return Result;
  }
}

bool TileBuilder::stagesDeeper(const Nest &Loop) {
  return (Sizes.StagesInnerLoops ||
          Kernel.Uses.isShort(heaviestStatement(Kernel.Model, Loop),
                              Loop.Band.front())) &&
         isStaged(Loop.child());
}

bool TileBuilder::isStaged(const Nest &Tree) {
  if (Tree.Band.empty())
    return std::ranges::any_of(
        Tree.Children, [&](const Nest &Child) { return isStaged(Child); });
  return stagesDeeper(Tree) || !chooseStaging(Tree).Tiles.empty();
}

/// Whether \p Body can run at points that do not exist: it cannot trap, and
/// touches only the block's own memory.
bool TileBuilder::isHarmless(const Nest &Body) const {
  auto MayTrap = [&](unsigned S) { return Kernel.Model.Statements[S].MayTrap; };
  if (Body.Type != Nest::Kind::Leaf ||
      std::ranges::any_of(Body.Statements, MayTrap))
    return false;
  auto IsSafe = [&](const Access *Each) {
    const Storage &Place = Kernel.storageOf(Each->Id, true);
    const unsigned Array = Each->Ref->Array;
    if (isPassedByValue(Kernel.Model, Array) ||
        Kernel.ReadOnlyTiles.contains(Place.Buffer.Name))
      return true;
    return Place.Buffer.Space == Memory::Private && isOneElement(Place) &&
           !Each->Ref->IsView && !Kernel.Reduced.contains(Array);
  };
  return std::ranges::all_of(Kernel.Uses.of(Body.Statements), IsSafe);
}

/// All iterations of a strip at regular points, without tests.
Block TileBuilder::fullStrip(const Scope &AtPoint, const Axis &Strip,
                             const Nest &Loop, AlignmentTest &Aligned) {
  Block Work = unrollShortLoops(Kernel.serial(AtPoint, Loop.child(), true),
                                Kernel.Model, Tile);
  if (Sizes.ForMma && suitsMma(Kernel, Loop))
    if (std::optional<Block> Code =
            multiplyByWarps(Kernel, Tile, Strip, Work)) {
      Kernel.Built.Summary += "; products by mma";
      return *Code;
    }

  constexpr double MostCost = 8192;
  constexpr int64_t MostIterations = 16;
  double Cost = 0;
  for (unsigned S : Loop.Statements)
    Cost += Kernel.Uses.trips(Loop.child(), S) *
            static_cast<double>(Kernel.Model.Statements[S].Cost) *
            static_cast<double>(std::max(pointsOf(Tile), MostIterations));
  int64_t Together = std::min(Strip.Points, MostIterations);
  while (Strip.Points % Together != 0 ||
         (Together > 1 && static_cast<double>(Together) * Cost > MostCost))
    Together = Together % 2 == 0 ? Together / 2 : Together - 1;

  Work = jam(std::move(Work), Tile);
  Expr Part = Expr::variable("_part" + Strip.Dim->Name);
  Block Code;
  for (int64_t Step = 0; Step < Together; ++Step)
    append(Code, substitute(Work, {{Strip.Dim->Name,
                                    Strip.origin() + Together * Part + Step}}));
  return vectorize(
      Kernel,
      accel::loop(Part.name(), 0, Strip.Points / Together, 1, std::move(Code)),
      Aligned);
}

/// The iterations of a strip one by one.
Block TileBuilder::partialStrip(const Scopes &Here, const Nest &Loop) {
  const Dimension &Dim = Loop.Band.front();
  return loopOver(Here.InTile, Dim, For::Hint::Plain, [&](const Scope &Inside) {
    const Scope AtPoint = Here.AtPoint.at(Dim).assuming(Inside.known());
    // Usually all points that exist run each iteration, and need no test.
    if (isHarmless(Loop.child()))
      if (std::optional<RegularCase> Regular = findRegularCase(
              Kernel, AtPoint, Tile, Loop.child(), {}, Existing);
          Regular && Regular->Test.is(1))
        return jam(
            Kernel.serial(AtPoint.assuming(Regular->Holds), Loop.child(), true),
            Tile);
    return jam(Kernel.serial(AtPoint, Loop.child()), Tile);
  });
}

/// The threads' work for the current strip.
Block TileBuilder::strip(const Scopes &Here, const Axis &Strip,
                         const Nest &Loop) {
  Block General = partialStrip(Here, Loop);
  const Scope AtPoint = Here.AtPoint.at(*Strip.Dim);
  Axes Whole = Tile;
  Whole.push_back(Strip);
  std::optional<RegularCase> Regular = findRegularCase(
      Kernel, AtPoint, Whole, Loop.child(), {},
      isHarmless(Loop.child()) ? std::optional(Existing) : std::nullopt);
  if (!Regular)
    return General;
  AlignmentTest Aligned(Kernel);
  Block Full =
      fullStrip(AtPoint.assuming(Regular->Holds), Strip, Loop, Aligned);
  return when(Regular->Test && Aligned.condition(), std::move(Full),
              std::move(General));
}

Block TileBuilder::stagedLoop(const Scopes &Here, const Nest &Loop,
                              bool Again) {
  auto [Strip, Tiles, Pipelined] = chooseStaging(Loop);
  Scope InTile = Here.InTile.only(Loop.Statements);
  Scope InStrip = withinTile(InTile, {Strip});
  const Range Values = InTile.range(*Strip.Dim);
  const Expr First = floorDiv(Values.Begin, Strip.Points);
  const Expr End = ceilDiv(Values.End, Strip.Points);
  const Expr Current = Expr::variable(Strip.variable());
  placeSharedTiles(Kernel, Tiles,
                   Pipelined ? std::optional((Current - First) % 2)
                             : std::nullopt);
  Kernel.Built.Summary += "; " + describe({Strip});
  Block Work =
      strip({InStrip, Here.AtPoint.only(Loop.Statements)}, Strip, Loop);

  Block Code, Body;
  if (Pipelined) {
    // The next strip's tiles arrive while this one's are used.
    Block Fetch = copyIn(Kernel, InStrip, Tiles);
    Code = substitute(Fetch, {{Current.name(), First}});
    Body = {AwaitCopies{}, Barrier{}};
    append(Body, when(less(Current + 1, End),
                      substitute(Fetch, {{Current.name(), Current + 1}})));
    append(Body, std::move(Work));
  } else {
    // Other threads are about to copy what this one may just have written.
    if (std::ranges::any_of(Tiles, &Group::isContested))
      Code.emplace_back(Barrier{});
    Body = aroundCopies(Kernel, InStrip, Tiles, std::move(Work), true);
  }
  Code.emplace_back(
      For{Current.name(), First, End, 1, For::Hint::Plain, std::move(Body)});
  if (Pipelined && Again)
    Code.emplace_back(Barrier{});
  return when(less(First, End), std::move(Code));
}

Block TileBuilder::loop(const Scopes &Here, const Nest &Loop, bool Again) {
  if (!stagesDeeper(Loop))
    return stagedLoop(Here, Loop, Again);
  const Dimension &Dim = Loop.Band.front();
  Scope InTile = Here.InTile.only(Loop.Statements);
  Range Values = InTile.range(Dim);
  Scopes Inside{InTile.at(Dim), Here.AtPoint.only(Loop.Statements).at(Dim)};
  return {For{Dim.Name, Values.Begin, Values.End, 1, For::Hint::Plain,
              sequence(Inside, Loop.child(), {}, true)}};
}

/// The parts of \p Tree that run one after another.
static void flatten(const Nest &Tree, std::vector<const Nest *> &Parts) {
  if (Tree.Type != Nest::Kind::Sequence)
    Parts.push_back(&Tree);
  else
    for (const Nest &Child : Tree.Children)
      flatten(Child, Parts);
}

Block TileBuilder::sequence(const Scopes &Here, const Nest &Tree,
                            std::span<const PrivateTile> Privates, bool Again) {
  std::vector<const Nest *> Parts;
  flatten(Tree, Parts);
  Block Code;
  std::vector<Nest> Plain;
  std::span<const PrivateTile> Unloaded = Privates;
  auto Flush = [&](std::span<const PrivateTile> Stored) {
    Nest Together = sequenceOf(std::exchange(Plain, {}));
    append(Code, sweep(Kernel, {Here.AtPoint, Tile, Together,
                                std::exchange(Unloaded, {}), Stored, false}));
  };
  for (const Nest *Part : Parts) {
    if (!isStaged(*Part)) {
      Plain.push_back(*Part);
      continue;
    }
    Flush({});
    append(Code, loop(Here, *Part, Again));
  }
  Flush(Privates);
  return Code;
}

Block runTile(Draft &Kernel, const Shape &Sizes, const Scopes &Here,
              const Nest &Body, std::span<const PrivateTile> Privates,
              bool Again) {
  TileBuilder Builder(Kernel, Sizes, Here.AtPoint);
  if (Builder.isStaged(Body))
    return Builder.sequence(Here, Body, Privates, Again);
  return sweep(Kernel, {Here.AtPoint, Sizes.Tile, Body, Privates, Privates});
}

} // namespace accel::gpu
