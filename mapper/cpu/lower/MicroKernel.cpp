// One box of a micro-kernel: vectorization and unroll-and-jam of outer loops.
//
//   lanes l
//     for (k)                              // the subtree's own loops
//       for (row < 8) for (vector < 3)     // unrolled
//         S(i0 + row, j0 + 8 * vector + l, k);
//
// The subtree's loops cover all that any iteration needs, and the iterations go
// innermost, at each statement. That keeps the order within each iteration, and
// they are independent. A full box has no guards. Any other runs one vector at
// a time, under masks.

#include "accel/mapper/PlanVisitor.h"
#include "analysis/FullTiles.h"
#include "cpu/lower/Lower.h"

#include <utility>

namespace accel::cpu {

using plan::Block;
using Hint = plan::For::Hint;

static constexpr const char *RowIndex = "_row";
static constexpr const char *VectorIndex = "_vector";
/// The first value of Lane in one vector of a box that is not full.
static constexpr const char *FirstMasked = "_masked0";

Expr indexInBox(const MicroKernel &Micro) {
  Expr Row = Micro.Jam ? variable(RowIndex) : 0;
  return Micro.Lane
             ? Row * Micro.strip() + variable(VectorIndex) * Micro.Width +
                   variable(LaneIndex)
             : Row;
}

plan::Copy copyIn(const KernelFacts &Facts, const AddressMap &Addresses,
                  const Access &Use, const std::vector<Expr> &Element,
                  plan::Address To) {
  const Reference &Ref = *Use.Ref;
  return {std::move(To),
          Addresses.Arrays.at(Ref.Array).address(Element, Ref.Offset),
          Ref.Bytes, alignmentOf(Facts.Model, Ref), Ref.Type};
}

namespace {
/// The parameters for which something is to be done in a scope.
using Condition = std::function<isl::set(const Scope &)>;

struct BoxLowering {
  const Lowering &Kernel;
  const MicroKernel &Micro;
  const char *LaneOrigin;
  bool IsFull;
  const KernelFacts &Facts = Kernel.Facts;

  TileSides sides(bool WithLane, bool WithRow) const;
  Scope column(const Scope &Box) const {
    return atIteration(Box, sides(true, false));
  }
  Scope iteration(const Scope &Box) const {
    return atIteration(Box, sides(true, true));
  }
  Expr vectorIndex() const { return Micro.Lane ? variable(VectorIndex) : 0; }
  Slot slot() const;
  Block eachVector(Block Body) const;
  Block eachRow(Block Body) const;
  Block eachIteration(const Scope &Box, const Condition &IsNeeded,
                      Block Body) const;
  plan::Copy load(const Scope &Here, const ReferenceGroup &Group,
                  int64_t Copies, const Expr &Index, AddressMap &Addresses,
                  Block &Code) const;
  Block promote(const Scope &Box, const Nest &Loop, AddressMap &Addresses,
                Block &Code) const;
  Block gatherOnce(const Scope &Box, const Nest &Tree,
                   AddressMap &Addresses) const;
  Block statement(const Scope &Box, unsigned S, AddressMap Addresses) const;
  Hint hintFor(const Nest &Tree) const;
  Block loops(const Scope &Box, const Nest &Tree, size_t Level,
              const AddressMap &Addresses) const;
  Block subtree(const Scope &Outer, const Nest &Tree,
                AddressMap Addresses) const;
  Block run(const Scope &Box, const MicroNest &Work) const;
};
} // namespace

TileSides BoxLowering::sides(bool WithLane, bool WithRow) const {
  TileSides Sides;
  if (WithLane && Micro.Lane)
    Sides.push_back(
        {Micro.Lane, parameter(Facts.Here.ctx(), LaneOrigin), Micro.strip()});
  if (WithRow && Micro.Jam)
    Sides.push_back(
        {Micro.Jam, parameter(Facts.Here.ctx(), FirstRow), Micro.Rows});
  return Sides;
}

Slot BoxLowering::slot() const {
  Expr Row = Micro.Jam ? variable(RowIndex) : 0;
  return {Row * Micro.Vectors + vectorIndex(), Micro.Rows * Micro.Vectors,
          Micro.Lane ? variable(LaneIndex) : 0, Micro.Width};
}

/// Runs \p Body for each of \p Count values of \p Index, with \p Dim at \p
/// Value.
static Block unrolled(const char *Index, int64_t Count, const Dimension *Dim,
                      const Expr &Value, Block Body) {
  if (!Dim || Body.empty())
    return Body;
  Body.insert(Body.begin(), plan::Let{Dim->Name, Value});
  return {plan::For{Index, 0, Count, 1, Hint::Unroll, std::move(Body)}};
}

Block BoxLowering::eachVector(Block Body) const {
  return unrolled(VectorIndex, Micro.Vectors, Micro.Lane,
                  variable(LaneOrigin) + vectorIndex() * Micro.Width +
                      variable(LaneIndex),
                  std::move(Body));
}

Block BoxLowering::eachRow(Block Body) const {
  return unrolled(RowIndex, Micro.Rows, Micro.Jam,
                  variable(FirstRow) + variable(RowIndex), std::move(Body));
}

/// Runs \p Body in the iterations that need it. The rows share one mask.
Block BoxLowering::eachIteration(const Scope &Box, const Condition &IsNeeded,
                                 Block Body) const {
  if (IsFull)
    return when(Box.test(IsNeeded(Box)), eachRow(eachVector(std::move(Body))));
  const Scope Column = column(Box);
  isl::set AnyRow = IsNeeded(Column);
  if (Micro.Jam) {
    AnyRow = convexCover(AnyRow);
    const Scope Iteration =
        atIteration(Column.assuming(AnyRow), sides(false, true));
    Body = eachRow(when(Iteration.test(IsNeeded(Iteration)), std::move(Body)));
  }
  return when(Column.test(AnyRow), std::move(Body));
}

/// Points \p Group, which accesses one element from \p Here, at copy \p Index
/// of a new private buffer, and returns the copy that fills it.
plan::Copy BoxLowering::load(const Scope &Here, const ReferenceGroup &Group,
                             int64_t Copies, const Expr &Index,
                             AddressMap &Addresses, Block &Code) const {
  const int64_t Bytes = Group.field().Bytes;
  const plan::Address Held{Kernel.Memories.fresh("held"), Index * Bytes};
  Code.emplace_back(plan::Allocate{{Held.Buffer, Memory::Private,
                                    Copies * Bytes, Group.source().Alignment}});
  Addresses.redirect(Group, Held);
  return copyIn(Facts, Addresses, Group.front(),
                onlyElement(Group.touched(Here)), Held);
}

/// Adds to \p Code the loads of what stays in registers throughout \p Loop, and
/// returns the stores.
Block BoxLowering::promote(const Scope &Box, const Nest &Loop,
                           AddressMap &Addresses, Block &Code) const {
  Block Stores;
  const Scope Iteration = iteration(Box);
  for (const ReferenceGroup &Group :
       promotedGroups(Facts, Addresses, Iteration, Loop)) {
    auto IsWritten = [&](const Scope &Here) {
      return whereNonEmpty(*Group.changed(Here));
    };
    plan::Copy Move =
        load(Iteration, Group, slot().Count, slot().Index, Addresses, Code);
    append(Code, eachIteration(Box, IsWritten, {Move}));
    std::swap(Move.To, Move.From);
    append(Stores, eachIteration(Box, IsWritten, {Move}));
    Kernel.Memories.explain(Group.array(), Memory::Private,
                            "held in registers throughout the loop over " +
                                Loop.Band.front().Spelling);
  }
  return Stores;
}

/// \p Rest, unrolled by \p Steps, and then its remainder.
static Block unrollBy(int64_t Steps, plan::For Rest) {
  const Expr First = variable("_steps0"), Step = variable("_step");
  const Expr End = Rest.Begin + max(Rest.End - Rest.Begin, 0) / Steps * Steps;
  Block Body = Rest.Body;
  Body.insert(Body.begin(), plan::Let{Rest.Variable, First + Step});
  plan::For Main{First.name(),
                 std::exchange(Rest.Begin, End),
                 End,
                 Steps,
                 Hint::Plain,
                 loop(Step.name(), 0, Steps, 1, std::move(Body), Hint::Unroll)};
  return {std::move(Main), std::move(Rest)};
}

/// Unrolls the innermost of \p Loops over a box of elements of \p Bytes, so
/// that each lane moves several neighbours at once.
static void moveInRuns(Block &Loops, int64_t Bytes) {
  auto *Outer = Loops.empty() ? nullptr : std::get_if<plan::For>(Loops.data());
  if (!Outer || Bytes >= RunBytes)
    return;
  if (plan::contains<plan::For>(Outer->Body))
    moveInRuns(Outer->Body, Bytes);
  else if (lessEqual(Outer->End, CacheLine / Bytes).is(1))
    Outer->How = Hint::Unroll;
  else
    Loops = unrollBy(std::min(RunBytes / Bytes, MostSteps), std::move(*Outer));
}

/// Copies what each lane would gather in every step of \p Tree's loops to where
/// the lanes' elements are neighbours.
Block BoxLowering::gatherOnce(const Scope &Box, const Nest &Tree,
                              AddressMap &Addresses) const {
  Block Code;
  const Scope Iteration = iteration(Box);
  for (const Access *Use :
       repeatedGathers(Facts, Addresses, Iteration, Tree, *Micro.Lane)) {
    std::optional<Storage> Copy =
        Kernel.Memories.placeGathered(Iteration, *Use, slot());
    if (!Copy)
      continue;
    if (Copy->Buffer.Space == Memory::Private)
      Code.emplace_back(plan::Allocate{Copy->Buffer});
    const std::vector<Expr> Element = elementIn(*Copy);
    const isl::set Read =
        Iteration.footprint({Use->Id}).gist_params(Iteration.known());
    Block Move =
        when(toExpr(Read, Element),
             {copyIn(Facts, Addresses, *Use, Element, Copy->address(Element))});
    auto IsRead = [&](const Scope &Here) {
      return whereNonEmpty(Here.footprint({Use->Id}));
    };
    Move = loopOverElements(*Copy, std::move(Move));
    if (IsFull)
      moveInRuns(Move, Use->Ref->Bytes);
    append(Code, eachIteration(Box, IsRead, std::move(Move)));
    Addresses.Copies[Use->Id] = *Copy;
  }
  return Code;
}

Block BoxLowering::statement(const Scope &Box, unsigned S,
                             AddressMap Addresses) const {
  Block Code;
  if (IsFull && Micro.Jam && Micro.Lane)
    for (const Access *Use :
         rowInvariantReads(Facts, Addresses, column(Box), S, Micro)) {
      plan::Copy Move = load(column(Box), {{Use}}, Micro.Vectors, vectorIndex(),
                             Addresses, Code);
      append(Code, when(Box.guard(S), eachVector({Move})));
    }

  const std::vector<Expr> Instance = iteration(Box).instance(S);
  plan::Node Call =
      callStatement(Facts.Model, S, Instance, [&](ReferenceId Id) {
        const Reference &Ref = lookUp(Facts.Model, Id);
        auto Copy = Addresses.Copies.find(Id);
        const bool IsCopied = Copy != Addresses.Copies.end();
        const Storage &Place =
            IsCopied ? Copy->second : Addresses.Arrays.at(Ref.Array);
        return Place.address(Place.Strides.empty()
                                 ? std::vector<Expr>()
                                 : elementOf(Facts.Model, Id, Instance, IsFull),
                             IsCopied || Ref.IsView ? 0 : Ref.Offset);
      });
  auto Runs = [&](const Scope &Here) {
    return whereNonEmpty(Here.instances(S));
  };
  append(Code, eachIteration(Box, Runs, {Call}));
  return Code;
}

/// Unrolling short loops makes subscripts of tables and of locals constants.
Hint BoxLowering::hintFor(const Nest &Tree) const {
  if (&Tree.Band.front() == Micro.Reduced)
    return Hint::Reorder;
  if (!Micro.Lane && !Micro.Jam)
    return Hint::Optimize;
  const int64_t Limit = Facts.Tune.MaxUnrolledCost;
  int64_t Total = 0;
  for (unsigned S : Tree.Statements) {
    int64_t Cost = Facts.Model.Statements[S].Cost * Micro.Rows * Micro.Vectors;
    for (const Dimension *Dim : dimensionsOf(Tree, S)) {
      const int64_t Trips = Facts.Loops.span(*Dim);
      Cost = Trips > Facts.Tune.MaxUnrolledTrips
                 ? Limit
                 : std::min(Cost * Trips, Limit);
    }
    Total += Cost;
  }
  return Total < Limit ? Hint::Unroll : Hint::Plain;
}

/// Appends \p Next to \p Code, inside the last branch if it is the same.
static void appendUnderOneMask(Block &Code, Block Next) {
  auto *Last = Code.empty() ? nullptr : std::get_if<plan::If>(&Code.back());
  auto *First = Next.size() == 1 ? std::get_if<plan::If>(Next.data()) : nullptr;
  if (Last && First && Last->Condition == First->Condition)
    append(Last->Then, std::move(First->Then));
  else
    append(Code, std::move(Next));
}

Block BoxLowering::loops(const Scope &Box, const Nest &Tree, size_t Level,
                         const AddressMap &Addresses) const {
  if (Level < Tree.Band.size() && Tree.Type != Nest::Kind::Tiled) {
    std::optional<LoopShell> Loop =
        enterLoop(Box, Tree.Band[Level], hintFor(Tree));
    if (!Loop)
      return {};
    Block Body = loops(Loop->Inside, Tree, Level + 1, Addresses);
    const bool IsInnermost =
        Level + 1 == Tree.Band.size() && Tree.child().Type == Nest::Kind::Leaf;
    if (!IsFull || !IsInnermost || Micro.Steps == 1 ||
        Loop->Header.How != Hint::Plain)
      return Loop->around(std::move(Body));
    Loop->Header.Body = std::move(Body);
    return when(Loop->Guard, unrollBy(Micro.Steps, std::move(Loop->Header)));
  }
  Block Code;
  for (const Nest &Child : Tree.Children)
    append(Code, subtree(Box, Child, Addresses));
  if (Tree.Type == Nest::Kind::Leaf)
    for (unsigned S : Tree.Statements)
      appendUnderOneMask(Code, statement(Box.only({S}), S, Addresses));
  return Code;
}

Block BoxLowering::subtree(const Scope &Outer, const Nest &Tree,
                           AddressMap Addresses) const {
  const Scope Box = Outer.only(Tree.Statements);
  Block Code = Kernel.Memories.placeLocals(iteration(Box), Tree, slot(),
                                           Addresses.Arrays);
  if (Micro.Lane && Tree.Type != Nest::Kind::Tiled)
    append(Code, gatherOnce(Box, Tree, Addresses));
  Block Stores;
  if (Tree.Type == Nest::Kind::Sequential || Tree.Type == Nest::Kind::Reduction)
    Stores = promote(Box, Tree, Addresses, Code);
  append(Code, loops(Box, Tree, 0, Addresses));
  append(Code, std::move(Stores));
  return Code;
}

Block BoxLowering::run(const Scope &Box, const MicroNest &Work) const {
  auto Body = [&](const Scope &Here) {
    return subtree(Here, Work.Tree, Work.Addresses);
  };
  if (!Micro.Lane)
    return Body(Box);
  // Under one mask for the whole box, and not one for each statement, what is
  // the same in all iterations stays a scalar.
  Block Code;
  if (IsFull) {
    Code = Body(Box);
  } else {
    const Scope Column = column(Box);
    const isl::set Runs = Column.whereAnyRuns();
    Code = eachVector(when(Column.test(Runs), Body(Box.assuming(Runs))));
  }
  return {plan::Lanes{LaneIndex, Micro.Width, std::move(Code)}};
}

isl::set wherePartial(const Lowering &Kernel, const Scope &Box,
                      const MicroNest &Work) {
  return wherePartial(
      Kernel.Facts.Uses, Box,
      BoxLowering{Kernel, Work.Micro, FirstLane, true}.sides(true, true),
      Work.Tree);
}

Block lowerFullBox(const Lowering &Kernel, const Scope &Box,
                   const MicroNest &Work) {
  return BoxLowering{Kernel, Work.Micro, FirstLane, true}.run(Box, Work);
}

Block lowerAnyBox(const Lowering &Kernel, const Scope &Box, MicroNest Work) {
  MicroKernel &Micro = Work.Micro;
  if (Micro.ScalarEpilogue)
    return loopOver(Box, *Micro.Lane, Hint::Plain, [&](const Scope &Iteration) {
      return lowerAnyBox(Kernel, Iteration, {Work.Tree, {}, Work.Addresses});
    });
  // Guards inside the reduction's loop would become masks.
  if (Micro.Reduced && Micro.Jam)
    return loopOver(Box, *Micro.Jam, Hint::Plain, [&](const Scope &Row) {
      return lowerAnyBox(
          Kernel, Row, {Work.Tree, {.Reduced = Micro.Reduced}, Work.Addresses});
    });
  if (Micro.Vectors == 1)
    return BoxLowering{Kernel, Micro, FirstLane, false}.run(Box, Work);
  const int64_t Strip = Micro.strip();
  Micro.Vectors = 1;
  const Scope Vector =
      Box.within(*Micro.Lane, FirstMasked, Micro.Width)
          .assuming(FirstMasked, FirstLane, Strip - Micro.Width + 1);
  const Expr End = min(Box.range(*Micro.Lane).End, variable(FirstLane) + Strip);
  return {plan::For{
      FirstMasked, variable(FirstLane), End, Micro.Width, Hint::Plain,
      BoxLowering{Kernel, Micro, FirstMasked, false}.run(Vector, Work)}};
}

} // namespace accel::cpu
