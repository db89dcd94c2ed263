// Searching and rebuilding parts of the schedule.

#include "gpu/Trees.h"

#include <algorithm>

namespace accel::gpu {

bool isSpread(const Nest &Tree) {
  return Tree.Type == Nest::Kind::Parallel ||
         Tree.Type == Nest::Kind::Reduction;
}

bool anyNode(const Nest &Tree, const NodeTest &Test) {
  return Test(Tree) ||
         std::ranges::any_of(Tree.Children, [&](const Nest &Child) {
           return anyNode(Child, Test);
         });
}

const Nest *findAround(const Nest &Tree, unsigned Statement,
                       const NodeTest &Test) {
  if (std::ranges::count(Tree.Statements, Statement) == 0)
    return nullptr;
  if (Test(Tree))
    return &Tree;
  for (const Nest &Child : Tree.Children)
    if (const Nest *Found = findAround(Child, Statement, Test))
      return Found;
  return nullptr;
}

Nest sequenceOf(std::vector<Nest> Children) {
  Nest Result{.Type = Nest::Kind::Sequence, .Children = std::move(Children)};
  for (const Nest &Child : Result.Children)
    std::ranges::copy(Child.Statements, std::back_inserter(Result.Statements));
  return Result;
}

Nest asSingleLoops(const Nest &Tree) {
  if (Tree.Type == Nest::Kind::Tiled)
    return asSingleLoops(Tree.child());
  Nest Result{Tree.Type, Tree.Statements, {}, {}, Tree.Reduced};
  for (const Nest &Child : Tree.Children)
    Result.Children.push_back(asSingleLoops(Child));
  if (!Tree.Band.empty())
    Result.Band = {Tree.Band.back()};
  for (size_t D = Tree.Band.size(); D-- > 1;)
    Result = {Tree.Type, Tree.Statements, {Tree.Band[D - 1]}, {Result}};
  return Result;
}

} // namespace accel::gpu
