// Reference groups, and the boxes of elements that their copies hold.

#include "analysis/ReferenceGroups.h"

#include "analysis/Dependences.h"

#include <algorithm>

namespace accel {

bool mayOverlap(const Scope &Here, const Access &A, const Access &B) {
  return mayOverlap(*A.Ref, *B.Ref) &&
         !Here.footprint({A.Id})
              .intersect_params(Here.known())
              .is_disjoint(Here.footprint({B.Id}));
}

bool mayBeWritten(const Scope &Here, const Access &Use,
                  const AccessList &Others) {
  return any_of(Others, [&](const Access *Other) {
    return Other->Ref->Writes && mayOverlap(Here, Use, *Other);
  });
}

bool ReferenceGroup::isWritten() const {
  return any_of(Members, [](const Access *Use) { return Use->Ref->Writes; });
}

const char *ReferenceGroup::whyNotCopyable(const Region &Model) const {
  for (const Access *Use : Members) {
    const Reference &Ref = *Use->Ref;
    if (Ref.IsView)
      return "its subscripts depend on data";
    if (Ref.Offset != field().Offset || Ref.Bytes != field().Bytes)
      return "overlapping parts of its elements are written";
    // An `independent` clause only promises that the writes that do happen are
    // to distinct elements. Copying out would make all of them happen.
    if (Ref.Writes && !Ref.Must && any_of(Model.Loops, &Loop::Independent))
      return "several threads might write the same element";
  }
  return nullptr;
}

static std::optional<isl::set> touchedBy(const AccessList &Members,
                                         const Scope &Here,
                                         bool (*Counts)(const Reference &)) {
  std::vector<ReferenceId> Ids;
  for (const Access *Use : Members)
    if (Counts(*Use->Ref))
      Ids.push_back(Use->Id);
  return Ids.empty() ? std::nullopt : std::optional(Here.footprint(Ids));
}

isl::set ReferenceGroup::touched(const Scope &Here) const {
  return *touchedBy(Members, Here, [](const Reference &) { return true; });
}

std::optional<isl::set> ReferenceGroup::needed(const Scope &Here) const {
  // An element that may not be written must go back as it was.
  return touchedBy(Members, Here,
                   [](const Reference &Ref) { return Ref.Reads || !Ref.Must; });
}

std::optional<isl::set> ReferenceGroup::changed(const Scope &Here) const {
  return touchedBy(Members, Here,
                   [](const Reference &Ref) { return Ref.Writes; });
}

ReferenceGroups::ReferenceGroups(const Scope &Here, const AccessList &All) {
  for (const Access *Use : All)
    Leaders[Use->Id] = Use->Id;
  for (const Access *Writer : All) {
    if (!Writer->Ref->Writes)
      continue;
    Written.insert(Writer->Id);
    for (const Access *Other : All) {
      const auto [Kept, Dropped] =
          std::minmax({Leaders[Writer->Id], Leaders[Other->Id]});
      if (Kept == Dropped || !mayOverlap(Here, *Writer, *Other))
        continue;
      Written.insert(Other->Id);
      for (auto &[Id, Leader] : Leaders)
        if (Leader == Dropped)
          Leader = Kept;
    }
  }
}

std::vector<ReferenceGroup>
ReferenceGroups::partition(const AccessList &Some) const {
  std::map<ReferenceId, ReferenceGroup> ByLeader;
  for (const Access *Use : Some)
    ByLeader[Leaders.at(Use->Id)].Members.push_back(Use);
  std::vector<ReferenceGroup> Result;
  for (auto &[Leader, Group] : ByLeader)
    Result.push_back(std::move(Group));
  return Result;
}

int64_t Footprint::volume() const {
  int64_t Result = 1;
  for (const Span &Side : Sides)
    Result = std::min(Result * std::min(Side.Size, TooLarge), TooLarge);
  return Result;
}

std::optional<Footprint> Footprint::unite(const Footprint &Other) const {
  Footprint Result = *this;
  for (size_t D = 0; D < Sides.size(); ++D) {
    Span &Side = Result.Sides[D];
    std::optional<int64_t> Gap =
        normalize(Other.Sides[D].First - Side.First).constant();
    if (!Gap || *Gap <= -TooLarge || *Gap >= TooLarge)
      return std::nullopt;
    int64_t Low = std::min<int64_t>(*Gap, 0);
    Side.Size = std::max(Side.Size, *Gap + Other.Sides[D].Size) - Low;
    Side.First = Side.First + Low;
  }
  return Result;
}

std::optional<Footprint> footprintOf(const ReferenceGroup &Group,
                                     const TripCounts &Loops, const Nest &Tree,
                                     const Spans &Outer) {
  std::optional<Footprint> Result;
  for (const Access *Use : Group.Members) {
    const unsigned S = Use->Id.Statement;
    Spans Counters = Outer;
    for (const Dimension *Dim : dimensionsOf(Tree, S)) {
      const std::optional<Window> &Cover = Loops.window(S, *Dim);
      Counters.push_back(
          Loops.isShort(S, *Dim)
              ? Span{Dim->Name, toExpr(Cover->Origin), Cover->Size}
              : Span{Dim->Name, 0, Footprint::TooLarge});
    }
    Footprint Own;
    for (const Polynomial &Subscript : Use->Subscripts) {
      std::optional<Span> Side = spanOf(Subscript.expr(), Counters);
      if (!Side || Side->Size >= Footprint::TooLarge)
        return std::nullopt;
      Own.Sides.push_back(*Side);
    }
    Result = Result ? Result->unite(Own) : Own;
    if (!Result || Result->volume() >= Footprint::TooLarge)
      return std::nullopt;
  }
  return Result;
}

Storage layOut(const ReferenceGroup &Group, const Footprint &Elements,
               Memory Space, const std::vector<int64_t> &Padding) {
  const std::vector<Expr> Zeros(Elements.Sides.size());
  Storage Result{{}, -Group.field().Offset, Zeros, Zeros, Zeros};
  int64_t Bytes = Group.field().Bytes;
  for (size_t D = Zeros.size(); D-- > 0;) {
    const Span &Side = Elements.Sides[D];
    Result.Origin[D] = Side.First;
    Result.Sizes[D] = Side.Size;
    if (Side.Size == 1)
      continue;
    if (int64_t Unit = D < Padding.size() ? Padding[D] : 0)
      Bytes = ((Bytes + Unit - 1) / Unit | 1) * Unit;
    Result.Strides[D] = Bytes;
    Bytes *= Side.Size;
  }
  Result.Buffer = {"", Space, Bytes, Group.source().Alignment};
  return Result;
}

} // namespace accel
