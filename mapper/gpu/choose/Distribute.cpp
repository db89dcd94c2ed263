// Loop distribution: splits a site whose parts want different kernels.
//
//   parallel r                        parallel r
//     sequential c: sum += m[r][c]      sequential c: sum[r] += m[r][c]
//     parallel c: m[r][c] -= sum   => parallel r, c: m[r][c] -= sum[r]
//
// In one kernel, a team would wait for its leader to finish the ordered sum. In
// two, each lane has a sum of its own, and the rest has a thread an element.
// A scan likewise leaves the serial code around it.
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
  for (Nest &Part : Parts)
    Part = {Kind::Parallel, Part.Statements, Tree.Band, {Part}};
  return Parts;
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
