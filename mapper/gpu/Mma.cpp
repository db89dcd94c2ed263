// Sums of double-precision products on the matrix instructions.

#include "gpu/Mma.h"

#include "gpu/Points.h"

#include <algorithm>

namespace accel::gpu {

using namespace plan;

bool suitsMma(const Draft &Kernel, const Nest &Tree) {
  unsigned S = heaviestStatement(Kernel.Model, Tree);
  const Statement &Heaviest = Kernel.Model.Statements[S];
  if (!Kernel.Machine.HasDoubleMma || !Heaviest.Factors ||
      !Heaviest.Factors->Fused ||
      Heaviest.References[Heaviest.Factors->Sum].Type != ScalarType::F64)
    return false;
  if (Tree.Type == Nest::Kind::Reduction &&
      Tree.child().Type == Nest::Kind::Leaf)
    return Tree.Statements.size() == 1;
  return std::ranges::any_of(Tree.Children, [&](const Nest &Child) {
    return std::ranges::count(Child.Statements, S) && suitsMma(Kernel, Child);
  });
}

std::optional<Block> multiplyByWarps(const Draft &Kernel, const Axes &Tile,
                                     const Axis &Strip, const Block &Work) {
  const auto *Instance =
      Work.size() == 1 ? std::get_if<Call>(&Work[0]) : nullptr;
  if (!Instance || Strip.Points % MmaDepth != 0)
    return std::nullopt;
  const Axis &Columns = Tile[0], &Rows = Tile[1];
  const Product &Factors =
      *std::ranges::find(Kernel.Model.Statements, Instance->Statement,
                         &Statement::Name)
           ->Factors;
  Mma Form{Instance->References[Factors.Sum],
           Instance->References[Factors.Left],
           Instance->References[Factors.Right]};
  if (mentions(Form.Left.Offset, {Columns.Dim->Name}))
    std::swap(Form.Left, Form.Right);
  if (mentions(Form.Left.Offset, {Columns.Dim->Name}) ||
      mentions(Form.Right.Offset, {Rows.Dim->Name}) ||
      Kernel.spaceOf(Form.Left.Buffer) != Memory::Shared ||
      Kernel.spaceOf(Form.Right.Buffer) != Memory::Shared ||
      Kernel.spaceOf(Form.Sum.Buffer) != Memory::Private ||
      normalize(Form.Sum.Offset) != sizeof(double) * Expr::variable(PointIndex))
    return std::nullopt;

  // A thread's lane in a row picks the depth of both its operands, and its row
  // picks the column of the right one.
  Block Code;
  for (int64_t Depth = 0; Depth < Strip.Points; Depth += MmaDepth)
    for (int64_t Point = 0; Point < pointsOf(Tile); Point += MmaColumnRun) {
      Bindings Values = bindPoint(Tile, Point);
      Values[Strip.Dim->Name] = Strip.origin() + Columns.Lane + Depth;
      Expr &Column = Values[Columns.Dim->Name];
      Column = Column - Columns.Lane * MmaColumnRun + Rows.Lane;
      append(Code, substitute({Form}, Values));
    }
  return Code;
}

} // namespace accel::gpu
