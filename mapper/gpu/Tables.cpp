// Whole copies of small read-only arrays, in constant or shared memory.

#include "gpu/Tables.h"

#include "gpu/Rewrite.h"
#include "support/Format.h"

#include <algorithm>
#include <numeric>

namespace accel::gpu {

using namespace plan;

namespace {
/// All references of a kernel to one array, and a copy in the source's layout.
struct Table {
  unsigned Array = 0;
  std::vector<const Access *> Members;
  std::optional<isl::set> Elements;
  Storage Copy;
};
} // namespace

static constexpr const char *Slot = "_slot";

/// The global arrays that may go to \p Space, with their references.
static std::vector<Table> candidates(const Draft &Kernel, Memory Space) {
  std::map<unsigned, Table> ByArray;
  for (const Access *Each : Kernel.Uses.of(Kernel.Site.Tree.Statements))
    if (unsigned A = Each->Ref->Array;
        Kernel.isGlobal(A) && !isPassedByValue(Kernel.Model, A) &&
        Kernel.mayPlace(A, Space) && !Kernel.Copies.contains(Each->Id))
      ByArray.try_emplace(A, Table{A}).first->second.Members.push_back(Each);
  std::vector<Table> Result;
  for (auto &Entry : ByArray)
    Result.push_back(std::move(Entry.second));
  return Result;
}

/// Lays \p Each out in at most \p Room bytes, or records why that fails.
static bool layOut(Draft &Kernel, Table &Each, Memory Space, int64_t Room) {
  std::string &Obstacle = Kernel.Obstacles[{Each.Array, Space}];
  if (std::ranges::any_of(Each.Members, &Access::IsContested)) {
    Obstacle = "the kernel writes it";
    return false;
  }
  const Scope &Here = Kernel.Site.Here;
  const Array &Source = Kernel.Model.Arrays[Each.Array];
  Each.Elements = Here.footprint(
      referencesOf(Kernel.Model, Kernel.Site.Tree.Statements, Each.Array));
  isl::set Known = Each.Elements->intersect_params(Here.known());
  Each.Copy = {.Buffer = {"", Space, Source.ElementBytes, Source.Alignment},
               .Strides = Kernel.Arrays.at(Each.Array).Strides};
  Expr &Bytes = Each.Copy.Buffer.Bytes;
  Obstacle = "the part that is read has no constant size";
  for (unsigned D = 0; D < Source.rank(); ++D) {
    std::optional<Window> Side = coveringWindow(projectOnto(Known, D));
    if (!Side)
      return false;
    Each.Copy.Origin.push_back(toExpr(Side->Origin));
    Each.Copy.Sizes.emplace_back(Side->Size);
    Bytes = Bytes + (Side->Size - 1) * Each.Copy.Strides[D];
  }
  if (Bytes.constant())
    Obstacle = format("its {} bytes do not fit in {}", Bytes.str(), Room);
  return lessEqual(Bytes, Room).is(1);
}

static void place(Draft &Kernel, Table &Each, const std::string &Reason) {
  const Array &Source = Kernel.Model.Arrays[Each.Array];
  Kernel.declare(Source.Name, Each.Copy);
  for (const Access *Member : Each.Members)
    Kernel.Copies[Member->Id] = Each.Copy;
  Kernel.explain(Each.Array, Each.Copy.Buffer.Space,
                 describe(Each.Copy.Sizes, Source.Type) + ", " + Reason);
}

/// Whether the kernel may read the \p Index-th element of the copy.
static Expr isRead(const Draft &Kernel, const Table &Each, const Expr &Index) {
  return toExpr(Each.Elements->gist_params(Kernel.Site.Here.known()),
                elementAt(Each.Copy, Index));
}

/// Copies the \p Bytes of whole elements from the \p Index-th on, less the
/// unused fields at either end, which the device may not have.
static Node copyFrom(const Draft &Kernel, const Table &Each, const Expr &Index,
                     int64_t Bytes) {
  const Array &Source = Kernel.Model.Arrays[Each.Array];
  int64_t Begin = Source.ElementBytes, End = 0;
  for (const Access *Member : Each.Members) {
    Begin = std::min(Begin, Member->Ref->Offset);
    End = std::max(End, Member->Ref->Offset + Member->Ref->Bytes);
  }
  std::vector<Expr> Element = elementAt(Each.Copy, Index);
  return Copy{Each.Copy.address(Element, Begin),
              Kernel.Arrays.at(Each.Array).address(Element, Begin),
              Bytes - Source.ElementBytes + End - Begin,
              std::gcd(Source.Alignment, Begin)};
}

static Block copySlot(const Draft &Kernel, const Table &Each) {
  const Expr Index = Expr::variable(Slot);
  return when(isRead(Kernel, Each, Index),
              {copyFrom(Kernel, Each, Index,
                        Kernel.Model.Arrays[Each.Array].ElementBytes)});
}

/// Whether a warp reads one element of \p Each at a time, and several in all.
static bool isReadUniformly(const Draft &Kernel, const Table &Each,
                            const Axes &Tile) {
  double Reads = 0;
  for (const Access *Member : Each.Members) {
    for (const Axis &Along : axesInWarp(Tile))
      if (Member->variesWith(*Along.Dim))
        return false;
    Reads += Kernel.Uses.trips(Kernel.Site.Tree.child(), Member->Id.Statement);
  }
  // Filling constant memory costs about as much as a launch.
  constexpr double FewestReads = 4;
  return Reads >= FewestReads;
}

void placeConstantTables(Draft &Kernel, const Axes &Tile) {
  // The cache in front of constant memory is no larger.
  constexpr int64_t CacheBytes = 2048;
  for (Table &Each : candidates(Kernel, Memory::Constant)) {
    bool Asked = Kernel.isRequested(Each.Array, Memory::Constant);
    if (!Asked && (Tile.empty() || Each.Members.front()->Source->rank() == 0 ||
                   isEverWritten(Kernel.Model, Each.Array) ||
                   !isReadUniformly(Kernel, Each, Tile)))
      continue;
    int64_t Room = Kernel.constantBytesLeft();
    if (!layOut(Kernel, Each, Memory::Constant,
                Asked ? Room : std::min(Room, CacheBytes)))
      continue;
    place(Kernel, Each,
          Asked ? "as the place clause asks"
                : "only read, at the same index by all threads of a warp");
    // The device has only the bytes between those that the region touches.
    Expr Count = volume(Each.Copy.Sizes);
    append(Kernel.Before,
           when(isRead(Kernel, Each, 0) && isRead(Kernel, Each, Count - 1),
                {copyFrom(Kernel, Each, 0, *Each.Copy.Buffer.Bytes.constant())},
                loop(Slot, 0, Count, 1, copySlot(Kernel, Each))));
  }
}

void placeSharedTables(Draft &Kernel) {
  for (Table &Each : candidates(Kernel, Memory::Shared)) {
    auto IsView = [](const Access *Member) { return Member->Ref->IsView; };
    if (!Kernel.isRequested(Each.Array, Memory::Shared) ||
        std::ranges::none_of(Each.Members, IsView) ||
        !layOut(Kernel, Each, Memory::Shared, Kernel.sharedBytesLeft()))
      continue;
    place(Kernel, Each, "as the place clause asks");
    append(Kernel.Prologue, dealToThreads(Kernel, Slot, volume(Each.Copy.Sizes),
                                          copySlot(Kernel, Each)));
    Kernel.Prologue.emplace_back(Barrier{});
  }
}

} // namespace accel::gpu
