// Finds the arrays of which a region uses one column, at a run-time stride.

#include "host/UnitStrides.h"

#include "ir/Nest.h"
#include "support/Isl.h"

namespace accel {

static bool isStridedVector(const Region &Model, unsigned Index) {
  const Array &Of = Model.Arrays[Index];
  if (Of.isLocal() || Of.rank() < 2 || Of.Strides[Of.rank() - 2].constant())
    return false;
  std::optional<isl::set> Columns;
  for (ReferenceId Id : referencesOf(Model, allStatements(Model), Index)) {
    const Reference &Ref = lookUp(Model, Id);
    const isl::set Own = projectOnto(Ref.Access.range(), Of.rank() - 1);
    Columns = Columns ? Columns->unite(Own) : Own;
    if (Ref.IsView || !Columns->is_singleton())
      return false;
  }
  return Columns.has_value();
}

std::optional<RegionVersion> withUnitStrides(const Region &Model) {
  std::optional<RegionVersion> Result;
  for (unsigned A = 0; A < Model.Arrays.size(); ++A) {
    if (!isStridedVector(Model, A))
      continue;
    if (!Result)
      Result = {Model};
    RegionVersion &Version = *Result;
    Array &Vector = Version.Model.Arrays[A];
    Expr &Stride = Vector.Strides[Vector.rank() - 2];
    Version.Holds = Version.Holds && equal(Stride, Vector.ElementBytes);
    Stride = Vector.ElementBytes;
  }
  return Result;
}

} // namespace accel
