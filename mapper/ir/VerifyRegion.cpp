// Checks that the parts of a region fit together.

#include "accel/mapper/Errors.h"
#include "accel/mapper/Verify.h"

#include <fmt/core.h>
#include <isl/set.h>

#include <set>

namespace accel {

static void require(bool Holds, std::string_view Otherwise,
                    const auto &...Values) {
  if (!Holds)
    throw InternalError(fmt::format(fmt::runtime(Otherwise), Values...));
}

/// Whether \p Set is of the form { Name[x1, ..., xRank] }.
static bool hasTuple(const isl::space &Set, const std::string &Name,
                     size_t Rank) {
  const char *Own = isl_space_get_tuple_name(Set.get(), isl_dim_set);
  return Own && Own == Name &&
         size_t(isl_space_dim(Set.get(), isl_dim_set)) == Rank;
}

namespace {

class RegionVerifier {
public:
  explicit RegionVerifier(const Region &Model) : Model(Model) {}
  void run();

private:
  void declare(const std::string &Name) {
    require(Names.insert(Name).second, "{} is declared twice", Name);
  }
  void useParameter(const std::string &Name) const {
    require(Parameters.contains(Name), "there is no parameter '{}'", Name);
  }
  void useParameters(const Expr &Value) const;
  void useParameters(const isl::space &Space) const;
  void check(const Array &Declared);
  void check(const Statement &Stmt);
  void check(const Reference &Ref, const Statement &In) const;

  const Region &Model;
  std::set<std::string> Names, Parameters;
};

} // namespace

void RegionVerifier::useParameters(const Expr &Value) const {
  std::set<std::string> Used;
  Value.collectVariables(Used);
  for (const std::string &Name : Used)
    useParameter(Name);
}

void RegionVerifier::useParameters(const isl::space &Space) const {
  for (int I = 0; I < isl_space_dim(Space.get(), isl_dim_param); ++I)
    if (const char *Name =
            isl_space_get_dim_name(Space.get(), isl_dim_param, I))
      useParameter(Name);
}

void RegionVerifier::check(const Array &Declared) {
  declare(Declared.Name);
  require(Declared.Alignment > 0, "the alignment of {} must be positive",
          Declared.Name);
  if (!Declared.isLocal())
    useParameter(Declared.Base);
  for (const Expr &Stride : Declared.Strides)
    useParameters(Stride);
}

void RegionVerifier::check(const Reference &Ref, const Statement &In) const {
  require(Ref.Array < Model.Arrays.size(), "there is no array {}", Ref.Array);
  const Array &Of = Model.Arrays[Ref.Array];
  auto Require = [&](bool Holds, std::string_view Rule) {
    require(Holds, "the reference of {} to {} must {}", In.Name, Of.Name, Rule);
  };
  const isl::space Space = Ref.Access.space();
  useParameters(Space);
  Require(hasTuple(Space.domain(), In.Name, In.Loops.size()),
          "start from the statement's instances");
  Require(hasTuple(Space.range(), Of.Name, Of.rank()),
          "have one subscript for each stride");
  Require(Ref.Bytes <= Of.ElementBytes - Ref.Offset, "lie within an element");
  Require(Of.FreshDepth <= In.Loops.size(),
          "be inside the loops that make the array fresh");
  Require(!Ref.Reduction ||
              Ref.Reduction->Position.value_or(0) < In.References.size(),
          "have one of the statement's references as its position");
}

void RegionVerifier::check(const Statement &Stmt) {
  declare(Stmt.Name);
  useParameters(Stmt.Domain.space());
  require(hasTuple(Stmt.Domain.space(), Stmt.Name, Stmt.Loops.size()),
          "the domain of {} must have its name, and a dimension for each loop",
          Stmt.Name);
  for (unsigned Index : Stmt.Loops)
    require(Index < Model.Loops.size(), "there is no loop {}", Index);
  for (const isl::pw_aff &Operand : Stmt.Operands) {
    useParameters(Operand.space());
    require(hasTuple(Operand.space().domain(), Stmt.Name, Stmt.Loops.size()),
            "an operand of {} must be a function of its instances", Stmt.Name);
  }
  for (const Reference &Ref : Stmt.References)
    check(Ref, Stmt);
  if (const std::optional<Product> &Factors = Stmt.Factors)
    for (unsigned Index : {Factors->Sum, Factors->Left, Factors->Right})
      require(Index < Stmt.References.size(), "{} has no reference {}",
              Stmt.Name, Index);
}

void RegionVerifier::run() {
  for (const Parameter &Declared : Model.Parameters) {
    declare(Declared.Name);
    Parameters.insert(Declared.Name);
  }
  for (const Parameter &Declared : Model.Parameters) {
    if (Declared.Guard)
      useParameters(Declared.Guard->space());
    if (!Declared.LoadAddress.empty())
      useParameter(Declared.LoadAddress);
  }
  for (const Assumption &Assumed : Model.Assumptions) {
    useParameters(Assumed.Test);
    if (Assumed.Holds)
      useParameters(Assumed.Holds->space());
  }
  for (const Array &Declared : Model.Arrays)
    check(Declared);
  for (const Statement &Stmt : Model.Statements)
    check(Stmt);
  for (const FinalValue &Final : Model.FinalValues) {
    useParameter(Final.Address);
    useParameters(Final.Value.space());
  }
}

void verify(const Region &Model) { RegionVerifier(Model).run(); }

} // namespace accel
