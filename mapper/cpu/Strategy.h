// Which parallel loops become SIMD lanes and register tiles, and where.
//
// A parallel dimension need not become a loop where it stands. It stays
// pending until some subtree runs as a bundle: a box of its points, in lanes
// and unrolled copies, that go through the subtree together.

#ifndef ACCEL_MAPPER_CPU_STRATEGY_H
#define ACCEL_MAPPER_CPU_STRATEGY_H

#include "analysis/Scope.h"
#include "cpu/Profile.h"

namespace accel::cpu {

/// A bundle: Rows values of Jam, by Vectors times Width values of Lane.
struct Shape {
  /// How the one loop inside the bundle is cut into strips, for the caches.
  enum class Blocking : uint8_t {
    None,
    /// Long strips, whose operands are copied to dense panels and reused.
    Packed,
    /// Short strips, so that a few rows are read from end to end.
    Streamed,
  };

  const Dimension *Lane = nullptr;
  int64_t Width = 1;
  int64_t Vectors = 1;
  const Dimension *Jam = nullptr;
  int64_t Rows = 1;
  Blocking Blocks = Blocking::None;
  /// The strips of Lane that are packed at once, and the most steps of each.
  int64_t Panels = 1;
  static constexpr int64_t PanelDepth = 256;
  /// Whether the body is too large to be repeated for full bundles.
  bool MaskedOnly = false;
  /// Whether other bundles run point by point, as masks would cost more.
  bool ScalarRest = false;
  /// Whether the strips of Lane must run in ascending order.
  bool InOrder = false;

  int64_t strip() const { return Width * Vectors; }
  int64_t packedStrip() const { return Panels * strip(); }
};

struct Strategy {
  const Nest *Tree = nullptr;
  /// Absent if Tree's own loops and children come first, around Children.
  std::optional<Shape> Bundle;
  std::vector<Strategy> Children;
  double Cost = 0;

  /// The bundle that takes most of the time.
  const Shape &dominant() const;
};

/// What a strategy is chosen from.
struct Facts {
  const Region &Model;
  const Target &Machine;
  Profile Estimates;
};

/// The best way to run all of \p Tree as one bundle.
Strategy chooseBundle(const Facts &Given, const Dimensions &Pending,
                      const Nest &Tree);

Strategy chooseStrategy(const Facts &Given, Dimensions Pending,
                        const Nest &Tree);

/// Whether the mapper may read \p Id early, from a copy in \p Space.
bool mayStage(const Facts &Given, ReferenceId Id, Memory Space);

} // namespace accel::cpu

#endif
