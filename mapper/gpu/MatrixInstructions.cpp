// Which of a GPU's matrix instructions can compute a statement.
//
// An `mma` adds each product without rounding it. A product of two bytes or two
// halves needs no rounding in 32 bits, so that changes nothing. For doubles the
// original code must be one that may fuse. Floats have no instruction, since
// `tf32` would drop bits of the factors.

#include "gpu/MatrixInstructions.h"

namespace accel::gpu {

ScalarType factorTypeOf(const Statement &Stmt) {
  using enum ScalarType;
  if (!Stmt.Factors)
    return Opaque;
  auto TypeOf = [&](unsigned Reference) {
    const ScalarType Type = Stmt.References[Reference].Type;
    return Type == U8 ? I8 : Type == U32 ? I32 : Type;
  };
  const ScalarType Sum = TypeOf(Stmt.Factors->Sum),
                   Factor = TypeOf(Stmt.Factors->Left);
  const bool IsPrecise = (Sum == I32 && Factor == I8) ||
                         (Sum == F32 && (Factor == F16 || Factor == BF16)) ||
                         (Sum == F64 && Factor == F64 && Stmt.Factors->Fused);
  return IsPrecise && TypeOf(Stmt.Factors->Right) == Factor ? Factor : Opaque;
}

std::optional<MatrixInstruction> findMatrixInstruction(const Target &Machine,
                                                       const Statement &Stmt,
                                                       int64_t Rows,
                                                       int64_t Depth) {
  const ScalarType Factors = factorTypeOf(Stmt);
  for (const MatrixInstruction &Form : Machine.MatrixInstructions)
    if (Form.Factors == Factors && Rows % Form.Rows == 0 &&
        Depth % Form.Depth == 0)
      return Form;
  return std::nullopt;
}

} // namespace accel::gpu
