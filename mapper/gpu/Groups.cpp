// Which references to an array share one copy, and what the copy holds.

#include "gpu/Groups.h"

#include <algorithm>

namespace accel::gpu {

bool Group::isWritten() const {
  return std::ranges::any_of(
      Members, [](const Access *Each) { return Each->Ref->Writes; });
}

static std::optional<isl::set> touchedBy(const Group &Refs, const Scope &Here,
                                         bool (*Counts)(const Reference &)) {
  std::vector<ReferenceId> Ids;
  for (const Access *Each : Refs.Members)
    if (Counts(*Each->Ref))
      Ids.push_back(Each->Id);
  return Ids.empty() ? std::nullopt : std::optional(Here.footprint(Ids));
}

isl::set Group::touched(const Scope &Here) const {
  return *touchedBy(*this, Here, [](const Reference &) { return true; });
}

std::optional<isl::set> Group::needed(const Scope &Here) const {
  // An element that may not be written must go back as it was.
  return touchedBy(*this, Here,
                   [](const Reference &Ref) { return Ref.Reads || !Ref.Must; });
}

std::optional<isl::set> Group::changed(const Scope &Here) const {
  return touchedBy(*this, Here,
                   [](const Reference &Ref) { return Ref.Writes; });
}

int64_t Footprint::volume() const {
  int64_t Result = 1;
  for (const Span &Side : Sides)
    Result = std::min(Result * std::min(Side.Size, MostElements), MostElements);
  return Result;
}

std::vector<Expr> Footprint::sizes() const {
  std::vector<Expr> Result;
  for (const Span &Side : Sides)
    Result.emplace_back(Side.Size);
  return Result;
}

/// Why no copy can stand in for \p Refs, or null.
static const char *obstacleToCopying(const Draft &Kernel, const Group &Refs) {
  bool Trusted = std::ranges::any_of(Kernel.Model.Loops, &Loop::Independent);
  for (const Access *Each : Refs.Members) {
    const Reference &Ref = *Each->Ref;
    if (Ref.IsView)
      return "its subscripts depend on data";
    if (Ref.Offset != Refs.field().Offset || Ref.Bytes != Refs.field().Bytes)
      return "overlapping parts of its elements are written";
    if (Each->IsContested && Each->Interior)
      return "it is written, and its subscripts are clamped or wrap around";
    // Only the user's word keeps two iterations from the same element.
    if (Ref.Writes && !Ref.Must && Trusted)
      return "several threads might write the same element";
  }
  return nullptr;
}

std::vector<Group> copyableGroups(Draft &Kernel, const Nest &Tree,
                                  Memory Space) {
  std::map<ReferenceId, Group> ByLeader;
  for (const Access *Each : Kernel.Uses.of(Tree.Statements)) {
    unsigned Array = Each->Ref->Array;
    if (Kernel.isGlobal(Array) && Kernel.mayPlace(Array, Space) &&
        !isPassedByValue(Kernel.Model, Array) &&
        !Kernel.Copies.contains(Each->Id) && !Kernel.Reduced.contains(Array))
      ByLeader[Each->Leader].Members.push_back(Each);
  }
  std::vector<Group> Result;
  for (auto &[Leader, Refs] : ByLeader) {
    if (const char *Obstacle = obstacleToCopying(Kernel, Refs))
      Kernel.Obstacles.try_emplace({Refs.array(), Space}, Obstacle);
    else
      Result.push_back(std::move(Refs));
  }
  return Result;
}

std::optional<Footprint> unite(const Footprint &A, const Footprint &B) {
  Footprint Result = A;
  for (size_t D = 0; D < A.Sides.size(); ++D) {
    Span &Side = Result.Sides[D];
    std::optional<int64_t> Gap =
        normalize(B.Sides[D].First - Side.First).constant();
    if (!Gap || *Gap <= -MostElements || *Gap >= MostElements)
      return std::nullopt;
    int64_t Low = std::min<int64_t>(*Gap, 0);
    Side.Size = std::max(Side.Size, *Gap + B.Sides[D].Size) - Low;
    Side.First = Side.First + Low;
  }
  return Result;
}

std::optional<Footprint> footprintOf(const Draft &Kernel, const Group &Refs,
                                     const Nest &Tree, const Spans &Outer) {
  std::optional<Footprint> Result;
  for (const Access *Each : Refs.Members) {
    unsigned S = Each->Id.Statement;
    Spans Loops = Outer;
    for (const Dimension *Dim : dimensionsOf(Tree, S)) {
      const std::optional<Window> &Cover = Kernel.Uses.window(S, *Dim);
      Loops.push_back(Kernel.Uses.isShort(S, *Dim)
                          ? Span{Dim->Name, toExpr(Cover->Origin), Cover->Size}
                          : Span{Dim->Name, 0, MostElements});
    }
    Footprint Own;
    for (const Polynomial &Subscript : Each->Subscripts) {
      std::optional<Span> Side = spanOf(Subscript.expr(), Loops);
      if (!Side || Side->Size >= MostElements)
        return std::nullopt;
      Own.Sides.push_back(*Side);
    }
    Result = Result ? unite(*Result, Own) : Own;
    if (!Result || Result->volume() >= MostElements)
      return std::nullopt;
  }
  return Result;
}

Storage layOut(const Group &Refs, const Footprint &Elements, Memory Space,
               const std::vector<int64_t> &Padding) {
  const size_t Rank = Elements.Sides.size();
  Storage Result{.Offset = -Refs.field().Offset,
                 .Origin = std::vector<Expr>(Rank),
                 .Sizes = Elements.sizes(),
                 .Strides = std::vector<Expr>(Rank)};
  int64_t Bytes = Refs.field().Bytes;
  for (size_t D = Rank; D-- > 0;) {
    const Span &Side = Elements.Sides[D];
    Result.Origin[D] = Side.First;
    if (Side.Size == 1)
      continue;
    if (int64_t Unit = D < Padding.size() ? Padding[D] : 0)
      Bytes = ((Bytes + Unit - 1) / Unit | 1) * Unit;
    Result.Strides[D] = Bytes;
    Bytes *= Side.Size;
  }
  Result.Buffer = {"", Space, Bytes, Refs.source().Alignment};
  return Result;
}

} // namespace accel::gpu
