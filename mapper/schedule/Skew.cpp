// Skewing: finds a permutable band where the source's own loops give none.
//
//   for (t) for (i) a[i] = a[i - 1] + a[i + 1];   =>   the band (t, t + i)
//
// isl's scheduler proposes the rows, from a simplified problem. Legality does
// not rest on it: each row is then tested against all dependences that no outer
// loop carries, and kept only if none runs backwards along it. If isl finds no
// band, the source's own loops are tried. Scheduler::skewOrSerialize decides
// whether to use the band.

#include "schedule/Skew.h"

#include "accel/mapper/IslContext.h"
#include "support/Isl.h"

#include <isl/aff.h>
#include <isl/map.h>
#include <isl/schedule.h>

#include <algorithm>
#include <numeric>
#include <sstream>

namespace accel {

static isl::set distances(const Dependence &Dep, const Dimension &Dim) {
  return Dep.Pairs.apply_domain(Dim.Values.at(Dep.Source).as_map())
      .apply_range(Dim.Values.at(Dep.Sink).as_map())
      .deltas();
}

unsigned rankOf(const Region &Model, unsigned Statement,
                const std::vector<Dimension> &Outer, const Dimension *Extra) {
  const size_t Depth = Model.Statements[Statement].Loops.size();
  std::vector<std::vector<int64_t>> Basis;
  auto Add = [&](const Dimension &Dim) {
    std::vector<int64_t> Row(Depth);
    for (unsigned D = 0; D < Depth; ++D)
      Row[D] = coefficient(Dim.Values.at(Statement), D);
    auto Leading = [](const std::vector<int64_t> &Of) {
      return find_if(Of, std::identity()) - Of.begin();
    };
    for (const std::vector<int64_t> &Earlier : Basis) {
      int64_t Pivot = Earlier[Leading(Earlier)], Own = Row[Leading(Earlier)];
      for (size_t D = 0; Own != 0 && D < Depth; ++D)
        Row[D] = Row[D] * Pivot - Earlier[D] * Own;
    }
    if (any_of(Row, std::identity()))
      Basis.push_back(std::move(Row));
  };
  std::ranges::for_each(Outer, Add);
  if (Extra)
    Add(*Extra);
  return Basis.size();
}

/// Whether isl can schedule \p Pairs in seconds. Its operations grow dearer
/// with the problem, so their budget alone would let it run for minutes.
static bool isTractable(const isl::union_map &Pairs) {
  constexpr unsigned MostPieces = 100, WithDivisions = 4;
  unsigned Pieces = 0;
  Pairs.foreach_map([&](const isl::map &Relation) {
    // Past four loops on each side, every further one about doubles the cost.
    const unsigned Loops =
        Relation.domain_tuple_dim() + Relation.range_tuple_dim();
    const unsigned Weight = 1U << (std::clamp(Loops, 8U, 16U) - 8);
    Relation.foreach_basic_map([&](const isl::basic_map &Piece) {
      const bool Divides = isl_basic_map_dim(Piece.get(), isl_dim_div) > 0;
      Pieces += Weight * (Divides ? WithDivisions : 1);
    });
  });
  return Pieces <= MostPieces;
}

/// Maps each statement to the first of its cluster: the neighbours between
/// which a scalar passes within one iteration. isl schedules a cluster as one.
static std::map<unsigned, unsigned>
findLeaders(const Region &Model, const std::vector<unsigned> &Statements,
            const Dependences &Open) {
  std::map<unsigned, unsigned> Leader;
  for (unsigned S : Statements)
    Leader[S] = S;
  for (const Dependence &Dep : Open) {
    const std::vector<unsigned> &Loops = Model.Statements[Dep.Source].Loops;
    const Array &Through = Model.Arrays[Dep.Array];
    if (!Through.isLocal() || Through.FreshDepth != Loops.size() ||
        Dep.Source >= Dep.Sink)
      continue;
    auto First = Leader.find(Dep.Source),
         End = std::next(Leader.find(Dep.Sink));
    if (std::all_of(First, End, [&](const auto &Entry) {
          return Model.Statements[Entry.first].Loops == Loops;
        }))
      for (auto Between = First; Between != End; ++Between)
        Between->second = std::min(Between->second, First->second);
  }
  for (auto &Entry : Leader)
    Entry.second = Leader.at(Entry.second);
  return Leader;
}

/// The first band of isl's schedule, if it has one and finds it in time. Its
/// cutting planes may go on for ever, with ever larger numbers, so it gets a
/// context and a small budget of its own.
static std::optional<isl::multi_union_pw_aff>
firstBand(const isl::union_set &Domain, const isl::union_map &Edges) {
  constexpr unsigned long Operations = 64'000;
  auto Text = [](const auto &Object) {
    return (std::ostringstream() << Object).str();
  };
  const std::string DomainText = Text(Domain), EdgesText = Text(Edges);
  std::string Rows;
  IslContext Own;
  isl_ctx *Context = isl::ctx(Own).get();
  isl_options_set_schedule_whole_component(Context, 1);
  isl_options_set_schedule_max_coefficient(Context, 4);
  isl_options_set_schedule_max_constant_term(Context, 16);
  // This option bounds the coefficients by the loops' sizes, which is what most
  // often makes the cutting planes diverge.
  isl_options_set_schedule_treat_coalescing(Context, 0);
  const isl::union_map Order(Own, EdgesText);
  const auto Problem =
      isl::schedule_constraints::on_domain(isl::union_set(Own, DomainText))
          .set_validity(Order)
          .set_proximity(Order);
  try {
    Rows = withinBudget(Own, Operations, [&] {
      isl::schedule_node Top = Problem.compute_schedule().root().child(0);
      return Top.isa<isl::schedule_node_band>()
                 ? Text(Top.as<isl::schedule_node_band>().partial_schedule())
                 : "";
    });
  } catch (const BudgetSpent &) {
    return std::nullopt;
  }
  if (Rows.empty())
    return std::nullopt;
  return isl::multi_union_pw_aff(Domain.ctx(), Rows);
}

/// The leading band of isl's schedule for the leaders, on all statements.
static std::vector<Dimension>
leadingBand(const Region &Model, const std::map<unsigned, unsigned> &Leader,
            const isl::union_map &Nearest) {
  isl::ctx Context = Nearest.ctx();
  isl::union_map Merge = isl::union_map::empty(Context);
  for (auto [S, Head] : Leader)
    Merge = Merge.unite(withRangeName(Model.Statements[S].Domain.identity(),
                                      Model.Statements[Head].Name));
  isl::union_set Domain = Merge.range().coalesce();
  isl::union_map Edges = Nearest.apply_domain(Merge)
                             .apply_range(Merge)
                             .subtract(Domain.identity())
                             .coalesce();

  const std::optional<isl::multi_union_pw_aff> Rows = firstBand(Domain, Edges);
  std::vector<Dimension> Band(Rows ? Rows->size() : 0);
  for (size_t Row = 0; Row < Band.size(); ++Row)
    for (auto [S, Head] : Leader) {
      isl::space Space = Model.Statements[Head].Domain.space();
      isl::pw_multi_aff Value =
          Rows->at(static_cast<int>(Row))
              .extract_pw_multi_aff(Space.add_unnamed_tuple(1));
      if (Value.n_piece() != 1)
        return {};
      Value.foreach_piece([&](const isl::set &, const isl::multi_aff &Piece) {
        Band[Row].Values[S] = isl::manage(isl_aff_set_tuple_id(
            Piece.at(0).release(), isl_dim_in,
            isl::id(Context, Model.Statements[S].Name).release()));
      });
    }
  return Band;
}

bool isIntegerAffine(const isl::aff &Function) {
  return !Function.involves_locals() &&
         isl::manage(isl_aff_get_denominator_val(Function.get())).is_one();
}

bool runsForward(const Dimension &Dim, const Dependences &Open) {
  return all_of(Open, [&](const Dependence &Dep) {
    return distances(Dep, Dim).is_disjoint(
        isl::set(Dep.Pairs.ctx(), "{ [d] : d < 0 }"));
  });
}

/// Whether there is memory enough for all expanded copies of \p Local at once.
/// There is if it is expanded along at most one loop inside the \p Outer ones,
/// or is written once and has no higher rank than one of the user's arrays.
static bool mayOutliveTile(const Region &Model, unsigned Local, size_t Outer,
                           const Dependences &Open) {
  const size_t Loops = Model.Arrays[Local].FreshDepth;
  return Loops <= Outer + 1 ||
         (any_of(Open,
                 [&](const Dependence &Dep) {
                   const Array &Other = Model.Arrays[Dep.Array];
                   return !Other.isLocal() && Other.rank() + Outer >= Loops;
                 }) &&
          none_of(Open, [&](const Dependence &Dep) {
            return Dep.Array == Local && Dep.Source == Dep.Sink;
          }));
}

/// Whether tiling along \p Dim could put the uses of one copy of a local in
/// different tiles, where it may not outlive a tile.
static bool splitsLiveRange(const Region &Model, const Dimension &Dim,
                            size_t Outer, const Dependences &Open) {
  return any_of(Open, [&](const Dependence &Dep) {
    return !mayOutliveTile(Model, Dep.Array, Outer, Open) &&
           !distances(Dep, Dim).is_subset(isl::set(Dep.Pairs.ctx(), "{ [0] }"));
  });
}

/// The loops at each depth that all \p Statements have, shared or not.
static std::vector<Dimension>
sourceRows(const Region &Model, const std::vector<unsigned> &Statements) {
  std::vector<Dimension> Rows;
  for (unsigned Level = 0;; ++Level) {
    Dimension Row;
    for (unsigned S : Statements) {
      if (Level == Model.Statements[S].Loops.size())
        return Rows;
      Row.Values[S] = coordinate(Model.Statements[S].Domain.space(), Level);
    }
    Rows.push_back(std::move(Row));
  }
}

/// Takes out of each row what skew the dependences do not ask for.
static void unskew(const Region &Model, std::vector<Dimension> &Band,
                   const Dependences &Open) {
  auto Terms = [&](const Dimension &Dim) {
    int64_t Count = 0;
    for (const auto &[S, Value] : Dim.Values)
      for (unsigned D = 0; D < Model.Statements[S].Loops.size(); ++D)
        Count += std::abs(coefficient(Value, D));
    return Count;
  };
  for (Dimension &Row : Band)
    for (const Dimension &Other : Band) {
      Dimension Simpler = Row;
      for (auto &[S, Value] : Simpler.Values)
        Value = Value.sub(Other.Values.at(S));
      if (&Row != &Other && Terms(Simpler) < Terms(Row) &&
          runsForward(Simpler, Open))
        Row = std::move(Simpler);
    }
}

/// Those of \p Rows that make a permutable band. All legality rests on this
/// test.
static std::vector<Dimension> legalRows(const Region &Model,
                                        const std::vector<unsigned> &Statements,
                                        const std::vector<Dimension> &Outer,
                                        const Dependences &Open,
                                        const std::vector<Dimension> &Rows) {
  std::vector<Dimension> Band, Fixed = Outer;
  for (const Dimension &Row : Rows) {
    bool Plain = all_of(Row.Values, [](const auto &Entry) {
      return isIntegerAffine(Entry.second);
    });
    if (Plain &&
        any_of(Statements,
               [&](unsigned S) {
                 return rankOf(Model, S, Fixed, &Row) > rankOf(Model, S, Fixed);
               }) &&
        runsForward(Row, Open) &&
        !splitsLiveRange(Model, Row, Outer.size(), Open)) {
      Band.push_back(Row);
      Fixed.push_back(Row);
    }
  }
  return Band;
}

std::vector<Dimension>
BandFinder::search(const std::vector<unsigned> &Statements,
                   const std::vector<Dimension> &Outer,
                   const Dependences &Open) {
  isl::ctx Context = Model.Statements.front().Domain.ctx();
  isl::union_map Within = isl::union_map::empty(Context);
  for (const Dependence &Dep : Open)
    Within = Within.unite(Dep.Pairs);
  if (!isTractable(Within))
    return {};
  if (!Nearest.contains(Statements))
    Nearest.emplace(Statements, nearestDependences(Model, Statements));
  std::vector<Dimension> Band =
      legalRows(Model, Statements, Outer, Open,
                leadingBand(Model, findLeaders(Model, Statements, Open),
                            Nearest.at(Statements).intersect(Within)));
  if (Band.size() < 2)
    Band = legalRows(Model, Statements, Outer, Open,
                     sourceRows(Model, Statements));
  unskew(Model, Band, Open);
  return Band;
}

std::vector<Dimension> BandFinder::find(const std::vector<unsigned> &Statements,
                                        const std::vector<Dimension> &Outer,
                                        const Dependences &Open) {
  std::ostringstream Fixed;
  for (const Dimension &Dim : Outer)
    for (unsigned S : Statements)
      Fixed << Dim.Values.at(S);
  for (const Dependence &Dep : Open)
    Fixed << ' ' << Dep.Array;
  const std::pair Question(Statements, Fixed.str());
  if (!Bands.contains(Question))
    Bands.emplace(Question, search(Statements, Outer, Open));
  return Bands.at(Question);
}

} // namespace accel
