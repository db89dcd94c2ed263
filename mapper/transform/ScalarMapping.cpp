// Scalar mapping, as in Polly's DeLICM: keeps a scalar in the array element
// that it ends up in.
//
//   for (i) for (j) {
//     w = a[i][j]; for (k) w -= a[i][k] * a[k][j]; a[i][j] = w;
//   }
//     =>  for (i) for (j) for (k) a[i][j] -= a[i][k] * a[k][j];
//
// A factorisation can be tiled only if each iteration's scalar outlives a tile,
// which would take as much memory again as the matrix.
//
// It is legal if each iteration certainly writes an element of its own, and if
// the scalar and the element never hold different values that are both still
// needed. The element gets its last value as before, so nothing else can tell.

#include "analysis/Dependences.h"
#include "support/Isl.h"
#include "transform/Transforms.h"

#include <isl/map.h>

#include <algorithm>

namespace accel {

namespace {
/// An attempt to find a place for one scalar. Its elements stand for the
/// iterations, since it has a copy in each.
class Mapping {
public:
  Mapping(const Region &Model, unsigned Scalar)
      : Model(Model), Scalar(Scalar), Depth(Model.Arrays[Scalar].FreshDepth),
        Uses(referencesOf(Model, allStatements(Model), Scalar)) {}

  bool findElement();
  bool isLegal() const;
  bool isRecurrence() const;
  Region apply() const;

private:
  isl::map iterationOf(const Statement &Stmt) const;
  const Reference *storeOf(const Statement &Stmt) const;

  const Region &Model;
  const unsigned Scalar, Depth;
  const std::vector<ReferenceId> Uses;
  /// One of the stores, and { scalar[i, j] -> A[...] } for all.
  const Reference *Store = nullptr;
  isl::map Element;
};
} // namespace

/// { S[i, j, k] -> scalar[i, j] }
isl::map Mapping::iterationOf(const Statement &Stmt) const {
  return withRangeName(isl::manage(isl_map_project_out(
                           Stmt.Domain.identity().release(), isl_dim_out, Depth,
                           Stmt.Loops.size() - Depth)),
                       Model.Arrays[Scalar].Name);
}

/// The element in which \p Stmt stores what it makes of the scalar, or null.
const Reference *Mapping::storeOf(const Statement &Stmt) const {
  const auto Written = find_if(Stmt.References, &Reference::Writes);
  if (Stmt.Loops.size() != Depth || !Stmt.StoresLast ||
      !has(Stmt.References, Scalar, &Reference::Array) ||
      count_if(Stmt.References, &Reference::Writes) != 1)
    return nullptr;
  const bool Fits = Written->Must && !Written->Reads && !Written->IsView &&
                    !Model.Arrays[Written->Array].isLocal() &&
                    Written->Type == Model.Arrays[Scalar].Type &&
                    Stmt.Domain.is_subset(Written->Access.domain());
  return Fits ? &*Written : nullptr;
}

/// Looks for stores into an array that the scalar's inner loops use as well.
bool Mapping::findElement() {
  auto IsUsedInside = [&](unsigned Array) {
    return any_of(Uses, [&](ReferenceId Id) {
      const Statement &Stmt = Model.Statements[Id.Statement];
      return Stmt.Loops.size() > Depth &&
             has(Stmt.References, Array, &Reference::Array);
    });
  };
  for (ReferenceId Id : Uses) {
    const Statement &Stmt = Model.Statements[Id.Statement];
    const Reference *Own = storeOf(Stmt);
    if (!Own || !IsUsedInside(Own->Array))
      continue;
    if (Store && (Store->Array != Own->Array || Store->Offset != Own->Offset))
      return false;
    const isl::map Part = Own->Access.apply_domain(iterationOf(Stmt));
    Element = Store ? Element.unite(Part).coalesce() : Part;
    Store = Own;
  }
  return Store && Element.is_bijective();
}

bool Mapping::isLegal() const {
  // The iterations whose element has been stored so far, and those of them in
  // which it may differ from the scalar.
  isl::set Stored = isl::set::empty(Element.domain().space()), Differs = Stored;
  const unsigned First = Uses.front().Statement;
  for (unsigned S = First; S <= Uses.back().Statement; ++S) {
    const Statement &Stmt = Model.Statements[S];
    const isl::map Iteration = iterationOf(Stmt);
    const isl::set Runs = Iteration.range();
    const Reference *Own = storeOf(Stmt);
    for (const Reference &Ref : Stmt.References) {
      if (Ref.Array == Scalar) {
        if (Ref.IsView || Ref.Type != Store->Type ||
            (Ref.Reduction && Ref.Reduction->Position) ||
            !Runs.is_subset(Element.domain()) ||
            !Runs.is_disjoint(Ref.Writes ? Stored : Differs))
          return false;
      } else if (&Ref != Own && mayOverlap(Ref, *Store)) {
        // The first statement may still read the element's old value.
        const isl::set Meets =
            Ref.Access.intersect(Iteration.apply_range(Element))
                .domain()
                .apply(Iteration);
        if (!(Ref.Writes ? Meets.is_empty()
                         : (S == First && Stmt.StoresLast &&
                            Stmt.Loops.size() == Depth) ||
                               Meets.is_subset(Stored)))
          return false;
      }
    }
    if (Own && Own->Array == Store->Array) {
      Stored = Stored.unite(Runs);
      Differs = Stmt.IsCopy && Stmt.References.size() == 2
                    ? Differs
                    : Differs.unite(Runs);
    }
  }
  return true;
}

/// Whether iterations read each other's elements. If not they are likely to be
/// parallel, and the scalar is best left alone.
bool Mapping::isRecurrence() const {
  return any_of(Uses, [&](ReferenceId Id) {
    const Statement &Stmt = Model.Statements[Id.Statement];
    return any_of(Stmt.References, [&](const Reference &Ref) {
      if (Ref.Array != Store->Array)
        return false;
      const isl::map Pairs = Ref.Access.apply_range(Element.reverse());
      return !Pairs.is_subset(agreeing(Pairs, Depth));
    });
  });
}

Region Mapping::apply() const {
  Region Result = Model;
  for (ReferenceId Id : Uses) {
    Reference &Ref = Result.Statements[Id.Statement].References[Id.Index];
    Ref.Array = Store->Array;
    Ref.Offset = Store->Offset;
    Ref.Access = Ref.Access.apply_range(Element).coalesce();
  }
  std::erase_if(Result.Statements, [](const Statement &Stmt) {
    const std::vector<Reference> &Both = Stmt.References;
    return Stmt.IsCopy && Both.size() == 2 && Both[0].Array == Both[1].Array &&
           Both[0].Offset == Both[1].Offset &&
           Both[0].Access.is_equal(Both[1].Access);
  });
  return Result;
}

Region mapScalarsToArrays(Region Model) {
  for (unsigned A = 0; A < Model.Arrays.size(); ++A) {
    const Array &Local = Model.Arrays[A];
    if (Local.FreshDepth < 2 || Local.rank() != Local.FreshDepth ||
        Local.Type == ScalarType::Opaque)
      continue;
    if (Mapping Found(Model, A);
        Found.findElement() && Found.isRecurrence() && Found.isLegal())
      Model = Found.apply();
  }
  return Model;
}

} // namespace accel
