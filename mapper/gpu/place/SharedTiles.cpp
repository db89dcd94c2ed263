// Tiles in shared memory: which groups gain by one, and how it is laid out.
//
//   for (i) for (j) for (k < n) c[i][j] += a[i][k] * b[k][j];
//
// A block's part of a has no constant size, so k is strip-mined: for each 16
// values of k, the block copies 128×16 elements that 16 threads each then read.
// A copy is legal for a whole reference group, since no other reference of the
// block reaches a written element, and other blocks run independent iterations.

#include "gpu/place/Allocator.h"

#include <fmt/core.h>

#include <cmath>

namespace accel::gpu {

/// The unit in which global memory is read, and the width of a shared bank.
static constexpr int64_t SectorBytes = 32, BankBytes = 4;
static constexpr const char *NotConstant =
    "a block's part of it has no small constant size";

namespace {
/// Chooses the tiles for what a block runs between one copy-in and the next:
/// Tree, within one Strip of a loop around it if there is one.
struct TileSelector {
  Allocator &Memories;
  const Nest &Tree;
  const Axis *Strip = nullptr;
  const KernelFacts &Facts = Memories.Facts;
  const Axes &Tile = Memories.Config.Tile;

  void addOrMerge(SharedTiles &Tiles, SharedTile Next) const;
  double elementsPerThread(const SharedTile &Shared) const;
  const char *appraise(SharedTile &Shared) const;
  void alignRows(SharedTile &Shared) const;
  std::vector<int64_t> paddingOf(const SharedTile &Shared) const;
  SharedTiles select() const;
};
} // namespace

/// Merges \p Next into a read-only tile that it overlaps or adjoins, if that
/// saves space, as with a stencil's references. Otherwise adds it to the list.
void TileSelector::addOrMerge(SharedTiles &Tiles, SharedTile Next) const {
  for (SharedTile &Earlier : Tiles) {
    if (Facts.mayBeWritten(Earlier) || Facts.mayBeWritten(Next) ||
        Earlier.array() != Next.array() ||
        Earlier.field().Offset != Next.field().Offset ||
        Earlier.field().Bytes != Next.field().Bytes)
      continue;
    std::optional<Footprint> Both = Earlier.Elements.unite(Next.Elements);
    if (Both &&
        Both->volume() <= Earlier.Elements.volume() + Next.Elements.volume()) {
      Earlier.Elements = *Both;
      append(Earlier.Members, Next.Members);
      return;
    }
  }
  Tiles.push_back(std::move(Next));
}

/// Roughly how many distinct elements of \p Shared one thread touches.
double TileSelector::elementsPerThread(const SharedTile &Shared) const {
  std::set<int64_t> All;
  for (const Access *Use : Shared.Members) {
    // Linearizes one part of each subscript, in the tile's row-major order.
    auto Linearize = [&](const auto &PartOf) {
      int64_t Sum = 0;
      for (size_t D = 0; D < Use->Subscripts.size(); ++D)
        Sum =
            Sum * Shared.Elements.Sides[D].Size + PartOf(Use->Subscripts[D], D);
      return Sum;
    };
    std::set<int64_t> Own{Linearize([&](const Polynomial &Subscript, size_t D) {
      return Subscript.constant() - Shared.front().Subscripts[D].constant();
    })};
    auto Extend = [&](const Dimension &Dim, int64_t Count) {
      const int64_t Step = Linearize([&](const Polynomial &Subscript, size_t) {
        return Subscript.slope(Dim.Name).value_or(0);
      });
      for (int64_t First : std::set(Own))
        for (int64_t Trip = 1; Step != 0 && Trip < Count; ++Trip)
          Own.insert(First + Trip * Step);
    };
    for (const Axis &Along : Tile)
      Extend(*Along.Dim, Along.Unroll);
    if (Strip)
      Extend(*Strip->Dim, Strip->Unroll);
    // A long loop adds no element, or the tile would have no constant size. It
    // can still occur in a subscript: in `w[k - j]`, k may slide along with j.
    const unsigned S = Use->Id.Statement;
    for (const Dimension *Dim : dimensionsOf(Tree, S))
      if (Use->variesWith(*Dim) && Facts.Loops.isShort(S, *Dim))
        Extend(*Dim, Facts.Loops.window(S, *Dim)->Size);
    All.merge(Own);
  }
  return static_cast<double>(All.size());
}

/// Sets Readers and IsUncoalesced. Returns why the tile would not pay, or null.
const char *TileSelector::appraise(SharedTile &Shared) const {
  const Axis &Adjacent = Tile.front();
  const int64_t Volume = Shared.Elements.volume();
  Shared.Readers =
      elementsPerThread(Shared) * Memories.Config.threads() / Volume;
  const bool IsScattered = any_of(Shared.Members, [&](const Access *Use) {
    return Use->changesRow(*Adjacent.Dim);
  });
  // To coalesce, the tile must have runs that fill a sector, and be mostly
  // used.
  Shared.IsUncoalesced =
      IsScattered && Shared.Readers > 0.5 &&
      Volume / Adjacent.size() * Shared.field().Bytes >= SectorBytes &&
      Shared.Elements.Sides.back().Size > 1;
  if (Shared.IsUncoalesced)
    return nullptr;
  if (Shared.Readers < Facts.Tune.MinReuse || Facts.mayBeWritten(Shared))
    return IsScattered ? "no reuse, and no long runs for a tile to coalesce"
           : Shared.Members.size() > 1 && !Facts.mayBeWritten(Shared)
               ? "already coalesced, and mostly reused in registers"
               : "no reuse and already coalesced";
  const bool IsInLoop = any_of(Shared.Members, [&](const Access *Use) {
    return Facts.Loops.trips(Tree, Use->Id.Statement) > 1;
  });
  if (!Strip && !IsInLoop && Shared.Members.size() <= 2)
    return "a thread reads it so seldom that the cache serves";
  return nullptr;
}

/// Widens the rows of a read-only tile to whole aligned vectors, if that adds
/// at most half to them.
void TileSelector::alignRows(SharedTile &Shared) const {
  const int64_t Bytes = Shared.field().Bytes;
  const int64_t VectorBytes = Facts.Machine.VectorBytes;
  if (Facts.mayBeWritten(Shared) || !Facts.Machine.UsePrivate ||
      VectorBytes % Bytes != 0 ||
      !Facts.Global.at(Shared.array()).Strides.back().is(Bytes))
    return;
  const int64_t Width = VectorBytes / Bytes;
  Span &Row = Shared.Elements.Sides.back();
  const Polynomial First(Row.First);
  for (const auto &[Atoms, Coefficient] : First.terms())
    if (Coefficient % Width != 0)
      return;
  const int64_t Before = First.constant() & (Width - 1);
  const int64_t Size = (Before + Row.Size + Width - 1) / Width * Width;
  if (2 * Size > 3 * Row.Size)
    return;
  Row = {.First = Row.First - Before, .Size = Size};
  Shared.Width = Width;
}

/// Pads the subscripts that differ within a warp, against bank conflicts.
std::vector<int64_t> TileSelector::paddingOf(const SharedTile &Shared) const {
  const size_t Outer = Shared.Elements.Sides.size() - 1;
  // For an mma, half a warp reads four doubles from each of four rows, or
  // `ldmatrix` reads half a sector from each of eight.
  if (Strip && Memories.Config.UsesMma)
    return std::vector<int64_t>(Outer, SectorBytes /
                                           (Shared.field().Bytes < 8 ? 2 : 1));
  std::vector<int64_t> Result(Outer);
  for (size_t D = 0; D < Outer; ++D)
    for (const Axis &Along : axesInWarp(Tile))
      for (const Access *Use : Shared.Members)
        if (Use->Subscripts[D].slope(Along.Dim->Name) != 0)
          Result[D] = std::max(Shared.Width * Shared.field().Bytes, BankBytes);
  return Result;
}

/// The tiles that would pay, best first. They may not all fit.
SharedTiles TileSelector::select() const {
  Spans Counters;
  for (const Axis &Along : Tile)
    Counters.push_back({Along.Dim->Name, Along.origin(), Along.size()});
  if (Strip)
    Counters.push_back({Strip->Dim->Name, Strip->origin(), Strip->size()});
  auto Moves = [&](const Access *Use) {
    return !Strip || Use->variesWith(*Strip->Dim);
  };
  SharedTiles All;
  for (const ReferenceGroup &Group :
       Memories.tileableGroups(Tree, Memory::Shared)) {
    std::optional<Footprint> Elements =
        footprintOf(Group, Facts.Loops, Tree, Counters);
    if (Group.source().rank() == 0)
      Memories.recordRejection(Group.array(), Memory::Shared, "it is a scalar");
    else if (!Elements)
      Memories.missByDefault(Group.array(), Memory::Shared, NotConstant);
    else if (any_of(Group.Members, Moves))
      addOrMerge(All, {Group, *Elements});
  }

  auto IsRequested = [&](const SharedTile &Shared) {
    return Facts.isRequested(Shared.array(), Memory::Shared);
  };
  SharedTiles Result;
  for (SharedTile &Shared : All) {
    if (const char *Reason = appraise(Shared); Reason && !IsRequested(Shared)) {
      Memories.recordRejection(Shared.array(), Memory::Shared, Reason);
      continue;
    }
    alignRows(Shared);
    Shared.Copy =
        layOut(Shared, Shared.Elements, Memory::Shared, paddingOf(Shared));
    Result.push_back(Shared);
  }
  // A scattered access fetches a sector, of eight floats, for each element.
  sortBy(Result, [&](const SharedTile &Shared) {
    return std::pair(!IsRequested(Shared),
                     -Shared.Readers * (Shared.IsUncoalesced ? 8 : 1));
  });
  return Result;
}

/// Allocates those of \p Tiles that fit, in order, and returns them.
static SharedTiles allocate(Allocator &Memories, SharedTiles Tiles,
                            bool IsDoubleBuffered, bool AreWhole = true) {
  const int64_t VectorBytes = Memories.Facts.Machine.VectorBytes;
  SharedTiles Placed;
  for (SharedTile &Shared : Tiles) {
    Expr &Bytes = Shared.Copy.Buffer.Bytes;
    Bytes =
        ceilDiv(Bytes, VectorBytes) * VectorBytes * (IsDoubleBuffered ? 2 : 1);
    const std::string Size = describe(Shared.Copy.Sizes, Shared.field().Type);
    if (*Bytes.constant() > Memories.bytesLeft(Memory::Shared)) {
      Memories.recordRejection(Shared.array(), Memory::Shared,
                               "a tile of " + Size +
                                   " does not fit in shared memory");
      continue;
    }
    const std::string Gain = Shared.Readers >= Memories.Facts.Tune.MinReuse
                                 ? fmt::format("read by {} threads each",
                                               std::lround(Shared.Readers))
                             : Shared.IsUncoalesced
                                 ? "so that its accesses coalesce"
                                 : "as the place clause asks";
    Memories.move(Shared, IsDoubleBuffered, AreWhole,
                  Size + ", " + Gain +
                      (IsDoubleBuffered ? ", double-buffered" : ""));
    Placed.push_back(std::move(Shared));
  }
  return Placed;
}

SharedTiles placeBlockTiles(Allocator &Memories, const Nest &Body) {
  return allocate(Memories, TileSelector{Memories, Body}.select(), false);
}

static bool isShort(const KernelFacts &Facts, const Nest &Loop) {
  return Facts.Loops.isShort(heaviestStatement(Facts.Model, Loop),
                             Loop.Band.front());
}

/// The longest strip of \p Loop for which all tiles that would pay fit.
static StripMinedLoop chooseStrip(Allocator &Memories, const Nest &Loop) {
  constexpr int64_t Shortest = 4;
  const KernelFacts &Facts = Memories.Facts;
  if (Memories.Config.StripSize == 0 || isShort(Facts, Loop))
    return {};
  for (int64_t Size = Memories.Config.StripSize;; Size /= 2) {
    StripMinedLoop Result{{.Dim = &Loop.Band.front(),
                           .Unroll = Size,
                           .Vector = Size,
                           .Alignment = Size}};
    Result.Tiles = TileSelector{Memories, Loop.child(), &Result.Strip}.select();
    // A strip can be fetched early only if the strip before cannot change it.
    Result.IsDoubleBuffered =
        Facts.Machine.HasAsyncCopy && Facts.Tune.Pipelines &&
        none_of(Result.Tiles, [&](const SharedTile &Shared) {
          return Facts.mayBeWritten(Shared);
        });
    int64_t Bytes = 0;
    for (const SharedTile &Shared : Result.Tiles)
      Bytes +=
          (*Shared.Copy.Buffer.Bytes.constant() + Facts.Machine.VectorBytes) *
          (Result.IsDoubleBuffered ? 2 : 1);
    if (Bytes <= Memories.bytesLeft(Memory::Shared) || Size / 2 < Shortest)
      return Result;
  }
}

/// Adds to \p Found the loops from \p Tree down that gain by strips. No two of
/// them are nested.
static void findStrips(Allocator &Memories, const Nest &Tree,
                       std::vector<StripMinedLoop> &Found) {
  const size_t Before = Found.size();
  if (Tree.Band.empty() || Memories.Config.StripMinesInnerLoops ||
      isShort(Memories.Facts, Tree))
    for (const Nest &Child : Tree.Children)
      findStrips(Memories, Child, Found);
  if (Tree.Band.empty() || Found.size() > Before)
    return;
  StripMinedLoop Loop = chooseStrip(Memories, Tree);
  if (Loop.Tiles.empty())
    return;
  Loop.Tiles = allocate(Memories, Loop.Tiles, Loop.IsDoubleBuffered);
  Found.push_back(std::move(Loop));
}

std::vector<StripMinedLoop> placeStrips(Allocator &Memories, const Nest &Body) {
  std::vector<StripMinedLoop> Found;
  findStrips(Memories, Body, Found);
  return Found;
}

/// The box that \p Group touches in a wavefront's tile, with rows of a length
/// that puts the elements of a diagonal in different banks.
static std::optional<Footprint> diagonalFootprint(const Scope &InTile,
                                                  const Nest &Tree,
                                                  const ReferenceGroup &Group) {
  const isl::set Touched =
      Group.touched(InTile).intersect_params(InTile.known());
  const Nest *Diagonal =
      findAround(Tree, Group.front().Id.Statement, [](const Nest &Node) {
        return Node.Type == Nest::Kind::Parallel;
      });
  Footprint Result;
  // Whether adjacent threads are an odd number of elements apart, so far.
  int64_t Parity = 0;
  for (unsigned D = 0; D < Touched.tuple_dim(); ++D) {
    std::optional<Window> Side = coveringWindow(projectOnto(Touched, D));
    if (!Side)
      return std::nullopt;
    const int64_t Slope = Diagonal ? Group.front()
                                         .Subscripts[D]
                                         .slope(Diagonal->Band.back().Name)
                                         .value_or(0)
                                   : 0;
    if (Parity != 0 && (Side->Size + Slope) % 2 == 0)
      ++Side->Size;
    Parity = (Parity * Side->Size + Slope) % 2;
    Result.Sides.push_back({.First = toExpr(Side->Origin), .Size = Side->Size});
  }
  return Result.volume() < Footprint::TooLarge ? std::optional(Result)
                                               : std::nullopt;
}

/// Every step of a tile waits for the one before, so latency is what counts,
/// and all that fits goes to shared memory. Written groups come first.
SharedTiles placeWavefrontTiles(Allocator &Memories, const Scope &InTile) {
  const Nest &Tree = Memories.Facts.Tree;
  SharedTiles Tiles;
  for (const ReferenceGroup &Group :
       Memories.tileableGroups(Tree, Memory::Shared)) {
    if (Group.source().rank() == 0 || Group.front().Interior)
      continue;
    if (anyNode(Tree, [&](const Nest &Node) {
          return has(Node.Reduced, Group.array());
        }))
      Memories.recordRejection(Group.array(), Memory::Shared,
                               "a reduction combines its totals into it");
    else if (auto Elements = diagonalFootprint(InTile, Tree, Group))
      Tiles.insert(Group.isWritten() ? Tiles.begin() : Tiles.end(),
                   {Group, *Elements, layOut(Group, *Elements, Memory::Shared),
                    1, 1, true});
    else
      Memories.recordRejection(Group.array(), Memory::Shared, NotConstant);
  }
  // These boxes hold only the elements that are accessed.
  return allocate(Memories, Tiles, false, /*AreWhole=*/false);
}

} // namespace accel::gpu
