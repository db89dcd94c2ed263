// The diagonals of a wavefront's tile in SIMD lanes, by a change of layout.
//
//   for (block of 32 diagonals)
//     if (each diagonal has the same 32 rows) {
//       copy[d][i] = t[i][d - i], for the cells that are read before written
//       for (d) lanes i: copy[d][i] = f(copy[d - 1][i - 1], copy[d - 1][i]);
//       t[i][d - i] = copy[d][i];
//     } else the block's loops as they are
//
// The order of the instances is that of the schedule. The copies move a few
// neighbours of each row at once, which the emitter transposes in registers.

#include "cpu/SkewedCopies.h"
#include "cpu/lower/Lower.h"

#include "analysis/FullTiles.h"
#include <set>

namespace accel::cpu {

using plan::Block;
using Hint = plan::For::Hint;

static constexpr const char *FirstDiagonal = "_diagonal0";

/// The elements that are known to be readable: those that the region certainly
/// accesses in the array of \p Use.
static isl::set certainElements(const Region &Model, const Access &Use) {
  isl::set Result = isl::set::empty(Use.Ref->Access.range().space());
  for (ReferenceId Id :
       referencesOf(Model, allStatements(Model), Use.Ref->Array))
    if (const Reference &Ref = lookUp(Model, Id); Ref.Must && !Ref.IsView)
      Result = Result.unite(Ref.Access.range());
  return Result.coalesce();
}

namespace {
struct BlockLowering {
  const Lowering &Kernel;
  const MicroNest &Work;
  const KernelFacts &Facts = Kernel.Facts;
  const Dimension &Diagonal = Work.Tree.Band.front(), &Row = *Work.Micro.Lane;
  const int64_t Rows = Work.Micro.strip(), Width = Work.Micro.Width;
  /// A block is square, but holds whole runs of even the smallest elements.
  const int64_t Diagonals = (Rows + RunBytes - 1) / RunBytes * RunBytes;
  const std::vector<SkewedCopy> Copies = skewedCopies(Facts, Work.Tree);

  isl::set whereIrregular(const Scope &Here) const;
  Storage storageOf(const SkewedCopy &Copy) const;
  Block eachVector(Block Body, Hint How) const;
  std::vector<Expr> elementOf(const SkewedCopy &Copy, const Expr &Ahead,
                              const Expr &Down) const;
  Block prefetchRow() const;
  Block move(const SkewedCopy &Copy, const Storage &Place, const Expr &Ahead,
             const Expr &Down, bool Out) const;
  Block moveBlock(const SkewedCopy &Copy, const Storage &Place, Cell Shift,
                  bool Out) const;
  Block moveCells(const SkewedCopy &Copy, const Storage &Place,
                  std::set<Cell> Cells) const;
  Block fill(const SkewedCopy &Copy, const Storage &Place) const;
  Block compute(const Scope &Here, const AddressMap &Addresses) const;
  Block run(const Scope &Here, const StorageMap &Arrays) const;
};
} // namespace

/// The parameters for which the block \p Here is not exactly a rectangle of
/// cells that run all statements, or has a cell that may be unreadable.
isl::set BlockLowering::whereIrregular(const Scope &Here) const {
  const TileSides Sides{
      {&Diagonal, parameter(Here.ctx(), FirstDiagonal), Diagonals},
      {&Row, parameter(Here.ctx(), FirstRow), Rows}};
  const Scope AtCell = atIteration(Here, Sides);
  isl::set Result = isl::set::empty(Here.known().space());
  for (unsigned S : Work.Tree.Statements) {
    const isl::set Runs = AtCell.instances(S).params();
    const isl::set Inside = Here.within(Row, FirstRow, Rows).instances(S);
    Result = Result.unite(Here.instances(S).subtract(Inside).params())
                 .unite(withoutParameter(
                     withoutParameter(AtCell.known().subtract(Runs), Row.Name),
                     Diagonal.Name))
                 .coalesce();
    for (const Access *Use : Facts.Uses.of({S}))
      if (Use->Interior)
        Result = Result.unite(Inside.subtract(*Use->Interior).params());
  }
  for (const SkewedCopy &Copy : Copies)
    for (const Access *Use : Copy.Group.Members)
      if (!Use->IsCertain) {
        const isl::set &Runs = Here.instances(Use->Id.Statement);
        const isl::map Reached = interiorPiece(*Use->Ref).Subscripts.as_map();
        Result = Result
                     .unite(Runs.apply(Reached)
                                .subtract(certainElements(Facts.Model, *Use))
                                .params())
                     .coalesce();
      }
  return Result;
}

/// Subscripted by cells from the block's first. Whole vectors of padding hold
/// the halo, so that the block's own vectors are aligned.
Storage BlockLowering::storageOf(const SkewedCopy &Copy) const {
  auto Extremes = [&](int64_t Cell::*Side) {
    const auto [Least, Most] = std::ranges::minmax(Copy.Shifts, {}, Side);
    return std::pair(-(Least.*Side), Most.*Side);
  };
  auto Padded = [&](int64_t Cells) {
    return (Cells + Width - 1) / Width * Width;
  };
  const auto [Before, After] = Extremes(&Cell::Diagonal);
  const auto [Above, Below] = Extremes(&Cell::Row);
  Storage Result{.Buffer = {Kernel.Memories.fresh("skewed"), Memory::Private, 0,
                            CacheLine},
                 .Origin = {-Before, -Padded(Above)},
                 .Sizes = {Before + Diagonals + After,
                           Padded(Padded(Above) + Rows + Below)},
                 .Strides = {0, 0}};
  Result.makeDense(2, Copy.Group.field().Bytes);
  return Result;
}

Block BlockLowering::eachVector(Block Body, Hint How) const {
  const Expr Part = variable("_part");
  Body.insert(Body.begin(),
              plan::Let{FirstLane, variable(FirstRow) + Part * Width});
  return loop(Part.name(), 0, Rows / Width, 1, std::move(Body), How);
}

/// The element of a cell, in the array itself.
std::vector<Expr> BlockLowering::elementOf(const SkewedCopy &Copy,
                                           const Expr &Ahead,
                                           const Expr &Down) const {
  const Bindings AtCell{{Diagonal.Name, variable(FirstDiagonal) + Ahead},
                        {Row.Name, variable(FirstRow) + Down}};
  std::vector<Expr> Element;
  for (const Polynomial &Subscript : Copy.Group.front().Subscripts)
    Element.push_back(substitute(Subscript.expr(), AtCell));
  return Element;
}

/// In each diagonal, asks for one row of the next block. A hardware prefetcher
/// does not follow that many rows.
Block BlockLowering::prefetchRow() const {
  const Expr Down = (variable(Diagonal.Name) - variable(FirstDiagonal)) % Rows;
  Block Code;
  for (const SkewedCopy &Copy : Copies) {
    const Storage &Source = Work.Addresses.Arrays.at(Copy.Group.array());
    const int64_t PerLine =
        std::max<int64_t>(CacheLine / Copy.Group.source().ElementBytes, 1);
    for (int64_t Ahead = PerLine; Ahead <= Diagonals; Ahead += PerLine)
      Code.emplace_back(plan::Prefetch{
          Source.address(elementOf(Copy, Diagonals + Ahead, Down))});
  }
  return Code;
}

/// Copies one cell into \p Place, or out of it.
Block BlockLowering::move(const SkewedCopy &Copy, const Storage &Place,
                          const Expr &Ahead, const Expr &Down, bool Out) const {
  plan::Copy Move =
      copyIn(Facts, Work.Addresses, Copy.Group.front(),
             elementOf(Copy, Ahead, Down), Place.address({Ahead, Down}));
  if (Out)
    std::swap(Move.To, Move.From);
  return {Move};
}

/// Copies as many cells as the block has, from \p Shift on.
Block BlockLowering::moveBlock(const SkewedCopy &Copy, const Storage &Place,
                               Cell Shift, bool Out) const {
  const int64_t Run = RunBytes / Copy.Group.field().Bytes;
  const Expr Start = variable("_start"), Next = variable("_next");
  const Expr Down =
      variable(FirstLane) - variable(FirstRow) + variable(LaneIndex);
  const plan::Lanes Runs{LaneIndex, Width,
                         loop(Next.name(), 0, Run, 1,
                              move(Copy, Place, Start + Next + Shift.Diagonal,
                                   Down + Shift.Row, Out),
                              Hint::Unroll)};
  return eachVector(loop(Start.name(), 0, Diagonals, Run, {Runs}), Hint::Plain);
}

/// Copies \p Cells in, by runs along whichever direction they are longer in.
Block BlockLowering::moveCells(const SkewedCopy &Copy, const Storage &Place,
                               std::set<Cell> Cells) const {
  Block Code;
  while (!Cells.empty()) {
    const Cell First = *Cells.begin();
    auto Nth = [&](Cell Way, int64_t Count) {
      return Cell{First.Diagonal + Count * Way.Diagonal,
                  First.Row + Count * Way.Row};
    };
    auto Length = [&](Cell Way) {
      int64_t Count = 1;
      while (Cells.contains(Nth(Way, Count)))
        ++Count;
      return Count;
    };
    const Cell Way = std::ranges::max({Cell{1, 0}, Cell{0, 1}}, {}, Length);
    const int64_t Count = Length(Way);
    for (int64_t Taken = 0; Taken < Count; ++Taken)
      Cells.erase(Nth(Way, Taken));
    const Expr Next = variable("_next");
    append(Code, loop(Next.name(), 0, Count, 1,
                      move(Copy, Place, Next * Way.Diagonal + First.Diagonal,
                           Next * Way.Row + First.Row, /*Out=*/false)));
  }
  return Code;
}

/// Copies in the cells that the block reads before it has written them.
Block BlockLowering::fill(const SkewedCopy &Copy, const Storage &Place) const {
  auto ForCells = [&](Cell Shift, const std::function<void(Cell)> &Do) {
    for (int64_t Ahead = 0; Ahead < Diagonals; ++Ahead)
      for (int64_t Down = 0; Down < Rows; ++Down)
        Do({Ahead + Shift.Diagonal, Down + Shift.Row});
  };
  std::set<Cell> Needed;
  std::optional<Cell> Bulk;
  for (size_t M = 0; M < Copy.Shifts.size(); ++M) {
    const Access &Use = *Copy.Group.Members[M];
    const Cell Shift = Copy.Shifts[M];
    if (!Use.Ref->Reads)
      continue;
    const bool FollowsWrite =
        Copy.Group.isWritten() &&
        (Shift.Diagonal < 0 ||
         (Shift == Cell() &&
          Use.Id.Statement > Copy.Group.front().Id.Statement));
    if (!FollowsWrite && (!Bulk || Shift == Cell()))
      Bulk = Shift;
    ForCells(Shift, [&](Cell At) {
      if (!FollowsWrite || At.Diagonal < 0 || At.Row < 0 || At.Row >= Rows)
        Needed.insert(At);
    });
  }
  Block Code;
  if (Bulk) {
    Code = moveBlock(Copy, Place, *Bulk, /*Out=*/false);
    ForCells(*Bulk, [&](Cell At) { Needed.erase(At); });
  }
  append(Code, moveCells(Copy, Place, std::move(Needed)));
  return Code;
}

Block BlockLowering::compute(const Scope &Here,
                             const AddressMap &Addresses) const {
  const Nest &Leaf = Work.Tree.child().child();
  Scope Vector = Here.at(Diagonal).within(Row, FirstLane, Width);
  int64_t Cost = 0;
  for (unsigned S : Leaf.Statements) {
    Vector = Vector.assuming(Vector.instances(S).params());
    Cost += Facts.Model.Statements[S].Cost * Rows / Width;
  }
  const Expr First = variable(FirstDiagonal);
  Block Body = prefetchRow();
  append(Body,
         eachVector(
             lowerFullBox(Kernel, Vector, {Leaf, {&Row, Width}, Addresses}),
             Cost <= Facts.Tune.MaxJammedCost ? Hint::Unroll : Hint::Plain));
  return loop(Diagonal.Name, First, First + Diagonals, 1, std::move(Body));
}

Block BlockLowering::run(const Scope &Here, const StorageMap &Arrays) const {
  const Expr Ahead = variable(Diagonal.Name) - variable(FirstDiagonal),
             Down = variable(Row.Name) - variable(FirstRow);
  AddressMap Addresses{Arrays};
  Block Code, Stores;
  for (const SkewedCopy &Copy : Copies) {
    const Storage Place = storageOf(Copy);
    Code.emplace_back(plan::Allocate{Place.Buffer});
    append(Code, fill(Copy, Place));
    if (Copy.Group.isWritten())
      append(Stores, moveBlock(Copy, Place, {}, /*Out=*/true));
    for (size_t M = 0; M < Copy.Shifts.size(); ++M)
      Addresses.redirect({{Copy.Group.Members[M]}},
                         Place.address({Ahead + Copy.Shifts[M].Diagonal,
                                        Down + Copy.Shifts[M].Row}));
    Kernel.Memories.explain(Copy.Group.array(), Memory::Private,
                            "skewed, so that a diagonal is contiguous");
  }
  append(Code, compute(Here, Addresses));
  append(Code, std::move(Stores));
  return Code;
}

Block lowerSkewed(const Lowering &Kernel, const Scope &Here, MicroNest Work) {
  Block Code =
      Kernel.Memories.placeLocals(Here, Work.Tree, {}, Work.Addresses.Arrays);
  const BlockLowering Blocks{Kernel, Work};
  Code.emplace_back(plan::Let{FirstRow, Here.range(Blocks.Row).Begin});
  auto RunBlocks = [&](const StorageMap &Arrays) {
    auto RunBlock = [&](const Scope &Part) {
      return when(Part.test(Blocks.whereIrregular(Part)),
                  lowerAnyBox(Kernel, Part, {Work.Tree, {}, Work.Addresses}),
                  Blocks.run(Part, Arrays));
    };
    return stripMine(Here, Blocks.Diagonal, FirstDiagonal, Blocks.Diagonals,
                     RunBlock);
  };
  append(Code, withAccumulators(Kernel, Blocks.Rows,
                                variable(Blocks.Row.Name) - variable(FirstRow),
                                Work.Addresses.Arrays, RunBlocks));
  return Code;
}

} // namespace accel::cpu
