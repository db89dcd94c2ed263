// Rematerialization: recomputes a cheap scalar in the inner loop that uses it.
//
//   for (p) { t = a[i][p]; for (j) c[i][j] += t * b[p][j]; }
//     =>  for (p) for (j) { t = a[i][p]; c[i][j] += t * b[p][j]; }
//
// The first form ties j below p. The second is a perfect nest, and LLVM hoists
// the load again wherever it is invariant. It is legal if the definition writes
// only the scalar, which nothing else writes, and if nothing later in the same
// iteration of p writes what the definition reads. Of several readers, each
// one in a deeper loop gets a scalar of its own.

#include "analysis/Dependences.h"
#include "support/Isl.h"
#include "transform/Transforms.h"

#include <isl/map.h>

namespace accel {

/// What a definition may cost, to be repeated.
static constexpr int64_t MostCost = 6;

/// The most readers of a scalar that is recomputed.
static constexpr size_t MostReaders = 4;

/// A read, in deeper loops, of the scalar that \p Index defines, if nothing
/// that the definition reads can change on the way.
static std::optional<ReferenceId> deeperUse(const Region &Model,
                                            unsigned Index) {
  const Statement &Definition = Model.Statements[Index];
  const unsigned Depth = Definition.Loops.size();
  auto Written = find_if(Definition.References, &Reference::Writes);
  if (Definition.Cost > MostCost || Depth == 0 ||
      count_if(Definition.References, &Reference::Writes) != 1 ||
      Written->Reads || !Written->Must)
    return std::nullopt;
  const Array &Scalar = Model.Arrays[Written->Array];
  auto Uses = referencesOf(Model, allStatements(Model), Written->Array);
  if (!Scalar.isLocal() || Scalar.rank() != Depth ||
      Scalar.FreshDepth != Depth || Uses.size() > 1 + MostReaders ||
      any_of(Uses, [&](ReferenceId Id) {
        return lookUp(Model, Id).Writes ? Id.Statement != Index
                                        : Id.Statement <= Index;
      }))
    return std::nullopt;
  auto Deeper = find_if(Uses, [&](ReferenceId Id) {
    return Model.Statements[Id.Statement].Loops.size() > Depth;
  });
  if (Deeper == Uses.end())
    return std::nullopt;

  for (const Reference &Input : Definition.References)
    for (ReferenceId Id :
         referencesOf(Model, allStatements(Model), Input.Array)) {
      const Reference &Other = lookUp(Model, Id);
      if (Input.Reads && Other.Writes && Id.Statement > Index &&
          commonDepth(Definition, Model.Statements[Id.Statement]) >= Depth &&
          !agreeing(Input.Access.apply_range(Other.Access.reverse()), Depth)
               .is_empty())
        return std::nullopt;
    }
  return *Deeper;
}

/// Repeats statement \p Index just after itself, into a new scalar for \p Use.
static void duplicate(Region &Model, unsigned Index, ReferenceId Use) {
  Reference &Read = Model.Statements[Use.Statement].References[Use.Index];
  const std::string Prefix = "_again" + std::to_string(Model.Arrays.size());
  Array Scalar = Model.Arrays[Read.Array];
  Scalar.Name = Prefix + "_" + Scalar.Name;
  Statement Again = Model.Statements[Index];
  rename(Again, Prefix + "_" + Again.Name);
  for (Reference *Ref :
       {&Read, &*find_if(Again.References, &Reference::Writes)}) {
    Ref->Array = Model.Arrays.size();
    Ref->Access = withRangeName(Ref->Access, Scalar.Name);
  }
  Model.Arrays.push_back(std::move(Scalar));
  Model.Statements.insert(Model.Statements.begin() + Index + 1,
                          std::move(Again));
}

/// Repeats statement \p Index just before each instance of \p User.
static void sink(Region &Model, unsigned Index, unsigned User) {
  Statement Moved = Model.Statements[Index];
  Statement &Reader = Model.Statements[User];
  const unsigned Depth = Moved.Loops.size(), Deeper = Reader.Loops.size();
  isl::set Inner =
      Reader.Domain.identity()
          .set_domain_tuple(isl::id(Reader.Domain.ctx(), Moved.Name))
          .domain();
  // { S[i,p,j] -> S[i,p] }
  isl::multi_aff Outer =
      Inner.space()
          .add_named_tuple(isl::id(Inner.ctx(), Moved.Name), Depth)
          .zero_multi_aff();
  for (unsigned D = 0; D < Depth; ++D)
    Outer = Outer.set_at(static_cast<int>(D), coordinate(Inner.space(), D));

  Moved.Loops = Reader.Loops;
  Moved.Domain = Moved.Domain.preimage(Outer).intersect(Inner);
  for (isl::pw_aff &Operand : Moved.Operands)
    Operand = Operand.pullback(Outer);
  for (Reference &Ref : Moved.References)
    Ref.Access = Ref.Access.preimage_domain(Outer).intersect_domain(Inner);

  const unsigned Local = find_if(Moved.References, &Reference::Writes)->Array;
  Array &Scalar = Model.Arrays[Local];
  Scalar.FreshDepth = Deeper;
  Scalar.Strides.resize(Deeper);
  for (Statement *Stmt : {&Moved, &Reader})
    for (Reference &Ref : Stmt->References)
      if (Ref.Array == Local)
        Ref.Access = withRangeName(Ref.Access.domain().identity(), Scalar.Name);

  Model.Statements.insert(Model.Statements.begin() + User, std::move(Moved));
  Model.Statements.erase(Model.Statements.begin() + Index);
}

Region rematerializeScalars(Region Model) {
  for (unsigned S = Model.Statements.size(); S-- > 0;)
    while (std::optional<ReferenceId> Use = deeperUse(Model, S)) {
      const unsigned Scalar = lookUp(Model, *Use).Array;
      if (referencesOf(Model, allStatements(Model), Scalar).size() == 2) {
        sink(Model, S, Use->Statement);
        break;
      }
      duplicate(Model, S, *Use);
      sink(Model, S + 1, Use->Statement + 1);
    }
  return Model;
}

} // namespace accel
