// Loop distribution: splits a site whose parts want different kernels.
//
//   parallel r                        parallel r
//     sequential c: sum += m[r][c]      sequential c: sum[r] += m[r][c]
//     parallel c: m[r][c] -= sum   => parallel r, c: m[r][c] -= sum[r]
//
// In one kernel, a team would wait for its leader to finish the ordered sum. In
// two, each lane has a sum of its own, and the rest has a thread an element.
// A scan likewise leaves the serial code around it. A product leaves the rest
// of its rows' work, so that a tile can span several rows.
//
// It is legal because the parts keep their order, and a parallel band carries
// no dependence, so that it may be repeated around each.

#include "gpu/Scans.h"
#include "gpu/choose/Candidates.h"

namespace accel::gpu {

using Kind = Nest::Kind;

/// Joins each run of \p Children that \p StandsAlone rejects into one part.
static std::vector<Nest> intoParts(const std::vector<Nest> &Children,
                                   const NodeTest &StandsAlone) {
  std::vector<Nest> Parts;
  for (auto Begin = Children.begin(); Begin != Children.end();) {
    auto End = std::max(std::find_if(Begin, Children.end(), StandsAlone),
                        std::next(Begin));
    Parts.push_back(End - Begin == 1 ? *Begin : sequenceOf({Begin, End}));
    Begin = End;
  }
  return Parts;
}

/// Each of \p Parts inside a copy of the parallel band of \p Tree.
static std::vector<Nest> underBand(const Nest &Tree, std::vector<Nest> Parts) {
  for (Nest &Part : Parts)
    Part = {Kind::Parallel, Part.Statements, Tree.Band, {Part}};
  return Parts;
}

static std::vector<Nest> aroundScans(const KernelFacts &Facts) {
  auto IsScan = [&](const Nest &Child) {
    return findScan(Facts.Tune, Facts.Here, Child).has_value();
  };
  if (none_of(Facts.Tree.Children, IsScan))
    return {};
  return intoParts(Facts.Tree.Children, IsScan);
}

static std::vector<Nest> aroundOrderedLoops(const KernelFacts &Facts) {
  const Nest &Tree = Facts.Tree, &Body = Tree.child();
  auto IsLong = [&](const Nest &Loop) {
    return !Loop.Band.empty() &&
           !Facts.Loops.isShort(heaviestStatement(Facts.Model, Loop),
                                Loop.Band.front());
  };
  auto IsOrdered = [&](const Nest &Loop) {
    return Loop.Type == Kind::Sequential && IsLong(Loop) &&
           !Facts.hasSharedWork(Loop);
  };
  auto IsWide = [&](const Nest &Loop) {
    return Loop.Type == Kind::Parallel && IsLong(Loop);
  };
  if (Body.Type != Kind::Sequence || hasRequests(Facts.Model, Tree) ||
      none_of(Body.Children, IsOrdered) || none_of(Body.Children, IsWide))
    return {};

  std::vector<Nest> Parts = intoParts(Body.Children, IsWide);
  // What passes between the kernels needs a copy for each iteration, which is
  // cheap only for a scalar.
  for (unsigned Local :
       localsSpanning(Facts.Model, sequenceOf(Parts), Facts.Global))
    if (!isOneElement(
            storageFor(Facts.Here.at(bandOf(Tree)),
                       referencesOf(Facts.Model, Tree.Statements, Local), "",
                       Memory::Global)))
      return {};
  return underBand(Tree, std::move(Parts));
}

/// Whether \p Part is a parallel loop around a long one, with an operand that
/// only it tells apart, and another that only the site's band does.
static bool isProduct(const KernelFacts &Facts, const Nest &Part) {
  if (Part.Type != Kind::Parallel)
    return false;
  const unsigned S = heaviestStatement(Facts.Model, Part);
  const Dimensions Inner = dimensionsOf(Part.child(), S);
  auto HasOperand = [&](const Nest &Own, const Nest &Other) {
    return Facts.Here.only({S}).likelyExtent(Own.Band.back()) >=
               Facts.Tune.ShortLoop &&
           any_of(Facts.Uses.of({S}), [&](const Access *Use) {
             auto Varies = [&](const Dimension *Dim) {
               return Use->variesWith(*Dim);
             };
             return !Use->Ref->Writes && any_of(Inner, Varies) &&
                    Varies(&Own.Band.back()) && none_of(bandOf(Other), Varies);
           });
  };
  return Facts.Loops.trips(Part.child(), S) >= Facts.Tune.ShortLoop &&
         HasOperand(Part, Facts.Tree) && HasOperand(Facts.Tree, Part);
}

std::optional<Alternative> isolateProduct(const KernelFacts &Facts) {
  const Nest &Tree = Facts.Tree;
  if (Tree.Type != Kind::Parallel || Tree.child().Type != Kind::Sequence ||
      hasRequests(Facts.Model, Tree))
    return std::nullopt;
  auto IsProduct = [&](const Nest &Part) { return isProduct(Facts, Part); };
  if (none_of(Tree.child().Children, IsProduct))
    return std::nullopt;
  return Alternative{
      sequenceOf(underBand(Tree, intoParts(Tree.child().Children, IsProduct))),
      lessEqual(Facts.Tune.ShortLoop, iterationsOf(Facts.Here, bandOf(Tree)))};
}

std::optional<Nest> distribute(const KernelFacts &Facts) {
  std::vector<Nest> Parts;
  if (Facts.Tree.Type == Kind::Sequence)
    Parts = aroundScans(Facts);
  else if (Facts.Tree.Type == Kind::Parallel)
    Parts = aroundOrderedLoops(Facts);
  if (Parts.empty())
    return std::nullopt;
  return sequenceOf(std::move(Parts));
}

} // namespace accel::gpu
