// How a kernel's iterations go to blocks, warps and threads.

#include "gpu/Config.h"

#include <fmt/core.h>

namespace accel::gpu {

int64_t unrollOf(const Axes &Tile) {
  int64_t Result = 1;
  for (const Axis &Along : Tile)
    Result *= Along.Unroll;
  return Result;
}

Bindings bindIteration(const Axes &Tile, int64_t Index) {
  Bindings Result{{UnrollIndex, Index}};
  for (const Axis &Along : Tile) {
    const int64_t Own = Index % Along.Unroll, Vector = Along.Vector;
    const int64_t Lanes = Along.WarpLanes ? Along.WarpLanes : Along.Threads;
    Result[Along.Dim->Name] =
        Along.origin() + Along.Warp * (Lanes * Along.Unroll) +
        Along.Lane * Vector + (Own / Vector * Lanes * Vector + Own % Vector);
    Index /= Along.Unroll;
  }
  return Result;
}

Axes axesInWarp(const Axes &Tile) {
  Axes Result;
  int64_t Threads = 1;
  for (const Axis &Along : Tile) {
    if (Threads < WarpSize && Along.Threads > 1)
      Result.push_back(Along);
    Threads *= Along.WarpLanes ? Along.WarpLanes : Along.Threads;
  }
  return Result;
}

std::string describe(const Axes &Tile) {
  std::string Loops, Sizes;
  for (size_t D = Tile.size(); D-- > 0;) {
    Loops += Tile[D].Dim->Spelling + (D ? ", " : "");
    Sizes += std::to_string(Tile[D].size() * Tile[D].Repeats) + (D ? "×" : "");
  }
  return Loops + " in tiles of " + Sizes;
}

Scope withinGrid(const Scope &Outer, const Axes &Tile) {
  Scope Result = Outer;
  for (const Axis &Along : Tile) {
    const Expr Begin = Outer.range(*Along.Dim).Begin;
    if (auto First =
            (floorDiv(Begin, Along.Alignment) * Along.Alignment).constant())
      for (isl::pw_aff Value : {Along.side(Outer.ctx()).Origin,
                                parameter(Outer.ctx(), Along.Dim->Name)})
        Result = Result.assuming(Value.ge_set(constant(Outer.ctx(), *First)));
  }
  return Result;
}

Scope withinTile(Scope Outer, const Axes &Tile) {
  for (const Axis &Along : Tile) {
    const auto [Dim, Low, Size] = Along.side(Outer.ctx());
    for (const Dimension *Bounded : {Dim, Along.Other})
      if (Bounded)
        Outer = Outer.within(*Bounded, Low, Low.add_constant(Size - 1));
  }
  return Outer;
}

Scope atIteration(const Scope &Outer, const Axes &Tile) {
  Scope Result = withinGrid(Outer, Tile);
  for (const Axis &Along : Tile)
    Result = Result.at(*Along.Dim);
  return Result;
}

Expr KernelConfig::rank() const {
  Expr Result;
  for (size_t D = Threads.size(); D-- > 0;)
    if (Threads[D] > 1)
      Result = Result * Threads[D] + variable(plan::ThreadIndex[D]);
  return Result;
}

void KernelConfig::assignThreads() {
  // A thread's number is in a mixed radix. The least significant digits are its
  // lanes along each axis, and the others its warps.
  std::vector<Expr> Sizes;
  std::vector<Expr *> Digits;
  auto Add = [&](Expr &Digit, int64_t Size) {
    Digit = 0;
    if (Size > 1) {
      Sizes.insert(Sizes.begin(), Size);
      Digits.insert(Digits.begin(), &Digit);
    }
  };
  for (Axis &Along : Tile)
    Add(Along.Lane, Along.WarpLanes ? Along.WarpLanes : Along.Threads);
  for (Axis &Along : Tile)
    Add(Along.Warp, Along.WarpLanes ? Along.Threads / Along.WarpLanes : 1);

  // The hardware gives three digits for free, if the last is small.
  constexpr int64_t MaxDepth = 64;
  const size_t Count = Sizes.size();
  const bool IsFlat = any_of(Tile, &Axis::WarpLanes) || Count > 3 ||
                      (Count == 3 && *Sizes.front().constant() > MaxDepth);
  Threads = {IsFlat ? *volume(Sizes).constant() : 1, 1, 1};
  const std::vector<Expr> Values = delinearize(rank(), Sizes);
  for (size_t D = 0; D < Count; ++D) {
    *Digits[D] =
        IsFlat ? Values[D] : variable(plan::ThreadIndex[Count - 1 - D]);
    if (!IsFlat)
      Threads[Count - 1 - D] = *Sizes[D].constant();
  }
}

std::string KernelConfig::describe(const Nest &Tree) const {
  if (Tile.empty())
    return Type == Kind::Tiles
               ? "one thread, since no loop is parallel"
               : fmt::format(
                     "all of the loop over {} in one block of {} threads",
                     Tree.Band.front().Spelling, threads());
  std::string Text = gpu::describe(Tile);
  if (Type == Kind::Wavefront)
    return Text + ", which run by diagonals" +
           (Marching ? ", each on one warp" : "");
  if (Type == Kind::Panel)
    return fmt::format("{}, each through a block of {} on {} threads", Text,
                       Tile.front().Other ? "steps" : "pivots", threads());
  if (Type == Kind::Teams)
    return fmt::format("{}; {} threads share each iteration's inner loops",
                       Text, Members.Size);
  Text += fmt::format(", on {} threads", threads());
  if (unrollOf(Tile) > 1)
    Text +=
        fmt::format(" that each run {} iterations together", unrollOf(Tile));
  if (ExceedsRegisters)
    Text += "; no register tile, since it would pass the budget";
  return Text;
}

} // namespace accel::gpu
