// Copies in registers of the elements that one thread uses many times.

#include "gpu/Private.h"

#include "support/Format.h"

#include <algorithm>

namespace accel::gpu {

using namespace plan;

/// Copies those of \p Elements that there are, in or out.
static Block transfer(const Draft &Kernel, const Scope &Here,
                      const PrivateTile &Tile, const isl::set &Elements,
                      bool In) {
  const Reference &Field = Tile.field();
  const int64_t Count = *volume(Tile.Copy.Sizes).constant();
  isl::set Somewhere = whereNonEmpty(Elements);
  isl::set Which = Elements.gist_params(Somewhere.intersect(Here.known()));
  Block Code;
  for (int64_t Index = 0; Index < Count; ++Index) {
    std::vector<Expr> Element = elementAt(Tile.Copy, Index);
    Address To = Tile.Copy.address(Element, Field.Offset);
    Address From =
        Kernel.Arrays.at(Tile.array()).address(Element, Field.Offset);
    To.Offset = normalize(To.Offset);
    if (!In)
      std::swap(To, From);
    append(Code, when(Count == 1 ? 1 : throughout(toExpr(Which, Element), {}),
                      {copyField(Kernel.Model, Field, To, From)}));
  }
  return when(Here.test(Somewhere), std::move(Code));
}

Block PrivateTile::load(const Draft &Kernel, const Scope &Here) const {
  return Read ? transfer(Kernel, Here, *this, *Read, true) : Block{};
}

Block PrivateTile::store(const Draft &Kernel, const Scope &Here) const {
  return Written ? transfer(Kernel, Here, *this, *Written, false) : Block{};
}

int64_t registerBudget(const Target &Machine, int64_t Threads) {
  // Half is left for operands and addresses.
  constexpr int64_t PerBlock = 1 << 16;
  return std::min(Machine.Registers + 1, PerBlock / Threads) / 2;
}

static int64_t registersFor(const Storage &Copy) {
  return (*Copy.Buffer.Bytes.constant() + 3) / 4;
}

int64_t registersFor(const std::vector<PrivateTile> &Tiles) {
  int64_t Result = 0;
  for (const PrivateTile &Each : Tiles)
    Result += registersFor(Each.Copy);
  return Result;
}

static PrivateTile makeTile(const Group &Refs, const Footprint &Elements,
                            const Scope &AtPoint) {
  return {Refs, layOut(Refs, Elements, Memory::Private), Refs.needed(AtPoint),
          Refs.changed(AtPoint)};
}

/// Whether unrolling will make every subscript of \p Refs a constant.
static bool unrolls(const Draft &Kernel, const Group &Refs, const Nest &Tree) {
  return std::ranges::all_of(Refs.Members, [&](const Access *Each) {
    unsigned S = Each->Id.Statement;
    return std::ranges::none_of(
        dimensionsOf(Tree, S), [&](const Dimension *Dim) {
          return Each->variesWith(*Dim) &&
                 (!Kernel.Uses.isShortAndFixed(S, *Dim) ||
                  Kernel.Uses.trips(Tree, S) > MostUnrolled);
        });
  });
}

std::vector<PrivateTile> choosePrivateTiles(Draft &Kernel, const Scope &AtPoint,
                                            const Nest &Tree,
                                            int64_t Registers) {
  std::multimap<double, PrivateTile, std::greater<>> ByReuse;
  for (const Group &Refs : copyableGroups(Kernel, Tree, Memory::Private)) {
    std::string &Obstacle = Kernel.Obstacles[{Refs.array(), Memory::Private}];
    std::optional<Footprint> Elements = footprintOf(Kernel, Refs, Tree, {});
    if (!Elements || Refs.Members.front()->Interior ||
        !unrolls(Kernel, Refs, Tree)) {
      Obstacle = "a thread's part of it has no small constant size";
      continue;
    }
    Obstacle = "a thread's part of it would pass the register budget";
    double Reuse = 0;
    for (const Access *Each : Refs.Members)
      Reuse = std::max(Reuse, Kernel.Uses.trips(Tree, Each->Id.Statement) /
                                  static_cast<double>(Elements->volume()));
    if (Reuse >= 2 || Refs.source().rank() == 0 ||
        Kernel.isRequested(Refs.array(), Memory::Private))
      ByReuse.emplace(Reuse * (Refs.isWritten() ? 2 : 1),
                      makeTile(Refs, *Elements, AtPoint));
  }
  std::vector<PrivateTile> Result;
  for (auto &[Reuse, Each] : ByReuse)
    if (registersFor(Result) + registersFor(Each.Copy) <= Registers)
      Result.push_back(std::move(Each));
  return Result;
}

static void place(Draft &Kernel, PrivateTile &Tile, int64_t Points) {
  Storage &Copy = Tile.Copy;
  if (Points > 1)
    Copy.Offset = Expr::variable(PointIndex) * Copy.Buffer.Bytes + Copy.Offset;
  Copy.Buffer.Bytes = Copy.Buffer.Bytes * Points;
  Kernel.declare(Tile.source().Name, Copy);
  for (const Access *Each : Tile.Members)
    Kernel.Copies[Each->Id] = Copy;
}

void placePrivateTiles(Draft &Kernel, std::vector<PrivateTile> &Tiles,
                       int64_t Points) {
  for (PrivateTile &Each : Tiles) {
    place(Kernel, Each, Points);
    Kernel.explain(
        Each.array(), Memory::Private,
        format("{} for each thread, {} once",
               describe({volume(Each.Copy.Sizes) * Points}, Each.field().Type),
               !Each.Written ? "loaded"
               : Each.Read   ? "loaded and stored"
                             : "stored"));
  }
}

std::vector<PrivateTile> bufferStores(Draft &Kernel, const Scope &AtPoint,
                                      const Nest &Tree, const Axes &Tile) {
  std::vector<PrivateTile> Result;
  for (const Group &Refs : copyableGroups(Kernel, Tree, Memory::Private)) {
    if (!Refs.isWritten() ||
        !Refs.Members.front()->isContiguous(*Tile.front().Dim))
      continue;
    std::optional<Footprint> Elements = footprintOf(Kernel, Refs, Tree, {});
    if (!Elements || Elements->volume() != 1)
      continue;
    Result.push_back(makeTile(Refs, *Elements, AtPoint));
    place(Kernel, Result.back(), pointsOf(Tile));
  }
  return Result;
}

void loadScalars(Draft &Kernel) {
  const Scope &Here = Kernel.Site.Here;
  std::map<std::tuple<unsigned, int64_t, int64_t>, Group> Fields;
  for (const Group &Refs :
       copyableGroups(Kernel, Kernel.Site.Tree, Memory::Private))
    if (Refs.source().rank() == 0 && !Refs.isContested())
      Fields[{Refs.array(), Refs.field().Offset, Refs.field().Bytes}]
          .Members.push_back(Refs.Members.front());
  for (const auto &[Field, Refs] : Fields) {
    PrivateTile Scalar = makeTile(Refs, {}, Here);
    place(Kernel, Scalar, 1);
    append(Kernel.Prologue, Scalar.load(Kernel, Here));
    Kernel.explain(
        Refs.array(), Memory::Private,
        "lives in device memory, so passed by pointer and loaded once");
  }
}

} // namespace accel::gpu
