// Whole copies of small arrays, in constant or shared memory.
//
//   for (i) for (k < 9) y[i] += w[k] * x[i + k];
//
// All threads of a warp read w at the same index, which constant memory serves
// as fast as a register. The copy is legal if the kernel writes none of the
// elements that it reads. It keeps the array's strides, so that subscripts that
// depend on data can use it too.

#include "gpu/place/Allocator.h"

#include <fmt/core.h>

namespace accel::gpu {

/// For each array that may go to \p Space, the references that are left.
static std::map<unsigned, ReferenceGroup> byArray(const Allocator &Memories,
                                                  Memory Space) {
  std::map<unsigned, ReferenceGroup> Result;
  for (const Access *Use :
       Memories.Facts.movableUses(Memories.Facts.Tree, Space))
    if (!Memories.addresses().Copies.contains(Use->Id))
      Result[Use->Ref->Array].Members.push_back(Use);
  return Result;
}

/// Adds a table for \p Group in at most \p Room bytes, or records why not.
static void addTable(Allocator &Memories, const ReferenceGroup &Group,
                     Memory Space, int64_t Room, std::vector<Table> &Tables) {
  const KernelFacts &Facts = Memories.Facts;
  const unsigned Index = Group.array();
  for (const Access *Use : Group.Members)
    if (Facts.Groups.mayBeWritten(*Use))
      return Memories.recordRejection(Index, Space, "the kernel writes it");
  const Array &Source = Group.source();
  const isl::set Elements = Facts.Here.footprint(
      referencesOf(Facts.Model, Facts.Tree.Statements, Index));
  const isl::set Known = Elements.intersect_params(Facts.Here.known());
  Storage Copy{.Buffer = {"", Space, Source.ElementBytes, Source.Alignment},
               .Strides = Facts.Global.at(Index).Strides};
  Expr &Bytes = Copy.Buffer.Bytes;
  const char *NotConstant = "the part that is read has no constant size";
  for (unsigned D = 0; D < Source.rank(); ++D) {
    std::optional<Window> Side = coveringWindow(projectOnto(Known, D));
    if (!Side)
      return Memories.recordRejection(Index, Space, NotConstant);
    Copy.Origin.push_back(toExpr(Side->Origin));
    Copy.Sizes.emplace_back(Side->Size);
    Bytes = Bytes + (Side->Size - 1) * Copy.Strides[D];
  }
  if (!lessEqual(Bytes, Room).is(1))
    return Memories.recordRejection(
        Index, Space,
        Bytes.constant()
            ? fmt::format("its {} bytes do not fit in {}", Bytes.str(), Room)
            : NotConstant);
  Memories.move(
      Group.Members, Copy,
      describe(Copy.Sizes, Source.Type) +
          (Facts.isRequested(Index, Space)
               ? ", as the place clause asks"
               : ", only read, at the same index by all threads of a warp"));
  Tables.push_back({Group, Elements, Copy});
}

/// Whether a warp reads one element of \p Group at a time, and several in all.
static bool suitsConstantMemory(const KernelFacts &Facts, const Axes &Tile,
                                const ReferenceGroup &Group) {
  if (Tile.empty() || Group.source().rank() == 0 ||
      isEverWritten(Facts.Model, Group.array()))
    return false;
  double Reads = 0;
  for (const Access *Use : Group.Members) {
    for (const Axis &Along : axesInWarp(Tile))
      if (Use->variesWith(*Along.Dim))
        return false;
    Reads += Facts.Loops.trips(Facts.Tree.child(), Use->Id.Statement);
  }
  return Reads >= Facts.Tune.MinConstantReads;
}

std::vector<Table> placeTables(Allocator &Memories) {
  const KernelFacts &Facts = Memories.Facts;
  std::vector<Table> Tables;
  for (const auto &[Array, Group] : byArray(Memories, Memory::Constant)) {
    const int64_t Room = Memories.bytesLeft(Memory::Constant);
    if (Facts.isRequested(Array, Memory::Constant))
      addTable(Memories, Group, Memory::Constant, Room, Tables);
    else if (suitsConstantMemory(Facts, Memories.Config.Tile, Group))
      addTable(Memories, Group, Memory::Constant,
               std::min(Room, Facts.Tune.MaxConstantBytes), Tables);
  }
  // Without a view, a request for shared memory gets a tile instead.
  for (const auto &[Array, Group] : byArray(Memories, Memory::Shared))
    if (Facts.isRequested(Array, Memory::Shared) &&
        any_of(Group.Members,
               [](const Access *Use) { return Use->Ref->IsView; }))
      addTable(Memories, Group, Memory::Shared,
               Memories.bytesLeft(Memory::Shared), Tables);
  return Tables;
}

} // namespace accel::gpu
