// What is known and left to run at a place in the generated code.
//
// Every variable of the generated code that matters to the model is an isl
// parameter of the same name: loop counters, tile bounds, thread indices. So
// what is left to run at a place is a set of instances for each statement, and
// bounds, guards and footprints are questions about those sets. Loops may
// cover too much; the guard at each statement makes them exact.

#ifndef ACCEL_MAPPER_ANALYSIS_SCOPE_H
#define ACCEL_MAPPER_ANALYSIS_SCOPE_H

#include "ir/Builder.h"
#include "ir/Nest.h"
#include "support/Isl.h"

#include <functional>
#include <map>

namespace accel {

class Scope {
public:
  /// All of \p Model, which must outlive the scope, under its assumptions.
  explicit Scope(const Region &Model);

  const Region &region() const { return *Model; }
  isl::ctx ctx() const { return Known.ctx(); }
  /// What holds of the parameters here.
  const isl::set &known() const { return Known; }
  std::vector<unsigned> statements() const;
  const isl::set &instances(unsigned Statement) const;

  /// The same place in \p Extended: a copy of the region in which statements
  /// may have further loops, inside those that they have here.
  Scope in(const Region &Extended) const;
  Scope only(const std::vector<unsigned> &Statements) const;
  /// The instances at which \p Dim equals the variable Dim.Name, or \p Value.
  Scope at(const Dimension &Dim) const;
  Scope at(const Dimension &Dim, const isl::aff &Value) const;
  Scope at(const Dimensions &Band) const;
  /// The instances at which \p Dim lies in [Low, High].
  Scope within(const Dimension &Dim, const isl::aff &Low,
               const isl::aff &High) const;
  /// The same for [Origin, Origin + Size), where Origin is a variable.
  Scope within(const Dimension &Dim, const std::string &Origin,
               int64_t Size) const;
  /// The instances at which \p Dim is at least \p Low.
  Scope from(const Dimension &Dim, const isl::aff &Low) const;
  /// Adds a condition on the parameters that the code has made sure of.
  Scope assuming(const isl::set &Condition) const;
  /// The same for `Origin <= Variable < Origin + Size`.
  Scope assuming(const std::string &Variable, const std::string &Origin,
                 int64_t Size) const;

  /// { [v] } : the values that \p Dim takes here.
  isl::set values(const Dimension &Dim) const;
  /// Covers those values, and is empty when that is cheap to see.
  Range range(const Dimension &Dim) const;
  /// The most values that \p Dim spans here, if a constant bounds that.
  std::optional<int64_t> extent(const Dimension &Dim) const;
  /// The same for estimates, in which a loop without such a bound is long.
  int64_t likelyExtent(const Dimension &Dim) const {
    return extent(Dim).value_or(1 << 24);
  }
  /// The elements that \p References, one or more, may access from here.
  isl::set footprint(const std::vector<ReferenceId> &References) const;

  /// Tests a condition on the parameters, given what is known.
  Expr test(const isl::set &Condition) const;
  /// A convex set of parameters outside of which nothing is left to run.
  isl::set whereAnyRuns() const;
  /// Whether \p Statement has an instance here.
  Expr guard(unsigned Statement) const;
  /// The coordinates of that instance, once `at` has fixed every dimension.
  std::vector<Expr> instance(unsigned Statement) const;

  /// Roughly the cost of all instances here, in the unit of Statement::Cost.
  Expr work() const;

private:
  struct Remaining {
    isl::set Instances;
    /// Only the equalities that `at` has added.
    isl::set Fixed;
  };

  const Region *Model;
  isl::set Known;
  std::map<unsigned, Remaining> Left;
};

using BodyBuilder = std::function<plan::Block(const Scope &)>;

/// A loop whose body is still to be built.
struct LoopShell {
  /// Whether the loop is entered.
  Expr Guard;
  plan::For Header;
  /// The scope of the body.
  Scope Inside;

  plan::Block around(plan::Block Body) const;
};

/// A loop in which the variable Dim.Name runs over \p Dim, unless it would
/// never run.
std::optional<LoopShell> enterLoop(const Scope &Outer, const Dimension &Dim,
                                   plan::For::Hint How);
/// The same loop, with its body.
plan::Block loopOver(const Scope &Outer, const Dimension &Dim,
                     plan::For::Hint How, const BodyBuilder &Body);

/// A loop in which the variable \p Origin runs over the starts of consecutive
/// strips of \p Size values of \p Dim.
plan::Block stripMine(const Scope &Outer, const Dimension &Dim,
                      const std::string &Origin, int64_t Size,
                      const BodyBuilder &Body);

/// Runs \p Body, in a scope that knows \p Condition, where that holds.
plan::Block provided(const Scope &Outer, const isl::set &Condition,
                     const BodyBuilder &Body);

} // namespace accel

#endif
