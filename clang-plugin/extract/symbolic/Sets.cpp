// The isl operations of extraction that isl's C++ interface lacks.

#include "extract/symbolic/Sets.h"

#include "extract/Refusal.h"

#include "llvm/Support/ErrorHandling.h"

#include <isl/aff.h>
#include <isl/ast.h>
#include <isl/map.h>
#include <isl/set.h>

namespace accel::extract {

static isl::id identifier(isl::ctx Context, const std::string &Name) {
  return isl::manage(isl_id_alloc(Context.get(), Name.c_str(), nullptr));
}

isl::set everywhere(isl::ctx Context) {
  return isl::set::universe(isl::space::unit(Context).add_unnamed_tuple(0));
}

isl::pw_aff constantFunction(isl::ctx Context, int64_t Value) {
  return everywhere(Context).pw_aff_on_domain(isl::val(Context, Value));
}

isl::pw_aff symbolFunction(isl::ctx Context, const std::string &Name) {
  return isl::pw_aff::param_on_domain(everywhere(Context),
                                      identifier(Context, Name));
}

isl::set nonNegative(const isl::pw_aff &Function) {
  return isl::manage(isl_pw_aff_nonneg_set(Function.copy()));
}

isl::set negative(const isl::pw_aff &Function) {
  return isl::manage(isl_pw_aff_pos_set(Function.neg().release()));
}

unsigned pieceCount(const isl::pw_aff &Function) {
  return isl_pw_aff_n_piece(Function.get());
}

std::vector<std::string> parameterNames(const isl::space &Space) {
  std::vector<std::string> Names;
  for (int I = 0; I < isl_space_dim(Space.get(), isl_dim_param); ++I)
    Names.emplace_back(isl_space_get_dim_name(Space.get(), isl_dim_param, I));
  return Names;
}

static isl::set withoutUnused(isl::set Set) {
  return isl::manage(isl_set_drop_unused_params(Set.release()));
}

static isl::pw_aff withoutUnused(isl::pw_aff Function) {
  return isl::manage(isl_pw_aff_drop_unused_params(Function.release()));
}

std::vector<std::string> symbolsIn(const isl::set &Set) {
  return parameterNames(withoutUnused(Set).space());
}

std::vector<std::string> symbolsIn(const isl::pw_aff &Function) {
  return parameterNames(withoutUnused(Function).space());
}

isl::set eliminate(const isl::set &Set, const std::string &Name) {
  return Set.project_out_param(identifier(Set.ctx(), Name));
}

isl::set valuesOf(const isl::set &Set, const std::string &Name) {
  return eliminate(image(Set, {symbolFunction(Set.ctx(), Name)}), Name);
}

isl::set asSymbol(const isl::set &Values, const std::string &Name) {
  isl::ctx Context = Values.ctx();
  return whereAny(Values.intersect(
      image(everywhere(Context), {symbolFunction(Context, Name)})));
}

isl::set image(const isl::set &Where, llvm::ArrayRef<isl::pw_aff> Functions) {
  // Each product simplifies its operands, so Where comes last.
  isl_map *Map = isl_map_from_domain(Where.space().universe_set().release());
  for (const isl::pw_aff &Function : Functions)
    Map = isl_map_flat_range_product(Map, isl_map_from_pw_aff(Function.copy()));
  return isl::manage(
      isl_map_range(isl_map_intersect_domain(Map, Where.copy())));
}

isl::set whereAny(const isl::set &Tuples) {
  return isl::manage(isl_set_from_params(Tuples.params().release()));
}

isl::set coordinate(const isl::set &Tuples, unsigned Position) {
  isl_set *Set = isl_set_project_out(Tuples.copy(), isl_dim_set, Position + 1,
                                     Tuples.tuple_dim() - Position - 1);
  return isl::manage(isl_set_project_out(Set, isl_dim_set, 0, Position));
}

isl::set upwardsOf(const isl::set &Values, unsigned Distance) {
  return Values.apply(
      isl::map(Values.ctx(),
               "{ [v] -> [w] : w >= v + " + std::to_string(Distance) + " }"));
}

static isl::pw_aff fromParameters(isl_pw_aff *Function) {
  return isl::manage(isl_pw_aff_from_range(Function)).coalesce();
}

isl::pw_aff least(const isl::set &Values) {
  return fromParameters(isl_set_dim_min(Values.copy(), 0));
}

isl::pw_aff greatest(const isl::set &Values) {
  return fromParameters(isl_set_dim_max(Values.copy(), 0));
}

isl::set joined(const isl::set &Set) {
  isl::set Pieces = Set.coalesce();
  if (Pieces.n_basic_set() <= 2)
    return Pieces;
  isl::set Hull = Pieces.unshifted_simple_hull();
  return Hull.is_subset(Pieces) ? Hull : Pieces;
}

bool isBounded(const isl::set &Tuples) {
  return isl_set_is_bounded(Tuples.get()) == isl_bool_true;
}

isl::map lift(const isl::set &Set, llvm::ArrayRef<std::string> Dimensions,
              const std::string &Tuple) {
  isl_map *Map = isl_map_from_range(Set.copy());
  for (unsigned I = 0; Map && I < Dimensions.size(); ++I) {
    int At =
        isl_map_find_dim_by_name(Map, isl_dim_param, Dimensions[I].c_str());
    if (At >= 0)
      Map = isl_map_move_dims(Map, isl_dim_in, I, isl_dim_param, At, 1);
    else
      Map = isl_map_add_dims(Map, isl_dim_in, 1);
    Map = isl_map_set_dim_name(Map, isl_dim_in, I,
                               ("_i" + std::to_string(I)).c_str());
  }
  Map = isl_map_set_tuple_name(Map, isl_dim_in, Tuple.c_str());
  return isl::manage(isl_map_drop_unused_params(Map));
}

isl::pw_aff lift(const isl::pw_aff &Function,
                 llvm::ArrayRef<std::string> Dimensions,
                 const std::string &Tuple) {
  isl::multi_pw_aff Lifted = onParameters(Function);
  isl::id_list Names(Function.ctx(), Dimensions.size());
  for (const std::string &Name : Dimensions)
    Names = Names.add(identifier(Function.ctx(), Name));
  isl::space Space = isl::space::unit(Function.ctx())
                         .add_named_tuple(identifier(Function.ctx(), Tuple),
                                          Dimensions.size());
  return withoutUnused(
      Lifted.unbind_params_insert_domain(isl::multi_id(Space, Names)).at(0));
}

isl::set onParameters(const isl::set &Set) {
  return withoutUnused(Set.params().coalesce());
}

isl::pw_aff onParameters(const isl::pw_aff &Function) {
  return withoutUnused(
      isl::manage(isl_pw_aff_project_domain_on_params(Function.copy())));
}

static Expr convert(const isl::ast_expr &Node) {
  if (Node.isa<isl::ast_expr_int>()) {
    isl::val Number = Node.as<isl::ast_expr_int>().val();
    if (Number.abs().gt(std::numeric_limits<int64_t>::max()))
      throw Refusal{{}, "a subscript or a bound does not fit in 64 bits"};
    return Number.num_si();
  }
  if (Node.isa<isl::ast_expr_id>())
    return Expr::variable(Node.as<isl::ast_expr_id>().id().name());
  auto Operation = Node.as<isl::ast_expr_op>();
  auto Operand = [&](unsigned I) { return convert(Operation.arg(I)); };
  auto Fold = [&](Expr::Kind Kind) {
    Expr Result = Operand(0);
    for (unsigned I = 1; I < Operation.n_arg(); ++I)
      Result = Expr::make(Kind, {Result, Operand(I)});
    return Result;
  };
  switch (isl_ast_expr_op_get_type(Node.get())) {
  case isl_ast_expr_op_and:
  case isl_ast_expr_op_and_then:
    return Fold(Expr::Kind::And);
  case isl_ast_expr_op_or:
  case isl_ast_expr_op_or_else:
    return Fold(Expr::Kind::Or);
  case isl_ast_expr_op_max:
    return Fold(Expr::Kind::Max);
  case isl_ast_expr_op_min:
    return Fold(Expr::Kind::Min);
  case isl_ast_expr_op_minus:
    return 0 - Operand(0);
  case isl_ast_expr_op_add:
    return Fold(Expr::Kind::Add);
  case isl_ast_expr_op_sub:
    return Fold(Expr::Kind::Sub);
  case isl_ast_expr_op_mul:
    return Fold(Expr::Kind::Mul);
  case isl_ast_expr_op_div:
  case isl_ast_expr_op_fdiv_q:
  case isl_ast_expr_op_pdiv_q:
    return Fold(Expr::Kind::FloorDiv);
  case isl_ast_expr_op_pdiv_r:
  case isl_ast_expr_op_zdiv_r:
    return Fold(Expr::Kind::Rem);
  case isl_ast_expr_op_cond:
  case isl_ast_expr_op_select:
    return select(Operand(0), Operand(1), Operand(2));
  case isl_ast_expr_op_eq:
    return Fold(Expr::Kind::Equal);
  case isl_ast_expr_op_le:
    return Fold(Expr::Kind::LessEqual);
  case isl_ast_expr_op_lt:
    return Fold(Expr::Kind::Less);
  case isl_ast_expr_op_ge:
    return lessEqual(Operand(1), Operand(0));
  case isl_ast_expr_op_gt:
    return less(Operand(1), Operand(0));
  default:
    llvm_unreachable("not an operation of an affine expression");
  }
}

Expr toExpr(const isl::pw_aff &Function) {
  isl::pw_aff Plain = onParameters(Function);
  if (Plain.domain().is_empty())
    return 0;
  return convert(isl::ast_build::from_context(Plain.domain()).expr_from(Plain));
}

Expr toExpr(const isl::set &Set) {
  isl::set Plain = onParameters(Set);
  return convert(isl::ast_build::from_context(isl::set::universe(Plain.space()))
                     .expr_from(Plain));
}

} // namespace accel::extract
