// OpenACC's data clauses, and the directives that only call its runtime.
//
// Mapped data is kept coherent, so every device acts as one that shares the
// host's memory. The clauses say where data stays, and when it may be dropped.

#ifndef ACCEL_CLANG_PLUGIN_STANDARDS_OPENACCDATA_H
#define ACCEL_CLANG_PLUGIN_STANDARDS_OPENACCDATA_H

#include "directives/Data.h"

#include "clang/AST/StmtOpenACC.h"

namespace accel::standards {

using AccClauses = llvm::ArrayRef<const clang::OpenACCClause *>;

/// The first of these that is of one kind, or null.
template <typename Kind> Kind *findClause(AccClauses All) {
  const auto *Found = llvm::find_if(All, llvm::IsaPred<Kind>);
  return Found == All.end() ? nullptr
                            : const_cast<Kind *>(llvm::cast<Kind>(*Found));
}

/// The items of \p Clause, if it takes a list of variables.
llvm::ArrayRef<clang::Expr *> itemsOf(const clang::OpenACCClause &Clause);

/// The value of the `if` clause, as Clauses::If has it, or null.
clang::Expr *conditionOf(AccClauses All, clang::ASTContext &Context);

/// What the data clauses do in a directive of this kind. Throws Untranslatable.
DataDirective dataDirectiveOf(clang::OpenACCDirectiveKind Kind, AccClauses All,
                              clang::SourceLocation Where,
                              clang::ASTContext &Context);

/// Evaluates the operands of hints, such as `async`, for their side effects.
std::vector<clang::Stmt *> evaluateHints(AccClauses All,
                                         clang::ASTContext &Context);

/// The code for a directive that applies to no statement.
clang::Stmt *lowerStandalone(clang::CompilerInstance &Compiler,
                             clang::FunctionDecl &Parent,
                             clang::OpenACCConstructStmt &Directive);

} // namespace accel::standards

#endif
