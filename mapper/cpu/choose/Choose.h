// Chooses a kernel's configuration: lists the micro-kernels that could run each
// subtree, ranks them by the cost model, and then fits cache tiles and tasks
// around the best. Any choice is legal, since it only moves, tiles and jams
// loops whose iterations may run in any order.

#ifndef ACCEL_MAPPER_CPU_CHOOSE_CHOOSE_H
#define ACCEL_MAPPER_CPU_CHOOSE_CHOOSE_H

#include "cpu/Config.h"
#include "cpu/Facts.h"

namespace accel::cpu {

/// The best configuration of this kind, which must be Serial or that of the
/// site's band. With \p IsScalar, a Serial or Parallel one has no lanes or
/// rows.
KernelConfig chooseConfig(const KernelFacts &Facts, KernelConfig::Kind Type,
                          bool IsScalar = false);

/// For a parallel band around a reduction into rows that the data choose, as in
/// `sum[label[i]][d] += x[i][d]`: the two interchanged, so that each row is
/// read once, from end to end. Both may run in any order, so that is legal.
std::optional<Nest> hoistScatter(const KernelFacts &Facts);

/// Whether so much of a sequential loop is serial that one kernel on one worker
/// beats launches in each iteration.
bool isMostlySerial(const KernelSite &Site);

/// A subtree that is to run as one micro-kernel.
struct Subtree {
  Subtree(const KernelFacts &Facts, const Nest &Tree);

  /// Whether \p Use is of a scalar or small array that each iteration owns.
  bool isPrivate(const Access &Use) const;
  /// Whether \p Use reads one vector from each of many rows, and never again.
  bool walksColumn(const Access &Use, const Dimension *Lane) const;
  /// Whether the length of an inner loop depends on \p Along, as in a triangle.
  bool isRagged(const Dimension &Along) const;
  /// Whether it computes with more than 32 bits. C has nothing below an int.
  bool isWide() const {
    return any_of(Hot, [](const Access *Use) { return Use->Ref->Bytes > 4; });
  }
  bool isLong(const Dimension &Dim) const {
    return Facts.Loops.span(Dim) > Facts.Tune.ShortLoop;
  }

  const KernelFacts &Facts;
  const Nest &Tree;
  /// The loops down to the heaviest statement, and the references there.
  Dimensions Inner;
  AccessList Hot;
  /// Of all statements, and of those in these loops.
  int64_t BodyCost = 0, HotCost = 0;
  bool HasLoop = false;

private:
  mutable std::map<const Dimension *, bool> Ragged;
};

/// Access::byteStride, and 0 along no dimension.
inline int64_t strideOf(const Access &Use, const Dimension *Along) {
  return Along ? Use.byteStride(*Along) : 0;
}

/// The micro-kernels for \p Part, with lanes and rows from \p Pending. Of two
/// that cost the same, the later is to be preferred.
std::vector<MicroKernel> microKernelCandidates(const Subtree &Part,
                                               Dimensions Pending);

double estimateCost(const Subtree &Part, const MicroKernel &Micro);

/// Fills in the Loops of \p Config and its children.
void tileForCaches(const KernelFacts &Facts, NestConfig &Config,
                   Dimensions Pending);

} // namespace accel::cpu

#endif
