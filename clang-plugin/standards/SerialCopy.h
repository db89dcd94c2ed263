// Copies the body of an OpenMP construct into the code around it.
//
// Clang compiles that body as a function of its own, so its names refer to
// captures and its variables belong to that function. The copy has neither, and
// shares no node that a later step might change.

#ifndef ACCEL_CLANG_PLUGIN_STANDARDS_SERIALCOPY_H
#define ACCEL_CLANG_PLUGIN_STANDARDS_SERIALCOPY_H

#include "clang/AST/StmtOpenMP.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace accel::standards {

class SerialCopier {
public:
  /// Returns the plain code that stands for a directive inside the body.
  using DirectiveCopier =
      std::function<clang::Stmt *(clang::OMPExecutableDirective &)>;

  /// \p Around is \p Parent, or the construct in it that the copy will be in.
  /// It is null for a copy that takes the place of its original.
  SerialCopier(clang::FunctionDecl &Parent, const clang::DeclContext *Around,
               DirectiveCopier CopyDirective)
      : Parent(Parent), Context(Parent.getASTContext()), Around(Around),
        CopyDirective(std::move(CopyDirective)) {}

  /// Throws Untranslatable.
  clang::Stmt *copy(clang::Stmt *Node);
  clang::Expr *copy(clang::Expr *Node) {
    return llvm::cast<clang::Expr>(copy(static_cast<clang::Stmt *>(Node)));
  }

private:
  clang::QualType withFixedLengths(clang::QualType Type, bool IsDeclared);
  clang::Stmt *copyName(clang::DeclRefExpr &Name);
  clang::Stmt *copyDeclarations(clang::DeclStmt &Statement);
  clang::Stmt *copyNode(clang::Stmt &Node);
  clang::Stmt *copyStatement(clang::Stmt &Node);
  clang::Stmt *copyCall(clang::Expr &Node);
  clang::Stmt *copyCast(clang::CastExpr &Cast);

  clang::FunctionDecl &Parent;
  clang::ASTContext &Context;
  const clang::DeclContext *Around;
  DirectiveCopier CopyDirective;
  llvm::DenseMap<const clang::ValueDecl *, clang::VarDecl *> Copies{0};
  /// The lengths, in declarations that were copied, that have become constants.
  llvm::SmallPtrSet<const clang::Expr *, 2> FixedLengths;
  /// The copy of the innermost `switch`.
  clang::SwitchStmt *Switch = nullptr;
};

} // namespace accel::standards

#endif
