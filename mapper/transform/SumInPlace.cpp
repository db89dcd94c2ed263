// Keeps a running scalar in the array element that receives its last value.
//
//   w = a[i][j]; for (k) w -= a[i][k] * a[k][j]; a[i][j] = w / p;
//     =>  for (k) a[i][j] -= a[i][k] * a[k][j]; a[i][j] = a[i][j] / p;
//
// The scalar's loop can then move outward with no memory for its copies. It is
// legal if the element is certain to be overwritten in the end, and if nothing
// accesses it after the scalar is first set.

#include "analysis/Dependences.h"
#include "support/Isl.h"
#include "transform/Transforms.h"

namespace accel {

/// Whether \p Stmt runs once in each iteration of \p Depth loops, and stores
/// only through \p Ref, after all its loads.
static bool onlySets(const Statement &Stmt, const Reference &Ref,
                     unsigned Depth) {
  return Stmt.Loops.size() == Depth && !Stmt.HasLoop && !Stmt.StoresEarly &&
         Ref.Writes && !Ref.Reads && Ref.Must && !Ref.IsView &&
         count_if(Stmt.References, &Reference::Writes) == 1 &&
         Stmt.Domain.is_subset(Ref.Access.domain());
}

bool sumInPlace(Region &Model, unsigned Local) {
  const Array &Scalar = Model.Arrays[Local];
  const unsigned Depth = Scalar.FreshDepth;
  const auto Uses = referencesOf(Model, allStatements(Model), Local);
  if (Uses.empty() || Scalar.rank() != Depth || Scalar.Requested ||
      Scalar.Type == ScalarType::Opaque)
    return false;
  const unsigned First = Uses.front().Statement, Last = Uses.back().Statement;
  const Statement &Final = Model.Statements[Last];
  const auto Home = find_if(Final.References, &Reference::Writes);
  if (Home == Final.References.end() || !onlySets(Final, *Home, Depth) ||
      !onlySets(Model.Statements[First], lookUp(Model, Uses.front()), Depth) ||
      commonDepth(Model.Statements[First], Final) != Depth)
    return false;
  const Array &Result = Model.Arrays[Home->Array];
  if (Result.isLocal() || Result.Type != Scalar.Type ||
      Home->Type != Scalar.Type || Result.Alignment < Scalar.Alignment)
    return false;

  // { S[i, j, k] -> A[i, j] }: where the scalar is, at each instance of S.
  auto HomeOf = [&](unsigned S) {
    const isl::set &Domain = Model.Statements[S].Domain;
    return withRangeName(outerCoordinates(Domain.space(), Depth).as_map(),
                         Final.Name)
        .apply_range(Home->Access)
        .intersect_domain(Domain);
  };
  for (unsigned S = First; S <= Last; ++S)
    for (const Reference &Ref : Model.Statements[S].References)
      if (Ref.Array == Local
              ? Ref.IsView || Ref.Type != Scalar.Type ||
                    !Ref.Access.domain().is_subset(HomeOf(S).domain())
              : Ref.Array == Home->Array && &Ref != &*Home && S != First &&
                    !Ref.Access.is_disjoint(HomeOf(S)))
        return false;

  for (ReferenceId Id : Uses) {
    Reference &Ref = Model.Statements[Id.Statement].References[Id.Index];
    Ref.Access = HomeOf(Id.Statement).intersect_domain(Ref.Access.domain());
    Ref.Array = Home->Array;
  }
  return true;
}

} // namespace accel
