// Joins accesses to neighbouring bytes into wide ones.

#ifndef ACCEL_MAPPER_GPU_VECTORIZE_H
#define ACCEL_MAPPER_GPU_VECTORIZE_H

#include "gpu/Draft.h"

namespace accel::gpu {

/// What must be true at run time of the global addresses that wide accesses
/// use.
class AlignmentTest {
public:
  explicit AlignmentTest(const Draft &Kernel);

  /// Asks that \p Place be a multiple of \p Bytes for all values of the loops'
  /// variables. Fails if no values of the region's parameters make that so.
  bool require(const plan::Address &Place, int64_t Bytes);
  Expr condition() const;

private:
  const Draft &Kernel;
  NameSet Parameters;
  /// By their text.
  std::map<std::string, Expr> Conditions;
};

/// In each straight run of \p Code, reads each aligned group of neighbouring
/// elements once, into a private fragment. With \p Stores, the code only copies
/// values to distinct elements, and those are joined instead.
plan::Block vectorize(Draft &Kernel, plan::Block Code, AlignmentTest &Aligned,
                      bool Stores = false);

} // namespace accel::gpu

#endif
