// Joins accesses to neighbouring bytes into wide ones, within straight-line
// code.
//
//   S(a[i]); S(a[i + 1]);   =>   r = a[i : i + 2]; S(r[0]); S(r[1]);
//
// A load moves up to the first of its group, and a store down to the last. That
// is legal if nothing in between writes the buffer, and if the wide access is
// aligned and touches only bytes that the narrow ones certainly touch, or that
// are in a Speculatable tile.

#include "gpu/rewrite/Rewrites.h"

#include <algorithm>
#include <span>

namespace accel::gpu {

using namespace plan;

AlignmentTest::AlignmentTest(const Region &Model, const BufferTable &Buffers)
    : Buffers(Buffers) {
  for (const Parameter &Given : Model.Parameters)
    Parameters.insert(Given.Name);
}

bool AlignmentTest::require(const Address &Place, int64_t Bytes) {
  Polynomial Offset(Place.Offset);
  if (Offset.constant() % Bytes != 0)
    return false;
  std::vector<Expr> Multiples;
  for (const auto &[Atoms, Coefficient] : Offset.terms()) {
    Expr Factor = std::abs(Coefficient % Bytes);
    for (const Polynomial::Atom &Atom : Atoms) {
      NameSet Used;
      Atom.Value.collectVariables(Used);
      if (std::ranges::includes(Parameters, Used))
        Factor = Factor * Atom.Value;
    }
    if (!Factor.constant())
      Multiples.push_back(Factor);
    else if (!Factor.is(0))
      return false;
  }
  if (Buffers.spaceOf(Place.Buffer) == Memory::Global)
    Multiples.push_back(variable(Place.Buffer));
  else if (!Multiples.empty())
    return false;
  for (const Expr &Multiple : Multiples) {
    Expr Test = equal(Multiple % Bytes, 0);
    Conditions.emplace(Test.str(), Test);
  }
  return true;
}

Expr AlignmentTest::condition() const {
  Expr All = 1;
  for (const auto &[Text, Test] : Conditions)
    All = All && Test;
  return All;
}

namespace {
/// One access of a straight run.
struct Slot {
  size_t Position;
  Address *Place;
  int64_t Bytes;
  ScalarType Type;
  /// From the part of the address that is not constant.
  int64_t Displacement = 0;
};

/// Accesses to one buffer that differ by constants.
struct Family {
  Address Base;
  std::vector<Slot> Members;
};
} // namespace

/// The accesses of \p Run that may move to its start or, for stores, its end.
static std::vector<Slot> movableSlots(const Vectorizer &Pass,
                                      std::span<Node> Run, bool Stores) {
  std::vector<Slot> Slots;
  NameSet Written;
  for (size_t At = 0; At < Run.size(); ++At) {
    if (auto *Move = std::get_if<Copy>(&Run[At])) {
      Slots.push_back(
          {At, Stores ? &Move->To : &Move->From, Move->Bytes, Move->Type});
      if (!Stores)
        Written.insert(Move->To.Buffer);
    } else if (auto *Instance = std::get_if<Call>(&Run[At])) {
      const unsigned S = &statementNamed(Pass.Model, Instance->Statement) -
                         Pass.Model.Statements.data();
      for (const Access *Use : Pass.Uses.of({S})) {
        Address &Place = Instance->References[Use->Id.Index];
        if (Use->Ref->Writes)
          Written.insert(Place.Buffer);
        else if (!Use->Subscripts.empty() &&
                 (Use->IsCertain ||
                  Pass.Buffers.Speculatable.contains(Place.Buffer)))
          Slots.push_back({At, &Place, Use->Ref->Bytes, Use->Ref->Type});
      }
    } else {
      for (Address *Place : addressesOf(Run[At]))
        Written.insert(Place->Buffer);
    }
  }
  std::erase_if(Slots, [&](const Slot &Narrow) {
    Memory Space = Pass.Buffers.spaceOf(Narrow.Place->Buffer);
    return Written.contains(Narrow.Place->Buffer) || Space == Memory::Private ||
           Space == Memory::Constant;
  });
  return Slots;
}

static std::map<std::string, Family> intoFamilies(std::vector<Slot> Slots) {
  std::map<std::string, Family> Result;
  for (Slot &Narrow : Slots) {
    Polynomial Offset(Narrow.Place->Offset);
    Narrow.Displacement = Offset.constant();
    Expr Base = Offset.expr() - Narrow.Displacement;
    Family &Own = Result[Narrow.Place->Buffer + " " + Base.str()];
    Own.Base = {Narrow.Place->Buffer, Base};
    Own.Members.push_back(Narrow);
  }
  return Result;
}

/// Whether one access of \p Width bytes should replace \p Members.
static bool fills(const std::vector<Slot> &Members, int64_t Width,
                  bool MayReadMore) {
  std::set<int64_t> Starts, Bytes;
  for (const Slot &Narrow : Members) {
    Starts.insert(Narrow.Displacement);
    for (int64_t Byte = 0; Byte < Narrow.Bytes; ++Byte)
      Bytes.insert(Narrow.Displacement + Byte);
  }
  auto Covered = std::ssize(Bytes);
  return Starts.size() > 1 &&
         (MayReadMore ? 2 * Covered > Width : Covered == Width);
}

static Block vectorizeRun(Vectorizer &Pass, std::span<Node> Run, bool Stores) {
  // What goes before each node of the run, and after the last.
  std::vector<Block> Added(Run.size() + 1);
  for (auto &[Key, Own] : intoFamilies(movableSlots(Pass, Run, Stores)))
    for (int64_t Width = Pass.MaxBytes; Width >= 4; Width /= 2) {
      std::map<int64_t, std::vector<Slot>> Chunks;
      for (const Slot &Narrow : Own.Members)
        if (int64_t Start = Narrow.Displacement & -Width;
            Narrow.Place->Buffer == Own.Base.Buffer &&
            Narrow.Displacement + Narrow.Bytes <= Start + Width)
          Chunks[Start].push_back(Narrow);
      bool MayReadMore = Pass.Buffers.Speculatable.contains(Own.Base.Buffer);
      for (const auto &[Start, Members] : Chunks) {
        Address Wide{Own.Base.Buffer, Own.Base.Offset + Start};
        if (!fills(Members, Width, MayReadMore) ||
            !Pass.Aligned.require(Wide, Width))
          continue;
        Address Fragment{
            Pass.Buffers.declare("fragment", Memory::Private, Width, Width)
                .Name};
        ScalarType Type = Members.front().Type;
        for (const Slot &Narrow : Members) {
          *Narrow.Place = {Fragment.Buffer, Narrow.Displacement - Start};
          Type = Narrow.Type == Type ? Type : ScalarType::Opaque;
        }
        if (Stores)
          Added[Members.back().Position + 1].emplace_back(
              Copy{Wide, Fragment, Width, Width, Type});
        else
          Added[Members.front().Position].emplace_back(
              Copy{Fragment, Wide, Width, Width, Type});
      }
    }
  Block Result = std::move(Added.front());
  for (size_t At = 0; At < Run.size(); ++At) {
    Result.push_back(std::move(Run[At]));
    append(Result, std::move(Added[At + 1]));
  }
  return Result;
}

Block Vectorizer::run(Block Code, Kind Which) {
  Block Result;
  for (auto Begin = Code.begin(); Begin != Code.end();) {
    auto End = std::find_if(Begin, Code.end(),
                            [](Node &Any) { return !blocksOf(Any).empty(); });
    append(Result, vectorizeRun(*this, {Begin, End}, Which == Kind::Stores));
    if (End == Code.end())
      break;
    for (Block *Inner : blocksOf(*End))
      *Inner = run(std::move(*Inner), Which);
    Result.push_back(std::move(*End));
    Begin = End + 1;
  }
  return Result;
}

} // namespace accel::gpu
