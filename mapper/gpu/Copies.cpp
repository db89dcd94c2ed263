// A block's copies between global memory and its shared tiles.

#include "gpu/Copies.h"

#include "gpu/Rewrite.h"
#include "gpu/Vectorize.h"
#include "support/Format.h"

#include <algorithm>
#include <bit>

namespace accel::gpu {

using namespace plan;

namespace {
/// The copies between one tile and global memory, in one direction.
struct Mover {
  const Draft &Kernel;
  const SharedTile &Tile;
  bool In;
  Expr Slot = Expr::variable("_slot");

  Copy copy(const std::vector<Expr> &Element, int64_t Width) const;
  std::vector<Expr> vectorSizes() const;
  std::vector<Expr> firstElement(std::vector<Expr> Place) const;
  Block copyWhole() const;
  Block copyOnly(const isl::set &Valid) const;
};
} // namespace

Copy Mover::copy(const std::vector<Expr> &Element, int64_t Width) const {
  const Reference &Field = Tile.field();
  auto Result = std::get<Copy>(
      copyField(Kernel.Model, Field, Tile.Copy.address(Element, Field.Offset),
                Kernel.Arrays.at(Tile.array()).address(Element, Field.Offset)));
  if (!In)
    std::swap(Result.To, Result.From);
  if (Width > 1)
    Result.Bytes = Result.Alignment = Width * Field.Bytes;
  if (In && Kernel.Machine.HasAsyncCopy && Result.Bytes >= 4 &&
      Result.Bytes <= Kernel.Machine.VectorBytes &&
      Result.Alignment % Result.Bytes == 0)
    Result.How = Copy::Mode::Async;
  return Result;
}

/// The sides of the box, counted in vectors.
std::vector<Expr> Mover::vectorSizes() const {
  std::vector<Expr> Sizes = Tile.Copy.Sizes;
  Sizes.back() = Sizes.back() / Tile.Width;
  return Sizes;
}

/// The first element of the vector at \p Place in the box.
std::vector<Expr> Mover::firstElement(std::vector<Expr> Place) const {
  Place.back() = Place.back() * Tile.Width;
  for (size_t D = 0; D < Place.size(); ++D)
    Place[D] = Tile.Copy.Origin[D] + Place[D];
  return Place;
}

/// Copies all of the box, without tests.
Block Mover::copyWhole() const {
  const std::vector<Expr> Sizes = vectorSizes();
  const int64_t Count = *volume(Sizes).constant(), Threads = Kernel.threads();
  constexpr int64_t MostRounds = 16;
  if (Count > MostRounds * Threads)
    return dealToThreads(
        Kernel, Slot.name(), Count,
        {copy(firstElement(delinearize(Slot, Sizes)), Tile.Width)});
  // With powers of two, a thread's elements are a constant apart.
  const bool Separable = std::has_single_bit<uint64_t>(Threads) &&
                         std::has_single_bit<uint64_t>(Count);
  Block Code;
  for (int64_t First = 0; First < Count; First += Threads) {
    std::vector<Expr> Place =
        delinearize(Kernel.rank() + (Separable ? 0 : First), Sizes);
    std::ranges::transform(Place, delinearize(Separable ? First : 0, Sizes),
                           Place.begin(), std::plus());
    append(
        Code,
        when(First + Threads <= Count ? 1 : less(Kernel.rank(), Count - First),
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
    Sides.push_back({format("_e{}", D), First[D], *Sizes[D].constant()});
    Element.push_back(Expr::variable(Sides.back().Variable));
  }
  return throughout(toExpr(Valid, Element), Sides);
}

/// Copies the part of the box that lies in \p Valid.
Block Mover::copyOnly(const isl::set &Valid) const {
  auto Single = [&](const std::vector<Expr> &Element) {
    return when(toExpr(Valid, Element), {copy(Element, 1)});
  };
  const Expr IsWhole = holds(Valid, Tile.Copy.Origin, Tile.Copy.Sizes);
  Block Singly = dealToThreads(Kernel, Slot.name(), volume(Tile.Copy.Sizes),
                               Single(elementAt(Tile.Copy, Slot)));
  if (Tile.Width == 1)
    return when(IsWhole, copyWhole(), std::move(Singly));

  const std::vector<Expr> First =
      firstElement(delinearize(Slot, vectorSizes()));
  AlignmentTest Aligned(Kernel);
  if (!Aligned.require(copy(First, Tile.Width).From,
                       Kernel.Machine.VectorBytes))
    return Singly;
  std::vector<Expr> Vector(First.size(), 1), Element = First;
  Vector.back() = Tile.Width;
  const Expr Part = Expr::variable("_part");
  Element.back() = Element.back() + Part;
  Block Partial =
      dealToThreads(Kernel, Slot.name(), volume(vectorSizes()),
                    when(holds(Valid, First, Vector), {copy(First, Tile.Width)},
                         loop(Part.name(), 0, Tile.Width, 1, Single(Element))));
  return when(Aligned.condition(),
              when(IsWhole, copyWhole(), std::move(Partial)),
              std::move(Singly));
}

/// Elements that include all that \p Tile needs \p Here, and that are safe to
/// read: the device has them, and no other block writes them.
static std::optional<isl::set> readable(const Draft &Kernel, const Scope &Here,
                                        const SharedTile &Tile) {
  if (Tile.isContested())
    return Tile.needed(Here);
  isl::set All = *Tile.needed(Kernel.Site.Here);
  if (std::ranges::any_of(
          Kernel.Uses.of(Kernel.Site.Tree.Statements), [&](const Access *Each) {
            return Each->Ref->Array == Tile.array() && Each->Ref->Writes;
          }))
    return All;
  isl::set Around = All.space().universe_set();
  for (unsigned D = 0; D < All.tuple_dim(); ++D)
    Around = Around.intersect(projectOnto(All, D).coalesce().preimage(
        isl::multi_aff(coordinate(All.space(), D))));
  return Around;
}

Block copyIn(const Draft &Kernel, const Scope &Here,
             const std::vector<SharedTile> &Tiles) {
  Block Code;
  for (const SharedTile &Each : Tiles)
    if (std::optional<isl::set> Valid = readable(Kernel, Here, Each))
      append(Code, Mover{Kernel, Each, true}.copyOnly(
                       Valid->gist_params(Here.known()).coalesce()));
  return Code;
}

Block copyOut(const Draft &Kernel, const Scope &Here,
              const std::vector<SharedTile> &Tiles) {
  Block Code;
  for (const SharedTile &Each : Tiles)
    if (std::optional<isl::set> Valid = Each.changed(Here))
      append(Code, Mover{Kernel, Each, false}.copyOnly(
                       Valid->gist_params(Here.known()).coalesce()));
  return Code;
}

Block aroundCopies(const Draft &Kernel, const Scope &Here,
                   const std::vector<SharedTile> &Tiles, Block Work,
                   bool Again) {
  Block Code = copyIn(Kernel, Here, Tiles);
  if (!Code.empty() && Kernel.Machine.HasAsyncCopy)
    Code.emplace_back(AwaitCopies{});
  if (!Code.empty())
    Code.emplace_back(Barrier{});
  append(Code, std::move(Work));
  if (Block Out = copyOut(Kernel, Here, Tiles); !Out.empty()) {
    Code.emplace_back(Barrier{});
    append(Code, std::move(Out));
  }
  if (Again && !Tiles.empty())
    Code.emplace_back(Barrier{});
  return Code;
}

} // namespace accel::gpu
