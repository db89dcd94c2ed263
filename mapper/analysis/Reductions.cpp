// The reductions that a band carries.

#include "analysis/Reductions.h"

namespace accel {

std::vector<Reduction> reductionsOf(const Region &Model, const Nest &Tree) {
  std::vector<Reduction> Result;
  for (unsigned Array : Tree.Reduced) {
    auto Updates = referencesOf(Model, Tree.Statements, Array);
    const Reference &First = lookUp(Model, Updates.front());
    if (!First.Reduction)
      continue;
    Reduction Found{Array, Updates, {}, {First.Reduction->Op, First.Type}};
    if (std::optional<unsigned> Index = First.Reduction->Position) {
      Found.Position = {Updates.front().Statement, *Index};
      Found.How.PositionType = lookUp(Model, *Found.Position).Type;
    }
    Result.push_back(std::move(Found));
  }
  return Result;
}

} // namespace accel
