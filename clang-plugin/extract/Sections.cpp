// What the clauses of a region or a loop say about its bases.

#include "extract/Walker.h"

using namespace clang;

namespace accel::extract {

/// An integer of a clause. Only the region's own clauses stand where the host
/// can evaluate them as they are written.
Polynomial Walker::clauseValue(clang::Expr *Node, bool IsOnEntry) {
  Term Given = count(Node);
  Value Known = bytesOf(Node->getType()) < 8
                    ? Math.unwrapped(Given.Known, Node->getType())
                    : Given.Known;
  if (Given.IsPure && !Names.varies(Known.Poly)) {
    require(Known.Pending);
    return Known.Poly;
  }
  if (!IsOnEntry)
    refuse(quote(Node) + " changes while the region runs; name a section "
                         "that does not");
  return Polynomial::symbol(
      Names.parameter("@" + std::to_string(Node->getID(Context)),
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
    if (Item.Ranges.empty() || Names.varies(Address.Poly))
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
  for (const Clauses::Map &Each : Given.Maps)
    Annotate(Each.Item, {.Mapped = Each.Kind});
  for (const Clauses::Place &Each : Given.Places)
    Annotate(Each.Item, {.Requested = Each.Space});
  for (const Clauses::Reduction &Each : Given.Reductions) {
    Value Address = Annotate(Each.Item, {});
    Licences.push_back(
        {Address, Each.Op, Depth, Address.Object->Annotations.back().Section});
  }

  for (const Section &Item : Given.Privates) {
    auto [Address, Span] = resolve(Item, /*MeansPointee=*/false, IsOnEntry);
    Base Private = *Address.Object;
    Private.Is = Base::Kind::Local;
    Private.FreshDepth = FreshDepth;
    Private.Escapes = Private.LiveOut = false;
    Private.Copy = nullptr;
    Private.Confined = Span;
    if (!Span && Address.Within)
      Private.Confined = {Address.Within->Offset,
                          Address.Within->Offset + Address.Within->Bytes};
    if (Span)
      Private.Annotations.push_back({Address.Within, Span});
    if (Address.Object->Is != Base::Kind::Table)
      Privatized[Address.Object] = &addBase(std::move(Private));
  }
}

} // namespace accel::extract
