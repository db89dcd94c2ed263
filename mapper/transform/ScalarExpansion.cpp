// Scalar and array expansion: gives each iteration its own copy of a temporary.
//
//   for (i) { t = a[i]; b[i] = t * t; }
//     =>  for (i) { t[i] = a[i]; b[i] = t[i] * t[i]; }
//
// A def-use web is a set of references that values flow between. If all its
// values stay within one iteration of the d loops around it, it moves to a new
// local with those d counters as its first subscripts. That removes the web's
// anti and output dependences that those loops carry. Placement contracts it
// again. A user's array is expanded only if that makes a loop parallel.
//
// Each read still sees the write that it saw before, since both are in the web.
// A web that reads a value from before the region stays where it is, and a
// value that outlives the region is copied back by the instance that wrote it
// last.

#include "analysis/Dependences.h"
#include "analysis/Storage.h"
#include "transform/Transforms.h"

#include <isl/map.h>

#include <set>
#include <span>

namespace accel {

namespace {
struct Web {
  unsigned Array = 0;
  std::vector<ReferenceId> References;
  /// The loops that no value crosses.
  unsigned Depth = 0;
  bool HasLiveIn = false;
  /// The instances whose values may be read after the region.
  std::map<ReferenceId, isl::set> LastWrites;
};
} // namespace

/// { S[i,j] -> Name[i, e...] } from { S[i,j] -> A[e...] }, for Depth 1.
static isl::map withCounters(const isl::map &Access, unsigned Depth,
                             const std::string &Name) {
  isl::map Wider =
      isl::manage(isl_map_insert_dims(Access.copy(), isl_dim_out, 0, Depth));
  return withRangeName(agreeing(Wider, Depth), Name);
}

/// Whether \p References are to a local that is written only where it is
/// declared. It is then one web, with no need to follow its values.
static bool isDefinedOnce(const Region &Model,
                          const std::vector<ReferenceId> &References) {
  auto Writes = [&](ReferenceId Id) { return lookUp(Model, Id).Writes; };
  if (count_if(References, Writes) != 1 || !Writes(References[0]))
    return false;
  const Array &Of = Model.Arrays[lookUp(Model, References[0]).Array];
  return Of.isLocal() &&
         Of.FreshDepth ==
             Model.Statements[References[0].Statement].Loops.size();
}

static std::vector<Web> findWebs(const Region &Model, unsigned Array) {
  const auto References = referencesOf(Model, allStatements(Model), Array);
  if (isDefinedOnce(Model, References))
    return {{Array, References, Model.Arrays[Array].FreshDepth}};
  Flow Values = findFlow(Model, Array);
  std::map<ReferenceId, ReferenceId> Parent;
  auto Root = [&](ReferenceId Id) {
    while (Parent.contains(Id))
      Id = Parent.at(Id);
    return Id;
  };
  auto Join = [&](ReferenceId A, ReferenceId B) {
    if (Root(A) != Root(B))
      Parent.emplace(Root(A), Root(B));
  };
  for (const Flow::Edge &Link : Values.Edges)
    Join(Link.Read, Link.Write);
  // A statement may read through one reference what it wrote through another.
  for (size_t R = 1; R < References.size(); ++R)
    if (References[R].Statement == References[R - 1].Statement)
      Join(References[R], References[R - 1]);

  std::map<ReferenceId, Web> Webs;
  for (ReferenceId Id : References) {
    Web &Own = Webs[Root(Id)];
    Own.Array = Array;
    Own.References.push_back(Id);
    unsigned Common =
        commonDepth(Model.Statements[Id.Statement],
                    Model.Statements[Own.References.front().Statement]);
    Own.Depth =
        Own.References.size() == 1 ? Common : std::min(Own.Depth, Common);
    Own.HasLiveIn |= Values.LiveIn.contains(Id);
  }
  for (const Flow::Edge &Link : Values.Edges) {
    unsigned &Depth = Webs[Root(Link.Write)].Depth;
    while (Depth > 0 && !Link.Pairs.is_subset(agreeing(Link.Pairs, Depth)))
      --Depth;
  }
  std::vector<Web> Result;
  for (auto &Entry : Webs)
    Result.push_back(std::move(Entry.second));
  return Result;
}

/// Zeroes each subscript that the first \p Depth, the counters, determine. With
/// `t[j]` in a loop over j, an iteration then has one element, and not a row.
static void dropImpliedSubscripts(Region &Model,
                                  const std::vector<ReferenceId> &References,
                                  unsigned Depth) {
  isl::set Used;
  for (ReferenceId Id : References) {
    const Reference &Ref = lookUp(Model, Id);
    if (Ref.IsView || Ref.Access.range_tuple_dim() == Depth)
      return;
    Used = Used.is_null() ? Ref.Access.range()
                          : Used.unite(Ref.Access.range()).coalesce();
  }
  // { [i] -> [e...] }
  const isl::map Elements = isl::manage(isl_map_move_dims(
      isl_map_from_range(Used.copy()), isl_dim_in, 0, isl_dim_out, 0, Depth));
  const unsigned Rank = Elements.range_tuple_dim();
  for (unsigned D = 0; D < Rank; ++D) {
    const isl::aff Subscript = coordinate(Elements.range().space(), D);
    if (!Elements.apply_range(Subscript.as_map()).is_single_valued())
      continue;
    const isl::multi_aff Zeroed =
        Used.space().identity_multi_aff_on_domain().set_at(
            static_cast<int>(Depth + D), Used.space().zero_aff_on_domain());
    for (ReferenceId Id : References) {
      isl::map &Access =
          Model.Statements[Id.Statement].References[Id.Index].Access;
      Access = Access.apply_range(Zeroed.as_map());
    }
  }
}

/// Points \p References at \p Local, a new array or their own, with \p Depth
/// counters before the subscripts that their array had in the source.
static void expandInto(Region &Model,
                       const std::vector<ReferenceId> &References,
                       unsigned Local, unsigned Depth, unsigned Counters) {
  Array &To = Model.Arrays[Local];
  To.Strides.insert(To.Strides.begin(), Depth - Counters, Expr(0));
  To.FreshDepth = Depth;
  for (ReferenceId Id : References) {
    Reference &Ref = Model.Statements[Id.Statement].References[Id.Index];
    isl::map Bare = isl::manage(
        isl_map_project_out(Ref.Access.copy(), isl_dim_out, 0, Counters));
    Ref.Access = withCounters(Bare, Depth, To.Name);
    Ref.Array = Local;
  }
}

/// Whether some write to \p Array may replace a value that it has written.
static bool isOverwritten(const Region &Model, unsigned Array) {
  return any_of(
      referencesOf(Model, allStatements(Model), Array), [&](ReferenceId Id) {
        const Reference &Ref = lookUp(Model, Id);
        return Ref.Writes && !Ref.Reads &&
               (Model.Arrays[Array].rank() == 0 || !Ref.Access.is_injective());
      });
}

/// Whether a statement of \p Candidate writes another array. If none does, the
/// web is a result that is computed again and again, and not a temporary.
static bool feedsOthers(const Region &Model, const Web &Candidate) {
  return any_of(Candidate.References, [&](ReferenceId Id) {
    return any_of(Model.Statements[Id.Statement].References,
                  [&](const Reference &Ref) {
                    return Ref.Writes && Ref.Array != Candidate.Array;
                  });
  });
}

/// The webs of an array that may move to locals of their own.
static std::vector<Web> movableWebs(const Region &Model, unsigned Index) {
  const Array &Source = Model.Arrays[Index];
  if (!canFollowFlow(Model, Index))
    return {};
  std::vector<Web> Webs = findWebs(Model, Index);
  if (Source.isLocal())
    return Webs;
  std::erase_if(Webs, [&](const Web &Found) {
    return Found.HasLiveIn || (Source.LiveOut && Found.Depth == 0) ||
           (Source.rank() > 0 &&
            (Found.Depth == 0 || !feedsOthers(Model, Found)));
  });
  if (!Source.LiveOut || Webs.empty())
    return Webs;
  const std::map<ReferenceId, isl::set> Last = findLastWrites(Model, Index);
  for (Web &Found : Webs)
    for (ReferenceId Id : Found.References)
      if (Last.contains(Id))
        Found.LastWrites.emplace(Id, Last.at(Id));
  // Which value is the last must be known, to be copied out.
  std::erase_if(Webs, [&](const Web &Found) {
    return any_of(Found.LastWrites, [&](const auto &Write) {
      const Reference &Ref = lookUp(Model, Write.first);
      return !Ref.Must || Ref.IsView;
    });
  });
  return Webs;
}

/// Those of \p Webs, of the user's arrays, whose expansion makes a loop
/// parallel: every dependence that the loop carries is through one of the webs.
static std::vector<Web> profitableWebs(const Region &Model,
                                       std::vector<Web> Webs) {
  if (Webs.empty())
    return Webs;
  // By array and statement.
  std::map<std::pair<unsigned, unsigned>, unsigned> PrivateDepths;
  for (const Web &Found : Webs)
    for (ReferenceId Id : Found.References)
      PrivateDepths[{Found.Array, Id.Statement}] = Found.Depth;
  std::set<unsigned> SerialLoops;
  std::set<std::pair<unsigned, unsigned>> ScratchInLoop;
  for (const Dependence &Found : findDependences(Model)) {
    if (Found.Reorderable || Model.Arrays[Found.Array].rank() == 0)
      continue;
    const Statement &Source = Model.Statements[Found.Source];
    const unsigned Private =
        std::min(PrivateDepths[{Found.Array, Found.Source}],
                 PrivateDepths[{Found.Array, Found.Sink}]);
    for (unsigned Level : carryingLevels(Model, Found))
      if (Level < Private)
        ScratchInLoop.emplace(Found.Array, Source.Loops[Level]);
      else
        SerialLoops.insert(Source.Loops[Level]);
  }
  std::erase_if(Webs, [&](const Web &Found) {
    const Statement &First = Model.Statements[Found.References[0].Statement];
    return none_of(std::span(First.Loops).first(Found.Depth),
                   [&](unsigned Loop) {
                     return ScratchInLoop.contains({Found.Array, Loop}) &&
                            !SerialLoops.contains(Loop);
                   });
  });
  return Webs;
}

/// A statement that copies to \p Original, the user's array, what \p Write
/// stores in the instances \p Last.
static Statement copyOut(const Region &Model, ReferenceId Write,
                         const Reference &Original, const isl::set &Last) {
  const Statement &Writer = Model.Statements[Write.Statement];
  Statement Copy{.Name =
                     "_keep_" + Writer.Name + "_" + std::to_string(Write.Index),
                 .Where = Writer.Where,
                 .Function = CopyFunction,
                 .Loops = Writer.Loops,
                 .References = {Original, lookUp(Model, Write)}};
  for (Reference &Ref : Copy.References) {
    Ref.Access = withDomainName(Ref.Access.intersect_domain(Last), Copy.Name);
    Ref.Writes = &Ref == &Copy.References.front();
    Ref.Reads = !Ref.Writes;
    Ref.Reduction.reset();
  }
  Copy.Domain = Copy.References.front().Access.domain().coalesce();
  return Copy;
}

/// Moves each of \p Webs to a new local.
static void privatize(Region &Model, const std::vector<Web> &Webs) {
  std::multimap<unsigned, Statement, std::greater<>> Copies;
  for (const Web &Moved : Webs) {
    std::map<ReferenceId, Reference> Originals;
    for (const auto &[Id, Instances] : Moved.LastWrites)
      Originals.emplace(Id, lookUp(Model, Id));

    Array Local = Model.Arrays[Moved.Array];
    const unsigned Counters = Local.FreshDepth;
    Local.Name =
        "_own" + std::to_string(Model.Arrays.size()) + "_" + Local.Name;
    Local.Base.clear();
    Local.LiveOut = false;
    Model.Arrays.push_back(std::move(Local));
    expandInto(Model, Moved.References, Model.Arrays.size() - 1,
               std::max(Moved.Depth, Counters), Counters);
    if (Moved.Depth > Counters)
      dropImpliedSubscripts(Model, Moved.References, Moved.Depth);
    for (const auto &[Id, Original] : Originals)
      Copies.emplace(Id.Statement,
                     copyOut(Model, Id, Original, Moved.LastWrites.at(Id)));
  }
  for (auto &[After, Copy] : Copies)
    Model.Statements.insert(Model.Statements.begin() + After + 1,
                            std::move(Copy));
}

Region expandScalars(Region Model) {
  const unsigned Count = Model.Arrays.size();
  for (unsigned A = 0; A < Count; ++A)
    if (Model.Arrays[A].isLocal()) {
      expandInto(Model, referencesOf(Model, allStatements(Model), A), A,
                 Model.Arrays[A].FreshDepth, 0);
      privatize(Model, movableWebs(Model, A));
    }
  auto IsCandidate = [&](unsigned A, bool Scalars) {
    return !Model.Arrays[A].isLocal() &&
           (Model.Arrays[A].rank() == 0) == Scalars && isOverwritten(Model, A);
  };
  // Scalars go first, since their dependences would hide what an array gains.
  for (unsigned A = 0; A < Count; ++A)
    if (IsCandidate(A, /*Scalars=*/true))
      privatize(Model, movableWebs(Model, A));
  std::vector<Web> Webs;
  for (unsigned A = 0; A < Count; ++A)
    if (IsCandidate(A, /*Scalars=*/false) && mayBeScratch(Model, A))
      append(Webs, movableWebs(Model, A));
  privatize(Model, profitableWebs(Model, std::move(Webs)));
  return Model;
}

} // namespace accel
