// Loop versioning for strides that are usually 1.
//
//   for (i) y[i * incy] += x[i * incx];
//     =>  if (incx == 1 && incy == 1) for (i) y[i] += x[i]; else as before
//
// The front end gives such a vector a row for each element. Under the test both
// versions compute the same addresses, so they have the same dependences.

#ifndef ACCEL_MAPPER_HOST_UNITSTRIDES_H
#define ACCEL_MAPPER_HOST_UNITSTRIDES_H

#include "accel/mapper/Region.h"

namespace accel {

struct RegionVersion {
  Region Model;
  /// Where it is the same as the original.
  Expr Holds = 1;
};

/// \p Model with its strided vectors made contiguous, if it has any.
std::optional<RegionVersion> withUnitStrides(const Region &Model);

} // namespace accel

#endif
