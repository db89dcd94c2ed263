// Where the elements of an array are kept, and the calls that reach them.

#include "analysis/Storage.h"

#include "support/IslMemo.h"

#include <isl/aff.h>
#include <isl/map.h>
#include <isl/set.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <span>

namespace accel {

plan::Address Storage::address(const std::vector<Expr> &Element,
                               const Expr &Field) const {
  Expr Byte = Offset;
  for (size_t D = 0; D < Element.size(); ++D)
    Byte = Byte + (Element[D] - Origin[D]) * Strides[D];
  return {Buffer.Name, Byte + Field};
}

void Storage::makeDense(size_t Rank, Expr ItemBytes) {
  Buffer.Bytes = std::move(ItemBytes);
  for (size_t D = Rank; D-- > 0;) {
    Strides[D] = Sizes[D].is(1) ? 0 : Buffer.Bytes;
    Buffer.Bytes = Buffer.Bytes * Sizes[D];
  }
}

StorageMap userStorage(const Region &Model) {
  StorageMap Result;
  for (unsigned A = 0; A < Model.Arrays.size(); ++A) {
    const Array &Declared = Model.Arrays[A];
    if (!Declared.isLocal())
      Result[A] = {
          .Buffer = {.Name = Declared.Name, .Alignment = Declared.Alignment},
          .Origin = std::vector<Expr>(Declared.rank()),
          .Strides = Declared.Strides};
  }
  return Result;
}

/// Adds \p New to \p Known, unless one of them has the same constraints.
static void addDistinct(std::vector<isl::set> &Known, const isl::set &New) {
  if (!any_of(Known, [&](const isl::set &Old) {
        return isl_set_plain_is_equal(Old.get(), New.get()) == isl_bool_true;
      }))
    Known.push_back(New);
}

/// The footprints of \p References, one by one.
static std::vector<isl::set>
footprints(const Scope &Here, const std::vector<ReferenceId> &References) {
  std::vector<isl::set> Result;
  for (ReferenceId Id : References)
    addDistinct(Result, Here.footprint({Id}));
  return Result;
}

/// { [a<D>] : [a0, a1, ...] in one of Parts }. Code that is written out element
/// by element has many parts, which are slow to unite, but few projections.
static isl::set subscripts(const std::vector<isl::set> &Parts, unsigned D) {
  std::vector<isl::set> Sides;
  for (const isl::set &Part : Parts)
    addDistinct(Sides, projectOnto(Part, D));
  return std::accumulate(Sides.begin() + 1, Sides.end(), Sides.front(),
                         [](const isl::set &All, const isl::set &Side) {
                           return All.unite(Side).coalesce();
                         });
}

Storage storageFor(const Scope &Here,
                   const std::vector<ReferenceId> &References, std::string Name,
                   Memory Space) {
  const Region &Model = Here.region();
  const Array &Source = Model.Arrays[lookUp(Model, References.front()).Array];
  const std::vector<isl::set> Used = footprints(Here, References);
  Storage Result{.Buffer = {std::move(Name), Space, 0, Source.Alignment}};
  for (unsigned D = 0; D < Source.rank(); ++D) {
    if (std::optional<Window> Side = coveringWindow(
            subscripts(Used, D).intersect_params(Here.known()))) {
      Result.Origin.push_back(toExpr(Side->Origin));
      Result.Sizes.emplace_back(Side->Size);
      continue;
    }
    Scope Whole(Model);
    Range Side = coveringRange(subscripts(footprints(Whole, References), D),
                               Whole.known());
    Result.Origin.push_back(Side.Begin);
    Result.Sizes.push_back(max(Side.size(), 1));
  }

  // A view applies the source's strides to all but the added subscripts.
  bool Viewed = any_of(
      References, [&](ReferenceId Id) { return lookUp(Model, Id).IsView; });
  unsigned Dense = Viewed ? Source.FreshDepth : Source.rank();
  Result.Strides = Source.Strides;
  Expr Bytes = Source.ElementBytes;
  for (unsigned D = Dense; D < Source.rank(); ++D)
    Bytes = Bytes + (Result.Sizes[D] - 1) * Source.Strides[D];
  Result.makeDense(Dense, Bytes);
  return Result;
}

bool isPrivatizable(const Region &Model,
                    const std::vector<unsigned> &Statements, unsigned Array,
                    const Dimension &Dim) {
  // { A[..] -> [v] }: the values of Dim at which each element is touched.
  isl::map Owner;
  for (ReferenceId Id : referencesOf(Model, Statements, Array)) {
    isl::map Own = lookUp(Model, Id).Access.reverse().apply_range(
        Dim.Values.at(Id.Statement).as_map());
    // Most arrays that fail do so at once.
    if (Owner.is_null() && !Own.is_single_valued())
      return false;
    Owner = Owner.is_null() ? Own : Owner.unite(Own);
  }
  if (Owner.is_null())
    return true;
  // Usually one subscript equals Dim in every piece, which a hull still shows.
  const isl::map Hull =
      isl::manage(isl_map_plain_unshifted_simple_hull(Owner.copy()));
  return Hull.is_single_valued() || Owner.coalesce().is_single_valued();
}

std::vector<unsigned> unplacedLocals(const Region &Model, const Nest &Tree,
                                     const StorageMap &Placed) {
  std::set<unsigned> Found;
  for (ReferenceId Id : referencesOf(Model, Tree.Statements))
    if (!Placed.contains(lookUp(Model, Id).Array))
      Found.insert(lookUp(Model, Id).Array);
  return {Found.begin(), Found.end()};
}

std::vector<unsigned> localsSpanning(const Region &Model, const Nest &Tree,
                                     const StorageMap &Placed) {
  std::vector<unsigned> Result = unplacedLocals(Model, Tree, Placed);
  std::erase_if(Result, [&](unsigned Array) {
    auto Users = count_if(Tree.Children, [&](const Nest &Child) {
      return !referencesOf(Model, Child.Statements, Array).empty();
    });
    return Users == 1 && all_of(Tree.Band, [&](const Dimension &Dim) {
             return isPrivatizable(Model, Tree.Statements, Array, Dim);
           });
  });
  return Result;
}

static isl::pw_multi_aff asFunction(isl::map Access) {
  // If only the domain is in pieces, a hull has the same function, and is much
  // faster to simplify.
  if (Access.n_basic_map() > 2)
    if (isl::map Hull = Access.unshifted_simple_hull(); Hull.is_single_valued())
      Access = Hull;
  // Without the equalities of its domain, a subscript stays as it was written.
  isl::map General = Access.gist_domain(Access.domain());
  return (General.is_single_valued() ? General : Access).as_pw_multi_aff();
}

isl::pw_multi_aff subscriptFunction(const Reference &Ref) {
  return IslMemo::get(
      &IslMemo::Subscripts, [&] { return asFunction(Ref.Access); }, Ref.Access);
}

/// The first of \p Pieces, with the others that one affine function agrees
/// with. A domain with a hole, as under `if (dx || dy)`, cuts one function into
/// parts, in each of which some counter has become a constant.
static Piece joinAgreeing(const std::vector<Piece> &Pieces) {
  auto Graph = [](const Piece &Part) {
    return Part.Subscripts.as_map().intersect_domain(Part.Domain);
  };
  Piece Joined = Pieces.front();
  for (const Piece &Next : std::span(Pieces).subspan(1)) {
    // A function on a domain without equations has no other form.
    const isl::set Hull = Joined.Domain.affine_hull();
    const bool IsFixed = Hull.is_equal(Hull.space().universe_set());
    const isl::map Both =
        IsFixed ? Joined.Subscripts.as_map()
                : isl::map(Graph(Joined).unite(Graph(Next)).affine_hull());
    if (IsFixed ? !Graph(Next).is_subset(Both) : !Both.is_single_valued())
      continue;
    const isl::pw_multi_aff Function = Both.as_pw_multi_aff();
    Function.foreach_piece([&](const isl::set &, const isl::multi_aff &Only) {
      if (Function.n_piece() == 1 && !Only.involves_locals())
        Joined = {Joined.Domain.unite(Next.Domain).coalesce(), Only};
    });
  }
  return Joined;
}

Piece interiorPiece(const Reference &Ref) {
  // A clamped piece uses fewer coordinates, and a wrapped one more parameters.
  auto Merit = [](const isl::multi_aff &Subscripts) {
    std::pair<int, int> Result;
    for (int D = 0; D < static_cast<int>(Subscripts.size()); ++D) {
      isl::aff Subscript = Subscripts.at(D);
      auto Count = [&](isl_dim_type Type) {
        int Used = 0;
        for (int I = 0; I < isl_aff_dim(Subscript.get(), Type); ++I)
          Used += isl_aff_involves_dims(Subscript.get(), Type, I, 1) ==
                  isl_bool_true;
        return Used;
      };
      Result.first += Count(isl_dim_in);
      Result.second -= Count(isl_dim_param);
    }
    return Result;
  };
  std::vector<Piece> Pieces;
  subscriptFunction(Ref).foreach_piece(
      [&](const isl::set &Domain, const isl::multi_aff &Subscripts) {
        Pieces.push_back({Domain, Subscripts});
      });
  isl::space Space = Ref.Access.space();
  if (Pieces.size() <= 1)
    return {Space.domain().universe_set(),
            Pieces.empty() ? Space.zero_multi_aff() : Pieces[0].Subscripts};
  sortBy(Pieces, [&](const Piece &Part) {
    const auto [Coordinates, Parameters] = Merit(Part.Subscripts);
    return std::pair(-Coordinates, -Parameters);
  });
  const Piece Best = joinAgreeing(Pieces);
  return {Best.Domain.unite(Ref.Access.domain().complement()).coalesce(),
          Best.Subscripts};
}

std::vector<Expr> elementOf(const Region &Model, ReferenceId Id,
                            const std::vector<Expr> &Instance, bool Interior) {
  const Reference &Ref = lookUp(Model, Id);
  const Array &Source = Model.Arrays[Ref.Array];
  std::vector<Expr> Result(Source.rank());
  if (Ref.IsView || Result.empty()) {
    std::copy_n(Instance.begin(), Source.FreshDepth, Result.begin());
    return Result;
  }
  isl::pw_multi_aff Subscripts =
      Interior ? isl::pw_multi_aff(interiorPiece(Ref).Subscripts)
               : subscriptFunction(Ref);
  for (size_t D = 0; D < Result.size(); ++D)
    Result[D] = toExpr(Subscripts.at(static_cast<int>(D)).coalesce(), Instance);
  return Result;
}

int64_t alignmentOf(const Region &Model, const Reference &Ref) {
  return std::gcd(Model.Arrays[Ref.Array].Alignment, Ref.Offset);
}

plan::Node callStatement(const Region &Model, unsigned Index,
                         const std::vector<Expr> &Instance,
                         const AddressFinder &AddressOf, bool Atomic) {
  const Statement &Called = Model.Statements[Index];
  if (Called.Function == CopyFunction) {
    const Reference &To = Called.References.front();
    return plan::Copy{AddressOf({Index, 0}), AddressOf({Index, 1}), To.Bytes,
                      alignmentOf(Model, To), To.Type};
  }
  plan::Call Result{Called.Name,
                    Atomic ? Called.AtomicFunction.value() : Called.Function};
  for (const isl::pw_aff &Operand : Called.Operands)
    Result.Operands.push_back(toExpr(Operand, Instance));
  for (unsigned R = 0; R < Called.References.size(); ++R)
    Result.References.push_back(AddressOf({Index, R}));
  return Result;
}

Expr volume(const std::vector<Expr> &Sizes) {
  return std::accumulate(Sizes.begin(), Sizes.end(), Expr(1),
                         std::multiplies());
}

std::vector<Expr> delinearize(Expr Index, const std::vector<Expr> &Sizes) {
  std::vector<Expr> Result(Sizes.size());
  for (size_t D = Sizes.size(); D-- > 0;) {
    bool Outermost = volume({Sizes.begin(), Sizes.begin() + D}).is(1);
    Result[D] = Outermost && !Sizes[D].is(1) ? Index : Index % Sizes[D];
    Index = Index / Sizes[D];
  }
  return Result;
}

std::vector<Expr> elementAt(const Storage &Box, const Expr &Index) {
  std::vector<Expr> Result = delinearize(Index, Box.Sizes);
  for (size_t D = 0; D < Result.size(); ++D)
    Result[D] = Box.Origin[D] + Result[D];
  return Result;
}

bool isOneElement(const Storage &Box) {
  return all_of(Box.Sizes, [](const Expr &Size) { return Size.is(1); });
}

static std::string elementIndex(size_t Dimension) {
  return "_element" + std::to_string(Dimension);
}

plan::Block loopOverElements(const Storage &Box, plan::Block Body) {
  for (size_t D = Box.Sizes.size(); D-- > 0;)
    if (!Box.Sizes[D].is(1))
      Body = {plan::For{elementIndex(D), 0, Box.Sizes[D], 1,
                        plan::For::Hint::Plain, std::move(Body)}};
  return Body;
}

std::vector<Expr> elementIn(const Storage &Box) {
  std::vector<Expr> Element = Box.Origin;
  for (size_t D = 0; D < Element.size(); ++D)
    if (!Box.Sizes[D].is(1))
      Element[D] = Element[D] + variable(elementIndex(D));
  return Element;
}

std::vector<Expr> onlyElement(const isl::set &Footprint) {
  std::vector<Expr> Result;
  if (Footprint.tuple_dim() == 0)
    return Result;
  isl::pw_multi_aff Element = Footprint.as_pw_multi_aff().coalesce();
  for (int D = 0; D < static_cast<int>(Footprint.tuple_dim()); ++D)
    Result.push_back(toExpr(Element.at(D)));
  return Result;
}

} // namespace accel
