// Evaluates the array sections in the clauses of a region or a loop, and
// attaches the clauses to their bases. `private` is privatization: it replaces
// the base with a local that is fresh in each iteration.

#include "extract/walk/Walker.h"

using namespace clang;

namespace accel::extract {

static std::optional<Polynomial> subscriptIn(ArrayRef<Row> Rows,
                                             const Polynomial &Stride) {
  const Row *Found = llvm::find_if(
      Rows, [&](const Row &Typed) { return Typed.Stride == Stride; });
  return Found == Rows.end() ? std::nullopt : std::optional(Found->Index);
}

/// Whether \p Lvalue is `a[i]` or `a[i].m`, for an array and not a pointer.
static bool subscriptsArray(const clang::Expr *Lvalue) {
  if (const auto *Part = dyn_cast_if_present<MemberExpr>(Lvalue))
    return !Part->isArrow() && subscriptsArray(Part->getBase()->IgnoreParens());
  const auto *Element = dyn_cast_if_present<ArraySubscriptExpr>(Lvalue);
  return Element &&
         Element->getBase()->IgnoreParenImpCasts()->getType()->isArrayType();
}

std::vector<Polynomial> Block::margins(const Access &Made) const {
  const Value &Address = Made.Address;
  std::vector<Polynomial> Margins;
  Polynomial Rest = Address.Poly - Origin;
  for (const Range &Dim : Ranges) {
    const auto &[Stride, Start, Length] = Dim;
    std::optional<Polynomial> Own = subscriptIn(Address.Rows, Stride);
    // Through a flat pointer, only the span of the rows can be checked.
    if (!Own || !subscriptsArray(Made.Source) || &Dim == &Ranges.back()) {
      Margins.push_back(Rest - Start * Stride);
      Margins.push_back((Start + Length) * Stride - Rest - Made.Bytes);
      break;
    }
    Polynomial Index = *Own - subscriptIn(Rows, Stride).value_or(0);
    Margins.push_back(Index - Start);
    Margins.push_back(Start + Length - 1 - Index);
    Rest = Rest - Index * Stride;
  }
  return Margins;
}

std::optional<isl::set> Block::outside(const Access &Made,
                                       SymbolTable &Symbols) const {
  isl::set Outside = Symbols.none();
  for (const Polynomial &Margin : margins(Made)) {
    if (!Symbols.isAffine(Margin))
      return std::nullopt;
    Outside = Outside.unite(Symbols.below(Margin, 0));
  }
  return Outside;
}

/// An integer of a clause, unless it depends on data.
std::optional<Polynomial> Walker::exactValue(clang::Expr *Node) {
  Term Given = count(Node);
  Value Known = bytesOf(Node->getType()) < 8
                    ? Arith.unwrapped(Given.Known, Node->getType())
                    : Given.Known;
  if (!Given.IsPure || Symbols.isData(Known.Poly))
    return std::nullopt;
  require(Known.Pending);
  return Known.Poly;
}

/// An invariant integer of a clause. If \p IsOnEntry, the clause is the
/// region's own, and the host can evaluate any expression in it.
Polynomial Walker::clauseValue(clang::Expr *Node, bool IsOnEntry) {
  if (std::optional<Polynomial> Known = exactValue(Node);
      Known && !Symbols.varies(*Known))
    return *Known;
  if (!IsOnEntry)
    refuse(quote(Node) + " changes while the region runs; name a section "
                         "that does not");
  return Polynomial::symbol(
      Symbols.parameter("@" + std::to_string(Node->getID(Context)),
                        {.From = HostValue::Source::Frame,
                         .Spelling = spelled(Node, Context),
                         .Code = Node}));
}

/// The address of a clause's item and, if it has ranges, the rows it spans.
std::pair<Value, std::optional<Extent>>
Walker::resolve(const Section &Item, bool MeansPointee, bool IsOnEntry) {
  Value Address;
  std::optional<Extent> Span;
  tryOut([&] {
    QualType Type = Item.Base->getType();
    bool Follows = isAddress(Type) && (MeansPointee || !Item.Ranges.empty());
    Address = (Follows ? value(Item.Base) : place(Item.Base).Address).Known;
    if (Item.Ranges.empty() || Symbols.varies(Address.Poly))
      return;
    Polynomial Size =
        sizeOf(Follows ? pointeeOf(Type)
                       : Context.getAsArrayType(Type)->getElementType());
    Polynomial Begin =
        Address.Poly + Size * clauseValue(Item.Ranges[0].Start, IsOnEntry);
    Span = {Begin,
            Begin + Size * clauseValue(Item.Ranges[0].Length, IsOnEntry)};
  });
  return {Address, Span};
}

/// The bytes that \p Item, at \p Address, names, leaving out the ranges that
/// depend on data. Absent for a whole variable.
std::optional<Block> Walker::blockOf(const Section &Item, const Value &Address,
                                     bool IsOnEntry) {
  QualType Type = Item.Base->getType();
  if (Symbols.isData(Address.Poly))
    return std::nullopt;
  Block Named{Address.Poly, Address.Rows};
  if (Item.Ranges.empty()) {
    const VarDecl *Variable = variableOf(Item.Base);
    if (Variable && !Variable->getType()->isReferenceType())
      return std::nullopt;
    bool IsMember = Address.Within && isa<MemberExpr>(bare(Item.Base));
    Named.Ranges = {{IsMember ? Address.Within->Bytes : sizeOf(Type), 0, 1}};
    return Named;
  }
  auto Evaluate = [&](clang::Expr *Node) {
    std::optional<Polynomial> Known;
    // Skip a call: it may be one that cannot be inlined, which is no reason to
    // refuse the region.
    if ((!Named.Ranges.empty() || Symbols.varies(Address.Poly)) &&
        holds(Node, llvm::IsaPred<CallExpr>))
      return Known;
    tryOut([&] {
      Known = IsOnEntry ? clauseValue(Node, IsOnEntry) : exactValue(Node);
    });
    return Known;
  };
  // Drop trailing ranges that are whole rows.
  size_t Needed = 0;
  for (const Section::Range &Dim : Item.Ranges) {
    std::optional<Polynomial> Start = Evaluate(Dim.Start);
    std::optional<Polynomial> Length = Evaluate(Dim.Length);
    if (!Start || !Length)
      break;
    Type = isAddress(Type) ? pointeeOf(Type)
                           : Context.getAsArrayType(Type)->getElementType();
    Polynomial Stride = sizeOf(Type);
    if (!Named.Ranges.empty() && Stride == Named.Ranges.back().Stride)
      continue;
    if (Named.Ranges.empty() || *Start != 0 ||
        *Length * Stride != Named.Ranges.back().Stride)
      Needed = Named.Ranges.size() + 1;
    Named.Ranges.push_back({Stride, *Start, *Length});
  }
  Named.Ranges.resize(Needed);
  return Needed == 0 ? std::nullopt : std::optional(Named);
}

/// \p Depth loops are around the clauses. What they make private is fresh in
/// each iteration of \p FreshDepth loops.
void Walker::applyClauses(const Clauses &Given, unsigned Depth,
                          unsigned FreshDepth) {
  bool IsOnEntry = &Given == &Directive.Own;
  auto Annotate = [&](const Section &Item, Annotation Said) {
    auto [Address, Span] = resolve(Item, /*MeansPointee=*/true, IsOnEntry);
    Said.Within = Address.Within;
    Said.Section = Span;
    Said.At = Item.Where;
    Address.Object->Annotations.push_back(std::move(Said));
    return Address;
  };
  for (const Clauses::Map &Map : Given.Maps)
    Annotate(Map.Item, {.Mapped = Map.Kind});
  for (const Clauses::Place &Placed : Given.Places)
    Annotate(Placed.Item, {.Requested = Placed.Space});
  for (const Clauses::Reduction &Reduction : Given.Reductions) {
    Value Address = Annotate(Reduction.Item, {.IsReduced = true});
    ReductionClauses.push_back({Address, Reduction.Op, Depth,
                                blockOf(Reduction.Item, Address, IsOnEntry)});
  }

  llvm::DenseSet<const Base *> Listed;
  for (const Section &Item : Given.Privates) {
    auto [Address, Span] = resolve(Item, /*MeansPointee=*/false, IsOnEntry);
    if (Address.Object->Is == Base::Kind::Table)
      continue;
    bool IsFirst = Listed.insert(Address.Object).second;
    if (IsFirst) {
      Base New = *Address.Object;
      New.Is = Base::Kind::Local;
      New.FreshDepth = FreshDepth;
      New.Escapes = New.LiveOut = false;
      New.Copy = nullptr;
      Privatized[Address.Object] = &addBase(std::move(New));
      Address.Object->IsPrivatized = true;
    }
    std::optional<Block> Named = blockOf(Item, Address, IsOnEntry);
    Base &Private = *Privatized[Address.Object];
    if (!Named)
      Private.Confined.clear();
    else if (IsFirst || !Private.Confined.empty())
      Private.Confined.push_back(*Named);
    if (Span)
      Private.Annotations.push_back({Address.Within, Span});
  }
}

} // namespace accel::extract
