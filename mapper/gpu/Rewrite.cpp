// Substituting into and unrolling the code of a kernel.

#include "gpu/Rewrite.h"

#include "analysis/Scope.h"

#include <algorithm>

namespace accel::gpu {

using namespace plan;

/// The nodes of \p Each with all its constant loops written out.
static double unrolledSize(Node &Each) {
  std::vector<Block *> Blocks = blocksOf(Each);
  double Size = Blocks.empty();
  for (Block *Inner : Blocks)
    for (Node &Child : *Inner)
      Size += unrolledSize(Child);
  auto *Loop = std::get_if<For>(&Each);
  return Size * static_cast<double>(Loop ? tripCount(*Loop).value_or(1) : 1);
}

static Block unrollLoops(Block Code, int64_t Limit,
                         const std::function<bool(For &)> &Wanted) {
  Block Result;
  for (Node &Each : Code) {
    auto *Loop = std::get_if<For>(&Each);
    std::optional<int64_t> Trips = Loop ? tripCount(*Loop) : std::nullopt;
    if (Trips && unrolledSize(Each) <= static_cast<double>(Limit) &&
        Wanted(*Loop)) {
      for (int64_t Trip = 0; Trip < *Trips; ++Trip)
        append(Result,
               unrollLoops(
                   substitute(Loop->Body, {{Loop->Variable,
                                            Loop->Begin + Trip * Loop->Step}}),
                   Limit / *Trips, Wanted));
      continue;
    }
    for (Block *Inner : blocksOf(Each))
      *Inner = unrollLoops(std::move(*Inner), Limit, Wanted);
    Result.push_back(std::move(Each));
  }
  return Result;
}

/// Roughly the instructions that \p Code compiles to.
static int64_t codeSize(const Block &Code, const Region &Model) {
  int64_t Size = 0;
  walk(Code, [&](const Node &Any) {
    const auto *Instance = std::get_if<Call>(&Any);
    Size += Instance ? std::ranges::find(Model.Statements, Instance->Statement,
                                         &Statement::Name)
                           ->Cost
                     : 1;
  });
  return Size;
}

Block unroll(Block Code, const Region &Model, UnrollLimits Most,
             const std::function<bool(For &)> &Wanted) {
  const int64_t MostSize = codeSize(Code, Model) + Most.Growth;
  for (int64_t Limit = Most.NodesPerLoop; Limit > 0; Limit /= 2)
    if (Block Unrolled = unrollLoops(Code, Limit, Wanted);
        codeSize(Unrolled, Model) <= MostSize)
      return Unrolled;
  return Code;
}

} // namespace accel::gpu
