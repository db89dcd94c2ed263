// Runs a box of parallel points together, in lanes and unrolled copies.
//
// The subtree's own loops go outermost, over all that any point needs, and the
// points innermost, at each statement. In a full bundle every point runs the
// same instances, away from clamps and wrap-arounds, so none has a guard. Any
// other bundle runs one vector at a time, under masks.

#include "cpu/Bundle.h"

#include <algorithm>

namespace accel::cpu {

using plan::Block;
using Hint = plan::For::Hint;

static constexpr const char *RowIndex = "_row";
static constexpr const char *VectorIndex = "_vector";
/// The first value of Lane in one vector of a bundle that is not full.
static constexpr const char *FirstMasked = "_masked0";

Expr pointIndex(const Shape &Bundle) {
  Expr Row = Bundle.Jam ? variable(RowIndex) : 0;
  return Bundle.Lane
             ? Row * Bundle.strip() + variable(VectorIndex) * Bundle.Width +
                   variable(LaneIndex)
             : Row;
}

/// Fixes \p Dim, if there is one, somewhere in [First, First + Size).
static Scope atPoint(const Scope &Box, const Dimension *Dim, const char *First,
                     int64_t Size) {
  return Dim ? Box.at(*Dim).assuming(Dim->Name, First, Size) : Box;
}

namespace {
/// The parameters for which something is to be done in a scope.
using Condition = std::function<isl::set(const Scope &)>;

class BundleBuilder {
public:
  BundleBuilder(Draft &Kernel, const Shape &Bundle, const char *LaneOrigin,
                bool Full)
      : Kernel(Kernel), Model(Kernel.Model), Bundle(Bundle),
        LaneOrigin(LaneOrigin), Full(Full) {}

  Block build(const Scope &Box, const Nest &Tree, const Places &Where);
  isl::set whereNotFull(const Scope &Box, const Nest &Tree) const;

private:
  Scope column(const Scope &Box) const {
    return atPoint(Box, Bundle.Lane, LaneOrigin, Bundle.strip());
  }
  Scope row(const Scope &Box) const {
    return atPoint(Box, Bundle.Jam, FirstRow, Bundle.Rows);
  }
  Scope point(const Scope &Box) const { return row(column(Box)); }
  Expr vectorIndex() const { return Bundle.Lane ? variable(VectorIndex) : 0; }
  Slot slot() const;
  Block eachVector(Block Body) const;
  Block eachRow(Block Body) const;
  Block eachPoint(const Scope &Box, const Condition &Needed, Block Body) const;
  bool isStageable(ReferenceId Id, const Places &Where) const;
  plan::Copy load(const Scope &Here, const std::vector<ReferenceId> &Group,
                  int64_t Copies, const Expr &Index, Places &Where,
                  Block &Code);
  Block promote(const Scope &Box, const Nest &Tree, Places &Where, Block &Code);
  void gatherOnce(const Scope &Box, const Nest &Tree, Places &Where,
                  Block &Code);
  Block statement(const Scope &Box, unsigned S, Places Where);
  Hint hintFor(const Nest &Tree) const;
  Block loops(const Scope &Box, const Nest &Tree, size_t Level,
              const Places &Where);
  Block subtree(const Scope &Outer, const Nest &Tree, Places Where);

  Draft &Kernel;
  const Region &Model;
  Shape Bundle;
  const char *LaneOrigin;
  bool Full;
};
} // namespace

Slot BundleBuilder::slot() const {
  Expr Row = Bundle.Jam ? variable(RowIndex) : 0;
  return {Row * Bundle.Vectors + vectorIndex(), Bundle.Rows * Bundle.Vectors,
          Bundle.Lane ? variable(LaneIndex) : 0, Bundle.Width};
}

static Block unrolled(const char *Index, int64_t Count, plan::Let Point,
                      Block Body) {
  Body.insert(Body.begin(), std::move(Point));
  return {plan::For{Index, 0, Count, 1, Hint::Unroll, std::move(Body)}};
}

Block BundleBuilder::eachVector(Block Body) const {
  if (!Bundle.Lane || Body.empty())
    return Body;
  return unrolled(VectorIndex, Bundle.Vectors,
                  {Bundle.Lane->Name, variable(LaneOrigin) +
                                          vectorIndex() * Bundle.Width +
                                          variable(LaneIndex)},
                  std::move(Body));
}

Block BundleBuilder::eachRow(Block Body) const {
  if (!Bundle.Jam || Body.empty())
    return Body;
  return unrolled(RowIndex, Bundle.Rows,
                  {Bundle.Jam->Name, variable(FirstRow) + variable(RowIndex)},
                  std::move(Body));
}

/// Runs \p Body at the points that need it. The rows share one mask.
Block BundleBuilder::eachPoint(const Scope &Box, const Condition &Needed,
                               Block Body) const {
  if (Full)
    return when(Box.test(Needed(Box)), eachRow(eachVector(std::move(Body))));
  Scope Column = column(Box);
  isl::set AnyRow = Needed(Column);
  if (Bundle.Jam) {
    AnyRow = convexCover(AnyRow);
    Scope Point = row(Column.assuming(AnyRow));
    Body = eachRow(when(Point.test(Needed(Point)), std::move(Body)));
  }
  return eachVector(when(Column.test(AnyRow), std::move(Body)));
}

/// The parameters for which some point lacks an instance that another has, or
/// has one outside the interior.
isl::set BundleBuilder::whereNotFull(const Scope &Box, const Nest &Tree) const {
  isl::set Result = isl::set::empty(Box.known().space());
  for (unsigned S : Tree.Statements) {
    Dimensions Fixed = dimensionsOf(Tree, S);
    Scope Inside = Box.only({S}).at(Fixed);
    Scope Point = point(Inside);
    isl::set Interior = Point.instances(S);
    for (const Reference &Ref : Model.Statements[S].References)
      if (!Ref.IsView && Model.Arrays[Ref.Array].rank() > 0)
        Interior = Interior.intersect(interiorPiece(Ref).Domain);
    isl::set Some = Inside.instances(S).params().intersect(Point.known());
    isl::set Lacking = Some.subtract(Interior.params().gist(Some));
    Fixed.insert(Fixed.end(), {Bundle.Lane, Bundle.Jam});
    for (const Dimension *Dim : Fixed)
      if (Dim)
        Lacking = withoutParameter(Lacking, Dim->Name);
    Result = Result.unite(Lacking).coalesce();
  }
  return Result;
}

static bool isRegister(const Storage &Home) {
  return Home.Buffer.Space == Memory::Private && isOneElement(Home);
}

/// Whether \p Id is made by every instance of its statement, in memory.
bool BundleBuilder::isStageable(ReferenceId Id, const Places &Where) const {
  const Reference &Ref = lookUp(Model, Id);
  return mayStage(Kernel, Id, Memory::Private) && !Where.Staged.contains(Id) &&
         Where.Arrays.contains(Ref.Array) &&
         !isRegister(Where.Arrays.at(Ref.Array)) &&
         Model.Statements[Id.Statement].Domain.is_subset(Ref.Access.domain());
}

/// Points \p Group, which accesses one element from \p Here, at copy \p Index
/// of a new private buffer, and returns the copy that fills it.
plan::Copy BundleBuilder::load(const Scope &Here,
                               const std::vector<ReferenceId> &Group,
                               int64_t Copies, const Expr &Index, Places &Where,
                               Block &Code) {
  const Reference &Ref = lookUp(Model, Group.front());
  plan::Address Held{Kernel.fresh("held"), Index * Ref.Bytes};
  Code.emplace_back(
      plan::Allocate{{Held.Buffer, Memory::Private, Copies * Ref.Bytes,
                      Model.Arrays[Ref.Array].Alignment}});
  for (ReferenceId Id : Group)
    Where.stage(Id, Held);
  return {Held,
          Where.Arrays.at(Ref.Array).address(onlyElement(Here.footprint(Group)),
                                             Ref.Offset),
          Ref.Bytes, alignmentOf(Model, Ref), Ref.Type};
}

/// Keeps each element that the loops of \p Tree write again and again in a
/// register. Adds the loads to \p Code, and returns the stores.
Block BundleBuilder::promote(const Scope &Box, const Nest &Tree, Places &Where,
                             Block &Code) {
  Block Stores;
  const Scope Point = point(Box);
  auto Touches = [](const std::vector<ReferenceId> &Group) {
    return
        [&](const Scope &Here) { return whereNonEmpty(Here.footprint(Group)); };
  };
  for (ReferenceId Write : referencesOf(Model, Tree.Statements)) {
    const Reference &Ref = lookUp(Model, Write);
    if (!Ref.Writes || Kernel.Estimates.step(Write, Tree.Band.front()) != 0 ||
        !isStageable(Write, Where) || !Point.footprint({Write}).is_singleton())
      continue;
    std::vector<ReferenceId> Group =
        referencesOf(Model, Tree.Statements, Ref.Array);
    std::erase_if(Group, [&](ReferenceId Id) {
      return Id != Write && !mayOverlap(Point, Id, Write);
    });
    if (!std::ranges::all_of(Group,
                             [&](ReferenceId Id) {
                               const Reference &Other = lookUp(Model, Id);
                               return Other.Offset == Ref.Offset &&
                                      Other.Bytes == Ref.Bytes &&
                                      isStageable(Id, Where);
                             }) ||
        !Point.footprint(Group).is_singleton())
      continue;
    // Where only the others run, they must not reach a reference left outside.
    if (Group.size() > 1 &&
        !Point.footprint(Group).is_subset(Point.footprint({Write})))
      continue;
    plan::Copy In = load(Point, Group, slot().Count, slot().Index, Where, Code);
    plan::Copy Out = In;
    std::swap(Out.To, Out.From);
    const std::vector<ReferenceId> Writer{Write};
    append(Code, eachPoint(Box, Touches(Writer), {In}));
    append(Stores, eachPoint(Box, Touches(Writer), {Out}));
    Kernel.explain(Ref.Array, Memory::Private,
                   "held in registers throughout the loop over " +
                       Tree.Band.front().Spelling);
  }
  return Stores;
}

/// Copies what each lane would gather in every iteration of \p Tree's loops to
/// where the lanes' elements are neighbours.
void BundleBuilder::gatherOnce(const Scope &Box, const Nest &Tree,
                               Places &Where, Block &Code) {
  const Scope Point = point(Box);
  const Profile &Estimates = Kernel.Estimates;
  for (ReferenceId Id : referencesOf(Model, Tree.Statements)) {
    const Reference &Ref = lookUp(Model, Id);
    if (Ref.Writes ||
        Estimates.step(Id, *Bundle.Lane) <=
            (Ref.Type == ScalarType::Opaque ? 0 : Ref.Bytes) ||
        std::ranges::none_of(Tree.Band,
                             [&](const Dimension &Dim) {
                               return Estimates.step(Id, Dim) == 0;
                             }) ||
        !isStageable(Id, Where) ||
        Where.Arrays.at(Ref.Array).Buffer.Space == Memory::Private ||
        mayBeWritten(Point, Tree.Statements, Id))
      continue;
    std::optional<Storage> Copy = Kernel.roomToGather(Point, Id, slot());
    if (!Copy)
      continue;
    if (Copy->Buffer.Space == Memory::Private)
      Code.emplace_back(plan::Allocate{Copy->Buffer});
    const isl::set Read = Point.footprint({Id});
    const std::vector<Expr> Element = elementIn(*Copy);
    const Expr IsRead = toExpr(Read.gist_params(Point.known()), Element);
    plan::Copy In{Copy->address(Element),
                  Where.Arrays.at(Ref.Array).address(Element, Ref.Offset),
                  Ref.Bytes, alignmentOf(Model, Ref), Ref.Type};
    append(Code, eachPoint(
                     Box,
                     [&](const Scope &Here) {
                       return whereNonEmpty(Here.footprint({Id}));
                     },
                     loopOverElements(*Copy, when(IsRead, {In}))));
    Where.Staged[Id] = *Copy;
  }
}

Block BundleBuilder::statement(const Scope &Box, unsigned S, Places Where) {
  Block Code;
  // What all rows read, none writes, since they are independent.
  for (ReferenceId Id : referencesOf(Model, {S}))
    if (Full && Bundle.Jam && Bundle.Lane && !lookUp(Model, Id).Writes &&
        Kernel.Estimates.step(Id, *Bundle.Jam) == 0 &&
        Kernel.Estimates.step(Id, *Bundle.Lane) != 0 &&
        isStageable(Id, Where) && column(Box).footprint({Id}).is_singleton()) {
      plan::Copy In =
          load(column(Box), {Id}, Bundle.Vectors, vectorIndex(), Where, Code);
      append(Code, when(Box.guard(S), eachVector({In})));
    }

  const std::vector<Expr> Instance = point(Box).instance(S);
  plan::Node Call = callStatement(Model, S, Instance, [&](ReferenceId Id) {
    const Reference &Ref = lookUp(Model, Id);
    if (auto Copy = Where.Staged.find(Id); Copy != Where.Staged.end())
      return Copy->second.address(Copy->second.Strides.empty()
                                      ? std::vector<Expr>()
                                      : elementOf(Model, Id, Instance, Full));
    return Where.Arrays.at(Ref.Array).address(
        elementOf(Model, Id, Instance, Full), Ref.IsView ? 0 : Ref.Offset);
  });
  append(Code, eachPoint(Box,
                         [&](const Scope &Here) {
                           return whereNonEmpty(Here.instances(S));
                         },
                         {Call}));
  return Code;
}

/// Unrolling short loops makes subscripts of tables and of locals constants.
Hint BundleBuilder::hintFor(const Nest &Tree) const {
  constexpr int64_t MostUnrolledCost = 1200, MostTrips = 27;
  int64_t Total = 0;
  for (unsigned S : Tree.Statements) {
    int64_t Cost = Model.Statements[S].Cost * Bundle.Rows * Bundle.Vectors;
    for (const Dimension *Dim : dimensionsOf(Tree, S)) {
      int64_t Trips = Kernel.Estimates.trips(*Dim);
      Cost = Trips > MostTrips ? MostUnrolledCost
                               : std::min(Cost * Trips, MostUnrolledCost);
    }
    Total += Cost;
  }
  if (!Bundle.Lane && !Bundle.Jam)
    return Hint::Optimize;
  return Total < MostUnrolledCost ? Hint::Unroll : Hint::Plain;
}

Block BundleBuilder::loops(const Scope &Box, const Nest &Tree, size_t Level,
                           const Places &Where) {
  if (Level < Tree.Band.size() && Tree.Type != Nest::Kind::Tiled)
    return loopOver(Box, Tree.Band[Level], hintFor(Tree),
                    [&](const Scope &Inside) {
                      return loops(Inside, Tree, Level + 1, Where);
                    });
  Block Code;
  for (const Nest &Child : Tree.Children)
    append(Code, subtree(Box, Child, Where));
  if (Tree.Type == Nest::Kind::Leaf)
    for (unsigned S : Tree.Statements)
      append(Code, statement(Box.only({S}), S, Where));
  return Code;
}

Block BundleBuilder::subtree(const Scope &Outer, const Nest &Tree,
                             Places Where) {
  const Scope Box = Outer.only(Tree.Statements);
  Block Code, Stores;
  Kernel.placeLocals(point(Box), Tree, slot(), Where.Arrays, Code);
  if (Bundle.Lane && Tree.Type != Nest::Kind::Tiled)
    gatherOnce(Box, Tree, Where, Code);
  if (Tree.Type == Nest::Kind::Sequential || Tree.Type == Nest::Kind::Reduction)
    Stores = promote(Box, Tree, Where, Code);
  append(Code, loops(Box, Tree, 0, Where));
  append(Code, std::move(Stores));
  return Code;
}

Block BundleBuilder::build(const Scope &Box, const Nest &Tree,
                           const Places &Where) {
  Block Code = subtree(Box, Tree, Where);
  if (!Bundle.Lane)
    return Code;
  return {plan::Lanes{LaneIndex, Bundle.Width, std::move(Code)}};
}

Block runFullBundle(Draft &Kernel, const Scope &Box, const Nest &Tree,
                    const Shape &Bundle, const Places &Where) {
  return BundleBuilder(Kernel, Bundle, FirstLane, true).build(Box, Tree, Where);
}

isl::set whereNotFull(Draft &Kernel, const Scope &Box, const Nest &Tree,
                      const Shape &Bundle) {
  return BundleBuilder(Kernel, Bundle, FirstLane, true).whereNotFull(Box, Tree);
}

Block runAnyBundle(Draft &Kernel, const Scope &Box, const Nest &Tree,
                   Shape Bundle, const Places &Where) {
  if (Bundle.ScalarRest)
    return loopOver(Box, *Bundle.Lane, Hint::Plain, [&](const Scope &Point) {
      return runAnyBundle(Kernel, Point, Tree, {}, Where);
    });
  if (Bundle.Vectors == 1)
    return BundleBuilder(Kernel, Bundle, FirstLane, false)
        .build(Box, Tree, Where);
  const int64_t Strip = Bundle.strip();
  Bundle.Vectors = 1;
  Scope Vector =
      Box.within(*Bundle.Lane, FirstMasked, Bundle.Width)
          .assuming(FirstMasked, FirstLane, Strip - Bundle.Width + 1);
  Expr End = min(Box.range(*Bundle.Lane).End, variable(FirstLane) + Strip);
  return {plan::For{FirstMasked, variable(FirstLane), End, Bundle.Width,
                    Hint::Plain,
                    BundleBuilder(Kernel, Bundle, FirstMasked, false)
                        .build(Vector, Tree, Where)}};
}

} // namespace accel::cpu
