// Recognizes loops that carry nothing but integer running totals.

#include "gpu/Scans.h"

#include <utility>

namespace accel::gpu {

static bool isExactUpdate(const Reference &Ref) {
  return Ref.Reduction && Ref.Reduction->Reorderable &&
         Ref.Reduction->Depth == 0 && !Ref.Reduction->Position &&
         isInteger(Ref.Type);
}

/// The total that \p References, all to one array, keep in \p Here.
static std::optional<Scan::Total>
asTotal(const Scope &Here, const std::vector<ReferenceId> &References) {
  const Region &Model = Here.region();
  const Reference &First = lookUp(Model, References.front());
  std::optional<Operator> Op;
  for (ReferenceId Id : References) {
    const Reference &Ref = lookUp(Model, Id);
    if (Ref.IsView || Ref.Offset != First.Offset || Ref.Type != First.Type)
      return std::nullopt;
    if (!Ref.Writes)
      continue;
    if (!isExactUpdate(Ref) || (Op && Op != Ref.Reduction->Op))
      return std::nullopt;
    Op = Ref.Reduction->Op;
  }
  if (!Op || !Here.footprint(References).is_singleton())
    return std::nullopt;
  return Scan::Total{References, {*Op, First.Type}};
}

/// Whether \p Write may give a value to one of \p Readers in its own iteration
/// of the loop, which is the only one that can see it.
static bool mayFeed(const Region &Model, const Nest &Loop, ReferenceId Write,
                    const std::set<unsigned> &Readers) {
  return any_of(Readers, [&](unsigned S) {
    // Without an inner loop, nothing flows back up the body.
    return (Write.Statement < S || Loop.child().Type != Nest::Kind::Leaf) &&
           !referencesOf(Model, {S}, lookUp(Model, Write).Array).empty();
  });
}

/// The backward slice of the updates to \p Carried, if it can run on its own.
static std::optional<std::vector<unsigned>>
sliceOf(const Region &Model, const Nest &Loop,
        const std::set<unsigned> &Carried) {
  std::set<unsigned> Slice;
  for (bool Grows = true; std::exchange(Grows, false);)
    for (ReferenceId Id : referencesOf(Model, Loop.Statements))
      if (const Reference &Ref = lookUp(Model, Id);
          Ref.Writes &&
          (Carried.contains(Ref.Array) || mayFeed(Model, Loop, Id, Slice)))
        Grows |= Slice.insert(Id.Statement).second;

  std::vector<unsigned> Result(Slice.begin(), Slice.end());
  for (ReferenceId Id : referencesOf(Model, Result)) {
    const Reference &Ref = lookUp(Model, Id);
    const Array &Source = Model.Arrays[Ref.Array];
    if (Carried.contains(Ref.Array) ? !Ref.Writes
                                    : Ref.Writes && !Source.isLocal())
      return std::nullopt;
  }
  return Result;
}

std::optional<Scan> findScan(const Tuning &Tune, const Scope &Outer,
                             const Nest &Loop) {
  const Region &Model = Outer.region();
  const std::vector<ReferenceId> All = referencesOf(Model, Loop.Statements);
  if (Loop.Type != Nest::Kind::Sequential || Loop.Band.size() != 1 ||
      none_of(All,
              [&](ReferenceId Id) { return isExactUpdate(lookUp(Model, Id)); }))
    return std::nullopt;
  const Scope Here = Outer.only(Loop.Statements);
  const Dimension &Dim = Loop.Band.front();
  if (Here.likelyExtent(Dim) < Tune.MinScanTrips)
    return std::nullopt;

  Scan Result{.Preferred =
                  lessEqual(Tune.MinScanTrips, Here.range(Dim).size())};
  std::set<unsigned> Seen, Carried;
  for (ReferenceId Id : All) {
    const Reference &Ref = lookUp(Model, Id);
    if (!Ref.Writes || !Seen.insert(Ref.Array).second ||
        isPrivatizable(Model, Loop.Statements, Ref.Array, Dim))
      continue;
    std::optional<Scan::Total> Total =
        asTotal(Here, referencesOf(Model, Loop.Statements, Ref.Array));
    if (!Total || std::ssize(Carried) == Tune.MaxAccumulators)
      return std::nullopt;
    Result.Totals.push_back(std::move(*Total));
    Carried.insert(Ref.Array);
  }
  std::optional<std::vector<unsigned>> Slice = sliceOf(Model, Loop, Carried);
  if (Carried.empty() || !Slice)
    return std::nullopt;
  Result.Slice = std::move(*Slice);
  return Result;
}

} // namespace accel::gpu
