// What is true of a site whatever its configuration.

#include "cpu/Facts.h"

namespace accel::cpu {

Expr paddedBytes(const Storage &Box) {
  // Prefetchers reach across a page, so copies that are walked get their own.
  constexpr int64_t Page = 4096;
  const int64_t Unit = isOneElement(Box) ? CacheLine : Page;
  return ceilDiv(Box.Buffer.Bytes, Unit) * Unit + Unit;
}

static PartialResults partialResults(const Scope &Here, const Nest &Tree) {
  const Region &Model = Here.region();
  PartialResults Result{reductionsOf(Model, Tree)};
  for (unsigned Array : Tree.Reduced) {
    const Storage &Box = Result.Boxes[Array] = storageFor(
        Here, referencesOf(Model, Tree.Statements, Array), "", Memory::Global);
    Result.Bytes = Result.Bytes + paddedBytes(Box);
    Result.AreScalars &=
        isOneElement(Box) && Model.Arrays[Array].ElementBytes <= 16;
  }
  return Result;
}

KernelFacts::KernelFacts(const KernelSite &Site)
    : Model(Site.Here.region()), Machine(Site.machine()),
      Tune(Machine.Overrides), Here(Site.Here), Tree(Site.Tree),
      Global(Site.Global), Uses(Here, Tree),
      Loops(Here, Tree, Tune.ShortLoop, Tune.UnknownTrips),
      Partials(partialResults(Here, Tree)) {}

bool KernelFacts::mayCopy(const Access &Use, Memory Space) const {
  const Reference &Ref = *Use.Ref;
  return (Space == Memory::Shared ? Machine.UseShared : Machine.UsePrivate) &&
         Ref.Must && !Ref.IsView && Use.Source->Requested != Memory::Global &&
         (Ref.Type != ScalarType::Opaque ||
          (Space == Memory::Private && Ref.Bytes <= CacheLine));
}

bool KernelFacts::canPrivatizeReduction() const {
  return all_of(Tree.Reduced,
                [&](unsigned Array) { return Global.contains(Array); }) &&
         (Partials.AreScalars ||
          none_of(Partials.Reductions,
                  [](const Reduction &Of) { return Of.Position.has_value(); }));
}

} // namespace accel::cpu
