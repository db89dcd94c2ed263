// Candidates in which each thread runs whole iterations of the parallel loops.
//
//   product     a register tile for each thread, to reuse operands both ways
//   transposed  a square tile, so that a shared copy coalesces both ways
//   vector      adjacent iterations for each thread, for wide accesses
//   plain       one iteration for each thread
//
// Each is offered wherever it can be built. The cost model picks among them.

#include "gpu/MatrixInstructions.h"
#include "gpu/Registers.h"
#include "gpu/choose/Candidates.h"

#include <algorithm>
#include <numeric>

namespace accel::gpu {

/// The read-only accesses that change in the heaviest statement's inner loops.
static AccessList streamedOperands(const KernelFacts &Facts) {
  const Nest &Body = Facts.Tree.child();
  Dimensions Inner = dimensionsOf(Body, heaviestStatement(Facts.Model, Body));
  AccessList Result = Facts.globalUses(Body);
  std::erase_if(Result, [&](const Access *Use) {
    return Use->Ref->IsView || Facts.Groups.mayBeWritten(*Use) ||
           none_of(Inner,
                   [&](const Dimension *Dim) { return Use->variesWith(*Dim); });
  });
  return Result;
}

const Dimension *findProductAxis(const KernelFacts &Facts,
                                 const Dimension &Adjacent) {
  const AccessList Operands = streamedOperands(Facts);
  auto IsReusedAcross = [&](const Dimension &Along, const Dimension &Across) {
    return any_of(Operands,
                  [&](const Access *Use) {
                    return Use->variesWith(Along) && !Use->variesWith(Across);
                  }) &&
           Facts.Here.likelyExtent(Along) >= Facts.Tune.MinProductSide;
  };
  const std::vector<Dimension> &Band = Facts.Tree.Band;
  for (auto Dim = Band.rbegin(); Dim != Band.rend(); ++Dim)
    if (IsReusedAcross(*Dim, Adjacent) && IsReusedAcross(Adjacent, *Dim))
      return &*Dim;
  return nullptr;
}

namespace {
class TileEnumerator {
public:
  TileEnumerator(const KernelFacts &Facts, std::optional<int64_t> Registers);

  std::vector<Candidate> run() const;

private:
  KernelConfig spread(const Dimension *Second,
                      const std::vector<int64_t> &Wanted,
                      int64_t Threads) const;
  KernelConfig fit(KernelConfig Config, int64_t Limit = INT64_MAX) const;
  Expr lengthOf(const Dimension *Dim) const {
    return Extents.at(Dim) == 1 ? 1 : iterationsOf(Facts.Here, {Dim});
  }
  bool mayHaveShortRows() const;
  Expr fillsMachine(int64_t PerProcessor) const;

  KernelConfig product(const Dimension &Cross, int64_t Side) const;
  Candidate largeProduct(const Dimension &Cross, ProblemClass Class) const;
  KernelConfig batchedProduct(const Dimension &Cross) const;
  std::vector<Candidate> products(const Dimension &Cross) const;
  const Dimension *findTransposedAxis() const;
  KernelConfig transposed(const Dimension &Second) const;
  const Dimension *findMarchingAxis() const;
  KernelConfig vector() const;
  KernelConfig plain(int64_t Threads) const;

  const KernelFacts &Facts;
  const Tuning &Tune = Facts.Tune;
  const Nest &Body = Facts.Tree.child();
  const unsigned Heaviest = heaviestStatement(Facts.Model, Body);
  const AccessList Uses = Facts.globalUses(Body);
  /// The best for adjacent threads first.
  const Dimensions Band = Facts.byContiguity(Body, bandOf(Facts.Tree));
  const std::optional<int64_t> Registers;
  const int64_t MaxUnroll = maxUnroll(Facts, Body, Registers);
  /// The inner loops around the heaviest statement that are not short.
  Dimensions LongLoops;
  /// Bounds on the band's loops that hold for all parameters.
  std::map<const Dimension *, int64_t> Extents;
};
} // namespace

TileEnumerator::TileEnumerator(const KernelFacts &Facts,
                               std::optional<int64_t> Registers)
    : Facts(Facts), Registers(Registers) {
  for (const Dimension *Dim : dimensionsOf(Body, Heaviest))
    if (!Facts.Loops.isShort(Heaviest, *Dim))
      LongLoops.push_back(Dim);
  for (const Dimension *Dim : Band)
    Extents[Dim] = Facts.Here.likelyExtent(*Dim);
}

/// Whether each multiprocessor would get that many iterations.
Expr TileEnumerator::fillsMachine(int64_t PerProcessor) const {
  const int64_t Wanted = Facts.Machine.Processors * PerProcessor;
  int64_t Most = 1;
  for (const Dimension *Dim : Band)
    Most = std::min(Most * Extents.at(Dim), Wanted);
  return Most < Wanted ? 0 : lessEqual(Wanted, iterationsOf(Facts.Here, Band));
}

/// Whether the rows have a length that is unknown, and the same in each launch.
bool TileEnumerator::mayHaveShortRows() const {
  NameSet Used;
  lengthOf(Band.front()).collectVariables(Used);
  return Band.size() > 1 && Extents.at(Band.front()) > Tune.ShortRow &&
         Extents.at(Band[1]) > 1 && !Used.empty() &&
         all_of(Used, [&](const std::string &Name) {
           return has(Facts.Model.Parameters, Name, &Parameter::Name);
         });
}

/// Deals \p Threads to the band's axes, with \p Second, if any, in second
/// place. The first axes get what they want and can use, and the others the
/// rest.
KernelConfig TileEnumerator::spread(const Dimension *Second,
                                    const std::vector<int64_t> &Wanted,
                                    int64_t Threads) const {
  Dimensions Order = Band;
  if (auto Found = std::ranges::find(Order, Second); Found != Order.end())
    std::rotate(Order.begin() + 1, Found, Found + 1);
  KernelConfig Result{.StripSize = Tune.Strip};
  for (size_t D = 0; D < Order.size(); ++D) {
    int64_t Count = std::min(Threads, powerOfTwoCeil(Extents.at(Order[D])));
    if (D < Wanted.size() && D + 1 < Order.size())
      Count = std::min(Count, Wanted[D]);
    Result.Tile.push_back({.Dim = Order[D], .Threads = Count});
    Threads /= Count;
  }
  Axis &First = Result.Tile.front();
  First.Threads =
      std::min(First.Threads * Threads, powerOfTwoCeil(Extents.at(First.Dim)));
  return Result;
}

/// Halves the unrolling until it stays within the loops, the registers and
/// \p Limit. Then aligns the tile, and numbers its threads.
KernelConfig TileEnumerator::fit(KernelConfig Config, int64_t Limit) const {
  Axes &Tile = Config.Tile;
  for (Axis &Along : Tile)
    while (Along.Unroll > 1 && Along.size() >= 2 * Extents.at(Along.Dim))
      Along.Unroll /= 2;
  while (unrollOf(Tile) > std::min(MaxUnroll, Limit))
    std::ranges::max_element(Tile.rbegin(), Tile.rend(), {}, &Axis::Unroll)
        ->Unroll /= 2;
  for (Axis &Along : Tile) {
    Along.Vector = std::min(Along.Vector, Along.Unroll);
    if (Extents.at(Along.Dim) > Along.size())
      Along.Alignment = &Along == &Tile.front()
                            ? std::gcd(Along.size(), WarpSize)
                        : Facts.vectorWidth(Uses, *Along.Dim) > 1 ? Along.Vector
                                                                  : 1;
  }
  Config.assignThreads();
  return Config;
}

KernelConfig TileEnumerator::plain(int64_t Threads) const {
  KernelConfig Result = spread(nullptr, {WarpSize}, Threads);
  // A smaller block needs longer strips to keep as many bytes in flight.
  if (Band.size() == 1)
    Result.StripSize *= Threads > WarpSize ? 2 : 4;
  return fit(Result);
}

/// A block tile of 128, 64 or 32 on each \p Side, and a register tile for each
/// thread. A warp is 8×4 threads, unless `mma` dictates otherwise.
KernelConfig TileEnumerator::product(const Dimension &Cross,
                                     int64_t Side) const {
  const bool Mma =
      Facts.suitsMma(Body) && MaxUnroll >= Side / 2 && Facts.Machine.UseShared;
  const int64_t Columns = Side == 128 || (Side == 64 && !Mma) ? 16 : 8;
  const int64_t Rows = Side == 64 && !Mma ? 8 : 16;
  KernelConfig Result = spread(&Cross, {}, 1);
  Axis &X = Result.Tile[0], &Y = Result.Tile[1];
  // A thread's iterations are adjacent where its operands then are.
  const AccessList Operands = streamedOperands(Facts);
  X = {X.Dim, Columns, Side / Columns,
       Mma ? MmaColumnVector : Facts.vectorWidth(Operands, *X.Dim),
       Mma ? MmaColumnLanes : 8};
  Y = {Y.Dim, Rows, Side / Rows, Mma ? 1 : Facts.vectorWidth(Operands, *Y.Dim),
       Mma ? MmaRowLanes : 4};
  // Without mma, a thread also holds a row and a column of operands.
  Result = fit(Result, Mma || Registers <= 1 ? 64 : 32);
  Result.UsesMma = Mma && Result.Tile[0].Vector == MmaColumnVector;
  if (Result.UsesMma &&
      factorTypeOf(Facts.Model.Statements[Heaviest]) != ScalarType::F64 &&
      Facts.Here.only({Heaviest})
              .likelyExtent(*dimensionsOf(Body, Heaviest).back()) >=
          Tune.MatrixStrip)
    Result.StripSize = Tune.MatrixStrip;
  return Result;
}

/// A product for problems that give each multiprocessor a Huge tile, or a
/// quarter of a Large one, and that fill three quarters of each side.
Candidate TileEnumerator::largeProduct(const Dimension &Cross,
                                       ProblemClass Class) const {
  const bool IsHuge = Class == ProblemClass::Huge;
  KernelConfig Config = product(Cross, IsHuge ? 128 : 64);
  const Axis &X = Config.Tile[0], &Y = Config.Tile[1];
  Expr Preferred = fillsMachine(X.size() * Y.size() / (IsHuge ? 1 : 4));
  for (const Axis &Along : {X, Y})
    Preferred =
        Preferred && lessEqual(Along.size() * 3 / 4, lengthOf(Along.Dim));
  Config.StripMinesInnerLoops = LongLoops.size() > 1;
  if (Config.StripMinesInnerLoops)
    Preferred = Preferred && lessEqual(Config.StripSize,
                                       iterationsOf(Facts.Here.only({Heaviest}),
                                                    {LongLoops.back()}));
  return {"product", Class, Config, Preferred};
}

/// Several products in a block, each too small to occupy one.
KernelConfig TileEnumerator::batchedProduct(const Dimension &Cross) const {
  constexpr int64_t Side = 4;
  auto ThreadsAlong = [&](const Dimension *Dim) {
    return std::max<int64_t>(powerOfTwoCeil(Extents.at(Dim)) / Side, 1);
  };
  KernelConfig Result =
      spread(&Cross, {ThreadsAlong(Band.front()), ThreadsAlong(&Cross)},
             Tune.BlockThreads / 4);
  for (Axis *Along : {&Result.Tile[0], &Result.Tile[1]}) {
    Along->Unroll = Side;
    Along->Vector = Facts.vectorWidth(streamedOperands(Facts), *Along->Dim);
  }
  return fit(Result);
}

std::vector<Candidate> TileEnumerator::products(const Dimension &Cross) const {
  if (Band.size() > 2 && std::max(Extents.at(Band.front()),
                                  Extents.at(&Cross)) <= Tune.BatchedSide)
    return {{"batched", ProblemClass::Large, batchedProduct(Cross)},
            {"batched", ProblemClass::Any, batchedProduct(Cross)}};
  std::vector<Candidate> Result{
      largeProduct(Cross, ProblemClass::Large),
      {"product", ProblemClass::Any, product(Cross, 32)}};
  if (MaxUnroll >= 32)
    Result.push_back(largeProduct(Cross, ProblemClass::Huge));
  return Result;
}

/// A dimension along which a reference is contiguous that adjacent threads
/// would scatter.
const Dimension *TileEnumerator::findTransposedAxis() const {
  for (const Access *Use : Uses)
    for (const Dimension *Dim : Band)
      if (Use->changesRow(*Band.front()) && Use->isContiguous(*Dim))
        return Dim;
  return nullptr;
}

KernelConfig TileEnumerator::transposed(const Dimension &Second) const {
  KernelConfig Result = spread(&Second, {WarpSize, 8}, Tune.BlockThreads);
  Result.Tile[1].Unroll = 4;
  Result.Tile[1].Vector = Facts.vectorWidth(Uses, Second);
  return fit(Result);
}

/// The outermost dimension along which two reads of one array are neighbours,
/// so that a thread that marches along it reuses what it has loaded.
const Dimension *TileEnumerator::findMarchingAxis() const {
  auto Overlaps = [&](const Access *A, const Dimension &Dim) {
    for (size_t D = 0; D < A->Subscripts.size(); ++D) {
      const Polynomial &Own = A->Subscripts[D];
      if (Own.slope(Dim.Name).value_or(0) == 0)
        continue;
      for (const Dimension *Loop : dimensionsOf(Body, A->Id.Statement))
        if (Own.slope(Loop->Name) != 0)
          return true;
      for (const Access *B : Uses)
        if (B->Source == A->Source && !B->Ref->IsView &&
            B->Subscripts[D].terms() == Own.terms() &&
            B->Subscripts[D].constant() != Own.constant())
          return true;
    }
    return false;
  };
  for (size_t D = Band.size(); D-- > 1;)
    for (const Access *Use : Uses)
      if (!Facts.Groups.mayBeWritten(*Use) && Overlaps(Use, *Band[D]))
        return Band[D];
  return nullptr;
}

/// A vector of iterations for each thread, and a few rows of them for a
/// stencil.
KernelConfig TileEnumerator::vector() const {
  const Dimension *Marching = findMarchingAxis();
  KernelConfig Result =
      spread(nullptr, {WarpSize},
             Tune.BlockThreads / (Marching && Band.size() == 2 ? 2 : 1));
  Axis &X = Result.Tile.front();
  X.Unroll = X.Vector = Facts.vectorWidth(Uses, *X.Dim);
  // A reduction has few blocks, so each thread keeps two vectors in flight.
  if (Band.size() == 1 && X.Vector > 1 &&
      Facts.Tree.Type == Nest::Kind::Reduction)
    X.Unroll *= 2;
  for (Axis &Along : Result.Tile)
    if (Along.Dim == Marching)
      Along.Unroll = Along.Vector = Tune.MarchSteps;
  return fit(Result);
}

std::vector<Candidate> TileEnumerator::run() const {
  using enum ProblemClass;
  const int64_t Threads = Tune.BlockThreads;
  const Expr IsLarge = fillsMachine(Threads);
  std::vector<Candidate> All;
  // The smallest register tile is 2×2.
  if (const Dimension *Cross = findProductAxis(Facts, *Band.front());
      Cross && MaxUnroll >= 4)
    All = products(*Cross);
  if (mayHaveShortRows())
    All.push_back(
        {"plain", ShortRows, fit(spread(nullptr, {8, 8}, Threads)),
         lessEqual(lengthOf(Band.front()), Tune.ShortRow) && IsLarge});

  // A long loop gives each thread loads enough to overlap, and no footprint of
  // constant size to transpose. Along one axis, small blocks spread a few such
  // iterations over more multiprocessors.
  if (!LongLoops.empty()) {
    const bool IsLine = Band.size() == 1;
    // Strips of a very short row would be nearly empty.
    if (IsLine && Facts.Tree.Type == Nest::Kind::Reduction &&
        Body.Type == Nest::Kind::Parallel) {
      KernelConfig Config = plain(Threads);
      Config.StripSize = 0;
      All.push_back(
          {"plain", ShortRows, Config,
           lessEqual(iterationsOf(Facts.Here, bandOf(Body)), Tune.ShortRow)});
    }
    All.push_back(
        {"plain", Large, plain(IsLine ? Threads / 2 : Threads), IsLarge});
    All.push_back({"plain", Any, plain(IsLine ? WarpSize : Threads)});
    return All;
  }
  if (const Dimension *Second = findTransposedAxis()) {
    All.push_back({"transposed", Large, transposed(*Second), IsLarge});
    All.push_back({"transposed", Any, transposed(*Second)});
  }
  // Without unrolling it still has 32-bit indices, which pays in a plane.
  if (KernelConfig Config = vector();
      unrollOf(Config.Tile) > 1 ||
      (Band.size() > 1 && Extents.at(Band[0]) > 1 && Extents.at(Band[1]) > 1))
    All.push_back({"vector", Large, Config,
                   fillsMachine(Threads * unrollOf(Config.Tile))});
  All.push_back({"plain", Any, plain(Threads)});
  return All;
}

std::vector<Candidate> tileCandidates(const KernelFacts &Facts,
                                      std::optional<int64_t> Registers) {
  return TileEnumerator(Facts, Registers).run();
}

} // namespace accel::gpu
