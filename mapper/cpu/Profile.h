// Estimates that steer a CPU kernel's shape. No legality rests on them.

#ifndef ACCEL_MAPPER_CPU_PROFILE_H
#define ACCEL_MAPPER_CPU_PROFILE_H

#include "analysis/Storage.h"

namespace accel::cpu {

class Profile {
public:
  /// The trips of a loop that is long, or of unknown length.
  static constexpr int64_t Many = 256;
  /// The step of a view, or of a subscript that moves unevenly.
  static constexpr int64_t Irregular = INT64_MAX;

  Profile(const Scope &Here, const Nest &Tree);

  int64_t trips(const Dimension &Dim) const { return Trips.at(Dim.Name); }
  /// How often \p Statement runs.
  double weight(unsigned Statement) const { return Weights.at(Statement); }
  /// How many bytes \p Id moves, up or down, when \p Along grows by one.
  int64_t step(ReferenceId Id, const Dimension &Along) const;

private:
  void visit(const Scope &Whole, const Scope &Here, const Nest &Tree,
             double Weight);

  std::map<std::string, int64_t> Trips;
  std::map<unsigned, double> Weights;
  std::map<ReferenceId, Expr> Offsets;
  mutable std::map<std::pair<ReferenceId, std::string>, int64_t> Steps;
};

} // namespace accel::cpu

#endif
