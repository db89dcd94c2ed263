// What is true of a site whatever its configuration.

#include "gpu/Facts.h"
#include "gpu/MatrixInstructions.h"

#include <algorithm>

namespace accel::gpu {

/// The variants of one site have their tables in common, so those that end in
/// \p Suffix do not count.
static int64_t constantBytesLeft(const plan::Program &SoFar,
                                 const std::string &Suffix) {
  int64_t Left = SoFar.Machine.ConstantBytes;
  for (const plan::Buffer &Table : SoFar.Constants)
    if (!Table.Name.ends_with(Suffix))
      Left -= *Table.Bytes.constant() + Table.Alignment;
  return Left;
}

KernelFacts::KernelFacts(const KernelSite &Site)
    : Model(Site.Here.region()), Machine(Site.machine()),
      Tune(Machine.Overrides), Here(Site.Here.only(Site.Tree.Statements)),
      Tree(Site.Tree), Global(Site.Global), Uses(Here, Tree),
      Loops(Here, Tree, Tune.ShortLoop, Tune.UnknownTrips),
      Groups(Here, globalUses(Tree)),
      Suffix("_s" + std::to_string(Tree.Statements.front())),
      ConstantBytes(constantBytesLeft(Site.Output.Program, Suffix)) {}

bool KernelFacts::isReduced(unsigned Array) const {
  return has(Tree.Reduced, Array);
}

bool KernelFacts::mayPlace(unsigned Array, Memory Space) const {
  bool Enabled = Space == Memory::Shared    ? Machine.UseShared
                 : Space == Memory::Private ? Machine.UsePrivate
                                            : Machine.UseConstant;
  // Constant memory is tried first, then private, then shared. A request skips
  // the earlier ones, and leaves the later ones open in case it cannot be met.
  return Enabled && Model.Arrays[Array].Requested.value_or(Space) >= Space;
}

AccessList KernelFacts::globalUses(const Nest &Part) const {
  AccessList Result = Uses.of(Part.Statements);
  std::erase_if(Result,
                [&](const Access *Use) { return !isGlobal(Use->Ref->Array); });
  return Result;
}

AccessList KernelFacts::movableUses(const Nest &Part, Memory Space) const {
  AccessList Result = globalUses(Part);
  std::erase_if(Result, [&](const Access *Use) {
    return !mayPlace(Use->Ref->Array, Space) ||
           isPassedByValue(Model, Use->Ref->Array);
  });
  return Result;
}

const char *KernelFacts::whyNotTiled(const ReferenceGroup &Group) const {
  if (const char *Reason = Group.whyNotCopyable(Model))
    return Reason;
  // A clamped subscript goes to the array itself, and would miss the writes.
  for (const Access *Use : Group.Members)
    if (Use->Interior && mayBeWritten(Group))
      return "it is written, and its subscripts are clamped or wrap around";
  return nullptr;
}

double KernelFacts::contiguity(const Nest &Part, const Dimension &Dim) const {
  // A scattered store costs more than a scattered load, which a shared tile can
  // put right. An accumulator costs less, since it is stored only once.
  constexpr double Load = 1, Store = 2.5, Accumulator = 0.5;
  double Result = 0;
  for (const Access *Use : globalUses(Part)) {
    const unsigned S = Use->Id.Statement;
    auto Varies = [&](const Dimension *By) { return Use->variesWith(*By); };
    if (Use->isContiguous(Dim))
      Result += Loops.trips(Part, S) * (!Use->Ref->Writes ? Load
                                        : all_of(dimensionsOf(Part, S), Varies)
                                            ? Store
                                            : Accumulator);
  }
  return Result;
}

Dimensions KernelFacts::byContiguity(const Nest &Part, Dimensions Band) const {
  std::ranges::reverse(Band);
  auto Best = std::ranges::max_element(
      Band, {}, [&](const Dimension *Dim) { return contiguity(Part, *Dim); });
  std::rotate(Band.begin(), Best, Best + 1);
  return Band;
}

int64_t KernelFacts::vectorWidth(const AccessList &Among,
                                 const Dimension &Dim) const {
  constexpr int64_t Widest = 8;
  int64_t Bytes = 0;
  for (const Access *Use : Among)
    if (Use->isContiguous(Dim))
      Bytes = std::max(Bytes, Use->Source->ElementBytes);
  return Bytes != 0 && Machine.VectorBytes % Bytes == 0
             ? std::min(Machine.VectorBytes / Bytes, Widest)
             : 1;
}

bool KernelFacts::isWorkShared(const Nest &Part) const {
  if (!isUnordered(Part))
    return false;
  // A team has no atomics of its own for elements that the data choose.
  for (const Access *Use : Uses.of(Part.Statements))
    if (Use->Ref->IsView && !isReduced(Use->Ref->Array) &&
        has(Part.Reduced, Use->Ref->Array))
      return false;
  const unsigned S = heaviestStatement(Model, Part);
  return Loops.trips(Part, S) >=
         Tune.MinTeamTrips * Loops.trips(Part.child(), S);
}

bool KernelFacts::hasSharedWork(const Nest &Part) const {
  return anyNode(Part, [&](const Nest &Node) { return isWorkShared(Node); });
}

bool KernelFacts::suitsMma(const Nest &Part) const {
  const unsigned S = heaviestStatement(Model, Part);
  return Tune.Tensorizes &&
         findMatrixInstruction(Machine, Model.Statements[S]) &&
         findAround(Part, S, [](const Nest &Loop) {
           return Loop.Type == Nest::Kind::Reduction &&
                  Loop.child().Type == Nest::Kind::Leaf &&
                  Loop.Statements.size() == 1;
         });
}

} // namespace accel::gpu
