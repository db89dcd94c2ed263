// What an iteration keeps in registers.

#include "gpu/Registers.h"

#include <algorithm>

namespace accel::gpu {

int64_t registerBudget(const Target &Machine, int64_t Threads) {
  // Half is left for operands and addresses.
  constexpr int64_t PerBlock = 1 << 16;
  return std::min(Machine.Registers + 1, PerBlock / Threads) / 2;
}

static int64_t registersFor(const Storage &Copy) {
  return (*Copy.Buffer.Bytes.constant() + 3) / 4;
}

StorageMap sizeLocals(const Scope &Outer, const Nest &Tree,
                      const StorageMap &Placed) {
  const Region &Model = Outer.region();
  if (unplacedLocals(Model, Tree, Placed).empty())
    return {};
  Scope Here = Outer.only(Tree.Statements);
  StorageMap Result;
  for (unsigned Local : localsSpanning(Model, Tree, Placed))
    Result[Local] = storageFor(
        Here, referencesOf(Model, Tree.Statements, Local), "", Memory::Private);
  StorageMap Known = Placed;
  Known.insert(Result.begin(), Result.end());
  Here = Here.at(bandOf(Tree));
  for (const Nest &Child : Tree.Children)
    Result.merge(sizeLocals(Here, Child, Known));
  return Result;
}

bool isViewed(const KernelFacts &Facts, unsigned Array) {
  return any_of(referencesOf(Facts.Model, Facts.Tree.Statements, Array),
                [&](ReferenceId Id) { return lookUp(Facts.Model, Id).IsView; });
}

std::optional<int64_t> registersFor(const KernelFacts &Facts,
                                    const StorageMap &Locals) {
  int64_t Result = 0;
  for (const auto &[Array, Copy] : Locals) {
    if (!Copy.Buffer.Bytes.constant() || isViewed(Facts, Array) ||
        Facts.isRequested(Array, Memory::Shared) ||
        Facts.isRequested(Array, Memory::Global))
      return std::nullopt;
    Result += registersFor(Copy);
  }
  return Result;
}

std::vector<RegisterTile> selectRegisterTiles(
    const KernelFacts &Facts, const std::vector<ReferenceGroup> &Groups,
    const Scope &Iteration, const Nest &Body, int64_t Registers) {
  std::multimap<double, RegisterTile, std::greater<>> BySaving;
  for (const ReferenceGroup &Group : Groups) {
    if (Facts.whyNotTiled(Group))
      continue;
    std::optional<Footprint> Elements = unrolledFootprint(
        Group, Facts.Loops, Body, Facts.Tune.MaxUnrolledNodes);
    if (!Elements)
      continue;
    double Reuse = 0;
    for (const Access *Use : Group.Members)
      Reuse = std::max(Reuse, Facts.Loops.trips(Body, Use->Id.Statement) /
                                  Elements->volume());
    if (Reuse >= Facts.Tune.MinReuse || Group.source().rank() == 0 ||
        Facts.isRequested(Group.array(), Memory::Private))
      BySaving.emplace(Reuse * (Group.isWritten() ? 2 : 1),
                       RegisterTile(Group, *Elements, Iteration));
  }
  std::vector<RegisterTile> Result;
  for (auto &[Saving, Tile] : BySaving)
    if (registersFor(Tile.Copy) <= Registers) {
      Registers -= registersFor(Tile.Copy);
      Result.push_back(std::move(Tile));
    }
  return Result;
}

std::vector<LoopRegister> selectLoopRegisters(const KernelFacts &Facts,
                                              AccessList Among,
                                              const Scope &Iteration,
                                              const Nest &Body) {
  std::erase_if(Among, [&](const Access *Use) {
    return !has(Body.Statements, Use->Id.Statement) ||
           Facts.isReduced(Use->Ref->Array) || !Facts.Groups.mayBeWritten(*Use);
  });
  if (Among.empty() || Body.Type == Nest::Kind::Leaf)
    return {};
  const Scope Here = Iteration.only(Body.Statements);
  std::vector<LoopRegister> Result;
  for (const Access *Use : Body.Band.empty() ? AccessList() : Among) {
    if (!Use->Ref->Writes || !has(Among, Use) ||
        Use->variesWith(Body.Band.front()) ||
        std::ssize(Result) == Facts.Tune.MaxAccumulators)
      continue;
    std::optional<ReferenceGroup> Group = invariantGroup(Here, *Use, Among);
    if (!Group || Facts.whyNotTiled(*Group))
      continue;
    std::optional<Footprint> Element = footprintOf(*Group, Facts.Loops, Body);
    if (!Element || Element->volume() != 1)
      continue;
    Result.push_back({&Body.Band.front(), {*Group, *Element, Here}});
    std::erase_if(
        Among, [&](const Access *Other) { return has(Group->Members, Other); });
  }
  for (const Nest &Child : Body.Children)
    append(Result,
           selectLoopRegisters(Facts, Among, Here.at(bandOf(Body)), Child));
  return Result;
}

std::optional<int64_t> registersPerIteration(const KernelFacts &Facts) {
  const Nest Body = asSingleLoops(Facts.Tree.child());
  const Scope Iteration = Facts.Here.at(bandOf(Facts.Tree));
  // Locals must be private, so they have the first claim on the registers.
  std::optional<int64_t> Total =
      registersFor(Facts, sizeLocals(Iteration, Body, Facts.Global));
  if (!Total)
    return std::nullopt;
  AccessList Left = Facts.movableUses(Body, Memory::Private);
  for (const RegisterTile &Tile : selectRegisterTiles(
           Facts, Facts.Groups.partition(Left), Iteration, Body,
           registerBudget(Facts.Machine, Facts.Tune.BlockThreads) - *Total)) {
    *Total += registersFor(Tile.Copy);
    std::erase_if(Left,
                  [&](const Access *Use) { return has(Tile.Members, Use); });
  }
  for (const LoopRegister &Brief :
       selectLoopRegisters(Facts, Left, Iteration, Body))
    *Total += registersFor(Brief.Tile.Copy);
  return Total;
}

int64_t maxUnroll(const KernelFacts &Facts, const Nest &Body,
                  std::optional<int64_t> Registers) {
  const Tuning &Tune = Facts.Tune;
  if (!Registers || !Facts.Machine.UsePrivate)
    return 1;
  int64_t Cost = 1;
  for (unsigned S : Body.Statements) {
    const Statement &Stmt = Facts.Model.Statements[S];
    Cost += Stmt.HasLoop ? Tune.MaxUnrollCost : Stmt.Cost;
  }
  const int64_t Fitting = registerBudget(Facts.Machine, Tune.BlockThreads) /
                          std::max<int64_t>(*Registers, 1);
  return std::clamp<int64_t>(std::min(Fitting, Tune.MaxUnrollCost / Cost), 1,
                             Tune.MaxUnroll);
}

bool fitsAccumulators(const Tuning &Tune, const Scope &Here, const Nest &Tree,
                      unsigned Array) {
  const Region &Model = Here.region();
  auto References = referencesOf(Model, Tree.Statements, Array);
  for (ReferenceId Id : References)
    if (lookUp(Model, Id).IsView ||
        lookUp(Model, Id).Type == ScalarType::Opaque)
      return false;
  // An extremum with a position, and that position, must be single elements.
  const std::optional<Update> &How = lookUp(Model, References[0]).Reduction;
  const Storage Box = storageFor(Here, References, "", Memory::Private);
  return lessEqual(volume(Box.Sizes),
                   How && !How->Position ? Tune.MaxAccumulators : 1)
      .is(1);
}

} // namespace accel::gpu
