// Hands out a kernel's memory, and keeps the reason for each decision.

#include "gpu/place/Allocator.h"

#include "accel/mapper/Names.h"

#include <fmt/core.h>

namespace accel::gpu {

int64_t Allocator::bytesLeft(Memory Space) const {
  const bool IsShared = Space == Memory::Shared;
  int64_t Left = IsShared ? Facts.Machine.SharedBytes : Facts.ConstantBytes;
  for (const plan::Buffer &Taken : Result.Buffers.in(Space))
    Left -= Taken.Bytes.constant().value_or(Facts.Tune.MaxDynamicBytes) +
            (IsShared ? 0 : Taken.Alignment);
  return Left;
}

std::vector<ReferenceGroup> Allocator::tileableGroups(const Nest &Part,
                                                      Memory Space) {
  std::vector<ReferenceGroup> Groups =
      Facts.Groups.partition(addresses().unplaced(Facts, Part, Space));
  std::erase_if(Groups, [&](const ReferenceGroup &Group) {
    const char *Reason = Facts.whyNotTiled(Group);
    if (Reason)
      missByDefault(Group.array(), Space, Reason);
    return Reason != nullptr;
  });
  return Groups;
}

std::string Allocator::reserve(const std::string &Stem, Memory Space,
                               const Expr &Bytes, int64_t Alignment) {
  if (Space != Memory::Shared)
    return Result.Buffers.declare(Stem, Space, Bytes, Alignment).Name;
  if (!Bytes.constant())
    Result.Fits = Result.Fits && lessEqual(Bytes, Facts.Tune.MaxDynamicBytes);
  Alignment = std::max(Alignment, Facts.Machine.VectorBytes);
  return Result.Buffers
      .declare(Stem, Space, ceilDiv(Bytes, Alignment) * Alignment, Alignment)
      .Name;
}

void Allocator::allocate(unsigned Array, Storage &Copy,
                         const std::string &Reason) {
  auto &[Name, Space, Bytes, Alignment] = Copy.Buffer;
  Name = reserve(Facts.Model.Arrays[Array].Name, Space, Bytes, Alignment);
  explain(Array, Space, Reason);
}

void Allocator::move(const AccessList &Uses, Storage &Copy,
                     const std::string &Reason) {
  allocate(Uses.front()->Ref->Array, Copy, Reason);
  for (const Access *Use : Uses)
    Result.Addresses.Copies[Use->Id] = Copy;
}

void Allocator::move(SharedTile &Tile, bool IsDoubleBuffered, bool IsWhole,
                     const std::string &Reason) {
  move(Tile.Members, Tile.Copy, Reason);
  const plan::Buffer &Buffer = Tile.Copy.Buffer;
  if (IsDoubleBuffered)
    Result.Buffers.DoubleBuffered[Buffer.Name] = *Buffer.Bytes.constant() / 2;
  if (IsWhole && !Tile.isWritten())
    Result.Buffers.Speculatable.insert(Buffer.Name);
  for (const Access *Use : Tile.Members)
    if (Use->Interior)
      Result.Addresses.UnclampedOnly.insert(Use->Id);
}

void Allocator::placeLocal(unsigned Array, Storage Copy,
                           const std::string &Reason) {
  allocate(Array, Copy, Reason);
  recordRejection(Array, Memory::Constant, "the kernel writes it");
  Result.Addresses.Arrays[Array] = std::move(Copy);
}

void Allocator::split(ReferenceId Id, const Reduction &Of, int64_t Unroll,
                      bool IsAtomic) {
  const std::string Buffer =
      reserve("update", Memory::Private, Unroll * SlotBytes);
  Result.Addresses.SplitUpdates[Id] = {
      Of.How, slotOf(Buffer, variable(UnrollIndex), Of.Position.has_value()),
      IsAtomic};
}

void Allocator::explain(unsigned Array, Memory Space,
                        const std::string &Reason) {
  const std::string &Spelling = Facts.Model.Arrays[Array].Spelling;
  if (none_of(Result.Explanations, [&](const plan::Placement &Said) {
        return Said.Array == Spelling && Said.Reason == Reason;
      }))
    Result.Explanations.push_back({Spelling, Space, Reason});
}

void Allocator::finish() {
  std::set<unsigned> InPlace;
  for (const Access *Use : Facts.globalUses(Facts.Tree))
    if (!addresses().Copies.contains(Use->Id))
      InPlace.insert(Use->Ref->Array);
  for (unsigned Array : InPlace) {
    missByDefault(Array, Memory::Shared, "");
    const std::string &Reason = Missed.at({Array, Memory::Shared});
    if (isPassedByValue(Facts.Model, Array))
      explain(Array, Memory::Private, "only read, so passed by value");
    else if (Facts.isRequested(Array, Memory::Global))
      explain(Array, Memory::Global, "as the place clause asks");
    else
      explain(Array, Memory::Global, Reason.empty() ? "used in place" : Reason);
  }

  for (const Access *Use : Facts.Uses.of(Facts.Tree.Statements)) {
    const Array &Source = *Use->Source;
    const Memory Asked = Source.Requested.value_or(Memory::Global);
    if (Asked == Memory::Global || !Facts.mayPlace(Use->Ref->Array, Asked) ||
        any_of(Result.Explanations, [&](const plan::Placement &Made) {
          return Made.Array == Source.Spelling && Made.Space == Asked;
        }))
      continue;
    const std::string &Reason = Missed[{Use->Ref->Array, Asked}];
    Result.Warnings.push_back(fmt::format(
        "'{}' is not placed in {} memory: {}", Source.Spelling, nameOf(Asked),
        Reason.empty() ? "threads other than one block's update it" : Reason));
  }
}

std::string describe(const std::vector<Expr> &Sizes, ScalarType Type) {
  std::string Noun = Type == ScalarType::F32   ? "float"
                     : Type == ScalarType::F64 ? "double"
                     : Type == ScalarType::Opaque || Type >= ScalarType::F16
                         ? "element"
                         : "integer";
  if (!volume(Sizes).constant())
    return "a run-time number of " + Noun + "s";
  std::string Text;
  for (const Expr &Size : Sizes)
    if (!Size.is(1))
      Text += (Text.empty() ? "" : "×") + Size.str();
  return Text.empty() ? "1 " + Noun : Text + " " + Noun + "s";
}

} // namespace accel::gpu
