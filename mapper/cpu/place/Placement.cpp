// Which references of a micro-kernel go to a copy; Placement.h has an example,
// and the conditions.

#include "cpu/place/Placement.h"

#include "analysis/RegisterPromotion.h"

#include <algorithm>

namespace accel::cpu {

/// Whether \p Use still goes to memory, and could be loaded early instead.
static bool isPromotable(const KernelFacts &Facts, const AddressMap &Addresses,
                         const Access &Use) {
  auto Place = Addresses.Arrays.find(Use.Ref->Array);
  return Facts.mayCopy(Use, Memory::Private) && Use.IsCertain &&
         !Addresses.Copies.contains(Use.Id) &&
         Place != Addresses.Arrays.end() &&
         !(Place->second.Buffer.Space == Memory::Private &&
           isOneElement(Place->second));
}

std::vector<ReferenceGroup> promotedGroups(const KernelFacts &Facts,
                                           const AddressMap &Addresses,
                                           const Scope &Iteration,
                                           const Nest &Loop) {
  const AccessList Uses = Facts.Uses.of(Loop.Statements);
  std::vector<ReferenceGroup> Result;
  std::set<const Access *> Taken;
  auto IsFree = [&](const Access *Use) {
    return !Taken.contains(Use) && isPromotable(Facts, Addresses, *Use);
  };
  for (const Access *Write : Uses) {
    if (!Write->Ref->Writes || Write->byteStride(Loop.Band.front()) != 0 ||
        !IsFree(Write))
      continue;
    std::optional<ReferenceGroup> Group =
        invariantGroup(Iteration, *Write, Uses);
    if (!Group || !all_of(Group->Members, IsFree))
      continue;
    Taken.insert(Group->Members.begin(), Group->Members.end());
    Result.push_back(std::move(*Group));
  }
  return Result;
}

AccessList repeatedGathers(const KernelFacts &Facts,
                           const AddressMap &Addresses, const Scope &Iteration,
                           const Nest &Tree, const Dimension &Lane) {
  const AccessList Uses = Facts.Uses.of(Tree.Statements);
  AccessList Result;
  for (const Access *Use : Uses) {
    const Reference &Ref = *Use->Ref;
    auto IsInvariant = [&](const Dimension &Dim) {
      return Use->byteStride(Dim) == 0;
    };
    // The fields of adjacent structs are not adjacent.
    if (!Ref.Writes &&
        Use->byteStride(Lane) >
            (Ref.Type == ScalarType::Opaque ? 0 : Ref.Bytes) &&
        any_of(Tree.Band, IsInvariant) &&
        isPromotable(Facts, Addresses, *Use) &&
        Addresses.Arrays.at(Ref.Array).Buffer.Space != Memory::Private &&
        !mayBeWritten(Iteration, *Use, Uses))
      Result.push_back(Use);
  }
  return Result;
}

AccessList rowInvariantReads(const KernelFacts &Facts,
                             const AddressMap &Addresses, const Scope &Column,
                             unsigned S, const MicroKernel &Micro) {
  // What all rows read, none writes, since they are independent.
  AccessList Result = Facts.Uses.of({S});
  std::erase_if(Result, [&](const Access *Use) {
    return Use->Ref->Writes || Use->byteStride(*Micro.Jam) != 0 ||
           Use->byteStride(*Micro.Lane) == 0 ||
           !isPromotable(Facts, Addresses, *Use) ||
           !Column.footprint({Use->Id}).is_singleton();
  });
  return Result;
}

/// The operands that move with \p Loop and \p Along, but not with \p Reused,
/// and that nothing writes meanwhile. The members of each read the same
/// element.
static std::vector<ReferenceGroup>
panelOperands(const KernelFacts &Facts, const AddressMap &Addresses,
              const Scope &Here, const Nest &Loop, const Dimension &Along,
              const Dimension &Reused) {
  const Dimension &Step = Loop.Band.front();
  const Scope Element = Here.at(Step).at(Along);
  const AccessList Uses = Facts.Uses.of(Loop.Statements);
  std::vector<ReferenceGroup> Result;
  for (const Access *Use : Uses) {
    const Reference &Ref = *Use->Ref;
    if (Ref.Writes || !Facts.mayCopy(*Use, Memory::Shared) ||
        !Addresses.Arrays.contains(Ref.Array) || Use->byteStride(Reused) != 0 ||
        Use->byteStride(Along) == 0 || Use->byteStride(Step) == 0 ||
        !Element.footprint({Use->Id}).is_singleton() ||
        mayBeWritten(Here, *Use, Uses))
      continue;
    auto Same = find_if(Result, [&](const ReferenceGroup &Earlier) {
      return Earlier.array() == Ref.Array &&
             Earlier.field().Offset == Ref.Offset &&
             Earlier.field().Type == Ref.Type &&
             Earlier.touched(Element).is_equal(Element.footprint({Use->Id}));
    });
    (Same == Result.end() ? Result.emplace_back() : *Same)
        .Members.push_back(Use);
  }
  return Result;
}

Packing choosePacking(const KernelFacts &Facts, const AddressMap &Addresses,
                      const Scope &Here, const Nest &Loop,
                      const MicroKernel &Micro) {
  Packing Result{
      panelOperands(Facts, Addresses, Here, Loop, *Micro.Lane, *Micro.Jam),
      panelOperands(Facts, Addresses, Here.at(Micro.Reusing), Loop, *Micro.Jam,
                    *Micro.Lane)};
  // Rows that are contiguous already stay where they are.
  std::erase_if(Result.ByRow, [&](const ReferenceGroup &Operand) {
    return Operand.front().byteStride(Loop.Band.front()) < CacheLine;
  });
  int64_t StepBytes = 0;
  for (const ReferenceGroup &Operand : Result.ByLane)
    StepBytes += Operand.field().Bytes * Micro.packedStrip();
  Result.Depth = std::clamp<int64_t>(
      Facts.Machine.SharedBytes / std::max<int64_t>(StepBytes, 1) / 16 * 16, 16,
      Facts.Tune.PanelDepth);
  return Result;
}

} // namespace accel::cpu
