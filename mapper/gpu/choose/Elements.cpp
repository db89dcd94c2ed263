// Places each instance of a loop nest at the element that it computes, which is
// how eliminations and stencils are cut into tiles.
//
//   t = a[i][j - 1] + a[i][j + 1];       (i, j), with the statement that
//   follows b[i][j] = t / 2;                     (i, j)
//
// The places are only a proposal. Whoever uses them tests the dependences.

#include "gpu/choose/Candidates.h"
#include "schedule/Skew.h"

#include <isl/aff.h>

#include <ranges>

namespace accel::gpu {

/// The first reference with which \p Stmt writes one of the user's arrays, or
/// copies one. Null if it has only locals.
static const Reference *resultOf(const Region &Model, const Statement &Stmt) {
  for (const Reference &Ref : Stmt.References)
    if ((Ref.Writes || Stmt.Function == CopyFunction) &&
        !Model.Arrays[Ref.Array].isLocal())
      return &Ref;
  return nullptr;
}

/// \p Value, a function on \p From, as one on \p To, if it uses only the loops
/// that are around both.
static std::optional<isl::aff>
transfer(const isl::aff &Value, const Statement &From, const Statement &To) {
  const unsigned Common = commonDepth(From, To);
  const unsigned Own = From.Loops.size() - Common;
  if (isl_aff_involves_dims(Value.get(), isl_dim_in, Common, Own) !=
      isl_bool_false)
    return std::nullopt;
  // Unlike an aff, a pw_aff aligns the parameters.
  const isl::pw_aff Outer = isl::manage(isl_aff_set_tuple_id(
      isl_aff_drop_dims(Value.copy(), isl_dim_in, Common, Own), isl_dim_in,
      isl::id(Value.ctx(), To.Name).release()));
  return Outer.pullback(outerCoordinates(To.Domain.space(), Common)).as_aff();
}

std::vector<Dimension> writtenElement(const Region &Model, const Nest &Tree,
                                      unsigned Rank) {
  std::vector<Dimension> Result{{"_row", "rows"}, {"_column", "columns"}};
  Result.erase(Result.begin(), Result.end() - Rank);
  std::optional<unsigned> Next;
  for (unsigned S : std::views::reverse(Tree.Statements)) {
    const Statement &Stmt = Model.Statements[S];
    const Reference *Ref = resultOf(Model, Stmt);
    if (Ref ? Ref->IsView || Model.Arrays[Ref->Array].rank() != Rank ||
                  subscriptFunction(*Ref).n_piece() != 1
            : !Next)
      return {};
    for (int D = 0; D < std::ssize(Result); ++D) {
      const std::optional<isl::aff> Value =
          Ref ? interiorPiece(*Ref).Subscripts.at(D)
              : transfer(Result[D].Values.at(*Next), Model.Statements[*Next],
                         Stmt);
      if (!Value || !isIntegerAffine(*Value))
        return {};
      Result[D].Values[S] = *Value;
    }
    if (Ref)
      Next = S;
  }
  return Result;
}

} // namespace accel::gpu
