// Which bytes of each array a region touches, needs and changes.

#include "Kernels.h"
#include "Passes.h"

#include <isl/map.h>
#include <isl/set.h>

#include <algorithm>

namespace accel {

namespace {
/// Some elements of an array, and the bytes [Begin, End) of each.
struct Part {
  /// Absent for none.
  std::optional<isl::set> Elements;
  int64_t Begin = INT64_MAX;
  int64_t End = 0;

  void add(const Reference &Ref, const isl::set &More) {
    Elements = Elements ? Elements->unite(More).coalesce() : More;
    Begin = std::min(Begin, Ref.Offset);
    End = std::max(End, Ref.Offset + Ref.Bytes);
  }
};
} // namespace

/// Where \p Some has strides, these may reach past it at either end.
static std::vector<Range> sidesOf(const Scope &Whole, const Part &Some) {
  std::vector<Range> Sides;
  if (!Some.Elements)
    return Sides;
  const isl::set Known = Whole.known().intersect(whereNonEmpty(*Some.Elements));
  for (unsigned D = 0; D < Some.Elements->tuple_dim(); ++D)
    Sides.push_back(coveringRange(projectOnto(*Some.Elements, D), Known));
  return Sides;
}

static plan::Box boxAround(const Scope &Whole, const Array &Of,
                           const Part &Some, const std::vector<Range> &Sides) {
  if (!Some.Elements)
    return {.Counts = std::vector<Expr>(Of.rank())};
  plan::Box Result{Whole.test(whereNonEmpty(*Some.Elements)), Some.Begin,
                   Some.End - Some.Begin};
  for (unsigned D = 0; D < Of.rank(); ++D) {
    Result.Offset = Result.Offset + Sides[D].Begin * Of.Strides[D];
    Result.Counts.push_back(Sides[D].End - Sides[D].Begin);
  }
  return Result;
}

/// Whether the references \p Certain access every byte of the box around
/// \p Some.
static Expr fillsBox(const Scope &Whole, const Part &Some,
                     std::vector<ReferenceId> Certain) {
  const Region &Model = Whole.region();
  std::erase_if(Certain, [&](ReferenceId Id) {
    const Reference &Ref = lookUp(Model, Id);
    return !Ref.Must || Ref.Offset > Some.Begin ||
           Ref.Offset + Ref.Bytes < Some.End;
  });
  if (Certain.empty())
    return 0;
  // The box is what coveringRange gives: from the least to the greatest value
  // of each subscript, once strides are forgotten.
  isl::ctx Context = Whole.ctx();
  const isl::map Upward(Context, "{ [a] -> [b] : a <= b }");
  isl::set Box = Some.Elements->space().universe_set().intersect_params(
      whereNonEmpty(*Some.Elements));
  for (unsigned D = 0; D < Box.tuple_dim(); ++D) {
    isl::set Side = withoutStrides(projectOnto(*Some.Elements, D)).coalesce();
    Side =
        Side.apply(Upward).intersect(Side.apply(Upward.reverse())).coalesce();
    Box =
        Box.intersect(Side.preimage(isl::multi_aff(coordinate(Box.space(), D))))
            .coalesce();
  }
  return !Whole.test(whereNonEmpty(Box.subtract(Whole.footprint(Certain))));
}

static plan::Transfer transferOf(const Scope &Whole, unsigned Index,
                                 bool Exact) {
  const Region &Model = Whole.region();
  const Array &Of = Model.Arrays[Index];
  auto References = referencesOf(Model, Whole.statements(), Index);
  Part Touched, Read, Written;
  std::vector<ReferenceId> Writes;
  bool Kills = false;
  for (ReferenceId Id : References) {
    const Reference &Ref = lookUp(Model, Id);
    Touched.add(Ref, Ref.Access.range());
    if (Ref.Reads)
      Read.add(Ref, Ref.Access.range());
    if (Ref.Writes) {
      Written.add(Ref, Ref.Access.range());
      Writes.push_back(Id);
      Kills |= Ref.Must && !Ref.Reads;
    }
  }
  if (Exact && Kills && Read.Elements && canFollowFlow(Model, Index)) {
    Read = {};
    for (const auto &[Id, Instances] : findFlow(Model, Index).LiveIn)
      Read.add(lookUp(Model, Id), Instances.apply(lookUp(Model, Id).Access));
  }

  // A device has room for the touched box alone, and a part's own box could
  // reach further.
  const std::vector<Range> Outer = sidesOf(Whole, Touched);
  auto Within = [&](const Part &Some) {
    std::vector<Range> Sides = sidesOf(Whole, Some);
    for (size_t D = 0; D < Sides.size(); ++D)
      Sides[D] = {max(Sides[D].Begin, Outer[D].Begin),
                  min(Sides[D].End, Outer[D].End)};
    return boxAround(Whole, Of, Some, Sides);
  };
  plan::Transfer Result{Index, boxAround(Whole, Of, Touched, Outer),
                        Within(Read), Within(Written)};
  Result.ByValue = isPassedByValue(Model, Index);
  // The corners of a box around flat subscripts may lie outside their object,
  // and so may the ends of one around strided subscripts.
  Result.Readable = Of.Readable && Of.rank() <= 1 &&
                    (!Touched.Elements || !Touched.Elements->involves_locals());
  if (Exact) {
    Result.WritesAll = fillsBox(Whole, Written, Writes);
    if (Result.Readable.is(0))
      Result.Readable = fillsBox(Whole, Touched, References);
  }
  return Result;
}

std::vector<plan::Transfer> planTransfers(const Region &Model, bool Exact) {
  Scope Whole(Model);
  std::vector<plan::Transfer> Result;
  for (unsigned A = 0; A < Model.Arrays.size(); ++A)
    if (!Model.Arrays[A].isLocal())
      Result.push_back(transferOf(Whole, A, Exact));
  return Result;
}

} // namespace accel
