// Array contraction: takes back an expansion that frees no loop.
//
//   for (t) { double f[n]; for (j) f[t][j] = u[j]; for (j) u[j] += f[t][j+1]; }
//     =>  the same with f[j]
//
// The steps depend on each other through u, so they gain nothing from a row
// each. Tiles that span many steps would keep all those rows at once.
//
// It is legal because no value of a local crosses an iteration of the loops
// that start a fresh copy, and the dependences are found afterwards.

#include "analysis/Dependences.h"
#include "support/Isl.h"
#include "transform/Transforms.h"

#include <isl/map.h>

namespace accel {

/// A smaller local is better off expanded, where it can stay in registers.
static constexpr int64_t LeastElements = 1024;

/// Whether one iteration's copy of \p Local may have that many.
static bool isLarge(const Region &Model, unsigned Local) {
  const Array &Of = Model.Arrays[Local];
  return any_of(referencesOf(Model, allStatements(Model), Local),
                [&](ReferenceId Id) {
                  const isl::set Used = lookUp(Model, Id).Access.range();
                  int64_t Elements = 1;
                  for (unsigned D = Of.FreshDepth;
                       D < Of.rank() && Elements < LeastElements; ++D) {
                    const auto Side = coveringWindow(projectOnto(Used, D));
                    Elements *= Side ? std::min(Side->Size, LeastElements)
                                     : LeastElements;
                  }
                  return Elements >= LeastElements;
                });
}

/// Whether the outermost loop around the uses of \p Local plainly carries no
/// dependence between them: it is `independent`, and each array that they write
/// is one that the clause speaks for, or is fresh in each iteration.
static bool isInIndependentLoop(const Region &Model, unsigned Local) {
  auto IsHarmless = [&](const Reference &Ref) {
    const Array &Of = Model.Arrays[Ref.Array];
    return !Ref.Writes || Of.FreshDepth > 0 ||
           (!Of.isLocal() && Of.rank() > 0 &&
            !(Ref.Reduction && Ref.Reduction->Reorderable));
  };
  return all_of(Model.Statements, [&](const Statement &Stmt) {
    return !has(Stmt.References, Local, &Reference::Array) ||
           (Model.Loops[Stmt.Loops.front()].Independent &&
            all_of(Stmt.References, IsHarmless));
  });
}

/// Whether the outermost loop carries a dependence between the statements that
/// use \p Local.
static bool isInSerialLoop(const Region &Model, const Dependences &All,
                           unsigned Local) {
  auto Uses = [&](unsigned S) {
    return has(Model.Statements[S].References, Local, &Reference::Array);
  };
  return any_of(All, [&](const Dependence &Found) {
    return !Found.Reorderable && Uses(Found.Source) && Uses(Found.Sink) &&
           !Found.Pairs.is_subset(agreeing(Found.Pairs, 1));
  });
}

static void contract(Region &Model, unsigned Local) {
  Array &Of = Model.Arrays[Local];
  for (Statement &Stmt : Model.Statements)
    for (Reference &Ref : Stmt.References)
      if (Ref.Array == Local)
        Ref.Access = withRangeName(
            isl::manage(isl_map_project_out(Ref.Access.copy(), isl_dim_out, 0,
                                            Of.FreshDepth)),
            Of.Name);
  Of.Strides.erase(Of.Strides.begin(), Of.Strides.begin() + Of.FreshDepth);
  Of.FreshDepth = 0;
}

Region contractArrays(Region Model) {
  std::optional<Dependences> All;
  for (unsigned A = 0; A < Model.Arrays.size(); ++A) {
    // Inside two serial loops, the copies may be what allows a wavefront.
    if (Model.Arrays[A].FreshDepth != 1 || isInIndependentLoop(Model, A) ||
        !isLarge(Model, A))
      continue;
    if (!All)
      All = findDependences(Model);
    if (isInSerialLoop(Model, *All, A))
      contract(Model, A);
  }
  return Model;
}

} // namespace accel
