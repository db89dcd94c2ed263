// One variant of a kernel, while it is being built.

#include "gpu/Draft.h"

#include "accel/mapper/Names.h"
#include "gpu/IndexWidth.h"
#include "gpu/Rewrite.h"
#include "support/Format.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace accel::gpu {

using namespace plan;

static constexpr int64_t MaxBlocks = (int64_t{1} << 31) - 1;

Draft::Draft(const KernelSite &Site, const Accesses &Uses)
    : Site(Site), Uses(Uses), Model(Site.Here.region()),
      Machine(Site.Output.Machine), Arrays(Site.Global) {}

int64_t Draft::threads() const {
  return Built.Threads[0] * Built.Threads[1] * Built.Threads[2];
}

Expr Draft::rank() const {
  Expr Result;
  for (size_t D = Built.Threads.size(); D-- > 0;)
    if (Built.Threads[D] > 1)
      Result = Result * Built.Threads[D] + Expr::variable(ThreadIndex[D]);
  return Result;
}

void Draft::limitBlocks(const Expr &Most) {
  BlockLimit = min(BlockLimit.value_or(Most), Most);
}

bool Draft::isRequested(unsigned Array, Memory Space) const {
  return Model.Arrays[Array].Requested == Space;
}

bool Draft::mayPlace(unsigned Array, Memory Space) const {
  bool Enabled = Space == Memory::Shared    ? Machine.UseShared
                 : Space == Memory::Private ? Machine.UsePrivate
                                            : Machine.UseConstant;
  // Constant memory is tried first, then private, then shared. So a request
  // that cannot be met leaves the later ones open.
  return Enabled && Model.Arrays[Array].Requested.value_or(Space) >= Space;
}

int64_t Draft::sharedBytesLeft() const {
  return Machine.SharedBytes - SharedBytes;
}

/// Ends the names of the buffers that belong to \p Site's host code.
static std::string suffixOf(const KernelSite &Site) {
  return format("_s{}", Site.Tree.Statements.front());
}

int64_t Draft::constantBytesLeft() const {
  int64_t Left = Machine.ConstantBytes - ConstantBytes;
  for (const Buffer &Each : Site.Output.Constants)
    if (!Each.Name.ends_with(suffixOf(Site)))
      Left -= *Each.Bytes.constant() + Each.Alignment;
  return Left;
}

Buffer Draft::declare(const std::string &Stem, Memory Space, const Expr &Bytes,
                      int64_t Alignment) {
  std::string Name = format("_{}_{}", nameOf(Space), Stem);
  if (Space == Memory::Global)
    Name += format("_{}", Spaces.size());
  if (Space == Memory::Global || Space == Memory::Constant)
    Name += suffixOf(Site);
  while (Spaces.contains(Name))
    Name += format("_{}", Spaces.size());
  Spaces[Name] = Space;
  Buffer Result{Name, Space, Bytes, Alignment};
  if (Space == Memory::Shared) {
    Result.Alignment = std::max(Alignment, Machine.VectorBytes);
    Result.Bytes = ceilDiv(Bytes, Result.Alignment) * Result.Alignment;
    // A size that is known only at launch is bounded by the variant's test.
    SharedBytes += Result.Bytes.constant().value_or(MostDynamicBytes);
    if (!Bytes.constant())
      When = When && lessEqual(Bytes, MostDynamicBytes);
    Built.Shared.push_back(Result);
  } else if (Space == Memory::Constant) {
    ConstantBytes += *Bytes.constant() + Alignment;
    // A site's variants have their tables in common.
    if (std::ranges::count(Site.Output.Constants, Name, &Buffer::Name) == 0)
      Site.Output.Constants.push_back(Result);
  } else {
    (Space == Memory::Private ? Privates : Before)
        .emplace_back(Allocate{Result});
  }
  return Result;
}

void Draft::declare(const std::string &Stem, Storage &Copy) {
  Copy.Buffer = declare(Stem, Copy.Buffer.Space, Copy.Buffer.Bytes,
                        Copy.Buffer.Alignment);
}

Memory Draft::spaceOf(const std::string &Name) const {
  auto Found = Spaces.find(Name);
  return Found == Spaces.end() ? Memory::Global : Found->second;
}

void Draft::explain(unsigned Array, Memory Space, const std::string &Reason) {
  const std::string &Spelling = Model.Arrays[Array].Spelling;
  if (std::ranges::none_of(Built.Placements, [&](const Placement &Each) {
        return Each.Array == Spelling && Each.Reason == Reason;
      }))
    Built.Placements.push_back({Spelling, Space, Reason});
}

const Storage &Draft::storageOf(ReferenceId Id, bool Interior) const {
  auto Copy = Copies.find(Id);
  return Copy == Copies.end() || (!Interior && CopiedInInterior.contains(Id))
             ? Arrays.at(lookUp(Model, Id).Array)
             : Copy->second;
}

Block Draft::call(const Scope &Here, unsigned S, bool Interior) const {
  Expr Guard = Here.guard(S);
  if (Guard.is(0))
    return {};
  std::vector<Expr> Instance = Here.instance(S);
  std::vector<Address> Places;
  for (const Access *Each : Uses.of({S})) {
    std::vector<Expr> Element;
    if (Each->Ref->IsView || (Each->Interior && !Interior))
      Element = elementOf(Model, Each->Id, Instance);
    else
      for (const Polynomial &Subscript : Each->Subscripts)
        Element.push_back(Subscript.expr());
    Places.push_back(
        storageOf(Each->Id, Interior)
            .address(Element, Each->Ref->IsView ? 0 : Each->Ref->Offset));
  }

  Block Code, Merges;
  for (const auto &[Id, Via] : Relays) {
    if (Id.Statement != S)
      continue;
    const Reference &Ref = lookUp(Model, Id);
    Accumulator Place{std::exchange(Places[Id.Index], Via.Fresh.Value)};
    if (Via.Fresh.Position)
      Place.Position =
          std::exchange(Places[*Ref.Reduction->Position], *Via.Fresh.Position);
    Code.emplace_back(Reset{Via.How, Via.Fresh});
    append(Merges,
           when(toExpr(Ref.Access.domain().gist(Model.Statements[S].Domain),
                       Instance),
                {Combine{Via.How, Place, Via.Fresh, Via.Atomic}}));
  }
  Code.push_back(callStatement(
      Model, S, Instance, [&](ReferenceId Id) { return Places[Id.Index]; },
      AtomicStatements.contains(S)));
  append(Code, std::move(Merges));
  return when(Guard, std::move(Code));
}

/// Appends \p More, joining neighbouring branches on one condition.
static void appendJoined(Block &To, Block More) {
  auto *Last = To.empty() ? nullptr : std::get_if<If>(&To.back());
  auto *Next = More.size() == 1 ? std::get_if<If>(&More.front()) : nullptr;
  if (Last && Next && Last->Condition == Next->Condition)
    append(Last->Then, std::move(Next->Then));
  else
    append(To, std::move(More));
}

Block Draft::serial(const Scope &Outer, const Nest &Tree, bool Interior) const {
  if (Tree.Type == Nest::Kind::Tiled || Tree.Band.size() > 1)
    return serial(Outer, asSingleLoops(Tree), Interior);
  Scope Here = Outer.only(Tree.Statements);
  Block Code;
  if (Tree.Band.empty()) {
    if (Tree.Type == Nest::Kind::Leaf)
      for (unsigned S : Tree.Statements)
        appendJoined(Code, call(Here, S, Interior));
    for (const Nest &Child : Tree.Children)
      appendJoined(Code, serial(Here, Child, Interior));
    return Code;
  }
  const Dimension &Dim = Tree.Band.front();
  if (isl::set Values = Here.values(Dim).intersect_params(Here.known());
      Values.is_singleton() && !Values.is_empty())
    return substitute(serial(Here.at(Dim), Tree.child(), Interior),
                      {{Dim.Name, toExpr(Values.as_pw_multi_aff().at(0))}});
  bool Innermost = Tree.child().Type == Nest::Kind::Leaf;
  return loopOver(Here, Dim, Innermost ? For::Hint::Optimize : For::Hint::Plain,
                  [&](const Scope &Inside) {
                    return serial(Inside, Tree.child(), Interior);
                  });
}

void Draft::explainTheRest() {
  std::set<unsigned> Direct;
  for (const Access *Each : Uses.of(Site.Tree.Statements))
    if (!Copies.contains(Each->Id) && Site.Global.contains(Each->Ref->Array))
      Direct.insert(Each->Ref->Array);
  for (unsigned A : Direct) {
    auto Obstacle = Obstacles.find({A, Memory::Shared});
    if (isPassedByValue(Model, A))
      explain(A, Memory::Private, "only read, so passed by value");
    else if (isRequested(A, Memory::Global))
      explain(A, Memory::Global, "as the place clause asks");
    else if (Obstacle != Obstacles.end())
      explain(A, Memory::Global, Obstacle->second);
    else
      explain(A, Memory::Global, "used in place");
  }
}

void Draft::warnOfIgnoredRequests() const {
  for (const Access *Each : Uses.of(Site.Tree.Statements)) {
    const Array &Source = *Each->Source;
    if (!Source.Requested || Source.Requested == Memory::Global ||
        !mayPlace(Each->Ref->Array, *Source.Requested) ||
        std::ranges::any_of(Built.Placements, [&](const Placement &Made) {
          return Made.Array == Source.Spelling &&
                 Made.Space == Source.Requested;
        }))
      continue;
    auto Obstacle = Obstacles.find({Each->Ref->Array, *Source.Requested});
    warn(Site, format("'{}' is not placed in {} memory: {}", Source.Spelling,
                      nameOf(*Source.Requested),
                      Obstacle != Obstacles.end()
                          ? Obstacle->second
                          : "threads other than one block's update it"));
  }
}

void Draft::finish(Block Tiled) {
  Block Body = std::move(Prologue);
  append(Body, std::move(Tiled));
  append(Body, std::move(Epilogue));
  Body = substitute(std::move(Body), {{PointIndex, 0}});
  // Private arrays reach registers only if their subscripts are constants.
  auto Normalize = [&](Block &Code) {
    walk(Code, [&](Node &Each) {
      for (Address *Place : addressesOf(Each))
        if (spaceOf(Place->Buffer) != Memory::Global &&
            !Place->Offset.constant())
          Place->Offset = normalize(Place->Offset);
    });
  };
  Normalize(Body);
  Body = unroll(std::move(Body), Model, {MostUnrolled}, [&](For &Loop) {
    bool IndexesPrivate = false;
    walk(Loop.Body, [&](Node &Each) {
      for (Address *Place : addressesOf(Each))
        IndexesPrivate |= spaceOf(Place->Buffer) == Memory::Private &&
                          mentions(Place->Offset, {Loop.Variable});
    });
    return IndexesPrivate;
  });
  Built.Body = std::move(Privates);
  append(Built.Body, std::move(Body));
  explainTheRest();
  warnOfIgnoredRequests();

  if (!Narrow && !Tiles.constant())
    return;
  Expr Fits = fitsIn32Bits(Built, {Tiles, Layers, 1});
  if (Narrow && !Fits.is(0))
    When = When && Fits;
  else if (Narrow)
    When = When && lessEqual(Tiles, MaxBlocks);
  if (Fits.is(1) || (Narrow && !Fits.is(0)))
    Built.IndexBits = 32;
}

Block Draft::launch() {
  Expr Blocks =
      loopsOverTiles() ? min(Tiles, BlockLimit.value_or(MaxBlocks)) : Tiles;
  unsigned Main = Site.addKernel(std::move(Built));
  if (Before.empty())
    return {Launch{Main, {Blocks, Layers, 1}}};
  Block Code = std::move(Before);
  Code.emplace_back(Launch{Main, {Expr::variable(BlockCount), Layers, 1}});
  if (Finisher)
    Code.emplace_back(Launch{Site.addKernel(std::move(*Finisher))});
  return {Let{BlockCount, Blocks},
          If{less(0, Expr::variable(BlockCount)), std::move(Code)}};
}

std::string describe(const std::vector<Expr> &Sizes, ScalarType Type) {
  std::string Noun = Type == ScalarType::F32      ? "float"
                     : Type == ScalarType::F64    ? "double"
                     : Type == ScalarType::Opaque ? "element"
                                                  : "integer";
  if (!volume(Sizes).constant())
    return "a run-time number of " + Noun + "s";
  std::string Text;
  for (const Expr &Size : Sizes)
    if (!Size.is(1))
      Text += (Text.empty() ? "" : "×") + Size.str();
  return Text.empty() ? "1 " + Noun : Text + " " + Noun + "s";
}

Block dealToThreads(const Draft &Kernel, const std::string &Variable,
                    const Expr &Count, Block Body) {
  return {For{Variable, Kernel.rank(), Count, Kernel.threads(),
              For::Hint::Plain, std::move(Body)}};
}

Node copyField(const Region &Model, const Reference &Field, Address To,
               Address From) {
  // A tile packs the field more tightly than its struct does.
  return Copy{std::move(To), std::move(From), Field.Bytes,
              std::gcd(alignmentOf(Model, Field), Field.Bytes), Field.Type};
}

void warn(const KernelSite &Site, const std::string &Text) {
  if (std::ranges::count(Site.Remarks, Text, &Remark::Text) == 0)
    Site.Remarks.push_back(
        {Remark::Kind::Warning, Site.Here.region().Where, Text});
}

} // namespace accel::gpu
