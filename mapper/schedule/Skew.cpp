// Bands that the source's own loops do not give, from isl's scheduler.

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

static isl::set distances(const Dependence &Each, const Dimension &Dim) {
  return Each.Pairs.apply_domain(Dim.Values.at(Each.Source).as_map())
      .apply_range(Dim.Values.at(Each.Sink).as_map())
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
      return std::ranges::find_if(Of, std::identity()) - Of.begin();
    };
    for (const std::vector<int64_t> &Earlier : Basis) {
      int64_t Pivot = Earlier[Leading(Earlier)], Own = Row[Leading(Earlier)];
      for (size_t D = 0; Own != 0 && D < Depth; ++D)
        Row[D] = Row[D] * Pivot - Earlier[D] * Own;
    }
    if (std::ranges::any_of(Row, std::identity()))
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
  Pairs.foreach_map([&](const isl::map &Each) {
    // Past four loops on each side, every further one about doubles the cost.
    const unsigned Loops = Each.domain_tuple_dim() + Each.range_tuple_dim();
    const unsigned Weight = 1U << (std::clamp(Loops, 8U, 16U) - 8);
    Each.foreach_basic_map([&](const isl::basic_map &Piece) {
      const bool Divides = isl_basic_map_dim(Piece.get(), isl_dim_div) > 0;
      Pieces += Weight * (Divides ? WithDivisions : 1);
    });
  });
  return Pieces <= MostPieces;
}

/// For each statement, the first of the neighbours that it must stay with: a
/// scalar passes between them within one iteration of all their loops.
static std::map<unsigned, unsigned>
findLeaders(const Region &Model, const std::vector<unsigned> &Statements,
            const Dependences &Open) {
  std::map<unsigned, unsigned> Leader;
  for (unsigned S : Statements)
    Leader[S] = S;
  for (const Dependence &Each : Open) {
    const std::vector<unsigned> &Loops = Model.Statements[Each.Source].Loops;
    const Array &Through = Model.Arrays[Each.Array];
    if (!Through.isLocal() || Through.FreshDepth != Loops.size() ||
        Each.Source >= Each.Sink)
      continue;
    auto First = Leader.find(Each.Source),
         End = std::next(Leader.find(Each.Sink));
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
  // Bounds from the sizes of loops are what most often sets the cuts off.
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

/// Whether \p Function is an integer combination of counters and parameters.
static bool isPlain(const isl::aff &Function) {
  return !Function.involves_locals() &&
         isl::manage(isl_aff_get_denominator_val(Function.get())).is_one();
}

bool runsForward(const Dimension &Dim, const Dependences &Open) {
  return std::ranges::all_of(Open, [&](const Dependence &Each) {
    return distances(Each, Dim).is_disjoint(
        isl::set(Each.Pairs.ctx(), "{ [d] : d < 0 }"));
  });
}

/// Whether all copies of \p Local may be live at once: they are no more than a
/// row, or are set once and have no more dimensions than the user's arrays.
static bool mayOutliveTile(const Region &Model, unsigned Local, size_t Outer,
                           const Dependences &Open) {
  const size_t Loops = Model.Arrays[Local].FreshDepth;
  return Loops <= Outer + 1 ||
         (std::ranges::any_of(Open,
                              [&](const Dependence &Each) {
                                const Array &Other = Model.Arrays[Each.Array];
                                return !Other.isLocal() &&
                                       Other.rank() + Outer >= Loops;
                              }) &&
          std::ranges::none_of(Open, [&](const Dependence &Each) {
            return Each.Array == Local && Each.Source == Each.Sink;
          }));
}

/// Whether \p Dim parts the uses of a local that must stay within a tile.
static bool partsLocal(const Region &Model, const Dimension &Dim, size_t Outer,
                       const Dependences &Open) {
  return std::ranges::any_of(Open, [&](const Dependence &Each) {
    return !mayOutliveTile(Model, Each.Array, Outer, Open) &&
           !distances(Each, Dim).is_subset(
               isl::set(Each.Pairs.ctx(), "{ [0] }"));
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

/// Legality rests on this test against all dependences, whoever proposed \p
/// Rows.
static std::vector<Dimension> legalRows(const Region &Model,
                                        const std::vector<unsigned> &Statements,
                                        const std::vector<Dimension> &Outer,
                                        const Dependences &Open,
                                        const std::vector<Dimension> &Rows) {
  std::vector<Dimension> Band, Fixed = Outer;
  for (const Dimension &Row : Rows) {
    bool Plain = std::ranges::all_of(
        Row.Values, [](const auto &Entry) { return isPlain(Entry.second); });
    if (Plain &&
        std::ranges::any_of(Statements,
                            [&](unsigned S) {
                              return rankOf(Model, S, Fixed, &Row) >
                                     rankOf(Model, S, Fixed);
                            }) &&
        runsForward(Row, Open) && !partsLocal(Model, Row, Outer.size(), Open)) {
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
  for (const Dependence &Each : Open)
    Within = Within.unite(Each.Pairs);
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
  const std::pair Question(Statements, Fixed.str());
  if (!Bands.contains(Question))
    Bands.emplace(Question, search(Statements, Outer, Open));
  return Bands.at(Question);
}

} // namespace accel
