// The code of a thread's points, with full tiles apart from partial ones.

#include "gpu/Points.h"

#include "gpu/Vectorize.h"

#include <algorithm>

namespace accel::gpu {

using namespace plan;

static isl::set withoutLoops(isl::set Condition, const Dimensions &Loops) {
  for (const Dimension *Dim : Loops)
    Condition = withoutParameter(Condition, Dim->Name);
  return Condition;
}

/// The tiles that have a point in \p Points.
static isl::set tilesMeeting(isl::set Points, const Axes &Tile) {
  for (const Axis &Each : Tile) {
    isl::pw_aff Low = Each.origin(Points.ctx());
    isl::pw_aff Value = parameter(Points.ctx(), Each.Dim->Name);
    Points = Points.intersect(Value.ge_set(Low))
                 .intersect(Value.lt_set(Low.add_constant(Each.size())));
  }
  return withoutLoops(Points, dimensionsOf(Tile)).coalesce();
}

/// Whether \p Points is no more than a border: it ties one of \p Loops to the
/// other variables by an equation.
static bool isThin(const isl::set &Points, const Dimensions &Loops) {
  isl::set Hull = Points.affine_hull();
  return !withoutLoops(Hull, Loops).is_subset(Hull);
}

/// The points at which \p S runs but skips iterations of a short loop, or
/// leaves the interior of a reference.
static isl::set irregularPoints(const Draft &Kernel, const Scope &AtPoint,
                                const Dimensions &Loops, const Nest &Tree,
                                unsigned S) {
  Dimensions Short = accel::dimensionsOf(Tree, S);
  std::erase_if(Short, [&](const Dimension *Dim) {
    return !Kernel.Uses.isShortAndFixed(S, *Dim);
  });
  isl::set Runs = AtPoint.only({S}).at(Short).instances(S).params();
  isl::set Result =
      withoutLoops(withoutLoops(Runs, Loops).subtract(Runs), Short);
  for (const Access *Each : Kernel.Uses.of({S}))
    if (Each->Interior)
      Result =
          Result.unite(AtPoint.instances(S).subtract(*Each->Interior).params());
  return Result;
}

std::optional<RegularCase>
findRegularCase(const Draft &Kernel, const Scope &AtPoint, const Axes &Tile,
                const Nest &Tree, const std::vector<isl::set> &Needs,
                const std::optional<isl::set> &Existing) {
  Dimensions Loops = dimensionsOf(Tile);
  isl::set Regular = AtPoint.known();
  for (const isl::set &Each : Needs)
    Regular =
        isThin(Each, Loops) ? Regular.subtract(Each) : Regular.intersect(Each);
  std::vector<isl::set> Exceptions;
  for (unsigned S : Tree.Statements) {
    isl::set Runs = whereNonEmpty(AtPoint.instances(S));
    if (isThin(Runs, Loops)) {
      Exceptions.push_back(Runs);
      continue;
    }
    Regular = Regular.intersect(Runs).coalesce();
    Exceptions.push_back(irregularPoints(Kernel, AtPoint, Loops, Tree, S));
  }
  constexpr unsigned MostPieces = 8;
  for (const isl::set &Each : Exceptions) {
    if (Regular.n_basic_set() > MostPieces)
      return std::nullopt;
    Regular = Regular.subtract(Each).coalesce();
  }

  // Of the pieces that have room for a tile, prefer one where statements run.
  std::optional<RegularCase> Result;
  Regular.foreach_basic_set([&](const isl::set &Piece) {
    if (Result || isThin(Piece, Loops) ||
        (!Tree.Statements.empty() &&
         Piece.is_disjoint(
             AtPoint.instances(heaviestStatement(Kernel.Model, Tree))
                 .params())))
      return;
    isl::set Others = AtPoint.known().subtract(Piece);
    isl::set Spoiled =
        tilesMeeting(Existing ? Others.intersect(*Existing) : Others, Tile);
    if (tilesMeeting(Piece, Tile).is_subset(Spoiled))
      return;
    // A tile without any point that exists may take either way.
    Expr Test = Existing ? !AtPoint.test(Spoiled.gist(convexCover(tilesMeeting(
                               AtPoint.known().intersect(*Existing), Tile))))
                         : throughout(AtPoint.test(Piece), boxOf(Tile));
    if (!Test.is(0))
      Result = {Piece, Test};
  });
  return Result;
}

Bindings bindPoint(const Axes &Tile, int64_t Point) {
  Bindings Result{{PointIndex, Point}};
  for (const Axis &Each : Tile) {
    Result[Each.Dim->Name] = Each.position(Point % Each.Points);
    Point /= Each.Points;
  }
  return Result;
}

Block jam(Block Code, const Axes &Tile) {
  int64_t Points = pointsOf(Tile);
  if (Points == 1)
    return substitute(std::move(Code), bindPoint(Tile, 0));
  NameSet Differing;
  for (const Axis &Each : Tile)
    if (Each.Points > 1)
      Differing.insert(Each.Dim->Name);

  Block Result, Pending;
  auto Flush = [&] {
    for (int64_t Point = 0; Point < Points && !Pending.empty(); ++Point)
      append(Result, substitute(Pending, bindPoint(Tile, Point)));
    Pending.clear();
  };
  for (Node &Each : Code) {
    std::vector<Expr *> Controls = expressionsOf(Each);
    if (blocksOf(Each).empty() ||
        std::ranges::any_of(Controls, [&](const Expr *Control) {
          return mentions(*Control, Differing);
        })) {
      Pending.push_back(std::move(Each));
      continue;
    }
    Flush();
    for (Expr *Control : Controls)
      *Control = substitute(*Control, bindPoint(Tile, 0));
    for (Block *Inner : blocksOf(Each))
      *Inner = jam(std::move(*Inner), Tile);
    if (auto *Loop = std::get_if<For>(&Each))
      Loop->How = For::Hint::Plain;
    Result.push_back(std::move(Each));
  }
  Flush();
  return Result;
}

Block unrollShortLoops(Block Code, const Region &Model, const Axes &Tile) {
  constexpr int64_t MostCalls = 256;
  return unroll(std::move(Code), Model,
                {MostCalls / pointsOf(Tile), MostUnrollGrowth / pointsOf(Tile)},
                [](const For &) { return true; });
}

/// Runs the thread's points one after another. They are dealt singly, so that
/// narrow accesses coalesce.
static Block oneByOne(Block Code, const Axes &Tile) {
  bool IsBrief = true;
  walk(Code,
       [&](Node &Each) { IsBrief &= !std::holds_alternative<For>(Each); });
  Bindings Values = bindPoint(Tile, 0);
  for (const Axis &Each : Tile)
    if (Each.Points > 1)
      Values.erase(Each.Dim->Name);
  Code = substitute(std::move(Code), Values);
  for (const Axis &Each : Tile) {
    if (Each.Points == 1)
      continue;
    std::string Counter = "_next" + Each.Dim->Name;
    Expr Own = Each.origin() + Each.Warp * Each.Lanes + Each.Lane +
               Expr::variable(Counter) * Each.Threads;
    Code.insert(Code.begin(), Let{Each.Dim->Name, Own});
    // A few iterations are unrolled, to have their loads in flight together.
    bool Unrolled = &Each == &Tile.front() && Each.Points <= 4 && IsBrief;
    Code = loop(Counter, 0, Each.Points, 1, std::move(Code),
                Unrolled ? For::Hint::Unroll : For::Hint::Plain);
  }
  return Code;
}

/// The code of one point: its loads, its statements and its stores.
static std::array<Block, 3> phasesOf(const Draft &Kernel, const Scope &Here,
                                     const Sweep &What, bool Interior) {
  std::array<Block, 3> Result{
      {{}, Kernel.serial(Here, What.Tree, Interior), {}}};
  for (const PrivateTile &Each : What.Loaded)
    append(Result[0], Each.load(Kernel, Here));
  for (const PrivateTile &Each : What.Stored)
    append(Result[2], Each.store(Kernel, Here));
  return Result;
}

static Block sweepRegular(Draft &Kernel, const Scope &Here, Sweep What,
                          AlignmentTest &Aligned) {
  // Stores go through registers, so that neighbouring ones can be joined.
  std::vector<PrivateTile> Passing;
  if (What.Tile.front().Run > 1)
    Passing = bufferStores(Kernel, Here, What.Tree, What.Tile);
  std::vector<PrivateTile> Loaded = Passing, Stored = Passing;
  std::ranges::copy(What.Loaded, std::back_inserter(Loaded));
  std::ranges::copy(What.Stored, std::back_inserter(Stored));
  What.Loaded = Loaded;
  What.Stored = Stored;

  Block Code;
  std::array<Block, 3> Phases = phasesOf(Kernel, Here, What, true);
  for (Block &Phase : Phases) {
    bool IsLast = &Phase == &Phases.back();
    append(Code, vectorize(Kernel,
                           jam(unrollShortLoops(std::move(Phase), Kernel.Model,
                                                What.Tile),
                               What.Tile),
                           Aligned, IsLast));
  }
  for (const PrivateTile &Each : Passing)
    for (const Access *Member : Each.Members)
      Kernel.Copies.erase(Member->Id);
  return Code;
}

Block sweep(Draft &Kernel, const Sweep &What) {
  const Axes &Tile = What.Tile;
  Block General;
  for (Block &Phase : phasesOf(Kernel, What.AtPoint, What, false))
    append(General, std::move(Phase));
  if (General.empty())
    return {};
  General = What.SelfContained ? oneByOne(std::move(General), Tile)
                               : jam(std::move(General), Tile);

  // A single point gains only if its borders keep loops from being written out,
  // or references from their copies.
  auto HasBorders = [&](const Access *Each) {
    return Kernel.CopiedInInterior.contains(Each->Id) ||
           (Kernel.Copies.contains(Each->Id) && !Each->IsContested &&
            Kernel.Uses.trips(What.Tree, Each->Id.Statement) > 1);
  };
  if (Tile.empty() ||
      (pointsOf(Tile) == 1 &&
       std::ranges::none_of(Kernel.Uses.of(What.Tree.Statements), HasBorders)))
    return General;
  std::vector<isl::set> Needs;
  for (const PrivateTile &Each : What.Loaded)
    if (Each.Read)
      Needs.push_back(whereNonEmpty(*Each.Read));
  for (const PrivateTile &Each : What.Stored)
    if (Each.Written)
      Needs.push_back(whereNonEmpty(*Each.Written));
  std::optional<RegularCase> Regular =
      findRegularCase(Kernel, What.AtPoint, Tile, What.Tree, Needs);
  if (!Regular)
    return General;

  AlignmentTest Aligned(Kernel);
  Block Full = sweepRegular(Kernel, What.AtPoint.assuming(Regular->Holds), What,
                            Aligned);
  return when(Regular->Test && Aligned.condition(), std::move(Full),
              std::move(General));
}

} // namespace accel::gpu
