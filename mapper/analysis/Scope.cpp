// What is known and left to run at a place in the generated code.

#include "analysis/Scope.h"

#include "support/IslMemo.h"

namespace accel {

Scope::Scope(const Region &Whole)
    : Model(&Whole),
      Known(isl::space::unit(Whole.Statements.front().Domain.ctx())
                .universe_set()) {
  // Knowing the assumptions only simplifies code, so the convex ones will do.
  for (const Assumption &Assumed : Whole.Assumptions)
    if (Assumed.Holds && Assumed.Holds->n_basic_set() == 1)
      Known = Known.intersect(convexCover(*Assumed.Holds));
  for (unsigned S = 0; S < Whole.Statements.size(); ++S) {
    const isl::set &Domain = Whole.Statements[S].Domain;
    Left.emplace(S, Remaining{Domain, Domain.space().universe_set()});
  }
}

std::vector<unsigned> Scope::statements() const {
  std::vector<unsigned> Result;
  for (const auto &Entry : Left)
    Result.push_back(Entry.first);
  return Result;
}

const isl::set &Scope::instances(unsigned Statement) const {
  return Left.at(Statement).Instances;
}

Scope Scope::in(const Region &Extended) const {
  Scope Result = *this;
  Result.Model = &Extended;
  for (auto &[S, Rest] : Result.Left) {
    const isl::set &Domain = Extended.Statements[S].Domain;
    const isl::multi_aff Outer =
        outerCoordinates(Domain.space(), Rest.Instances.tuple_dim());
    Rest = {Rest.Instances.preimage(Outer).intersect(Domain),
            Rest.Fixed.preimage(Outer)};
  }
  return Result;
}

Scope Scope::only(const std::vector<unsigned> &Statements) const {
  Scope Result = *this;
  std::erase_if(Result.Left, [&](const auto &Entry) {
    return !has(Statements, Entry.first);
  });
  return Result;
}

Scope Scope::at(const Dimension &Dim) const {
  return at(Dim, parameter(ctx(), Dim.Name));
}

Scope Scope::at(const Dimensions &Band) const {
  Scope Result = *this;
  for (const Dimension *Dim : Band)
    Result = Result.at(*Dim);
  return Result;
}

Scope Scope::at(const Dimension &Dim, const isl::aff &Value) const {
  Scope Result = *this;
  for (auto &[S, Rest] : Result.Left) {
    isl::set Slice = whereEqual(Dim.Values.at(S), Value);
    Rest = {Rest.Instances.intersect(Slice), Rest.Fixed.intersect(Slice)};
  }
  return Result;
}

Scope Scope::within(const Dimension &Dim, const isl::aff &Low,
                    const isl::aff &High) const {
  Scope Result = *this;
  for (auto &[S, Rest] : Result.Left)
    Rest.Instances =
        Rest.Instances.intersect(whereBetween(Dim.Values.at(S), Low, High));
  return Result;
}

Scope Scope::within(const Dimension &Dim, const std::string &Origin,
                    int64_t Size) const {
  isl::aff Low = parameter(ctx(), Origin);
  return within(Dim, Low, Low.add_constant(Size - 1));
}

Scope Scope::from(const Dimension &Dim, const isl::aff &Low) const {
  Scope Result = *this;
  for (auto &[S, Rest] : Result.Left)
    Rest.Instances = Rest.Instances.intersect(
        isl::pw_aff(Dim.Values.at(S))
            .ge_set(isl::pw_aff(Low).insert_domain(Rest.Instances.space())));
  return Result;
}

Scope Scope::assuming(const isl::set &Condition) const {
  Scope Result = *this;
  Result.Known = Known.intersect(Condition);
  return Result;
}

Scope Scope::assuming(const std::string &Variable, const std::string &Origin,
                      int64_t Size) const {
  isl::pw_aff Value = parameter(ctx(), Variable),
              Low = parameter(ctx(), Origin);
  return assuming(
      Value.ge_set(Low).intersect(Value.lt_set(Low.add_constant(Size))));
}

isl::set Scope::values(const Dimension &Dim) const {
  isl::set Result = isl::space::unit(ctx()).add_unnamed_tuple(1).universe_set();
  Result = isl::set::empty(Result.space());
  for (const auto &[S, Rest] : Left)
    Result = Result.unite(image(Rest.Instances, Dim.Values.at(S))).coalesce();
  return Result;
}

Range Scope::range(const Dimension &Dim) const {
  return coveringRange(values(Dim), Known);
}

std::optional<int64_t> Scope::extent(const Dimension &Dim) const {
  std::optional<Window> Cover =
      coveringWindow(values(Dim).intersect_params(Known));
  return Cover ? std::optional(Cover->Size) : std::nullopt;
}

isl::set Scope::footprint(const std::vector<ReferenceId> &References) const {
  isl::set Result;
  for (ReferenceId Id : References) {
    isl::set Own = instances(Id.Statement).apply(lookUp(*Model, Id).Access);
    Result = Result.is_null() ? Own : Result.unite(Own).coalesce();
  }
  return Result;
}

Expr Scope::test(const isl::set &Condition) const {
  return IslMemo::get(
      &IslMemo::Tests, [&] { return toExpr(Condition.gist(Known).coalesce()); },
      Condition, Known);
}

isl::set Scope::whereAnyRuns() const {
  isl::set Any = isl::set::empty(Known.space());
  for (const auto &Entry : Left)
    Any = Any.unite(Entry.second.Instances.params());
  return convexCover(Any);
}

Expr Scope::guard(unsigned Statement) const {
  return test(whereNonEmpty(instances(Statement)));
}

std::vector<Expr> Scope::instance(unsigned Statement) const {
  std::vector<Expr> Result;
  const isl::set &Fixed = Left.at(Statement).Fixed;
  if (Fixed.tuple_dim() == 0)
    return Result;
  isl::pw_multi_aff Point = Fixed.as_pw_multi_aff();
  for (unsigned D = 0; D < Fixed.tuple_dim(); ++D)
    Result.push_back(toExpr(Point.at(static_cast<int>(D))));
  return Result;
}

Expr Scope::work() const {
  // Statements in the same loops are counted together, by their bounding box.
  std::map<std::vector<unsigned>, std::pair<unsigned, int64_t>> Bodies;
  for (const auto &Entry : Left) {
    const Statement &Stmt = Model->Statements[Entry.first];
    Bodies.try_emplace(Stmt.Loops, Entry.first, 0).first->second.second +=
        Stmt.Cost;
  }
  Expr Total = 0;
  for (const auto &[Loops, Body] : Bodies) {
    Expr Product = Body.second;
    for (unsigned D = 0; D < Loops.size(); ++D)
      Product =
          Product *
          coveringRange(projectOnto(instances(Body.first), D), Known).size();
    Total = Total + Product;
  }
  return Total;
}

plan::Block provided(const Scope &Outer, const isl::set &Condition,
                     const BodyBuilder &Body) {
  Scope Inside = Outer.assuming(Condition);
  if (Inside.known().is_empty())
    return {};
  return when(Outer.test(Condition), Body(Inside));
}

plan::Block LoopShell::around(plan::Block Body) const {
  if (Body.empty())
    return {};
  plan::For Loop = Header;
  Loop.Body = std::move(Body);
  return when(Guard, {std::move(Loop)});
}

/// Completes \p Header with bounds that cover \p Dim. \p Inner is the scope of
/// the body, before it has learnt those bounds.
static std::optional<LoopShell> bound(const Scope &Outer, const Dimension &Dim,
                                      plan::For Header, const Scope &Inner) {
  isl::set Values = Outer.values(Dim).intersect_params(Outer.known());
  if (Values.is_empty())
    return std::nullopt;
  // The body may assume the bounds of a convex cover. If the values are not
  // convex, the cover may have no bounds, so those of the pieces are used.
  isl::set Cover = convexCover(Values);
  isl::set Entered = convexCover(Cover.params());
  Scope Guarded = Outer.assuming(Entered);
  bool Convex = Values.coalesce().n_basic_set() == 1;
  Range Bounds = coveringRange(Convex ? Cover : Values, Guarded.known());
  // A short loop with holes is cheapest with constant bounds, and unrolled.
  if (Header.How == plan::For::Hint::Unroll && !Convex) {
    const isl::val Least = Values.dim_min_val(0), Most = Values.dim_max_val(0);
    if (Least.is_int() && Most.is_int())
      Bounds = {toInteger(Least), toInteger(Most) + 1};
  }
  isl::set Inside = whereMember(Header.Variable, Cover);
  Header.Begin = Bounds.Begin;
  Header.End = Bounds.End;
  if (Header.How == plan::For::Hint::Unroll &&
      !(Bounds.Begin.constant() && Bounds.End.constant()))
    Header.How = plan::For::Hint::Plain;
  // The bounds mean nothing where the cover is empty, as it can be between two
  // multiples. A body that assumes the cover must not be entered there.
  return LoopShell{Outer.test(Convex ? whereNonEmpty(Cover) : Entered), Header,
                   Inner.assuming(Convex ? Inside : Entered)};
}

std::optional<LoopShell> enterLoop(const Scope &Outer, const Dimension &Dim,
                                   plan::For::Hint How) {
  return bound(Outer, Dim, {.Variable = Dim.Name, .How = How}, Outer.at(Dim));
}

plan::Block loopOver(const Scope &Outer, const Dimension &Dim,
                     plan::For::Hint How, const BodyBuilder &Body) {
  std::optional<LoopShell> Loop = enterLoop(Outer, Dim, How);
  return Loop ? Loop->around(Body(Loop->Inside)) : plan::Block{};
}

plan::Block stripMine(const Scope &Outer, const Dimension &Dim,
                      const std::string &Origin, int64_t Size,
                      const BodyBuilder &Body) {
  std::optional<LoopShell> Loop =
      bound(Outer, Dim, {.Variable = Origin, .Step = Size},
            Outer.within(Dim, Origin, Size));
  return Loop ? Loop->around(Body(Loop->Inside)) : plan::Block{};
}

} // namespace accel
