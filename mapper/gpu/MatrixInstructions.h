// Which of a GPU's matrix instructions can compute a statement.

#ifndef ACCEL_MAPPER_GPU_MATRIXINSTRUCTIONS_H
#define ACCEL_MAPPER_GPU_MATRIXINSTRUCTIONS_H

#include "accel/mapper/Target.h"

namespace accel::gpu {

/// The type of \p Stmt's factors, as MatrixInstruction names it. It is Opaque
/// unless an `mma` computes each product as precisely as the statement does.
ScalarType factorTypeOf(const Statement &Stmt);

/// The best instruction for \p Stmt whose sides divide \p Rows and \p Depth.
/// Any side divides 0.
std::optional<MatrixInstruction> findMatrixInstruction(const Target &Machine,
                                                       const Statement &Stmt,
                                                       int64_t Rows = 0,
                                                       int64_t Depth = 0);

} // namespace accel::gpu

#endif
