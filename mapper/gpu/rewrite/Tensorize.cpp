// Replaces a sum of products by matrix instructions.
//
//   call S(c[u], a[i][k], b[k][j])   =>   mma c += a[i0][k0] * b[k0][j0]
//                                         mma c += a[i0][k0 + 16] * ...
//
// One Mma does several steps of k for all iterations of a warp, whose first is
// (i0, j0). Each thread loads parts of the factors on behalf of the others. So
// the factors must be in shared memory, the sums in adjacent registers, and the
// tile full. The instruction reorders the sum, which the caller must allow.
// choose/Tiles.cpp decides whether to use it.

#include "gpu/MatrixInstructions.h"
#include "gpu/rewrite/Rewrites.h"

#include <numeric>

namespace accel::gpu {

using namespace plan;

/// The factor at \p Element, if it is linear in \p Line and \p Depth and does
/// not depend on \p Other.
static std::optional<Matrix> asMatrix(const Address &Element, ScalarType Type,
                                      const Axis &Line, const Axis &Depth,
                                      const Axis &Other) {
  const Polynomial Offset(Element.Offset);
  const std::optional<int64_t> Across = Offset.slope(Line.Dim->Name),
                               Along = Offset.slope(Depth.Dim->Name);
  if (!Across || !Along || Offset.slope(Other.Dim->Name) != 0)
    return std::nullopt;
  return Matrix{Element, Type, *Across, *Along};
}

/// The part of \p Whole that starts where the counters have \p Values.
static Matrix startingAt(Matrix Whole, const Bindings &Values,
                         int64_t BufferAlignment) {
  const Polynomial Offset(substitute(Whole.First.Offset, Values));
  Whole.First.Offset = Offset.expr();
  Whole.Alignment = std::gcd(BufferAlignment, Offset.constant());
  for (const auto &[Atoms, Coefficient] : Offset.terms())
    Whole.Alignment = std::gcd(Whole.Alignment, Coefficient);
  return Whole;
}

std::optional<Block> tensorize(const Block &Step, const Region &Model,
                               const Target &Machine,
                               const BufferTable &Buffers, const Axes &Tile,
                               const Axis &Strip) {
  const auto *Instance =
      Step.size() == 1 ? std::get_if<Call>(&Step[0]) : nullptr;
  if (!Instance)
    return std::nullopt;
  const Axis &Columns = Tile[0], &Rows = Tile[1];
  const Statement &Stmt = statementNamed(Model, Instance->Statement);
  const std::optional<MatrixInstruction> Form = findMatrixInstruction(
      Machine, Stmt, MmaRowLanes * Rows.Unroll, Strip.Unroll);
  if (!Form)
    return std::nullopt;

  const Product &Factors = Stmt.Factors.value();
  auto FactorAlong = [&](const Axis &Line,
                         const Axis &Other) -> std::optional<Matrix> {
    for (unsigned Index : {Factors.Left, Factors.Right})
      if (const Address &Element = Instance->References[Index];
          mentions(Element.Offset, {Line.Dim->Name}) &&
          Buffers.spaceOf(Element.Buffer) == Memory::Shared)
        return asMatrix(Element, Stmt.References[Index].Type, Line, Strip,
                        Other);
    return std::nullopt;
  };
  const std::optional<Matrix> Left = FactorAlong(Rows, Columns),
                              Right = FactorAlong(Columns, Rows);
  const Address &Sum = Instance->References[Factors.Sum];
  const int64_t SumBytes = Stmt.References[Factors.Sum].Bytes;
  if (!Left || !Right || Buffers.spaceOf(Sum.Buffer) != Memory::Private ||
      normalize(Sum.Offset) != SumBytes * variable(UnrollIndex))
    return std::nullopt;

  Axes FirstLane = Tile;
  FirstLane[0].Lane = FirstLane[1].Lane = 0;
  Block Code;
  for (int64_t Depth = 0; Depth < Strip.Unroll; Depth += Form->Depth)
    for (int64_t Index = 0; Index < unrollOf(Tile);
         Index += Rows.Unroll * Columns.Unroll) {
      Bindings Values = bindIteration(FirstLane, Index);
      Values[Strip.Dim->Name] = Strip.origin() + Depth;
      // Shared buffers are aligned for the widest load.
      Code.emplace_back(Mma{*Form,
                            MmaRowLanes * Rows.Unroll,
                            MmaColumnLanes * Columns.Unroll,
                            {Sum.Buffer, SumBytes * Index},
                            startingAt(*Left, Values, Machine.VectorBytes),
                            startingAt(*Right, Values, Machine.VectorBytes)});
    }
  return Code;
}

} // namespace accel::gpu
