// Counting and naming the elements of a box.

#include "analysis/Elements.h"

#include <algorithm>
#include <numeric>

namespace accel {

Expr volume(const std::vector<Expr> &Sizes) {
  return std::accumulate(Sizes.begin(), Sizes.end(), Expr(1),
                         std::multiplies());
}

std::vector<Expr> delinearize(Expr Index, const std::vector<Expr> &Sizes) {
  std::vector<Expr> Result(Sizes.size());
  for (size_t D = Sizes.size(); D-- > 0;) {
    bool Outermost = volume({Sizes.begin(), Sizes.begin() + D}).is(1);
    Result[D] = Outermost && !Sizes[D].is(1) ? Index : Index % Sizes[D];
    Index = Index / Sizes[D];
  }
  return Result;
}

std::vector<Expr> elementAt(const Storage &Box, const Expr &Index) {
  std::vector<Expr> Result = delinearize(Index, Box.Sizes);
  for (size_t D = 0; D < Result.size(); ++D)
    Result[D] = Box.Origin[D] + Result[D];
  return Result;
}

bool isOneElement(const Storage &Box) {
  return std::ranges::all_of(Box.Sizes,
                             [](const Expr &Size) { return Size.is(1); });
}

static std::string elementIndex(size_t Dimension) {
  return "_element" + std::to_string(Dimension);
}

plan::Block loopOverElements(const Storage &Box, plan::Block Body) {
  for (size_t D = Box.Sizes.size(); D-- > 0;)
    if (!Box.Sizes[D].is(1))
      Body = {plan::For{elementIndex(D), 0, Box.Sizes[D], 1,
                        plan::For::Hint::Plain, std::move(Body)}};
  return Body;
}

std::vector<Expr> elementIn(const Storage &Box) {
  std::vector<Expr> Element = Box.Origin;
  for (size_t D = 0; D < Element.size(); ++D)
    if (!Box.Sizes[D].is(1))
      Element[D] = Element[D] + Expr::variable(elementIndex(D));
  return Element;
}

std::vector<Expr> onlyElement(const isl::set &Footprint) {
  std::vector<Expr> Result;
  if (Footprint.tuple_dim() == 0)
    return Result;
  isl::pw_multi_aff Element = Footprint.as_pw_multi_aff().coalesce();
  for (int D = 0; D < static_cast<int>(Footprint.tuple_dim()); ++D)
    Result.push_back(toExpr(Element.at(D)));
  return Result;
}

} // namespace accel
