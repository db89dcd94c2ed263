// Replaces a sum of double-precision products by matrix instructions.
//
//   call S(c[u], a[i][k], b[k][j])   =>   mma c[0] += a[i][k'] * b[k'][j']
//                                         mma c[2] += ...
//
// One `mma` does four steps of k for two of each thread's iterations, and each
// thread supplies one element of each operand on behalf of the warp. So the
// operands must be in shared memory, the sums in adjacent registers, and the
// tile full. The instruction reorders and fuses, which the caller must allow.
// choose/Tiles.cpp decides whether to use it.

#include "gpu/rewrite/Rewrites.h"

namespace accel::gpu {

using namespace plan;

std::optional<Block> tensorize(const Block &Step, const Region &Model,
                               const BufferTable &Buffers, const Axes &Tile,
                               const Axis &Strip) {
  const auto *Instance =
      Step.size() == 1 ? std::get_if<Call>(&Step[0]) : nullptr;
  if (!Instance || Strip.Unroll % MmaDepth != 0)
    return std::nullopt;
  const Axis &Columns = Tile[0], &Rows = Tile[1];
  const Product &Factors =
      statementNamed(Model, Instance->Statement).Factors.value();
  Mma Form{Instance->References[Factors.Sum],
           Instance->References[Factors.Left],
           Instance->References[Factors.Right]};
  if (mentions(Form.Left.Offset, {Columns.Dim->Name}))
    std::swap(Form.Left, Form.Right);
  if (mentions(Form.Left.Offset, {Columns.Dim->Name}) ||
      mentions(Form.Right.Offset, {Rows.Dim->Name}) ||
      Buffers.spaceOf(Form.Left.Buffer) != Memory::Shared ||
      Buffers.spaceOf(Form.Right.Buffer) != Memory::Shared ||
      Buffers.spaceOf(Form.Sum.Buffer) != Memory::Private ||
      normalize(Form.Sum.Offset) != sizeof(double) * variable(UnrollIndex))
    return std::nullopt;

  // A thread's lane in a row picks the depth of both its operands, and its row
  // picks the column of the right one.
  Block Code;
  for (int64_t Depth = 0; Depth < Strip.Unroll; Depth += MmaDepth)
    for (int64_t Index = 0; Index < unrollOf(Tile); Index += MmaColumnVector) {
      Bindings Values = bindIteration(Tile, Index);
      Values[Strip.Dim->Name] = Strip.origin() + Columns.Lane + Depth;
      Expr &Column = Values[Columns.Dim->Name];
      Column = Column - Columns.Lane * MmaColumnVector + Rows.Lane;
      append(Code, substitute({Form}, Values));
    }
  return Code;
}

} // namespace accel::gpu
