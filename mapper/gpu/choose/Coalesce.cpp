// Loop coalescing: joins the loops of a contraction that walk its arrays as one
// longer loop would, so that it gets the tiles of a matrix product.
//
//   for (p < m) for (q < n) for (j) for (k) c[p][q][j] += a[p][q][k] * b[k][j];
//     =>  for (q < m * n) for (j) for (k) c[0][q][j] += a[0][q][k] * b[k][j];
//
// The instance (p, q) becomes p * n + q, which keeps the order. It keeps each
// address too, if p and q occur only as two whole subscripts, and the first has
// n times the stride of the second. The product m * n is not affine, so it
// becomes a new parameter, which the host computes.

#include "gpu/choose/Candidates.h"

#include <isl/aff.h>
#include <isl/set.h>

namespace accel::gpu {

using Kind = Nest::Kind;

namespace {
/// Two loops that are around the same statements, at Depth and Depth + 1.
struct LoopPair {
  const Dimension *Outer, *Inner;
  unsigned Depth;
  std::vector<unsigned> Statements;
  Expr OuterTrips, InnerTrips;
};
} // namespace

/// \p Points without its constraints on one coordinate.
static isl::set without(const isl::set &Points, unsigned Depth) {
  return isl::manage(isl_set_eliminate(Points.copy(), isl_dim_set, Depth, 1));
}

/// Whether \p Value is the counter of the loop at \p Depth.
static bool isCounter(const isl::aff &Value, unsigned Depth) {
  const isl::map Function = Value.as_map();
  return Function.is_equal(
      coordinate(Function.space().domain(), Depth).as_map());
}

static bool involves(const isl::pw_aff &Value, const LoopPair &Pair) {
  return isl_pw_aff_involves_dims(Value.get(), isl_dim_in, Pair.Depth, 2) !=
         isl_bool_false;
}

/// The trip count of the loop at \p Depth, if it runs from 0 in all of \p
/// Domain to a bound that only the parameters decide.
static std::optional<Expr> tripsOf(const isl::set &Domain, unsigned Depth) {
  const isl::set Values = projectOnto(Domain, Depth).coalesce();
  const Range Bounds = coveringRange(Values, Values.params());
  if (!Bounds.Begin.is(0) || Values.n_basic_set() != 1 ||
      Values.involves_locals() ||
      !without(Domain, Depth)
           .intersect(Values.preimage(
               isl::multi_aff(coordinate(Domain.space(), Depth))))
           .is_subset(Domain))
    return std::nullopt;
  return normalize(Bounds.End);
}

/// The two subscripts of \p Ref that are the counters of \p Pair, or none if it
/// uses neither. Fails on any other use.
static std::optional<std::vector<unsigned>>
findSubscripts(const Statement &Stmt, const Reference &Ref,
               const LoopPair &Pair) {
  if (Ref.IsView || !Stmt.Domain.is_subset(Ref.Access.domain()))
    return std::nullopt;
  std::vector<unsigned> Found;
  if (Ref.Access.range_tuple_dim() == 0)
    return Found;
  if (subscriptFunction(Ref).n_piece() != 1)
    return std::nullopt;
  const isl::multi_aff Subscripts = interiorPiece(Ref).Subscripts;
  for (unsigned D = 0; D < Subscripts.size(); ++D) {
    const isl::aff Subscript = Subscripts.at(static_cast<int>(D));
    if (!involves(Subscript, Pair))
      continue;
    if (Found.size() == 2 || !isCounter(Subscript, Pair.Depth + Found.size()))
      return std::nullopt;
    Found.push_back(D);
  }
  return Found.size() == 1 ? std::nullopt : std::optional(Found);
}

/// Whether joining \p Pair leaves all operands and addresses as they are.
static bool keepsAddresses(const KernelFacts &Facts, const LoopPair &Pair) {
  const Region &Model = Facts.Model;
  for (unsigned S : Pair.Statements)
    for (const isl::pw_aff &Operand : Model.Statements[S].Operands)
      if (involves(Operand, Pair))
        return false;
  // Subscripts can be compared only if all of an array's are joined alike.
  std::map<unsigned, std::vector<unsigned>> Joined;
  for (ReferenceId Id : referencesOf(Model, Facts.Tree.Statements)) {
    const Reference &Ref = lookUp(Model, Id);
    const std::optional<std::vector<unsigned>> At =
        has(Pair.Statements, Id.Statement)
            ? findSubscripts(Model.Statements[Id.Statement], Ref, Pair)
            : std::vector<unsigned>();
    if (!At || Joined.try_emplace(Ref.Array, *At).first->second != *At)
      return false;
    if (At->empty() || !Facts.isGlobal(Ref.Array))
      continue;
    const std::vector<Expr> &Strides = Facts.Global.at(Ref.Array).Strides;
    const Expr Row = Pair.InnerTrips * Strides[At->back()];
    if (!normalize(Strides[At->front()] - Row).is(0))
      return false;
  }
  return true;
}

/// The depth of the source's loop that \p Dim is, for all of \p Statements.
static std::optional<unsigned>
depthOf(const Region &Model, const Dimension &Dim,
        const std::vector<unsigned> &Statements) {
  for (unsigned D = 0; D < Model.Statements[Statements[0]].Loops.size(); ++D)
    if (all_of(Statements, [&](unsigned S) {
          return D < Model.Statements[S].Loops.size() &&
                 isCounter(Dim.Values.at(S), D);
        }))
      return D;
  return std::nullopt;
}

static std::optional<LoopPair>
findPair(const KernelFacts &Facts, const Dimension &Outer,
         const Dimension &Inner, const std::vector<unsigned> &Statements) {
  const std::optional<unsigned> Depth = depthOf(Facts.Model, Outer, Statements);
  if (!Depth || depthOf(Facts.Model, Inner, Statements) != *Depth + 1)
    return std::nullopt;
  std::optional<LoopPair> Pair;
  for (unsigned S : Statements) {
    const isl::set &Domain = Facts.Model.Statements[S].Domain;
    const std::optional<Expr> First = tripsOf(Domain, *Depth),
                              Second = tripsOf(Domain, *Depth + 1);
    if (!First || !Second ||
        (Pair && (Pair->OuterTrips != *First || Pair->InnerTrips != *Second)))
      return std::nullopt;
    Pair = {&Outer, &Inner, *Depth, Statements, *First, *Second};
  }
  return keepsAddresses(Facts, *Pair) ? Pair : std::nullopt;
}

/// { S[..., q, ...] -> S[..., 0, q, ...] }, with the 0 at \p Depth.
static isl::multi_aff embedding(const isl::space &Instances, unsigned Depth) {
  const isl::id Name =
      isl::manage(isl_space_get_tuple_id(Instances.get(), isl_dim_set));
  const isl::multi_aff Identity = Instances.identity_multi_aff_on_domain();
  return isl::manage(isl_multi_aff_set_tuple_id(
      isl_multi_aff_drop_dims(Identity.copy(), isl_dim_in, Depth, 1),
      isl_dim_in, Name.copy()));
}

/// \p Tree without the outer loop of \p Pair, for statements that lack it.
static Nest joinLoops(Nest Tree, const LoopPair &Pair) {
  for (Nest &Child : Tree.Children)
    Child = joinLoops(std::move(Child), Pair);
  if (std::erase_if(
          Tree.Band,
          [&](const Dimension &Dim) { return Dim.Name == Pair.Outer->Name; }) &&
      Tree.Band.empty())
    return Tree.child();
  for (Dimension &Dim : Tree.Band) {
    if (Dim.Name == Pair.Inner->Name)
      Dim.Spelling = Pair.Outer->Spelling + "·" + Dim.Spelling;
    for (auto &[S, Value] : Dim.Values)
      if (has(Pair.Statements, S))
        Value = Value.pullback(
            embedding(Value.as_map().space().domain(), Pair.Depth));
  }
  return Tree;
}

/// Replaces the loops of \p Pair around \p Stmt by one of \p Trips iterations.
static void joinLoops(Statement &Stmt, const LoopPair &Pair,
                      const isl::aff &Trips) {
  const isl::multi_aff Old = embedding(Stmt.Domain.space(), Pair.Depth);
  const isl::set Rest = without(Stmt.Domain.preimage(Old), Pair.Depth);
  Stmt.Domain = Rest.intersect(
      whereBetween(coordinate(Rest.space(), Pair.Depth),
                   constant(Rest.ctx(), 0), Trips.add_constant(-1)));
  Stmt.Loops.erase(Stmt.Loops.begin() + Pair.Depth);
  for (isl::pw_aff &Operand : Stmt.Operands)
    Operand = Operand.pullback(Old);
  for (Reference &Ref : Stmt.References)
    Ref.Access = (Ref.Access.range_tuple_dim() == 0
                      ? Ref.Access.space().universe_map()
                      : interiorPiece(Ref).Subscripts.as_map())
                     .preimage_domain(Old)
                     .intersect_domain(Stmt.Domain);
}

static CoalescedSite join(const KernelFacts &Facts, const LoopPair &Pair) {
  CoalescedSite Result{Facts.Model, joinLoops(Facts.Tree, Pair)};
  const Expr Trips = Pair.OuterTrips * Pair.InnerTrips;
  isl::aff End = constant(Facts.Here.ctx(), Trips.constant().value_or(0));
  if (!Trips.constant()) {
    const std::string Name =
        "_joined" + std::to_string(Result.Model.Parameters.size());
    Result.Model.Parameters.push_back({.Name = Name});
    Result.Extents.emplace_back(plan::Let{Name, Trips});
    End = parameter(Facts.Here.ctx(), Name);
  }
  for (unsigned S : Pair.Statements)
    joinLoops(Result.Model.Statements[S], Pair, End);
  return Result;
}

/// The outermost two adjacent loops from \p Tree down that can be joined. In a
/// longer chain, the inner trip count is thus always one that strides mention.
static std::optional<LoopPair> findPair(const KernelFacts &Facts,
                                        const Nest &Tree) {
  Dimensions Loops = bandOf(Tree);
  if (!Loops.empty() && Tree.child().Type == Tree.Type &&
      Tree.child().Reduced == Tree.Reduced)
    Loops.push_back(&Tree.child().Band.front());
  for (size_t D = 1; D < Loops.size(); ++D)
    if (auto Pair = findPair(Facts, *Loops[D - 1], *Loops[D], Tree.Statements))
      return Pair;
  for (const Nest &Child : Tree.Children)
    if (std::optional<LoopPair> Pair = findPair(Facts, Child))
      return Pair;
  return std::nullopt;
}

std::optional<CoalescedSite> coalesceLoops(const KernelFacts &Facts) {
  const Nest &Tree = Facts.Tree;
  const unsigned S = heaviestStatement(Facts.Model, Tree);
  const size_t Depth = Facts.Model.Statements[S].Loops.size();
  // The new region knows nothing of host loops, so there must be none.
  auto IsWhole = [&](unsigned Own) {
    return Facts.Here.instances(Own).is_equal(
        Facts.Model.Statements[Own].Domain);
  };
  if (Tree.Type != Kind::Parallel || Depth <= 3 || Tree.Band.size() == Depth ||
      !all_of(Tree.Statements, IsWhole) || hasRequests(Facts.Model, Tree) ||
      none_of(Tree.Band, [&](const Dimension &Dim) {
        return findProductAxis(Facts, Dim) != nullptr;
      }))
    return std::nullopt;
  std::optional<LoopPair> Pair = findPair(Facts, Tree);
  return Pair ? std::optional(join(Facts, *Pair)) : std::nullopt;
}

} // namespace accel::gpu
