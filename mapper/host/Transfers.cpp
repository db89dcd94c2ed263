// Which bytes of each array a region touches, needs and changes.
//
//   for (i = 1; i < n; i++) b[i] = a[i - 1];
//
// needs a[0 : n - 1] on the device, and writes all of b[1 : n], which therefore
// need not be uploaded. Each box may be too large but never too small, and
// WritesAll and Readable may be false but never wrongly true.

#include "analysis/Dependences.h"
#include "host/Entry.h"
#include "host/Kernels.h"

#include <isl/map.h>
#include <isl/set.h>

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

/// All integers from the least to the greatest of \p Values.
static isl::set exactHull(const isl::set &Values) {
  const isl::map Upward(Values.ctx(), "{ [a] -> [b] : a <= b }");
  return Values.apply(Upward)
      .intersect(Values.apply(Upward.reverse()))
      .coalesce();
}

/// A loop that steps by four may end well before its bound, and the next array
/// may start right there. So strided values get their true extremes.
static Range rangeOf(const isl::set &Values, const isl::set &Known,
                     bool Exact) {
  if (!Exact || !Values.involves_locals())
    return coveringRange(Values, Known);
  const isl::set Possible = Values.intersect_params(Known);
  auto End = [&](const isl::multi_pw_aff &Extreme) {
    return toExpr(Extreme.at(0).gist_params(convexCover(Known)).coalesce());
  };
  return {End(Possible.min_multi_pw_aff()),
          End(Possible.max_multi_pw_aff()) + 1};
}

/// Without \p Exact, these may reach past strided elements at either end.
static std::vector<Range> sidesOf(const Scope &Whole, const Part &Some,
                                  bool Exact) {
  std::vector<Range> Sides;
  if (!Some.Elements)
    return Sides;
  const isl::set Known = Whole.known().intersect(whereNonEmpty(*Some.Elements));
  for (unsigned D = 0; D < Some.Elements->tuple_dim(); ++D)
    Sides.push_back(rangeOf(projectOnto(*Some.Elements, D), Known, Exact));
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
  isl::set Box = Some.Elements->space().universe_set().intersect_params(
      whereNonEmpty(*Some.Elements));
  for (unsigned D = 0; D < Box.tuple_dim(); ++D) {
    const isl::set Side = exactHull(projectOnto(*Some.Elements, D));
    Box =
        Box.intersect(Side.preimage(isl::multi_aff(coordinate(Box.space(), D))))
            .coalesce();
  }
  // Strided accesses leave many gaps, which isl takes seconds to simplify.
  constexpr unsigned MostGaps = 32;
  const isl::set Gaps = Box.subtract(Whole.footprint(Certain));
  return Gaps.involves_locals() && Gaps.n_basic_set() > MostGaps
             ? 0
             : !Whole.test(whereNonEmpty(Gaps));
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

  // A device allocates only the touched box. The other two are approximated
  // separately and could reach past it, so they are clipped.
  const std::vector<Range> Outer = sidesOf(Whole, Touched, Exact);
  auto Within = [&](const Part &Some) {
    std::vector<Range> Sides = sidesOf(Whole, Some, Exact);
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
