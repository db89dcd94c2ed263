// Groups the references of a wavefront by the skewed copies that they share.

#include "cpu/SkewedCopies.h"

#include "analysis/Dependences.h"

#include <algorithm>

namespace accel::cpu {

/// The cells by which a reference may reach past a block.
static constexpr int64_t WidestHalo = 4;

/// Whether \p Use follows a row of its array from one diagonal to the next, and
/// changes row along a diagonal.
static bool isDiagonal(const Access &Use, const Dimension &Diagonal,
                       const Dimension &Row) {
  return Use.isContiguous(Diagonal) && Use.changesRow(Row) && !Use.Interior &&
         Use.Source->FreshDepth == 0 && Use.Ref->Type != ScalarType::Opaque &&
         Use.Source->Requested != Memory::Global &&
         (Use.IsCertain || !Use.Ref->Writes) &&
         all_of(Use.Subscripts, [&](const Polynomial &Subscript) {
           return Subscript.slope(Row.Name).has_value();
         });
}

/// The cell of \p Use, if that of \p First is (0, 0) and the two are near.
static std::optional<Cell> shiftFrom(const Access &First, const Access &Use,
                                     const Dimension &Diagonal,
                                     const Dimension &Row) {
  if (Use.Ref->Array != First.Ref->Array ||
      Use.Ref->Offset != First.Ref->Offset || Use.Ref->Type != First.Ref->Type)
    return std::nullopt;
  std::vector<int64_t> Distances;
  for (size_t D = 0; D < Use.Subscripts.size(); ++D) {
    const Polynomial Distance(Use.Subscripts[D].expr() -
                              First.Subscripts[D].expr());
    if (!Distance.terms().empty())
      return std::nullopt;
    Distances.push_back(Distance.constant());
  }
  auto Moved = [&](Cell By) {
    std::vector<int64_t> Result;
    for (const Polynomial &Subscript : First.Subscripts)
      Result.push_back(By.Diagonal * Subscript.slope(Diagonal.Name).value() +
                       By.Row * Subscript.slope(Row.Name).value());
    return Result;
  };
  const int64_t Reach = Use.Ref->Writes ? 0 : WidestHalo;
  for (int64_t Back = -Reach; Back <= Reach; ++Back)
    for (int64_t Up = -Reach; Up <= Reach; ++Up)
      if (Moved({Back, Up}) == Distances)
        return Cell{Back, Up};
  return std::nullopt;
}

/// Whether a reference outside of \p Group may conflict with a member.
static bool hasRival(const ReferenceGroup &Group, const AccessList &Uses) {
  return any_of(Uses, [&](const Access *Other) {
    return !has(Group.Members, Other) &&
           any_of(Group.Members, [&](const Access *Own) {
             return (Own->Ref->Writes || Other->Ref->Writes) &&
                    mayOverlap(*Own->Ref, *Other->Ref);
           });
  });
}

std::vector<SkewedCopy> skewedCopies(const KernelFacts &Facts,
                                     const Nest &Diagonals) {
  const Dimension &Diagonal = Diagonals.Band.front(),
                  &Row = Diagonals.child().Band.front();
  AccessList Uses = Facts.Uses.of(Diagonals.Statements);
  sortBy(Uses, [](const Access *Use) { return !Use->Ref->Writes; });
  std::vector<SkewedCopy> Copies;
  for (const Access *Use : Uses) {
    if (!isDiagonal(*Use, Diagonal, Row)) {
      if (Use->Ref->Writes && Use->Source->FreshDepth == 0 &&
          Use->byteStride(Row) > Use->Ref->Bytes)
        return {};
      continue;
    }
    auto Joins = [&](SkewedCopy &Copy) {
      const std::optional<Cell> Shift =
          shiftFrom(Copy.Group.front(), *Use, Diagonal, Row);
      if (Shift) {
        Copy.Group.Members.push_back(Use);
        Copy.Shifts.push_back(*Shift);
      }
      return Shift.has_value();
    };
    if (none_of(Copies, Joins))
      Copies.push_back({{{Use}}, {Cell()}});
  }
  if (any_of(Copies, [&](const SkewedCopy &Copy) {
        return hasRival(Copy.Group, Uses);
      }))
    return {};
  return Copies;
}

} // namespace accel::cpu
