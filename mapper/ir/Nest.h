// A schedule: a tree of bands of loops over a region's statements.

#ifndef ACCEL_MAPPER_IR_NEST_H
#define ACCEL_MAPPER_IR_NEST_H

#include "accel/mapper/Region.h"
#include "support/Algorithms.h"

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace accel {

/// One loop of the schedule.
struct Dimension {
  /// A variable name that no other dimension has.
  std::string Name;
  /// The source loops that it comes from, as in "i" or "2t + i".
  std::string Spelling;
  /// { S[i,j] -> [value] } for each statement under it, by index.
  std::map<unsigned, isl::aff> Values;
};

using Dimensions = std::vector<const Dimension *>;

/// A node of the schedule tree.
struct Nest {
  enum class Kind : uint8_t {
    /// No band and no children: the statements run in order. The dimensions
    /// above fix one instance of each, or none.
    Leaf,
    /// No band: the children run in order.
    Sequence,
    /// One dimension, which carries dependences.
    Sequential,
    /// One dimension, whose iterations depend on each other only through
    /// reorderable updates to the arrays in Reduced. Every reference to those
    /// from here down is such an update, with one operator and type for each
    /// array. Running it as Sequential keeps the source's order.
    Reduction,
    /// Dimensions that carry nothing, in source order. They may be permuted,
    /// tiled, and moved below any part of the child.
    Parallel,
    /// Two or more dimensions along which no dependence runs backwards. They
    /// are not loops but cut the instances into tiles, which may then run by
    /// diagonals. The child schedules any one tile, or the whole, completely.
    Tiled,
  };

  Kind Type = Kind::Leaf;
  /// All statements from here down, as indices into Region::Statements.
  std::vector<unsigned> Statements;
  std::vector<Dimension> Band;
  /// One, under a band.
  std::vector<Nest> Children;
  /// Indices into Region::Arrays. A Tiled band may have some too, as a
  /// Reduction does. The bands below it then ignore their dependences.
  std::vector<unsigned> Reduced;

  const Nest &child() const { return Children.front(); }
};

/// Names one reference of a region.
struct ReferenceId {
  unsigned Statement = 0;
  unsigned Index = 0;

  auto operator<=>(const ReferenceId &) const = default;
};

inline const Reference &lookUp(const Region &Model, ReferenceId Id) {
  return Model.Statements[Id.Statement].References[Id.Index];
}

/// The indices of all statements.
std::vector<unsigned> allStatements(const Region &Model);

/// The statement that a plan calls by \p Name.
const Statement &statementNamed(const Region &Model, const std::string &Name);

/// Renames \p Stmt, also in its sets and maps.
void rename(Statement &Stmt, std::string Name);

/// The references of \p Statements, all of them or those to one array.
std::vector<ReferenceId> referencesOf(const Region &Model,
                                      const std::vector<unsigned> &Statements,
                                      std::optional<unsigned> Array = {});

/// Whether \p Tree's own band can use several threads.
inline bool canUseThreads(const Nest &Tree) {
  return Tree.Type == Nest::Kind::Reduction ||
         Tree.Type == Nest::Kind::Parallel || Tree.Type == Nest::Kind::Tiled;
}
/// Whether any band from \p Tree down can.
bool hasParallelism(const Nest &Tree);
bool hasReduction(const Nest &Tree);

/// The statement in the most loops, and of those the costliest.
unsigned heaviestStatement(const Region &Model, const Nest &Tree);

/// The dimensions from \p Tree down to \p Statement, outermost first. Those of
/// a Tiled band are not among them.
Dimensions dimensionsOf(const Nest &Tree, unsigned Statement);

/// The dimensions of \p Tree's own band.
Dimensions bandOf(const Nest &Tree);

std::string printNest(const Region &Model, const Nest &Tree);

/// Whether the iterations of \p Tree's own band may run in any order: it is
/// Parallel or a Reduction.
bool isUnordered(const Nest &Tree);

using NodeTest = std::function<bool(const Nest &)>;

/// Whether a node from \p Tree down passes \p Test.
bool anyNode(const Nest &Tree, const NodeTest &Test);

/// The outermost node around \p Statement that passes \p Test, or null.
const Nest *findAround(const Nest &Tree, unsigned Statement,
                       const NodeTest &Test);

/// A sequence of \p Children.
Nest sequenceOf(std::vector<Nest> Children);

/// \p Tree with only \p Statements left in it, of which it must have some.
Nest restricted(Nest Tree, const std::vector<unsigned> &Statements);

/// \p Tree as one thread runs it: each band has one dimension, and none tiles.
Nest asSingleLoops(const Nest &Tree);

} // namespace accel

#endif
