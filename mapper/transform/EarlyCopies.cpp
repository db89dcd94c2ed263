// Node splitting: copies what a loop reads before the loop overwrites it.
//
//   for (i) for (j) for (k > i) b[i][j] += a[k][i] * b[k][j];
//     =>  old = b; for (i) for (j) for (k > i) b[i][j] += a[k][i] * old[k][j];
//
// That removes the anti-dependences of the read, and here makes i parallel. It
// is legal if no write in the loop comes before the read of the same element.

#include "analysis/Dependences.h"
#include "analysis/Storage.h"
#include "transform/Transforms.h"

#include <isl/map.h>

namespace accel {

bool canCopyEarly(const Region &Model, ReferenceId Read, unsigned Depth) {
  const Reference &Ref = lookUp(Model, Read);
  const Array &Source = Model.Arrays[Ref.Array];
  return !Ref.Writes && !Ref.IsView && !Source.isLocal() && Source.rank() > 0 &&
         !Source.Requested &&
         Model.Statements[Read.Statement].Loops.size() > Depth &&
         !mayBeWrittenEarlier(Model, Read, Depth);
}

static isl::map withoutOutputs(const isl::map &Relation, unsigned First,
                               unsigned Count) {
  return isl::manage(
      isl_map_project_out(Relation.copy(), isl_dim_out, First, Count));
}

/// Points \p Read at a new local, and returns the statement that fills that. It
/// has a loop for each subscript, inside \p Depth loops of the reader.
static Statement redirect(Region &Model, ReferenceId Read, unsigned Depth) {
  Statement &Reader = Model.Statements[Read.Statement];
  Reference &Ref = Reader.References[Read.Index];
  Array Local = Model.Arrays[Ref.Array];
  const std::string Source = Local.Name;
  Local.Name = "_old" + std::to_string(Model.Arrays.size()) + "_" + Source;
  Statement Copy{.Name = "_copy" + Local.Name,
                 .Where = Reader.Where,
                 .Function = CopyFunction,
                 .Loops = {Reader.Loops.begin(), Reader.Loops.begin() + Depth}};

  // { S[k, i, j] -> Copy[k, e...] }
  const isl::map Filler =
      withRangeName(agreeing(isl::manage(isl_map_insert_dims(
                                 Ref.Access.copy(), isl_dim_out, 0, Depth)),
                             Depth),
                    Copy.Name);
  Copy.Domain = Filler.range().coalesce();
  const isl::map Self = Copy.Domain.identity();
  const isl::map InIteration = outerCoordinates(Copy.Domain.space(), Depth)
                                   .as_map()
                                   .intersect_domain(Copy.Domain);
  // { Copy[k, e...] -> Local[k, e...] }, less the subscripts that k determines.
  isl::map Kept = Self;
  for (unsigned D = Local.rank(); D-- > 0;) {
    Copy.Loops.push_back(Model.Loops.size());
    Model.Loops.push_back({Local.Spelling, Reader.Where});
    if (InIteration.reverse()
            .apply_range(coordinate(Copy.Domain.space(), Depth + D).as_map())
            .is_single_valued()) {
      Kept = withoutOutputs(Kept, Depth + D, 1);
      Local.Strides.erase(Local.Strides.begin() + D);
    }
  }
  Kept = withRangeName(Kept, Local.Name);

  Reference From = Ref;
  From.Access = withRangeName(withoutOutputs(Self, 0, Depth), Source);
  From.Reads = From.Must = true;
  Reference To = From;
  To.Array = Ref.Array = Model.Arrays.size();
  To.Access = Kept;
  std::swap(To.Reads, To.Writes);
  Copy.References = {To, From};
  Ref.Access = Filler.apply_range(Kept);

  Local.Base.clear();
  Local.LiveOut = false;
  Local.FreshDepth = Depth;
  Local.Strides.insert(Local.Strides.begin(), Depth, Expr(0));
  Model.Arrays.push_back(std::move(Local));
  return Copy;
}

Region copyEarly(Region Model, const std::vector<ReferenceId> &Reads,
                 unsigned Depth) {
  std::multimap<unsigned, Statement, std::greater<>> Copies;
  for (ReferenceId Read : Reads) {
    unsigned First = 0;
    while (commonDepth(Model.Statements[First],
                       Model.Statements[Read.Statement]) <= Depth)
      ++First;
    Copies.emplace(First, redirect(Model, Read, Depth));
  }
  for (auto &[Before, Copy] : Copies)
    Model.Statements.insert(Model.Statements.begin() + Before, std::move(Copy));
  return Model;
}

} // namespace accel
