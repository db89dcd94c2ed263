// Chooses the order of execution: distribution, fusion, interchange and
// skewing.
//
//   for (k) for (i) x[i] += a[k][i];
//     =>  parallel i: sequential k: x[i] += a[k][i];
//
// Statements are distributed into the strongly connected components of their
// dependences. Around each, every source loop that carries nothing moves
// outward into one parallel band. Only a component without such a loop goes to
// isl's scheduler, for a band to tile or to run by diagonals. So most regions
// keep their own loops, and cost no integer programming.
//
// The result is legal by construction, as in Allen and Kennedy's algorithm: the
// components run in topological order, and a loop is placed only where no
// dependence that the outer loops leave open runs backwards along it.

#include "schedule/Schedule.h"
#include "accel/mapper/Errors.h"
#include "schedule/Skew.h"
#include "support/Isl.h"

#include <algorithm>
#include <set>

namespace accel {

namespace {
/// What is left to schedule within one iteration of some dimensions.
struct Problem {
  /// In source order.
  std::vector<unsigned> Statements;
  std::vector<Dimension> Outer;
  /// The dependences among the statements that Outer does not carry.
  Dependences Open;
  bool MaySkew = false;
  bool MayTile = false;

  bool contains(unsigned S) const {
    return std::ranges::binary_search(Statements, S);
  }

  Problem only(std::vector<unsigned> Part) const {
    Problem Result = *this;
    std::ranges::sort(Part);
    Result.Statements = std::move(Part);
    std::erase_if(Result.Open, [&](const Dependence &Dep) {
      return !Result.contains(Dep.Source) || !Result.contains(Dep.Sink);
    });
    return Result;
  }

  Problem inside(const Dimension &Dim) const {
    Problem Result = *this;
    Result.Outer.push_back(Dim);
    for (Dependence &Dep : Result.Open)
      Dep.Pairs = Dep.Pairs.intersect(agreeingIn(Dep, Dim)).coalesce();
    std::erase_if(Result.Open,
                  [](const Dependence &Dep) { return Dep.Pairs.is_empty(); });
    return Result;
  }
};

/// Thrown where the source's loops cannot order what is left. That happens only
/// inside a skewed dimension, which may fix a loop that statements share at a
/// different value for each.
struct NoOrder : InternalError {
  NoOrder() : InternalError("no order was found for the statements") {}
};

class Scheduler {
public:
  Scheduler(const Region &Model, ScheduleStyle Style, BandFinder *Skewed)
      : Model(Model), Style(Style), Skewed(Skewed) {}

  Nest sequence(const Problem &Whole);

private:
  Dimension sourceLoop(const Problem &Part, unsigned Level) const;
  std::vector<unsigned> pendingLevels(const Problem &Part) const;
  std::vector<unsigned> parallelLevels(const Problem &Part) const;
  unsigned pendingDepth(const Problem &Part) const;
  std::vector<Problem> distribute(const Problem &Whole) const;
  bool belongTogether(const Problem &A, const Problem &B,
                      const Problem &Both) const;
  bool arePrivatizable(const Problem &Part,
                       const std::set<unsigned> &Reduced) const;
  std::vector<unsigned> reducedArrays(const Problem &Part,
                                      const Dimension &Dim) const;
  Nest band(Nest::Kind Type, std::vector<Dimension> Dims, Problem Part);
  std::optional<Nest> tryLoop(const Dimension &Row, const Problem &Part);
  Nest skewOrSerialize(const Problem &Part, const Dimension &Outermost);
  std::optional<Nest> tryReducingWavefront(Problem Part,
                                           const Dimension &Outermost);
  Nest component(const Problem &Part);
  void name(Dimension &Dim, const Problem &Part);

  const Region &Model;
  ScheduleStyle Style;
  BandFinder *Skewed;
  unsigned Named = 0;
};
} // namespace

static bool carries(const Dimension &Dim, const Dependence &Dep) {
  return !Dep.Pairs.is_subset(agreeingIn(Dep, Dim));
}

Dimension Scheduler::sourceLoop(const Problem &Part, unsigned Level) const {
  Dimension Result;
  for (unsigned S : Part.Statements)
    Result.Values[S] = coordinate(Model.Statements[S].Domain.space(), Level);
  return Result;
}

/// The depths of the loops that are around all statements and not yet fixed.
std::vector<unsigned> Scheduler::pendingLevels(const Problem &Part) const {
  unsigned Depth = commonDepth(Model.Statements[Part.Statements.front()],
                               Model.Statements[Part.Statements.back()]);
  std::vector<unsigned> Result;
  for (unsigned Level = 0; Level < Depth; ++Level) {
    Dimension Dim = sourceLoop(Part, Level);
    if (any_of(Part.Statements, [&](unsigned S) {
          return rankOf(Model, S, Part.Outer, &Dim) >
                 rankOf(Model, S, Part.Outer);
        }))
      Result.push_back(Level);
  }
  return Result;
}

/// The pending loops that carry no dependence, and that are linearly
/// independent of the outer ones for every statement.
std::vector<unsigned> Scheduler::parallelLevels(const Problem &Part) const {
  std::vector<unsigned> Result;
  std::vector<Dimension> Fixed = Part.Outer;
  for (unsigned Level : pendingLevels(Part)) {
    Dimension Dim = sourceLoop(Part, Level);
    if (all_of(Part.Statements,
               [&](unsigned S) {
                 return rankOf(Model, S, Fixed, &Dim) > rankOf(Model, S, Fixed);
               }) &&
        none_of(Part.Open,
                [&](const Dependence &Dep) { return carries(Dim, Dep); })) {
      Result.push_back(Level);
      Fixed.push_back(std::move(Dim));
    }
  }
  return Result;
}

/// The most loops that any one statement still has to be given.
unsigned Scheduler::pendingDepth(const Problem &Part) const {
  size_t Result = 0;
  for (unsigned S : Part.Statements)
    Result = std::max(Result, Model.Statements[S].Loops.size() -
                                  rankOf(Model, S, Part.Outer));
  return Result;
}

/// Whether to fuse neighbours. That saves a pass over memory, and is done if
/// neither loses a parallel loop or a reduction by it.
bool Scheduler::belongTogether(const Problem &A, const Problem &B,
                               const Problem &Both) const {
  if (pendingLevels(Both).empty())
    return pendingDepth(Both) == 0;
  std::vector<unsigned> Parallel = parallelLevels(Both);
  if (parallelLevels(A) != Parallel || parallelLevels(B) != Parallel)
    return false;
  if (!Parallel.empty())
    return true;
  Dimension Outermost = sourceLoop(Both, pendingLevels(Both).front());
  auto Reduces = [&](const Problem &Part) {
    return !reducedArrays(Part, Outermost).empty();
  };
  return Reduces(Both) ||
         (pendingDepth(Both) == 1 && !Reduces(A) && !Reduces(B));
}

/// Splits statements into parts that can run one after the other. Those that
/// share a local stay together until its loops are fixed, or it would need
/// storage for all their iterations.
std::vector<Problem> Scheduler::distribute(const Problem &Whole) const {
  const size_t Count = Whole.Statements.size();
  auto Position = [&](unsigned S) {
    return std::ranges::lower_bound(Whole.Statements, S) -
           Whole.Statements.begin();
  };
  std::vector<std::vector<char>> Reaches(Count, std::vector<char>(Count));
  for (const Dependence &Dep : Whole.Open) {
    Reaches[Position(Dep.Source)][Position(Dep.Sink)] = true;
    const Array &Through = Model.Arrays[Dep.Array];
    if (!Through.isLocal() || Dep.Source == Dep.Sink)
      continue;
    Problem Pair{
        {std::min(Dep.Source, Dep.Sink), std::max(Dep.Source, Dep.Sink)},
        Whole.Outer};
    std::vector<unsigned> Pending = pendingLevels(Pair);
    if (!Pending.empty() && Pending.front() < Through.FreshDepth)
      Reaches[Position(Dep.Sink)][Position(Dep.Source)] = true;
  }
  for (size_t Via = 0; Via < Count; ++Via)
    for (size_t From = 0; From < Count; ++From)
      for (size_t To = 0; Reaches[From][Via] && To < Count; ++To)
        Reaches[From][To] |= Reaches[Via][To];

  std::set<size_t> Left;
  for (size_t S = 0; S < Count; ++S)
    Left.insert(S);
  std::vector<Problem> Result;
  while (!Left.empty()) {
    size_t Next = *find_if(Left, [&](size_t To) {
      return none_of(Left, [&](size_t From) {
        return Reaches[From][To] && !Reaches[To][From];
      });
    });
    std::vector<unsigned> Members;
    std::erase_if(Left, [&](size_t S) {
      bool Member = S == Next || (Reaches[S][Next] && Reaches[Next][S]);
      if (Member)
        Members.push_back(Whole.Statements[S]);
      return Member;
    });
    Problem Part = Whole.only(Members);
    // Each test of fusion looks at all that is fused so far, so it is
    // quadratic.
    constexpr size_t MostFused = 64;
    if (!Result.empty() && Result.back().Statements.size() < MostFused) {
      const bool InOrder = Result.back().Statements.back() < Members.front();
      append(Members, Result.back().Statements);
      Problem Both = Whole.only(Members);
      // Inside a parallel loop, they are put in order again.
      if ((InOrder || !parallelLevels(Both).empty()) &&
          belongTogether(Result.back(), Part, Both)) {
        Result.back() = std::move(Both);
        continue;
      }
    }
    Result.push_back(std::move(Part));
  }
  return Result;
}

/// Whether private copies can stand in for the arrays \p Reduced in \p Part.
bool Scheduler::arePrivatizable(const Problem &Part,
                                const std::set<unsigned> &Reduced) const {
  for (unsigned Array : Reduced) {
    auto References = referencesOf(Model, Part.Statements, Array);
    const Reference &First = lookUp(Model, References.front());
    for (ReferenceId Id : References) {
      const Reference &Ref = lookUp(Model, Id);
      bool Plain = Ref.Reduction && !Ref.Reduction->Position;
      if (References.size() > 1 &&
          !(Plain && Ref.Reduction->Reorderable && Ref.Type == First.Type &&
            Ref.Offset == First.Offset &&
            Ref.Reduction->Op == First.Reduction->Op))
        return false;
      // An extremum and its position move together or not at all.
      for (const Reference &Other : Model.Statements[Id.Statement].References)
        if (Other.Reduction && Other.Reduction->Position == Id.Index &&
            !Reduced.contains(Other.Array))
          return false;
      if (Ref.Reduction && !Plain &&
          !Reduced.contains(
              lookUp(Model, {Id.Statement, *Ref.Reduction->Position}).Array))
        return false;
    }
  }
  return true;
}

/// The arrays whose updates are all that \p Dim carries, if private copies can
/// stand in for them; otherwise none.
std::vector<unsigned> Scheduler::reducedArrays(const Problem &Part,
                                               const Dimension &Dim) const {
  std::set<unsigned> Reduced;
  for (const Dependence &Dep : Part.Open) {
    if (!carries(Dim, Dep))
      continue;
    if (!Dep.Reorderable)
      return {};
    Reduced.insert(Dep.Array);
  }
  if (!arePrivatizable(Part, Reduced))
    return {};
  return {Reduced.begin(), Reduced.end()};
}

void Scheduler::name(Dimension &Dim, const Problem &Part) {
  unsigned Deepest = heaviestStatement(Model, {.Statements = Part.Statements});
  const std::vector<unsigned> &Loops = Model.Statements[Deepest].Loops;
  Dim.Name = "_d" + std::to_string(Named++);
  Dim.Spelling.clear();
  for (unsigned D = 0; D < Loops.size(); ++D) {
    int64_t Factor = coefficient(Dim.Values.at(Deepest), D);
    if (Factor == 0)
      continue;
    if (!Dim.Spelling.empty())
      Dim.Spelling += Factor > 0 ? " + " : " - ";
    if (std::abs(Factor) != 1)
      Dim.Spelling += std::to_string(std::abs(Factor));
    Dim.Spelling += Model.Loops[Loops[D]].Spelling;
  }
}

Nest Scheduler::band(Nest::Kind Type, std::vector<Dimension> Dims,
                     Problem Part) {
  Nest Result{Type, Part.Statements};
  if (Type == Nest::Kind::Reduction)
    Result.Reduced = reducedArrays(Part, Dims.front());
  for (Dimension &Dim : Dims) {
    name(Dim, Part);
    Part = Part.inside(Dim);
  }
  // Inside a band that becomes a kernel, skewing would gain no parallelism.
  if (Type != Nest::Kind::Sequential)
    Part.MaySkew = Part.MayTile = false;
  Result.Band = std::move(Dims);
  Result.Children.push_back(sequence(Part));
  return Result;
}

/// A sequential loop over a skewed \p Row, if what it leaves can be scheduled.
std::optional<Nest> Scheduler::tryLoop(const Dimension &Row,
                                       const Problem &Part) {
  try {
    return band(Nest::Kind::Sequential, {Row}, Part);
  } catch (const NoOrder &) {
    return std::nullopt;
  }
}

/// The fewest parallel dimensions that \p Tree gives to any of the statements
/// that are in \p Deepest loops.
static size_t parallelDepth(const Region &Model, const Nest &Tree,
                            size_t Deepest) {
  size_t Result = Deepest;
  if (Tree.Type == Nest::Kind::Leaf)
    return any_of(Tree.Statements,
                  [&](unsigned S) {
                    return Model.Statements[S].Loops.size() == Deepest;
                  })
               ? 0
               : Deepest;
  for (const Nest &Child : Tree.Children)
    Result = std::min(Result, parallelDepth(Model, Child, Deepest));
  return Result + (Tree.Type == Nest::Kind::Parallel ? Tree.Band.size() : 0);
}

/// Schedules a component in which every source loop carries a dependence.
Nest Scheduler::skewOrSerialize(const Problem &Part,
                                const Dimension &Outermost) {
  const unsigned Depth = pendingDepth(Part);
  if (!Part.MaySkew || Depth < 2)
    return band(Nest::Kind::Sequential, {Outermost}, Part);

  size_t Deepest = 0;
  for (unsigned S : Part.Statements)
    Deepest = std::max(Deepest, Model.Statements[S].Loops.size());
  Problem Plain = Part, Untiled = Part;
  Plain.MaySkew = Plain.MayTile = Untiled.MayTile = false;
  Nest Best = band(Nest::Kind::Sequential, {Outermost}, Plain);
  size_t Parallel = parallelDepth(Model, Best, Deepest);
  bool ForCaches = Style == ScheduleStyle::Cpu && Part.MayTile;
  if (Parallel + 1 == Depth && !ForCaches)
    return Best;

  std::vector<Dimension> Band =
      Skewed->find(Part.Statements, Part.Outer, Part.Open);
  if (Band.size() < 2)
    return band(Nest::Kind::Sequential, {Outermost}, Part);
  for (const Dimension &Row : Band) {
    if (Parallel + 1 == Depth)
      break;
    std::optional<Nest> Other = tryLoop(Row, Plain);
    if (size_t Found = Other ? parallelDepth(Model, *Other, Deepest) : 0;
        Found > Parallel) {
      Best = std::move(*Other);
      Parallel = Found;
    }
  }
  const bool ByDiagonals = Parallel == 0;
  if (ByDiagonals && Band.size() > 2) {
    Best = tryLoop(Band.front(), Untiled).value_or(Best);
  } else if (ByDiagonals) {
    Dimension Diagonal = Band[0];
    for (auto &[S, Value] : Diagonal.Values)
      Value = Value.add(Band[1].Values.at(S));
    if (std::optional<Nest> Other = tryLoop(Diagonal, Plain);
        Other && parallelDepth(Model, *Other, Deepest) > 0)
      Best = std::move(*Other);
  }
  if (!Part.MayTile || !(ByDiagonals || (ForCaches && Band.size() == Depth)))
    return Best;
  for (Dimension &Dim : Band)
    name(Dim, Part);
  return {
      Nest::Kind::Tiled, Part.Statements, std::move(Band), {std::move(Best)}};
}

/// Tiles for a component that can run by diagonals once its scalar reductions
/// are privatized, such as a table and its largest entry.
std::optional<Nest>
Scheduler::tryReducingWavefront(Problem Part, const Dimension &Outermost) {
  const unsigned FixedLoops = pendingLevels(Part).front();
  std::set<unsigned> Reduced;
  for (const Dependence &Dep : Part.Open)
    if (const Array &Through = Model.Arrays[Dep.Array];
        Through.rank() == Through.FreshDepth && Through.rank() <= FixedLoops)
      Reduced.insert(Dep.Array);
  for (const Dependence &Dep : Part.Open)
    if (!Dep.Reorderable)
      Reduced.erase(Dep.Array);
  for (ReferenceId Id : referencesOf(Model, Part.Statements))
    if (const Reference &Ref = lookUp(Model, Id);
        Ref.IsView || Ref.Type == ScalarType::Opaque ||
        // A CPU's task does not meet its instances in the order of positions.
        (Style == ScheduleStyle::Cpu && Ref.Reduction &&
         Ref.Reduction->Position))
      Reduced.erase(Ref.Array);
  if (Reduced.empty() || !arePrivatizable(Part, Reduced))
    return std::nullopt;

  std::erase_if(Part.Open, [&](const Dependence &Dep) {
    return Reduced.contains(Dep.Array);
  });
  Nest Result = skewOrSerialize(Part, Outermost);
  if (Result.Type != Nest::Kind::Tiled)
    return std::nullopt;
  Result.Reduced.assign(Reduced.begin(), Reduced.end());
  return Result;
}

Nest Scheduler::component(const Problem &Part) {
  if (pendingDepth(Part) == 0) {
    for (const Dependence &Open : Part.Open)
      if (Open.Source >= Open.Sink)
        throw NoOrder();
    return {Nest::Kind::Leaf, Part.Statements};
  }
  std::vector<Dimension> Parallel;
  for (unsigned Level : parallelLevels(Part))
    Parallel.push_back(sourceLoop(Part, Level));
  if (!Parallel.empty())
    return band(Nest::Kind::Parallel, std::move(Parallel), Part);

  // The outermost open loop of the source is always legal: all dependences
  // that are left run forward in the source, and agree in the loops around it.
  std::vector<unsigned> Pending = pendingLevels(Part);
  if (Pending.empty())
    throw NoOrder();
  Dimension Outermost = sourceLoop(Part, Pending.front());
  if (!runsForward(Outermost, Part.Open))
    throw NoOrder();
  if (!reducedArrays(Part, Outermost).empty())
    return band(Nest::Kind::Reduction, {Outermost}, Part);
  Nest Result = skewOrSerialize(Part, Outermost);
  if (Part.MayTile &&
      !findAround(Result, heaviestStatement(Model, Result), canUseThreads))
    return tryReducingWavefront(Part, Outermost).value_or(Result);
  return Result;
}

Nest Scheduler::sequence(const Problem &Whole) {
  Nest Result{Nest::Kind::Sequence, Whole.Statements};
  for (const Problem &Part : distribute(Whole))
    Result.Children.push_back(component(Part));
  return Result.Children.size() == 1 ? Result.child() : Result;
}

Nest schedule(const Region &Model, const Dependences &All, ScheduleStyle Style,
              BandFinder *Skewed) {
  Scheduler Builder(Model, Style, Skewed);
  const bool Skew = Skewed != nullptr;
  const Problem Whole{allStatements(Model), {}, All, Skew, Skew};
  // The source's outermost nests keep their order.
  Nest Result{Nest::Kind::Sequence, Whole.Statements};
  for (unsigned First = 0, End = 1; First < Model.Statements.size(); ++End) {
    if (End < Model.Statements.size() &&
        commonDepth(Model.Statements[First], Model.Statements[End]) > 0)
      continue;
    Nest Part = Builder.sequence(Whole.only(
        {Whole.Statements.begin() + First, Whole.Statements.begin() + End}));
    if (Part.Type == Nest::Kind::Sequence)
      append(Result.Children, std::move(Part.Children));
    else
      Result.Children.push_back(std::move(Part));
    First = End;
  }
  return Result.Children.size() == 1 ? Result.child() : Result;
}

} // namespace accel
