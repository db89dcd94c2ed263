// The sizes of block, warp and thread tiles, and when each suits.

#include "gpu/Shapes.h"

#include "gpu/Mma.h"
#include "gpu/Private.h"
#include "support/Format.h"

#include <algorithm>
#include <numeric>

namespace accel::gpu {

/// The accesses to global memory that change in the heaviest statement's loops
/// below the site's band.
static std::vector<const Access *> streamedOperands(const Draft &Kernel) {
  const Nest &Body = Kernel.Site.Tree.child();
  Dimensions Loops = dimensionsOf(Body, heaviestStatement(Kernel.Model, Body));
  std::vector<const Access *> Result = Kernel.Uses.of(Body.Statements);
  std::erase_if(Result, [&](const Access *Each) {
    return !Kernel.isGlobal(Each->Ref->Array) || Each->Ref->IsView ||
           Each->IsContested ||
           std::ranges::none_of(Loops, [&](const Dimension *Dim) {
             return Each->variesWith(*Dim);
           });
  });
  return Result;
}

const Dimension *findCrossAxis(const Draft &Kernel, const Dimension &Adjacent) {
  constexpr int64_t Fewest = 8;
  auto IsLong = [&](const Dimension &Dim) {
    return Kernel.Site.Here.extent(Dim).value_or(Fewest) >= Fewest;
  };
  std::vector<const Access *> Operands = streamedOperands(Kernel);
  auto Some = [&](const Dimension &Along, const Dimension &NotAlong) {
    return std::ranges::any_of(Operands, [&](const Access *Each) {
      return Each->variesWith(Along) && !Each->variesWith(NotAlong);
    });
  };
  const std::vector<Dimension> &Band = Kernel.Site.Tree.Band;
  for (auto Dim = Band.rbegin(); Dim != Band.rend(); ++Dim)
    if (Some(*Dim, Adjacent) && Some(Adjacent, *Dim) && IsLong(*Dim) &&
        IsLong(Adjacent))
      return &*Dim;
  return nullptr;
}

static int64_t vectorWidth(const Draft &Kernel,
                           const std::vector<const Access *> &Among,
                           const Dimension &Dim) {
  constexpr int64_t Widest = 8;
  const int64_t VectorBytes = Kernel.Machine.VectorBytes;
  int64_t Bytes = 0;
  for (const Access *Each : Among)
    if (Kernel.isGlobal(Each->Ref->Array) && Each->isContiguous(Dim))
      Bytes = std::max(Bytes, Each->Source->ElementBytes);
  return Bytes != 0 && VectorBytes % Bytes == 0
             ? std::min(VectorBytes / Bytes, Widest)
             : 1;
}

int64_t vectorWidth(const Draft &Kernel, const Nest &Tree,
                    const Dimension &Dim) {
  return vectorWidth(Kernel, Kernel.Uses.of(Tree.Statements), Dim);
}

int64_t mostPoints(const Draft &Kernel, const Nest &Tree,
                   std::optional<int64_t> Registers) {
  constexpr int64_t MostPoints = 64, MostCost = 2048;
  int64_t Cost = 1;
  for (unsigned S : Tree.Statements) {
    const Statement &Each = Kernel.Model.Statements[S];
    Cost += Each.HasLoop ? MostCost : Each.Cost;
  }
  if (!Registers || !Kernel.Machine.UsePrivate)
    return 1;
  int64_t Fitting = registerBudget(Kernel.Machine, BlockThreads) /
                    std::max<int64_t>(*Registers, 1);
  return std::clamp<int64_t>(std::min(Fitting, MostCost / Cost), 1, MostPoints);
}

Expr iterationsOf(const Scope &Here, const Dimensions &Band) {
  constexpr int64_t Plenty = 1 << 30;
  Expr Result = 1;
  for (const Dimension *Dim : Band) {
    Expr Size = min(Here.range(*Dim).size(), Plenty);
    Result = Result.is(1) ? Size : min(Result * Size, Plenty);
  }
  return Result;
}

namespace {
class Shaper {
public:
  Shaper(const Draft &Kernel, const Dimensions &Band,
         std::optional<int64_t> Registers);

  std::vector<Shape> byRules() const;
  Shape byClauses() const;

private:
  Shape spread(Dimensions Order, const std::vector<int64_t> &Wanted,
               int64_t Threads) const;
  void finish(Shape &Result, int64_t Limit = 64) const;
  Expr lengthOf(const Dimension *Dim) const;
  bool mayBeSkinny() const;
  Dimensions withSecond(const Dimension *Second) const;
  Expr fills(int64_t PerProcessor) const;

  Shape product(const Dimension &Cross, int64_t Size) const;
  Shape batchedProduct(const Dimension &Cross) const;
  std::vector<Shape> products(const Dimension &Cross) const;
  const Dimension *findTransposedAxis() const;
  Shape transposing(const Dimension &Second) const;
  const Dimension *findMarchingAxis() const;
  Shape streaming() const;
  Shape single(int64_t Threads) const;

  const Draft &Kernel;
  const Scope &Here;
  const Nest &Body;
  /// The best for adjacent threads first.
  Dimensions Band;
  std::optional<int64_t> Registers;
  int64_t MostPoints;
  /// Those around the heaviest statement, below the band, that are not short.
  Dimensions LongLoops;
  /// Bounds that hold for all parameters.
  std::map<const Dimension *, int64_t> Extents;
};
} // namespace

Shaper::Shaper(const Draft &Kernel, const Dimensions &Loops,
               std::optional<int64_t> Registers)
    : Kernel(Kernel), Here(Kernel.Site.Here), Body(Kernel.Site.Tree.child()),
      Band(Kernel.Uses.byContiguity(Body, Loops)), Registers(Registers),
      MostPoints(mostPoints(Kernel, Body, Registers)) {
  unsigned Heaviest = heaviestStatement(Kernel.Model, Body);
  for (const Dimension *Dim : dimensionsOf(Body, Heaviest))
    if (!Kernel.Uses.isShort(Heaviest, *Dim))
      LongLoops.push_back(Dim);
  for (const Dimension *Dim : Band)
    Extents[Dim] = Here.likelyExtent(*Dim);
}

Dimensions Shaper::withSecond(const Dimension *Second) const {
  Dimensions Order = Band;
  auto Found = std::ranges::find(Order, Second);
  std::rotate(Order.begin() + 1, Found, Found + 1);
  return Order;
}

Expr Shaper::lengthOf(const Dimension *Dim) const {
  return Extents.at(Dim) == 1 ? 1 : iterationsOf(Here, {Dim});
}

/// Whether each multiprocessor would get that many iterations.
Expr Shaper::fills(int64_t PerProcessor) const {
  const int64_t Wanted = Kernel.Machine.Processors * PerProcessor;
  int64_t Most = 1;
  for (const Dimension *Dim : Band)
    Most = std::min(Most * Extents.at(Dim), Wanted);
  return Most < Wanted ? 0 : lessEqual(Wanted, iterationsOf(Here, Band));
}

/// Whether the rows have a length that is unknown, and the same in each launch.
bool Shaper::mayBeSkinny() const {
  NameSet Used;
  lengthOf(Band.front()).collectVariables(Used);
  return Band.size() > 1 && Extents.at(Band.front()) > 16 &&
         Extents.at(Band[1]) > 1 && !Used.empty() &&
         std::ranges::all_of(Used, [&](const std::string &Name) {
           return std::ranges::count(Kernel.Model.Parameters, Name,
                                     &Parameter::Name);
         });
}

/// Deals \p Threads to the axes: to the first ones what they want and can use,
/// and the rest to those that follow.
Shape Shaper::spread(Dimensions Order, const std::vector<int64_t> &Wanted,
                     int64_t Threads) const {
  Shape Result;
  for (size_t D = 0; D < Order.size(); ++D) {
    int64_t Count = std::min(Threads, powerOfTwoAbove(Extents.at(Order[D])));
    if (D < Wanted.size() && D + 1 < Order.size())
      Count = std::min(Count, Wanted[D]);
    Result.Tile.push_back({.Dim = Order[D], .Threads = Count});
    Threads /= Count;
  }
  Axis &First = Result.Tile.front();
  First.Threads =
      std::min(First.Threads * Threads, powerOfTwoAbove(Extents.at(First.Dim)));
  return Result;
}

/// Drops the points that pass a limit or the loops' ends, and aligns the tile.
void Shaper::finish(Shape &Result, int64_t Limit) const {
  Axes &Tile = Result.Tile;
  for (Axis &Each : Tile)
    while (Each.Points > 1 && Each.size() >= 2 * Extents.at(Each.Dim))
      Each.Points /= 2;
  while (pointsOf(Tile) > std::min(MostPoints, Limit))
    std::max_element(
        Tile.rbegin(), Tile.rend(),
        [](const Axis &A, const Axis &B) { return A.Points < B.Points; })
        ->Points /= 2;
  for (Axis &Each : Tile) {
    Each.Run = std::min(Each.Run, Each.Points);
    if (Extents.at(Each.Dim) > Each.size())
      Each.Alignment = &Each == &Tile.front() ? std::gcd(Each.size(), WarpSize)
                       : vectorWidth(Kernel, Body, *Each.Dim) > 1 ? Each.Run
                                                                  : 1;
  }
}

/// One iteration for each thread.
Shape Shaper::single(int64_t Threads) const {
  Shape Result = spread(Band, {WarpSize}, Threads);
  // A smaller block needs longer strips to keep as many bytes in flight.
  if (Band.size() == 1)
    Result.StripSize = Threads > WarpSize ? 32 : 64;
  finish(Result);
  return Result;
}

/// A block tile of \p Size × \p Size with a register tile for each thread.
Shape Shaper::product(const Dimension &Cross, int64_t Size) const {
  const bool Mma = suitsMma(Kernel, Body) && MostPoints >= Size / 2 &&
                   Kernel.Machine.UseShared;
  const int64_t Columns = Size == 128 || (Size == 64 && !Mma) ? 16 : 8;
  const int64_t Rows = Size == 64 && !Mma ? 8 : 16;
  Shape Result = spread(withSecond(&Cross), {}, 1);
  Axis &X = Result.Tile[0], &Y = Result.Tile[1];
  X = {.Dim = X.Dim, .Threads = Columns, .Points = Size / Columns, .Lanes = 8};
  Y = {.Dim = Y.Dim, .Threads = Rows, .Points = Size / Rows, .Lanes = 4};
  // A thread's points are adjacent where its operands then are.
  std::vector<const Access *> Operands = streamedOperands(Kernel);
  X.Run = vectorWidth(Kernel, Operands, *X.Dim);
  Y.Run = vectorWidth(Kernel, Operands, *Y.Dim);
  if (Mma) {
    X.Lanes = MmaColumnLanes;
    X.Run = MmaColumnRun;
    Y.Lanes = MmaRowLanes;
    Y.Run = 1;
  }
  // Without mma, a thread also holds a row and a column of operands.
  finish(Result, Mma || Registers <= 1 ? 64 : 32);
  Result.ForMma = Mma && X.Run == MmaColumnRun;
  return Result;
}

/// Several products in a block, each too small to occupy one.
Shape Shaper::batchedProduct(const Dimension &Cross) const {
  constexpr int64_t Side = 4;
  Shape Result = spread(withSecond(&Cross),
                        {powerOfTwoAbove(Extents.at(Band.front())) / Side,
                         powerOfTwoAbove(Extents.at(&Cross)) / Side},
                        BlockThreads / 4);
  for (Axis *Each : {&Result.Tile[0], &Result.Tile[1]}) {
    Each->Points = Side;
    Each->Run = vectorWidth(Kernel, streamedOperands(Kernel), *Each->Dim);
  }
  finish(Result);
  return Result;
}

std::vector<Shape> Shaper::products(const Dimension &Cross) const {
  if (Band.size() > 2 &&
      std::max(Extents.at(Band.front()), Extents.at(&Cross)) <= 32)
    return {batchedProduct(Cross), batchedProduct(Cross)};
  std::vector<Shape> Result;
  for (auto [Size, Share] : {std::pair(128, 1), {64, 4}}) {
    Shape Next = product(Cross, Size);
    if (Size == 128 && MostPoints < 32)
      continue;
    const Axis &X = Next.Tile[0], &Y = Next.Tile[1];
    Next.When = fills(X.size() * Y.size() / Share);
    for (const Axis &Each : {X, Y})
      Next.When =
          Next.When && lessEqual(Each.size() * 3 / 4, lengthOf(Each.Dim));
    if (LongLoops.size() > 1) {
      Next.StagesInnerLoops = true;
      Scope Inner = Here.only({heaviestStatement(Kernel.Model, Body)});
      Next.When =
          Next.When &&
          lessEqual(Next.StripSize, iterationsOf(Inner, {LongLoops.back()}));
    }
    Result.push_back(std::move(Next));
  }
  Result.push_back(product(Cross, 32));
  return Result;
}

/// A dimension along which a reference is contiguous that adjacent threads
/// would scatter.
const Dimension *Shaper::findTransposedAxis() const {
  for (const Access *Each : Kernel.Uses.of(Body.Statements))
    for (const Dimension *Dim : Band)
      if (Kernel.isGlobal(Each->Ref->Array) &&
          Each->changesRow(*Band.front()) && Each->isContiguous(*Dim))
        return Dim;
  return nullptr;
}

Shape Shaper::transposing(const Dimension &Second) const {
  Shape Result = spread(withSecond(&Second), {WarpSize, 8}, BlockThreads);
  Axis &Y = Result.Tile[1];
  Y.Points = 4;
  Y.Run = vectorWidth(Kernel, Body, Second);
  finish(Result);
  return Result;
}

/// The outermost dimension along which two reads of one array are neighbours,
/// so that a thread that marches along it reuses what it has loaded.
const Dimension *Shaper::findMarchingAxis() const {
  std::vector<const Access *> All = Kernel.Uses.of(Body.Statements);
  auto Overlaps = [&](const Access *A, const Dimension &Dim) {
    Dimensions Inner = dimensionsOf(Body, A->Id.Statement);
    for (size_t D = 0; D < A->Subscripts.size(); ++D) {
      const Polynomial &Own = A->Subscripts[D];
      if (Own.slope(Dim.Name).value_or(0) == 0)
        continue;
      for (const Dimension *Loop : Inner)
        if (Own.slope(Loop->Name) != 0)
          return true;
      for (const Access *B : All)
        if (B->Source == A->Source && !B->Ref->IsView &&
            B->Subscripts[D].terms() == Own.terms() &&
            B->Subscripts[D].constant() != Own.constant())
          return true;
    }
    return false;
  };
  for (size_t D = Band.size(); D-- > 1;)
    for (const Access *Each : All)
      if (Kernel.isGlobal(Each->Ref->Array) && !Each->IsContested &&
          Overlaps(Each, *Band[D]))
        return Band[D];
  return nullptr;
}

/// A vector of iterations for each thread, and a few rows of them for a
/// stencil.
Shape Shaper::streaming() const {
  const Dimension *Marching = findMarchingAxis();
  Shape Result =
      spread(Band, {WarpSize},
             Marching && Band.size() == 2 ? BlockThreads / 2 : BlockThreads);
  Axis &X = Result.Tile.front();
  X.Points = X.Run = vectorWidth(Kernel, Body, *X.Dim);
  // Two vectors in flight hide the latency that a block's few tiles expose.
  if (Band.size() == 1 && X.Run > 1 &&
      Kernel.Site.Tree.Type == Nest::Kind::Reduction)
    X.Points *= 2;
  for (Axis &Each : Result.Tile)
    if (Each.Dim == Marching)
      Each.Points = Each.Run = 4;
  finish(Result);
  Result.When = fills(BlockThreads * pointsOf(Result.Tile));
  return Result;
}

std::vector<Shape> Shaper::byRules() const {
  std::vector<Shape> Result;
  if (mayBeSkinny()) {
    // Rows that turn out to be short would leave most of a warp idle.
    Shape Skinny = spread(Band, {8, 8}, BlockThreads);
    finish(Skinny);
    Skinny.When = lessEqual(lengthOf(Band.front()), 16) && fills(BlockThreads);
    Result.push_back(std::move(Skinny));
  }
  const Dimension *Cross = findCrossAxis(Kernel, *Band.front());
  const Dimension *Transposed = findTransposedAxis();
  if (Cross && MostPoints >= 4) {
    std::ranges::move(products(*Cross), std::back_inserter(Result));
  } else if (Transposed && LongLoops.empty()) {
    Result.push_back(transposing(*Transposed));
    Result.push_back(Result.back());
    Result.end()[-2].When = fills(BlockThreads);
  } else if (LongLoops.empty()) {
    if (Shape Large = streaming();
        pointsOf(Large.Tile) > 1 ||
        (Band.size() > 1 && Extents.at(Band[0]) > 1 && Extents.at(Band[1]) > 1))
      Result.push_back(std::move(Large));
    Result.push_back(single(BlockThreads));
  } else {
    // Small blocks spread a few long iterations over more multiprocessors.
    Result.push_back(single(Band.size() > 1 ? BlockThreads : BlockThreads / 2));
    Result.back().When = fills(BlockThreads);
    Result.push_back(single(Band.size() > 1 ? BlockThreads : WarpSize));
  }
  return Result;
}

Shape Shaper::byClauses() const {
  const Region &Model = Kernel.Model;
  const std::vector<Dimension> &Loops = Kernel.Site.Tree.Band;
  std::vector<int64_t> Counts = Model.ThreadCounts;
  Counts.resize(std::min(Counts.size(), Loops.size()));
  int64_t Total = 1;
  for (int64_t Count : Counts)
    Total = std::min(Total, MaxThreads + 1) * std::min(Count, MaxThreads + 1);
  if (Total > MaxThreads) {
    warn(Kernel.Site, format("the threads clause is ignored: a block has at "
                             "most {} threads",
                             MaxThreads));
    Counts.clear();
  }

  // What the clauses leave open stays as the rules have it for large problems.
  const std::vector<Shape> Rules = byRules();
  Shape Result = Rules[mayBeSkinny() ? 1 : 0];
  Result.When = 1;
  Total = 1;
  double Points = 1;
  for (Axis &Each : Result.Tile) {
    auto D = static_cast<size_t>(Each.Dim - Loops.data());
    int64_t Size = D < Model.TileSizes.size()
                       ? std::min(Model.TileSizes[D], LargestTile)
                       : 0;
    if (!Counts.empty())
      Each.Threads = D < Counts.size() ? Counts[D] : 1;
    else
      while (Size % Each.Threads != 0)
        --Each.Threads;
    if (Size != 0)
      Each.Points = (Size + Each.Threads - 1) / Each.Threads;
    else if (!Counts.empty())
      Each.Points = 1;
    if (Size != 0 && Each.size() != Model.TileSizes[D])
      warn(
          Kernel.Site,
          format("the tile size {} becomes {}: it must be a multiple of the {} "
                 "threads, and at most {}",
                 Model.TileSizes[D], Each.size(), Each.Threads, LargestTile));
    Total *= Each.Threads;
    Points *= static_cast<double>(Each.Points);
  }

  int64_t Fitting = registerBudget(Kernel.Machine, Total) /
                    std::max<int64_t>(Registers.value_or(1), 1);
  const bool KeepsWarps =
      std::ranges::all_of(Result.Tile, [](const Axis &Each) {
        return Each.Lanes == 0 || Each.Threads % Each.Lanes == 0;
      });
  Result.PassesBudget =
      Points > static_cast<double>(std::clamp<int64_t>(Fitting, 1, MostPoints));
  for (Axis &Each : Result.Tile) {
    if (Result.PassesBudget)
      std::swap(Each.Repeats, Each.Points);
    Each.Run = std::gcd(Each.Points, Each.Run);
    Each.Lanes = KeepsWarps ? Each.Lanes : 0;
    Each.Alignment = std::gcd(Each.size(), WarpSize);
  }
  Result.ForMma &= KeepsWarps && Result.Tile.front().Run == MmaColumnRun;
  constexpr int64_t LongestStrip = 1024;
  if (Model.TileSizes.size() > Loops.size())
    Result.StripSize = std::min(Model.TileSizes[Loops.size()], LongestStrip);
  return Result;
}

std::vector<Shape> chooseShapes(const Draft &Kernel, const Dimensions &Band,
                                std::optional<int64_t> Registers) {
  if (Band.empty())
    return {Shape{}};
  Shaper Sizes(Kernel, Band, Registers);
  if (Kernel.Model.TileSizes.empty() && Kernel.Model.ThreadCounts.empty())
    return Sizes.byRules();
  Shape Asked = Sizes.byClauses();
  return {Asked, Asked};
}

} // namespace accel::gpu
