// Small syntactic questions about Clang's types, expressions and statements.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_AST_ASTQUERIES_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_AST_ASTQUERIES_H

#include "accel/mapper/Region.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"

#include <optional>
#include <string>

namespace accel::extract {

Location locationOf(clang::SourceLocation Where,
                    const clang::ASTContext &Context);
std::string spelled(const clang::Expr *Node, const clang::ASTContext &Context);
std::string quoted(const clang::Expr *Node, const clang::ASTContext &Context);

/// The variable behind structured bindings is called `[a, b]`.
std::string nameOf(const clang::VarDecl *Variable);

/// An integer type of at most 64 bits.
bool isInteger(clang::QualType Type);
/// The standard library's wrapper of a pointer, as in std::vector::iterator.
bool isIterator(clang::QualType Type);
/// A pointer or an iterator, and what it points at.
bool isAddress(clang::QualType Type);
clang::QualType pointeeOf(clang::QualType Type);
/// What follows a container, or a pointer to one, to give the address of its
/// elements, such as `.data()`. Empty if \p Type has no such method.
std::string accessorFor(clang::QualType Type);
ScalarType scalarTypeOf(clang::QualType Type, const clang::ASTContext &Context);
/// The same, but it also knows halves, which cannot be accumulators.
ScalarType elementTypeOf(clang::QualType Type,
                         const clang::ASTContext &Context);
/// Whether \p Matches holds for \p Type, or for any element, field or base in
/// it.
bool holdsType(clang::QualType Type,
               llvm::function_ref<bool(clang::QualType)> Matches);
/// Whether a derived class may keep members in the tail padding of \p Type.
bool sharesPadding(clang::QualType Type, const clang::ASTContext &Context);
/// The expressions that are evaluated where \p Type is written, outermost
/// first: the lengths of its arrays, and the operand of a `typeof`.
llvm::SmallVector<clang::Expr *, 2> operandsOf(clang::QualType Type);
/// The types that \p Node itself spells out.
llvm::SmallVector<clang::QualType, 2> typesSpelledBy(clang::Stmt *Node);

/// \p Node without the parentheses and wrappers that do nothing.
clang::Expr *bare(clang::Expr *Node);
/// If \p Node does nothing but load an lvalue, that lvalue; otherwise null.
clang::Expr *loadedBy(clang::Expr *Node);
/// The variable that \p Node names, or null.
clang::VarDecl *variableOf(clang::Expr *Node);
/// The function or the constructor that \p Node calls by name, or null.
const clang::FunctionDecl *calleeOf(const clang::Stmt *Node);
/// The arguments of \p Call, or the elements of a list that is its only one.
llvm::ArrayRef<clang::Expr *> comparedBy(clang::CallExpr *Call);
/// Whether \p Node calls std::min or std::max with two numbers, or with a list
/// of them.
bool isMinOrMax(clang::Expr *Node);

/// An operator with its operands, whether it is built in or an iterator's.
struct Operation {
  std::optional<clang::UnaryOperatorKind> Unary;
  std::optional<clang::BinaryOperatorKind> Binary;
  clang::Expr *Left = nullptr;
  clang::Expr *Right = nullptr;

  static Operation of(clang::Expr *Node);
  bool isStep() const;
  bool isAssignment() const;
};

/// The first jump of each kind that leaves a statement.
struct Exits {
  const clang::Stmt *Break = nullptr;
  const clang::Stmt *Continue = nullptr;
  const clang::Stmt *Return = nullptr;

  static Exits of(const clang::Stmt *Node);
  const clang::Stmt *any() const {
    return Break ? Break : Continue ? Continue : Return;
  }
};

/// What \p Statement declares, with the references that its tuple-like bindings
/// stand for.
llvm::SmallVector<clang::Decl *> declaredBy(clang::DeclStmt *Statement);
bool isLoop(const clang::Stmt *Node);
/// The body of \p Definition, after a constructor's initialisers.
llvm::SmallVector<clang::Stmt *> partsOf(const clang::FunctionDecl &Definition);
/// \p Node without its attributes and its `goto` labels.
clang::Stmt *unmarked(clang::Stmt *Node);
/// The statements of a switch's body.
llvm::SmallVector<clang::Stmt *, 4> sequenceOf(clang::SwitchStmt *Switch);
/// A label of \p Switch that is inside one of those statements, or null.
const clang::SwitchCase *nestedLabelOf(clang::SwitchStmt *Switch);
/// Whether \p Matches holds for \p Node or any of its descendants.
bool holds(clang::Stmt *Node, llvm::function_ref<bool(clang::Stmt *)> Matches);
/// How deep the loops in \p Node nest, with those of the functions it calls.
unsigned loopDepthOf(const clang::Stmt *Node);
/// The children of \p Node, including the code that Stmt::children() leaves
/// out, such as default arguments and array lengths.
llvm::SmallVector<clang::Stmt *, 4> childrenOf(clang::Stmt *Node);

} // namespace accel::extract

#endif
