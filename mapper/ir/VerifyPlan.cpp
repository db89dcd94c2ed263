// Checks that a plan can be translated, and that its barriers cannot deadlock.

#include "accel/mapper/Errors.h"
#include "accel/mapper/PlanVisitor.h"
#include "accel/mapper/Verify.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace accel {

using namespace plan;

namespace {

/// Checks the host code or one kernel, with the names that are in scope.
class CodeVerifier {
public:
  /// \p Where names the code in messages.
  CodeVerifier(std::string Where, const Program *Whole, bool IsHost)
      : Where(std::move(Where)), Whole(Whole), IsHost(IsHost) {}

  void bindVariable(const std::string &Name, bool Varies = false) {
    Scope.push_back({Name, /*IsBuffer=*/false, Varies});
  }
  void bindBuffer(const std::string &Name) {
    Scope.push_back({Name, /*IsBuffer=*/true});
  }
  /// The variable with a global buffer's name is its address.
  void bindGlobal(const std::string &Name) {
    bindBuffer(Name);
    bindVariable(Name);
  }

  /// Returns whether the threads of a block may get different values.
  bool use(const Expr &Value) const {
    std::set<std::string> Names;
    Value.collectVariables(Names);
    bool Varies = false;
    for (const std::string &Name : Names)
      Varies |= lookUp(Name, /*IsBuffer=*/false).Varies;
    return Varies;
  }

  /// \p Diverges says that not all threads of a block need get here together.
  void check(const Block &Code, bool Diverges = false) {
    size_t Outer = Scope.size();
    for (const Node &Next : Code)
      check(Next, Diverges);
    Scope.resize(Outer);
  }

private:
  struct Binding {
    std::string Name;
    bool IsBuffer = false;
    bool Varies = false;
  };

  void require(bool Holds, std::string_view Otherwise) const {
    if (!Holds)
      throw InternalError(Where + " " + std::string(Otherwise));
  }

  const Binding &lookUp(const std::string &Name, bool IsBuffer) const {
    for (const Binding &Bound : Scope | std::views::reverse)
      if (Bound.IsBuffer == IsBuffer && Bound.Name == Name)
        return Bound;
    throw InternalError(Where + " uses the " +
                        (IsBuffer ? "buffer " : "variable ") + Name +
                        ", which is not bound there");
  }

  /// Whether this side of this target has such a node.
  bool suits(const Node &Any) const {
    const Target &Machine = Whole->Machine;
    auto IsOneOf = [&]<typename... Types> {
      return (std::holds_alternative<Types>(Any) || ...);
    };
    if (IsOneOf.operator()<For, If, Let, Allocate>())
      return true;
    if (const auto *Move = std::get_if<Copy>(&Any))
      return Move->How == Copy::Mode::Plain ||
             (!IsHost && Machine.HasAsyncCopy);
    if (bool IsHostNode = IsOneOf.operator()<Launch, Choice>();
        IsHost || IsHostNode)
      return IsHost && IsHostNode;
    if (IsOneOf.operator()<Barrier, AwaitCopies, WarpReduce>())
      return Machine.IsGpu;
    if (const auto *Tile = std::get_if<Mma>(&Any))
      return std::ranges::count(Machine.MatrixInstructions,
                                Tile->Instruction) != 0;
    return !IsOneOf.operator()<Lanes, Prefetch>() || !Machine.IsGpu;
  }

  void check(const Allocate &Allocation) {
    const Buffer &Storage = Allocation.Storage;
    if (IsHost)
      return bindGlobal(Storage.Name);
    require(Storage.Bytes.constant().has_value(),
            "has a private buffer of variable size");
    bindBuffer(Storage.Name);
  }

  void check(const Launch &Run) const {
    require(Run.Kernel < Whole->Kernels.size(), "launches no known kernel");
    for (const Argument &Passed : Whole->Kernels[Run.Kernel].Arguments)
      lookUp(Passed.Name, Passed.Passed != Argument::Kind::Integer);
  }

  void check(const Node &Any, bool Diverges) {
    require(suits(Any), "has a node that cannot run there");
    require(!Diverges || !std::holds_alternative<Barrier>(Any),
            "has a barrier that only some threads may reach");
    bool Varies = false;
    for (const Expr *Value : expressionsOf(Any))
      Varies |= use(*Value);
    for (const Address *Place : addressesOf(Any))
      lookUp(Place->Buffer, /*IsBuffer=*/true);

    size_t Outer = Scope.size();
    if (const auto *Loop = std::get_if<For>(&Any))
      bindVariable(Loop->Variable, Varies);
    if (const auto *Simd = std::get_if<Lanes>(&Any))
      bindVariable(Simd->Variable);
    for (const Block *Inner : blocksOf(Any))
      check(*Inner, Diverges || Varies);
    Scope.resize(Outer);

    if (const auto *Definition = std::get_if<Let>(&Any))
      bindVariable(Definition->Variable, Varies);
    if (const auto *Allocation = std::get_if<Allocate>(&Any))
      check(*Allocation);
    if (const auto *Run = std::get_if<Launch>(&Any))
      check(*Run);
    if (const auto *Options = std::get_if<Choice>(&Any))
      require(!Options->Candidates.empty() &&
                  Options->Candidates.back().Legal.is(1) &&
                  Options->Candidates.back().Preferred.is(1),
              "has a choice that may leave no candidate");
  }

  std::string Where;
  const Program *Whole;
  bool IsHost;
  /// Outermost first.
  std::vector<Binding> Scope;
};

} // namespace

static void verify(const Kernel &Built, const Program &Whole) {
  CodeVerifier Code(Built.Name + " for " + Whole.Machine.Name, &Whole,
                    /*IsHost=*/false);
  for (unsigned D = 0; D < 3; ++D) {
    Code.bindVariable(BlockIndex[D]);
    Code.bindVariable(GridSize[D]);
    Code.bindVariable(ThreadIndex[D], Built.Threads[D] > 1);
  }
  if (!Whole.Machine.IsGpu)
    Code.bindVariable(Bypasses);
  for (const Argument &Passed : Built.Arguments)
    if (Passed.Passed == Argument::Kind::Integer)
      Code.bindVariable(Passed.Name);
    else
      Code.bindGlobal(Passed.Name);
  for (const Buffer &Table : Whole.Constants)
    Code.bindBuffer(Table.Name);
  for (const Buffer &Tile : Built.Shared) {
    Code.use(Tile.Bytes);
    Code.bindBuffer(Tile.Name);
  }
  Code.check(Built.Body);
}

void verify(const Program &Whole, const Region &Model) {
  for (const Kernel &Built : Whole.Kernels)
    verify(Built, Whole);

  CodeVerifier Host("the host code for " + Whole.Machine.Name, &Whole,
                    /*IsHost=*/true);
  Host.bindVariable(Workers);
  if (Model.Speculates)
    Host.bindGlobal(AbandonFlag);
  for (const Parameter &Given : Model.Parameters)
    Host.bindVariable(Given.Name);
  for (const Array &Given : Model.Arrays)
    if (!Given.isLocal())
      Host.bindGlobal(Given.Name);
  for (const Buffer &Table : Whole.Constants)
    Host.bindBuffer(Table.Name);
  Host.check(Whole.Host);
}

void verify(const Entry &OnEntry, const Region &Model) {
  CodeVerifier Code("the entry code", nullptr, /*IsHost=*/true);
  for (const Parameter &Given : Model.Parameters)
    Code.bindVariable(Given.Name);
  auto Use = [&](const auto &...Values) { (Code.use(Values), ...); };
  Use(OnEntry.Work, OnEntry.Span, OnEntry.Launches, OnEntry.GpuSpan);
  for (const Test &Tested : OnEntry.Tests)
    Use(Tested.Holds);
  for (const FinalStore &Store : OnEntry.FinalStores)
    Use(Expr::variable(Store.Address), Store.When, Store.Value);
  for (const Transfer &Moved : OnEntry.Transfers) {
    Use(Moved.WritesAll, Moved.Readable);
    for (const Box *Bytes : {&Moved.Touched, &Moved.LiveIn, &Moved.Written}) {
      Use(Bytes->Present, Bytes->Offset, Bytes->Bytes);
      std::ranges::for_each(Bytes->Counts, Use);
    }
  }
}

} // namespace accel
