// Which instances must keep their order, and where values flow.

#ifndef ACCEL_MAPPER_ANALYSIS_DEPENDENCES_H
#define ACCEL_MAPPER_ANALYSIS_DEPENDENCES_H

#include "ir/Nest.h"

namespace accel {

/// Pairs of instances that access the same byte, at least one writing it.
struct Dependence {
  unsigned Source = 0;
  unsigned Sink = 0;
  unsigned Array = 0;
  /// { Source[..] -> Sink[..] }, the earlier to the later.
  isl::map Pairs;
  /// Whether both are updates that may be reordered.
  bool Reorderable = false;
  /// Whether a `reduction` clause would make them so.
  bool NeedsClause = false;
};
using Dependences = std::vector<Dependence>;

/// How many loops are around both statements.
unsigned commonDepth(const Statement &A, const Statement &B);

/// Whether two references may access the same byte, as far as their arrays,
/// fields and constant subscripts tell. It is cheap enough for every pair.
bool mayOverlap(const Reference &A, const Reference &B);

/// The dependences between statements that share a loop, less some that others
/// imply. Other statements keep the order of the source.
Dependences findDependences(const Region &Model);

/// Whether a write may come before \p Read, or with it, to the same element, in
/// one run of the loop around it at \p Depth.
bool mayBeWrittenEarlier(const Region &Model, ReferenceId Read, unsigned Depth);

/// The depths of the source's loops that carry \p Found.
std::vector<unsigned> carryingLevels(const Region &Model,
                                     const Dependence &Found);

/// A line for each, such as `a: { S[i] -> S[i + 1] }`.
std::string printDependences(const Region &Model, const Dependences &All);

/// The last accesses of each kind before each access, among \p Statements. They
/// imply all other dependences, and are what a scheduler should keep short.
isl::union_map nearestDependences(const Region &Model,
                                  const std::vector<unsigned> &Statements);

/// The flow of values through one array.
struct Flow {
  struct Edge {
    ReferenceId Write;
    ReferenceId Read;
    /// { writing instance -> reading instance }
    isl::map Pairs;
  };
  std::vector<Edge> Edges;
  /// The instances of each read that may see the value from before the region.
  std::map<ReferenceId, isl::set> LiveIn;
};
Flow findFlow(const Region &Model, unsigned Array);
/// Whether \p Array has few enough references that may meet for findFlow.
bool canFollowFlow(const Region &Model, unsigned Array);

/// False if each read of \p Array needs an element that the same iteration of
/// the outermost loop does not overwrite. That is far cheaper than the flow.
bool mayBeScratch(const Region &Model, unsigned Array);

/// The instances of each write whose value \p Array may hold at the end.
std::map<ReferenceId, isl::set> findLastWrites(const Region &Model,
                                               unsigned Array);

} // namespace accel

#endif
