// What both mappers read off a reference that is an update.

#include "analysis/Reductions.h"

namespace accel {

std::optional<ReferenceId> positionOf(const Region &Model, ReferenceId Id) {
  if (std::optional<unsigned> Index = lookUp(Model, Id).Reduction->Position)
    return ReferenceId{Id.Statement, *Index};
  return std::nullopt;
}

plan::Reducer reducerOf(const Region &Model, ReferenceId Id) {
  const Reference &Ref = lookUp(Model, Id);
  plan::Reducer Result{Ref.Reduction->Op, Ref.Type};
  if (std::optional<ReferenceId> Position = positionOf(Model, Id))
    Result.PositionType = lookUp(Model, *Position).Type;
  return Result;
}

} // namespace accel
