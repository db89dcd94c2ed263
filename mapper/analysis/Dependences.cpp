// Dependence analysis: which instances must keep their order, and where values
// flow.
//
//   for (i) a[i + 1] = a[i];   has   { S[i] -> S[i + 1] }
//
// The dependences are memory-based: any two accesses to one byte, of which one
// writes. A pair is left out only if other dependences imply its order, or if
// the user has declared the loop between the two `independent`. Value-based
// flow, from isl, serves scalar expansion and the transfers.

#include "analysis/Dependences.h"

#include "support/Isl.h"

#include <isl/map.h>

#include <algorithm>
#include <ranges>
#include <sstream>
#include <tuple>

namespace accel {

unsigned commonDepth(const Statement &A, const Statement &B) {
  return std::ranges::mismatch(A.Loops, B.Loops).in1 - A.Loops.begin();
}

/// Those of \p Pairs in which the first instance runs before the second. With
/// \p TrustUser, it leaves out the pairs that an `independent` loop carries.
static isl::map ordered(const Region &Model, const isl::map &Pairs,
                        unsigned Source, unsigned Sink, bool TrustUser) {
  const Statement &First = Model.Statements[Source];
  unsigned Depth = commonDepth(First, Model.Statements[Sink]);
  isl::map Result =
      Source < Sink ? agreeing(Pairs, Depth) : isl::map::empty(Pairs.space());
  for (int Level = 0; Level < static_cast<int>(Depth); ++Level)
    if (!TrustUser || !Model.Loops[First.Loops[Level]].Independent)
      Result = Result.unite(
          isl::manage(isl_map_order_lt(agreeing(Pairs, Level).release(),
                                       isl_dim_in, Level, isl_dim_out, Level)));
  return Result;
}

/// The update that \p Id is part of, also if it records a position.
static const Update *updateOf(const Region &Model, ReferenceId Id) {
  const auto &All = Model.Statements[Id.Statement].References;
  for (unsigned R = 0; R < All.size(); ++R)
    if (const std::optional<Update> &Made = All[R].Reduction)
      if (R == Id.Index || Made->Position == Id.Index)
        return &*Made;
  return nullptr;
}

bool mayOverlap(const Reference &A, const Reference &B) {
  if (A.Array != B.Array || A.Offset >= B.Offset + B.Bytes ||
      B.Offset >= A.Offset + A.Bytes)
    return false;
  auto Fixed = [](const Reference &Ref, unsigned D) {
    return isl::manage(
        isl_map_plain_get_val_if_fixed(Ref.Access.get(), isl_dim_out, D));
  };
  // The last subscripts are the likeliest to be constants.
  for (unsigned D = A.Access.range_tuple_dim(); D-- > 0;)
    if (isl::val First = Fixed(A, D); First.is_int())
      if (isl::val Second = Fixed(B, D); Second.is_int() && First.ne(Second))
        return false;
  return true;
}

/// { [i] -> A[..] }: what \p Access touches in each iteration of \p Depth
/// loops.
static isl::map perIteration(const isl::map &Access, unsigned Depth) {
  return isl::manage(isl_map_project_out(
      isl_map_reset_tuple_id(Access.copy(), isl_dim_in), isl_dim_in, Depth,
      Access.domain_tuple_dim() - Depth));
}

namespace {
/// The references to one array, and which pairs of them need no dependence.
/// In `x = 1; x = 2; y = x;` the first write precedes the read by transitivity,
/// through the second, which is called a relay. Without that pruning, a long
/// body would have a dependence between every two statements.
class Conflicts {
public:
  Conflicts(const Region &Model, unsigned Array);

  /// Whether the two may touch the same element, and no write between them
  /// already keeps them in order.
  bool matters(size_t From, size_t To) const;

  std::vector<ReferenceId> References;

private:
  bool conflict(size_t A, size_t B) const;
  std::optional<unsigned> findRelay(size_t Index, int Direction) const;
  unsigned depth(unsigned A, unsigned B) const {
    return commonDepth(Model.Statements[A], Model.Statements[B]);
  }

  const Region &Model;
  isl::set Written;
  /// For each reference, the nearest statement on either side that writes all
  /// that it touches, in the same iteration of the loops around both.
  std::vector<std::optional<unsigned>> Before, After;
};
} // namespace

Conflicts::Conflicts(const Region &Model, unsigned Array)
    : References(referencesOf(Model, allStatements(Model), Array)),
      Model(Model), Before(References.size()), After(References.size()) {
  // Among a few references, the search would cost more than it saves.
  constexpr size_t Few = 8;
  if (References.size() <= Few)
    return;
  for (ReferenceId Id : References)
    if (const Reference &Ref = lookUp(Model, Id); Ref.Writes)
      Written = Written.is_null()
                    ? Ref.Access.range()
                    : Written.unite(Ref.Access.range()).coalesce();
  for (size_t R = 0; R < References.size(); ++R) {
    Before[R] = findRelay(R, -1);
    After[R] = findRelay(R, 1);
  }
}

bool Conflicts::conflict(size_t A, size_t B) const {
  const Reference &First = lookUp(Model, References[A]);
  const Reference &Second = lookUp(Model, References[B]);
  return (First.Writes || Second.Writes) &&
         depth(References[A].Statement, References[B].Statement) > 0 &&
         mayOverlap(First, Second);
}

std::optional<unsigned> Conflicts::findRelay(size_t Index,
                                             int Direction) const {
  const ReferenceId Own = References[Index];
  for (size_t R = Index; R < References.size(); R += Direction) {
    const ReferenceId Other = References[R];
    const Reference &Ref = lookUp(Model, Own), &Write = lookUp(Model, Other);
    if (Other.Statement == Own.Statement || !Write.Writes ||
        !conflict(Index, R))
      continue;
    const Update *Made = updateOf(Model, Other);
    const unsigned Depth = depth(Own.Statement, Other.Statement);
    if ((Made && Made->Reorderable) || Write.Offset > Ref.Offset ||
        Write.Offset + Write.Bytes < Ref.Offset + Ref.Bytes ||
        !perIteration(Ref.Access.intersect_range(Written), Depth)
             .is_subset(perIteration(Write.Access, Depth)))
      break;
    return Other.Statement;
  }
  return std::nullopt;
}

bool Conflicts::matters(size_t From, size_t To) const {
  const unsigned Source = References[From].Statement;
  const unsigned Sink = References[To].Statement;
  // Within one iteration, a relay must lie between the two in the source; from
  // one iteration to the next, any will do. It must share just as many loops
  // with the other end as the two do with each other.
  auto Relays = [&](std::optional<unsigned> Relay, unsigned OtherEnd) {
    return Relay && (Sink <= Source || (Source < *Relay && *Relay < Sink)) &&
           depth(*Relay, OtherEnd) == depth(Source, Sink);
  };
  return !Relays(After[From], Sink) && !Relays(Before[To], Source) &&
         conflict(From, To);
}

Dependences findDependences(const Region &Model) {
  // Merged by source, sink, array and kind.
  std::map<std::tuple<unsigned, unsigned, unsigned, bool, bool>, isl::map> All;
  auto Add = [&](ReferenceId From, ReferenceId To, const isl::map &Pairs,
                 bool Reorderable, bool NeedsClause) {
    if (Pairs.is_empty())
      return;
    isl::map &Merged =
        All[{From.Statement, To.Statement, lookUp(Model, From).Array,
             Reorderable, NeedsClause}];
    Merged = (Merged.is_null() ? Pairs : Merged.unite(Pairs)).coalesce();
  };
  auto Examine = [&](ReferenceId From, ReferenceId To) {
    const Reference &A = lookUp(Model, From), &B = lookUp(Model, To);
    isl::map Meeting = A.Access.apply_range(B.Access.reverse());
    if (Meeting.is_empty())
      return;
    const Update *First = updateOf(Model, From), *Second = updateOf(Model, To);
    bool Updates = First && Second && First->Op == Second->Op &&
                   A.Type == B.Type && A.Offset == B.Offset &&
                   (From == To || (!First->Position && !Second->Position));
    const Array &Through = Model.Arrays[A.Array];
    bool TrustUser = !Updates && !Through.isLocal() && Through.rank() > 0;
    isl::map Pairs =
        ordered(Model, Meeting, From.Statement, To.Statement, TrustUser);
    if (!Updates || !First->Reorderable || !Second->Reorderable) {
      if (Updates && !Through.isLocal() && Through.rank() > 0)
        Pairs = ordered(Model, Pairs, From.Statement, To.Statement, true);
      return Add(From, To, Pairs, false, Updates);
    }
    unsigned Depth = std::max(First->Depth, Second->Depth);
    if (Depth > commonDepth(Model.Statements[From.Statement],
                            Model.Statements[To.Statement]))
      return Add(From, To, Pairs, false, false);
    isl::map Free = agreeing(Pairs, Depth);
    Add(From, To, Free, true, false);
    Add(From, To, Pairs.subtract(Free), false, false);
  };
  for (unsigned A = 0; A < Model.Arrays.size(); ++A) {
    const Conflicts Found(Model, A);
    for (size_t From = 0; From < Found.References.size(); ++From)
      for (size_t To = 0; To < Found.References.size(); ++To)
        if (Found.matters(From, To))
          Examine(Found.References[From], Found.References[To]);
  }

  Dependences Result;
  for (const auto &[Key, Pairs] : All) {
    auto [Source, Sink, Array, Reorderable, NeedsClause] = Key;
    Result.push_back({Source, Sink, Array, Pairs, Reorderable, NeedsClause});
  }
  return Result;
}

bool mayBeWrittenEarlier(const Region &Model, ReferenceId Read,
                         unsigned Depth) {
  const Reference &Loaded = lookUp(Model, Read);
  return any_of(
      referencesOf(Model, allStatements(Model), Loaded.Array),
      [&](ReferenceId Write) {
        const Reference &Stored = lookUp(Model, Write);
        const unsigned Common = commonDepth(Model.Statements[Write.Statement],
                                            Model.Statements[Read.Statement]);
        if (!Stored.Writes || Common <= Depth || !mayOverlap(Stored, Loaded))
          return false;
        const isl::map Meeting =
            agreeing(Stored.Access.apply_range(Loaded.Access.reverse()), Depth);
        return !ordered(Model, Meeting, Write.Statement, Read.Statement, false)
                    .is_empty() ||
               (Write.Statement == Read.Statement &&
                !agreeing(Meeting, Common).is_empty());
      });
}

std::vector<unsigned> carryingLevels(const Region &Model,
                                     const Dependence &Found) {
  const unsigned Depth =
      commonDepth(Model.Statements[Found.Source], Model.Statements[Found.Sink]);
  std::vector<unsigned> Levels;
  for (unsigned Level = 0; Level < Depth; ++Level)
    if (!agreeing(Found.Pairs, Level)
             .is_subset(agreeing(Found.Pairs, Level + 1)))
      Levels.push_back(Level);
  return Levels;
}

/// { S[i,j] -> [b0, i, b1, j, b2, 0, ...] }: the order of execution.
static isl::map executionTime(const Region &Model, unsigned Index) {
  size_t Deepest = 0;
  for (const Statement &Stmt : Model.Statements)
    Deepest = std::max(Deepest, Stmt.Loops.size());
  const Statement &Timed = Model.Statements[Index];
  isl::space Space = Timed.Domain.space();
  isl::multi_aff Time =
      Space.add_unnamed_tuple(2 * Deepest + 1).zero_multi_aff();
  for (unsigned Level = 0; Level <= Timed.Loops.size(); ++Level) {
    // A loop stands where its first statement does.
    unsigned First = 0;
    while (First < Index &&
           commonDepth(Model.Statements[First], Timed) <= Level)
      ++First;
    int Position = static_cast<int>(2 * Level);
    Time = Time.set_at(Position, Time.at(Position).add_constant(First));
    if (Level < Timed.Loops.size())
      Time = Time.set_at(Position + 1, coordinate(Space, Level));
  }
  return Time.as_map();
}

/// A reference's Access with a last subscript that counts the element's
/// fields, if the array is accessed field by field.
static isl::map fieldAccess(const Region &Model, const Reference &Ref) {
  std::vector<int64_t> Starts{0};
  for (const Statement &Stmt : Model.Statements)
    for (const Reference &Other : Stmt.References)
      if (Other.Array == Ref.Array)
        for (int64_t Edge : {Other.Offset, Other.Offset + Other.Bytes})
          if (Edge < Model.Arrays[Ref.Array].ElementBytes && !has(Starts, Edge))
            Starts.push_back(Edge);
  if (Starts.size() == 1)
    return Ref.Access;
  auto Before = [&](int64_t Byte) {
    return static_cast<int>(
        count_if(Starts, [&](int64_t At) { return At < Byte; }));
  };
  unsigned Last = Ref.Access.range_tuple_dim();
  isl_map *Fields = isl_map_add_dims(Ref.Access.copy(), isl_dim_out, 1);
  Fields =
      isl_map_lower_bound_si(Fields, isl_dim_out, Last, Before(Ref.Offset));
  Fields = isl_map_upper_bound_si(Fields, isl_dim_out, Last,
                                  Before(Ref.Offset + Ref.Bytes) - 1);
  return withRangeName(isl::manage(Fields), Model.Arrays[Ref.Array].Name);
}

namespace {
/// References as isl's flow analysis takes them.
struct Accesses {
  isl::union_map Reads, MayWrites, MustWrites, Times;
  std::map<std::string, ReferenceId> Named;

  /// With \p Apart, each reference counts as a statement of its own.
  Accesses(const Region &Model, const std::vector<ReferenceId> &References,
           bool Apart)
      : Reads(isl::union_map::empty(Model.Statements.front().Domain.ctx())),
        MayWrites(Reads), MustWrites(Reads), Times(Reads) {
    for (ReferenceId Id : References) {
      const Reference &Ref = lookUp(Model, Id);
      std::string Name = Model.Statements[Id.Statement].Name;
      if (Apart)
        Name = "_" + Name + "_" + std::to_string(Id.Index);
      Named[Name] = Id;
      isl::map Access = withDomainName(fieldAccess(Model, Ref), Name);
      Times =
          Times.unite(withDomainName(executionTime(Model, Id.Statement), Name));
      if (Ref.Reads)
        Reads = Reads.unite(Access);
      if (Ref.Writes) {
        isl::union_map &Writes = Ref.Must ? MustWrites : MayWrites;
        Writes = Writes.unite(Access);
      }
    }
  }

  isl::union_access_info into(const isl::union_map &Sinks) const {
    return isl::union_access_info(Sinks)
        .set_must_source(MustWrites)
        .set_may_source(MayWrites)
        .set_schedule_map(Times);
  }
};
} // namespace

isl::union_map nearestDependences(const Region &Model,
                                  const std::vector<unsigned> &Statements) {
  Accesses All(Model, referencesOf(Model, Statements), false);
  isl::union_map Writes = All.MustWrites.unite(All.MayWrites);
  return All.into(All.Reads)
      .compute_flow()
      .may_dependence()
      .unite(All.into(Writes)
                 .set_may_source(All.MayWrites.unite(All.Reads))
                 .compute_flow()
                 .may_dependence())
      .coalesce();
}

/// Divides the references to \p Array so that no two groups meet. Code that is
/// written out element by element has many references, but small groups.
static std::vector<std::vector<ReferenceId>> meetingGroups(const Region &Model,
                                                           unsigned Array) {
  std::vector<std::vector<ReferenceId>> Groups;
  for (ReferenceId Id : referencesOf(Model, allStatements(Model), Array)) {
    std::vector<ReferenceId> Joined = {Id};
    std::erase_if(Groups, [&](const std::vector<ReferenceId> &Group) {
      const bool Meets = any_of(Group, [&](ReferenceId Other) {
        return mayOverlap(lookUp(Model, Id), lookUp(Model, Other));
      });
      if (Meets)
        Joined.insert(Joined.end(), Group.begin(), Group.end());
      return Meets;
    });
    std::ranges::sort(Joined);
    Groups.push_back(std::move(Joined));
  }
  return Groups;
}

bool canFollowFlow(const Region &Model, unsigned Array) {
  const size_t Most = Model.Arrays[Array].rank() == 0 ? 256 : 64;
  return all_of(meetingGroups(Model, Array),
                [&](const auto &Group) { return Group.size() <= Most; });
}

bool mayBeScratch(const Region &Model, unsigned Array) {
  const auto References = referencesOf(Model, allStatements(Model), Array);
  auto IsRead = [&](ReferenceId Id) { return lookUp(Model, Id).Reads; };
  auto IsCovered = [&](ReferenceId Read) {
    const Statement &Reader = Model.Statements[Read.Statement];
    const Reference &Loaded = lookUp(Model, Read);
    if (Reader.Loops.empty())
      return false;
    isl::map Left = perIteration(Loaded.Access, 1);
    for (ReferenceId Write : References)
      if (const Reference &Stored = lookUp(Model, Write);
          Stored.Writes && Stored.Must && !Stored.Reads &&
          commonDepth(Reader, Model.Statements[Write.Statement]) > 0 &&
          mayOverlap(Loaded, Stored))
        Left = Left.subtract(perIteration(Stored.Access, 1)).coalesce();
    return Left.is_empty();
  };
  // An array with no reading reference may still be scratch: a statement that
  // reads only what it has just written is not marked as reading.
  auto Reads = References | std::views::filter(IsRead);
  return Reads.empty() || any_of(Reads, IsCovered);
}

static void addFlow(const Region &Model,
                    const std::vector<ReferenceId> &References, Flow &Result) {
  Accesses All(Model, References, true);
  isl::union_flow Found = All.into(All.Reads).compute_flow();
  auto NameOf = [&](ReferenceId Id) {
    return Model.Statements[Id.Statement].Name;
  };
  Found.may_dependence().foreach_map([&](const isl::map &Pairs) {
    ReferenceId Write = All.Named.at(Pairs.domain_tuple_id().name());
    ReferenceId Read = All.Named.at(Pairs.range_tuple_id().name());
    if (!Pairs.is_empty())
      Result.Edges.push_back(
          {Write, Read,
           withRangeName(withDomainName(Pairs, NameOf(Write)), NameOf(Read))});
  });
  Found.may_no_source().foreach_map([&](const isl::map &Access) {
    ReferenceId Read = All.Named.at(Access.domain_tuple_id().name());
    if (!Access.is_empty())
      Result.LiveIn[Read] =
          withDomainName(Access, NameOf(Read)).domain().coalesce();
  });
}

Flow findFlow(const Region &Model, unsigned Array) {
  Flow Result;
  for (const std::vector<ReferenceId> &Group : meetingGroups(Model, Array))
    addFlow(Model, Group, Result);
  // isl's order depends on heap addresses, and a plan must not.
  std::ranges::sort(Result.Edges, {}, [](const Flow::Edge &Link) {
    return std::pair(Link.Write, Link.Read);
  });
  return Result;
}

std::map<ReferenceId, isl::set> findLastWrites(const Region &Model,
                                               unsigned Array) {
  auto References = referencesOf(Model, allStatements(Model), Array);
  std::erase_if(References,
                [&](ReferenceId Id) { return !lookUp(Model, Id).Writes; });
  std::map<ReferenceId, isl::set> Result;
  for (ReferenceId Write : References) {
    isl::map Survivors = fieldAccess(Model, lookUp(Model, Write));
    for (ReferenceId Later : References) {
      if (!lookUp(Model, Later).Must ||
          !mayOverlap(lookUp(Model, Write), lookUp(Model, Later)))
        continue;
      isl::map Killer = fieldAccess(Model, lookUp(Model, Later));
      isl::map Any = Survivors.space()
                         .domain()
                         .universe_set()
                         .product(Killer.space().domain().universe_set())
                         .unwrap();
      Survivors = Survivors.subtract(
          ordered(Model, Any, Write.Statement, Later.Statement, false)
              .apply_range(Killer)
              .intersect(Survivors)
              .coalesce());
    }
    if (!Survivors.is_empty())
      Result[Write] = Survivors.domain().coalesce();
  }
  return Result;
}

std::string printDependences(const Region &Model, const Dependences &All) {
  std::ostringstream Out;
  for (const Dependence &Found : All)
    Out << Model.Arrays[Found.Array].Name
        << (Found.Reorderable ? ", reorderable: " : ": ") << Found.Pairs
        << '\n';
  return Out.str();
}

} // namespace accel
