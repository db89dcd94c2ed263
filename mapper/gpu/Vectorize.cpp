// Joins accesses to neighbouring bytes into wide ones.

#include "gpu/Vectorize.h"

#include "gpu/Rewrite.h"

#include <algorithm>
#include <span>

namespace accel::gpu {

using namespace plan;

AlignmentTest::AlignmentTest(const Draft &Kernel) : Kernel(Kernel) {
  for (const Parameter &Each : Kernel.Model.Parameters)
    Parameters.insert(Each.Name);
}

bool AlignmentTest::require(const Address &Place, int64_t Bytes) {
  Polynomial Offset(Place.Offset);
  if (Offset.constant() % Bytes != 0)
    return false;
  std::vector<Expr> Multiples;
  for (const auto &[Atoms, Coefficient] : Offset.terms()) {
    Expr Factor = std::abs(Coefficient % Bytes);
    for (const Polynomial::Atom &Each : Atoms) {
      NameSet Used;
      Each.Value.collectVariables(Used);
      if (std::ranges::includes(Parameters, Used))
        Factor = Factor * Each.Value;
    }
    if (!Factor.constant())
      Multiples.push_back(Factor);
    else if (!Factor.is(0))
      return false;
  }
  if (Kernel.spaceOf(Place.Buffer) == Memory::Global)
    Multiples.push_back(Expr::variable(Place.Buffer));
  else if (!Multiples.empty())
    return false;
  for (const Expr &Each : Multiples) {
    Expr Test = equal(Each % Bytes, 0);
    Conditions.emplace(Test.str(), Test);
  }
  return true;
}

Expr AlignmentTest::condition() const {
  Expr All = 1;
  for (const auto &Each : Conditions)
    All = All && Each.second;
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
static std::vector<Slot> movableSlots(const Draft &Kernel, std::span<Node> Run,
                                      bool Stores) {
  std::vector<Slot> Slots;
  NameSet Written;
  for (size_t At = 0; At < Run.size(); ++At) {
    if (auto *Move = std::get_if<Copy>(&Run[At])) {
      Slots.push_back(
          {At, Stores ? &Move->To : &Move->From, Move->Bytes, Move->Type});
      if (!Stores)
        Written.insert(Move->To.Buffer);
    } else if (auto *Instance = std::get_if<Call>(&Run[At])) {
      const std::vector<Statement> &All = Kernel.Model.Statements;
      unsigned S =
          std::ranges::find(All, Instance->Statement, &Statement::Name) -
          All.begin();
      for (const Access *Each : Kernel.Uses.of({S})) {
        Address &Place = Instance->References[Each->Id.Index];
        if (Each->Ref->Writes)
          Written.insert(Place.Buffer);
        else if (!Each->Subscripts.empty() &&
                 (Each->IsCertain ||
                  Kernel.ReadOnlyTiles.contains(Place.Buffer)))
          Slots.push_back({At, &Place, Each->Ref->Bytes, Each->Ref->Type});
      }
    } else {
      for (Address *Place : addressesOf(Run[At]))
        Written.insert(Place->Buffer);
    }
  }
  std::erase_if(Slots, [&](const Slot &Each) {
    Memory Space = Kernel.spaceOf(Each.Place->Buffer);
    return Written.contains(Each.Place->Buffer) || Space == Memory::Private ||
           Space == Memory::Constant;
  });
  return Slots;
}

static std::map<std::string, Family> intoFamilies(std::vector<Slot> Slots) {
  std::map<std::string, Family> Result;
  for (Slot &Each : Slots) {
    Polynomial Offset(Each.Place->Offset);
    Each.Displacement = Offset.constant();
    Expr Base = Offset.expr() - Each.Displacement;
    Family &Own = Result[Each.Place->Buffer + " " + Base.str()];
    Own.Base = {Each.Place->Buffer, Base};
    Own.Members.push_back(Each);
  }
  return Result;
}

/// Whether one access of \p Width bytes should replace \p Members.
static bool fills(const std::vector<Slot> &Members, int64_t Width,
                  bool MayReadMore) {
  std::set<int64_t> Starts, Bytes;
  for (const Slot &Each : Members) {
    Starts.insert(Each.Displacement);
    for (int64_t Byte = 0; Byte < Each.Bytes; ++Byte)
      Bytes.insert(Each.Displacement + Byte);
  }
  auto Covered = std::ssize(Bytes);
  return Starts.size() > 1 &&
         (MayReadMore ? 2 * Covered > Width : Covered == Width);
}

static Block vectorizeRun(Draft &Kernel, std::span<Node> Run,
                          AlignmentTest &Aligned, bool Stores) {
  // What goes before each node of the run, and after the last.
  std::vector<Block> Added(Run.size() + 1);
  for (auto &[Key, Own] : intoFamilies(movableSlots(Kernel, Run, Stores)))
    for (int64_t Width = Kernel.Machine.VectorBytes; Width >= 4; Width /= 2) {
      std::map<int64_t, std::vector<Slot>> Chunks;
      for (const Slot &Each : Own.Members)
        if (int64_t Start = Each.Displacement & -Width;
            Each.Place->Buffer == Own.Base.Buffer &&
            Each.Displacement + Each.Bytes <= Start + Width)
          Chunks[Start].push_back(Each);
      bool MayReadMore = Kernel.ReadOnlyTiles.contains(Own.Base.Buffer);
      for (const auto &[Start, Members] : Chunks) {
        Address Wide{Own.Base.Buffer, Own.Base.Offset + Start};
        if (!fills(Members, Width, MayReadMore) ||
            !Aligned.require(Wide, Width))
          continue;
        Address Fragment{
            Kernel.declare("fragment", Memory::Private, Width, Width).Name};
        ScalarType Type = Members.front().Type;
        for (const Slot &Each : Members) {
          *Each.Place = {Fragment.Buffer, Each.Displacement - Start};
          Type = Each.Type == Type ? Type : ScalarType::Opaque;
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

Block vectorize(Draft &Kernel, Block Code, AlignmentTest &Aligned,
                bool Stores) {
  if (!Kernel.Machine.UsePrivate)
    return Code;
  Block Result;
  for (auto Begin = Code.begin(); Begin != Code.end();) {
    auto End = std::find_if(Begin, Code.end(),
                            [](Node &Each) { return !blocksOf(Each).empty(); });
    append(Result, vectorizeRun(Kernel, {Begin, End}, Aligned, Stores));
    if (End == Code.end())
      break;
    for (Block *Inner : blocksOf(*End))
      *Inner = vectorize(Kernel, std::move(*Inner), Aligned, Stores);
    Result.push_back(std::move(*End));
    Begin = End + 1;
  }
  return Result;
}

} // namespace accel::gpu
