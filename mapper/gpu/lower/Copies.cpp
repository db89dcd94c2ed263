// The copies between global memory and a kernel's tiles and tables.
//
// A copy is a box, and the elements that the region accesses may be only part
// of it. So each element is copied under a test, unless the whole box is known
// to pass. A load may read more than is needed if the device has those bytes
// and nobody writes them. A store writes exactly the elements that may have
// changed, except in a tile of several steps of a stencil.

#include "gpu/lower/Lower.h"

#include <isl/set.h>

#include <algorithm>
#include <numeric>

namespace accel::gpu {

using namespace plan;

/// Copies \p Group's field of \p Element between global memory and \p Tile.
static Copy copyElement(const KernelFacts &Facts, const ReferenceGroup &Group,
                        const Storage &Tile, const std::vector<Expr> &Element,
                        Direction Way) {
  const Reference &Field = Group.field();
  // A tile packs the field more tightly than its struct does.
  Copy Result{Tile.address(Element, Field.Offset),
              Facts.Global.at(Group.array()).address(Element, Field.Offset),
              Field.Bytes,
              std::gcd(alignmentOf(Facts.Model, Field), Field.Bytes),
              Field.Type};
  if (Tile.Buffer.Space == Memory::Private)
    Result.To.Offset = normalize(Result.To.Offset);
  if (Way == Direction::Out)
    std::swap(Result.To, Result.From);
  return Result;
}

Block copyRegisters(const KernelFacts &Facts, const Scope &Here,
                    const RegisterTile &Tile, Direction Way) {
  const std::optional<isl::set> &Elements =
      Way == Direction::In ? Tile.Loaded : Tile.Stored;
  if (!Elements)
    return {};
  const int64_t Count = *volume(Tile.Copy.Sizes).constant();
  const isl::set Somewhere = whereNonEmpty(*Elements);
  const isl::set Which =
      Elements->gist_params(Somewhere.intersect(Here.known()));
  Block Code;
  for (int64_t Index = 0; Index < Count; ++Index) {
    const std::vector<Expr> Element = elementAt(Tile.Copy, Index);
    append(Code, when(Count == 1 ? 1 : throughout(toExpr(Which, Element), {}),
                      {copyElement(Facts, Tile, Tile.Copy, Element, Way)}));
  }
  return when(Here.test(Somewhere), std::move(Code));
}

namespace {
/// A block's copies between one shared tile and global memory.
struct TileCopier {
  const Lowering &Kernel;
  const SharedTile &Tile;
  Direction Way;
  const Expr Slot = variable("_slot");

  Copy copy(const std::vector<Expr> &Element, int64_t Width) const;
  std::vector<Expr> vectorSizes() const;
  std::vector<Expr> firstElement(std::vector<Expr> Place) const;
  Block copyWhole() const;
  std::optional<Block> copyRectangle(const isl::set &Piece) const;
  std::optional<Block> copyRectangles(const isl::set &Valid) const;
  Block copyOnly(const isl::set &Valid) const;
};
} // namespace

/// Copies \p Width elements, asynchronously where the target can.
Copy TileCopier::copy(const std::vector<Expr> &Element, int64_t Width) const {
  const Target &Machine = Kernel.Facts.Machine;
  Copy Result = copyElement(Kernel.Facts, Tile, Tile.Copy, Element, Way);
  if (Width > 1)
    Result.Bytes = Result.Alignment = Width * Result.Bytes;
  if (Way == Direction::In && Machine.HasAsyncCopy && Result.Bytes >= 4 &&
      Result.Bytes <= Machine.VectorBytes &&
      Result.Alignment % Result.Bytes == 0)
    Result.How = Copy::Mode::Async;
  return Result;
}

/// The sides of the box, counted in vectors.
std::vector<Expr> TileCopier::vectorSizes() const {
  std::vector<Expr> Sizes = Tile.Copy.Sizes;
  Sizes.back() = Sizes.back() / Tile.Width;
  return Sizes;
}

/// The first element of the vector at \p Place in the box.
std::vector<Expr> TileCopier::firstElement(std::vector<Expr> Place) const {
  Place.back() = Place.back() * Tile.Width;
  std::ranges::transform(Tile.Copy.Origin, Place, Place.begin(), std::plus());
  return Place;
}

/// Copies all of the box, without tests. A few rounds are unrolled.
Block TileCopier::copyWhole() const {
  constexpr int64_t MaxRounds = 16;
  const std::vector<Expr> Sizes = vectorSizes();
  const int64_t Count = *volume(Sizes).constant(),
                Threads = Kernel.Config.threads();
  if (Count > MaxRounds * Threads)
    return Kernel.dealToThreads(
        Slot.name(), Count,
        {copy(firstElement(delinearize(Slot, Sizes)), Tile.Width)});
  // With powers of two, a thread's elements are a constant apart.
  const bool IsSeparable = std::has_single_bit<uint64_t>(Threads) &&
                           std::has_single_bit<uint64_t>(Count);
  const Expr Rank = Kernel.Config.rank();
  Block Code;
  for (int64_t First = 0; First < Count; First += Threads) {
    std::vector<Expr> Place =
        delinearize(Rank + (IsSeparable ? 0 : First), Sizes);
    std::ranges::transform(Place, delinearize(IsSeparable ? First : 0, Sizes),
                           Place.begin(), std::plus());
    append(Code, when(First + Threads <= Count ? 1 : less(Rank, Count - First),
                      {copy(firstElement(Place), Tile.Width)}));
  }
  return Code;
}

/// Whether \p Valid holds the box with \p Sizes that starts at \p First.
static Expr holds(const isl::set &Valid, const std::vector<Expr> &First,
                  const std::vector<Expr> &Sizes) {
  Spans Sides;
  std::vector<Expr> Element;
  for (size_t D = 0; D < First.size(); ++D) {
    Sides.push_back({"_e" + std::to_string(D), First[D], *Sizes[D].constant()});
    Element.push_back(variable(Sides.back().Variable));
  }
  return throughout(toExpr(Valid, Element), Sides);
}

/// Copies the part of the box that lies in \p Piece, if that is a rectangle.
/// Each thread runs down a column, between bounds that it computes once.
std::optional<Block> TileCopier::copyRectangle(const isl::set &Piece) const {
  const isl::set Somewhere = Piece.params();
  isl::set Product = Piece.space().universe_set();
  std::vector<Range> Sides;
  for (unsigned D = 0; D < 2; ++D) {
    const isl::set Values = projectOnto(Piece, D);
    if (Values.involves_locals() || Values.n_basic_set() != 1)
      return std::nullopt;
    Product = Product.intersect(
        Values.preimage(isl::multi_aff(coordinate(Piece.space(), D))));
    const auto [Begin, End] = coveringRange(Values, Somewhere);
    const Expr &Origin = Tile.Copy.Origin[D];
    Sides.push_back(
        {max(Begin, Origin), min(End, Origin + Tile.Copy.Sizes[D])});
  }
  if (!Product.is_subset(Piece))
    return std::nullopt;

  const int64_t Threads = Kernel.Config.threads();
  int64_t Columns = *Tile.Copy.Sizes[1].constant();
  if (std::optional<Window> Narrow = coveringWindow(projectOnto(Piece, 1)))
    Columns = std::min(Columns, Narrow->Size);
  const int64_t Across = std::gcd(Threads, powerOfTwoCeil(Columns / 2 + 1));
  const Expr Rank = Kernel.Config.rank();
  const Expr Row = variable("_e0"), Column = variable("_e1");
  Block Down{For{Row.name(),
                 Sides[0].Begin + (Across < Threads ? Rank / Across : 0),
                 Sides[0].End,
                 Threads / Across,
                 For::Hint::Optimize,
                 {copy({Row, Column}, 1)}}};
  return when(toExpr(Somewhere),
              {For{Column.name(), Sides[1].Begin + Rank % Across, Sides[1].End,
                   Across, For::Hint::Plain, std::move(Down)}});
}

/// The same for \p Valid, if it is a few rectangles, as a tile and its halo
/// are.
std::optional<Block> TileCopier::copyRectangles(const isl::set &Valid) const {
  constexpr unsigned MostPieces = 6;
  if (Valid.tuple_dim() != 2 || Valid.n_basic_set() > MostPieces)
    return std::nullopt;
  const isl::set Pieces = isl::manage(isl_set_make_disjoint(Valid.copy()));
  bool AreRectangles = Pieces.n_basic_set() <= MostPieces;
  Block Code;
  Pieces.foreach_basic_set([&](const isl::set &Piece) {
    if (!AreRectangles || Piece.is_empty())
      return;
    std::optional<Block> Own = copyRectangle(Piece);
    AreRectangles = Own.has_value();
    append(Code, Own.value_or(Block()));
  });
  return AreRectangles ? std::optional(std::move(Code)) : std::nullopt;
}

/// Copies the part of the box that lies in \p Valid.
Block TileCopier::copyOnly(const isl::set &Valid) const {
  // A team's box is seldom whole, since it has a halo or padding.
  if (Kernel.Config.Type != KernelConfig::Kind::Tiles)
    if (std::optional<Block> Code = copyRectangles(Valid))
      return *Code;
  auto Single = [&](const std::vector<Expr> &Element) {
    return when(toExpr(Valid, Element), {copy(Element, 1)});
  };
  const Expr IsWhole = holds(Valid, Tile.Copy.Origin, Tile.Copy.Sizes);
  Block Singly = Kernel.dealToThreads(Slot.name(), volume(Tile.Copy.Sizes),
                                      Single(elementAt(Tile.Copy, Slot)));
  if (Tile.Width == 1)
    return when(IsWhole, copyWhole(), std::move(Singly));

  const std::vector<Expr> First =
      firstElement(delinearize(Slot, vectorSizes()));
  AlignmentTest Aligned(Kernel.Facts.Model, Kernel.Buffers);
  if (!Aligned.require(copy(First, Tile.Width).From,
                       Kernel.Facts.Machine.VectorBytes))
    return Singly;
  std::vector<Expr> Vector(First.size(), 1), Element = First;
  Vector.back() = Tile.Width;
  const Expr Part = variable("_part");
  Element.back() = Element.back() + Part;
  Block Partial = Kernel.dealToThreads(
      Slot.name(), volume(vectorSizes()),
      when(holds(Valid, First, Vector), {copy(First, Tile.Width)},
           loop(Part.name(), 0, Tile.Width, 1, Single(Element))));
  return when(Aligned.condition(),
              when(IsWhole, copyWhole(), std::move(Partial)),
              std::move(Singly));
}

/// The smallest product of sets of subscripts that holds \p Elements.
static isl::set productAround(const isl::set &Elements) {
  isl::set Result = Elements.space().universe_set();
  for (unsigned D = 0; D < Elements.tuple_dim(); ++D)
    Result = Result.intersect(
        projectOnto(Elements, D)
            .coalesce()
            .preimage(isl::multi_aff(coordinate(Elements.space(), D))));
  return Result;
}

/// Elements that include all that \p Tile needs \p Here, and that are safe to
/// read: the device has them, and no other block writes them. The larger the
/// set, the simpler the tests.
static std::optional<isl::set>
readable(const KernelFacts &Facts, const Scope &Here, const SharedTile &Tile) {
  if (Facts.mayBeWritten(Tile))
    return Tile.needed(Here);
  isl::set All = *Tile.needed(Facts.Here);
  for (ReferenceId Id :
       referencesOf(Facts.Model, Facts.Tree.Statements, Tile.array()))
    if (lookUp(Facts.Model, Id).Writes)
      return All;
  return productAround(All);
}

/// A box of constant size around \p Elements, or all elements if there is none.
static isl::set boxAround(const isl::set &Elements) {
  isl::set Result = Elements.space().universe_set();
  for (unsigned D = 0; D < Elements.tuple_dim(); ++D)
    if (std::optional<Window> Side = coveringWindow(projectOnto(Elements, D)))
      Result = Result.intersect(
          whereBetween(coordinate(Elements.space(), D), Side->Origin,
                       Side->Origin.add_constant(Side->Size - 1)));
  return Result;
}

/// Whether no element is in \p Own for one tile and in \p Others for another.
static bool staysApart(const Axes &Tile, const isl::set &Own, isl::set Others) {
  isl::ctx Context = Own.ctx();
  isl::set Same = isl::space::unit(Context).universe_set();
  for (const Axis &Along : Tile) {
    const std::string Name = Along.counter(), Twin = Name + "_other";
    const isl::set Equal =
        isl::pw_aff(parameter(Context, Name)).eq_set(parameter(Context, Twin));
    Others = withoutParameter(Others.intersect_params(Equal), Name);
    Same = Same.intersect(Equal);
  }
  return Own.intersect(Others).params().is_subset(Same);
}

namespace {
/// The elements of a tile that are copied in and out, if any.
struct CopiedElements {
  std::optional<isl::set> In, Out;
};
} // namespace

static CopiedElements elementsToCopy(const Lowering &Kernel, const Scope &Here,
                                     const SharedTile &Tile) {
  const KernelFacts &Facts = Kernel.Facts;
  const Axes &Grid = Kernel.Config.Tile;
  auto WritesElsewhere = [&](const Access *Use) {
    return Use->Ref->Writes && Use->Ref->Array == Tile.array() &&
           !has(Tile.Members, Use);
  };
  // A slanted tile's elements are costly to test for. It takes whole boxes if
  // no other block does, and gives back only what the region writes anyway.
  if (any_of(Grid, &Axis::Other) && Tile.isWritten() &&
      none_of(Facts.Uses.of(Facts.Tree.Statements), WritesElsewhere)) {
    const isl::set &Known = Here.known();
    const isl::set In = boxAround(Tile.touched(Here).intersect_params(Known))
                            .intersect(productAround(Tile.touched(Facts.Here)));
    const isl::set Out = boxAround(Tile.changed(Here)->intersect_params(Known))
                             .intersect(*Tile.changed(Facts.Here))
                             .intersect(In);
    if (staysApart(Grid, In.intersect_params(Known),
                   Out.intersect_params(Known)))
      return {In, Out};
  }
  return {readable(Facts, Here, Tile), Tile.changed(Here)};
}

Block aroundCopies(const Lowering &Kernel, const Scope &Here,
                   const SharedTiles &Tiles, Block Work, bool RunsAgain) {
  Block Code, Out;
  for (const SharedTile &Tile : Tiles) {
    auto Add = [&](Block &To, Direction Way,
                   const std::optional<isl::set> &Valid) {
      if (Valid)
        append(To, TileCopier{Kernel, Tile, Way}.copyOnly(
                       Valid->gist_params(Here.known()).coalesce()));
    };
    const CopiedElements Elements = elementsToCopy(Kernel, Here, Tile);
    Add(Code, Direction::In, Elements.In);
    Add(Out, Direction::Out, Elements.Out);
  }
  if (!Code.empty() && Kernel.Facts.Machine.HasAsyncCopy)
    Code.emplace_back(AwaitCopies{});
  if (!Code.empty())
    Code.emplace_back(Barrier{});
  append(Code, std::move(Work));
  if (!Out.empty()) {
    Code.emplace_back(Barrier{});
    append(Code, std::move(Out));
  }
  if (RunsAgain && !Tiles.empty())
    Code.emplace_back(Barrier{});
  return Code;
}

Block fillTable(const Lowering &Kernel, const Table &Copied) {
  const Array &Source = Copied.source();
  const Storage &To = Copied.Copy;
  // The device may not have the unused fields at either end of the array.
  int64_t Begin = Source.ElementBytes, End = 0;
  for (const Access *Use : Copied.Members) {
    Begin = std::min(Begin, Use->Ref->Offset);
    End = std::max(End, Use->Ref->Offset + Use->Ref->Bytes);
  }
  auto CopyFrom = [&](const Expr &Index, int64_t Bytes) -> Block {
    const std::vector<Expr> Element = elementAt(To, Index);
    return {Copy{To.address(Element, Begin),
                 Kernel.Facts.Global.at(Copied.array()).address(Element, Begin),
                 Bytes - Source.ElementBytes + End - Begin,
                 std::gcd(Source.Alignment, Begin)}};
  };
  const isl::set Read = Copied.Elements.gist_params(Kernel.Facts.Here.known());
  auto IsRead = [&](const Expr &Index) {
    return toExpr(Read, elementAt(To, Index));
  };

  const Expr Slot = variable("_slot"), Count = volume(To.Sizes);
  Block Code = when(IsRead(Slot), CopyFrom(Slot, Source.ElementBytes));
  // The device has all bytes between two that are read, so one copy will do.
  if (To.Buffer.Space == Memory::Constant)
    return when(IsRead(0) && IsRead(Count - 1),
                CopyFrom(0, *To.Buffer.Bytes.constant()),
                loop(Slot.name(), 0, Count, 1, std::move(Code)));
  Code = Kernel.dealToThreads(Slot.name(), Count, std::move(Code));
  Code.emplace_back(Barrier{});
  return Code;
}

} // namespace accel::gpu
