// Bands that the source's own loops do not give, from isl's scheduler.

#ifndef ACCEL_MAPPER_SCHEDULE_SKEW_H
#define ACCEL_MAPPER_SCHEDULE_SKEW_H

#include "analysis/Dependences.h"

namespace accel {

/// Finds a region's permutable bands. That can take seconds, and the schedules
/// for a GPU and a CPU ask the same questions, so it keeps its answers.
class BandFinder {
public:
  explicit BandFinder(const Region &Model) : Model(Model) {}

  /// Linearly independent dimensions, other than \p Outer, along which none of
  /// \p Open, the dependences within one iteration of those, runs backwards.
  /// They are not yet named.
  std::vector<Dimension> find(const std::vector<unsigned> &Statements,
                              const std::vector<Dimension> &Outer,
                              const Dependences &Open);

private:
  std::vector<Dimension> search(const std::vector<unsigned> &Statements,
                                const std::vector<Dimension> &Outer,
                                const Dependences &Open);

  const Region &Model;
  std::map<std::vector<unsigned>, isl::union_map> Nearest;
  /// By the statements and, as text, the outer dimensions and the arrays of the
  /// open dependences.
  std::map<std::pair<std::vector<unsigned>, std::string>,
           std::vector<Dimension>>
      Bands;
};

/// Whether \p Function is an integer combination of counters and parameters.
bool isIntegerAffine(const isl::aff &Function);

/// { Source[..] -> Sink[..] }: the instances that agree in \p Dim.
inline isl::map agreeingIn(const Dependence &Dep, const Dimension &Dim) {
  return Dim.Values.at(Dep.Source)
      .as_map()
      .apply_range(Dim.Values.at(Dep.Sink).as_map().reverse());
}

/// Whether no dependence of \p Open runs backwards along \p Dim.
bool runsForward(const Dimension &Dim, const Dependences &Open);

/// How many of a statement's loops \p Outer and \p Extra together fix.
unsigned rankOf(const Region &Model, unsigned Statement,
                const std::vector<Dimension> &Outer,
                const Dimension *Extra = nullptr);

} // namespace accel

#endif
