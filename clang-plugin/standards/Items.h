// The items of the standards' clauses, and what a loop does with them.

#ifndef ACCEL_CLANG_PLUGIN_STANDARDS_ITEMS_H
#define ACCEL_CLANG_PLUGIN_STANDARDS_ITEMS_H

#include "directives/Directive.h"

#include "clang/AST/ASTContext.h"
#include "llvm/ADT/SetVector.h"

namespace accel::standards {

using Variables = llvm::SmallSetVector<clang::VarDecl *, 8>;

/// Reads an item such as `x`, `s.a[:n]` or `b[i][0:m]`. Throws Untranslatable.
Section sectionOf(clang::Expr *Item, clang::ASTContext &Context);

/// The variable that is the whole of \p Item, or null.
clang::VarDecl *wholeVariableOf(const Section &Item);

/// A condition as Clauses::If has it.
clang::Expr *truthOf(clang::Expr *Condition, clang::ASTContext &Context);
/// `Left && Right` for two such, of which either may be null.
clang::Expr *bothOf(clang::Expr *Left, clang::Expr *Right,
                    clang::ASTContext &Context);

/// Whether the two are spelled alike, apart from parentheses.
bool isSame(const clang::Expr *Left, const clang::Expr *Right,
            const clang::ASTContext &Context);

/// The array or the pointer that \p Lvalue subscripts, or else itself: `s->h`
/// for `s->h[i][j].x`.
clang::Expr *arrayOf(clang::Expr *Lvalue);

/// Whether \p Code names the array of \p Item only to accumulate with \p Op.
bool onlyAccumulates(clang::Stmt *Code, const Section &Item, Operator Op,
                     const clang::ASTContext &Context);

/// The first place where \p Code names \p Variable, or null.
clang::Expr *mentionOf(const clang::VarDecl *Variable, clang::Stmt *Code);
/// The variables that \p Code names and does not declare.
Variables freeVariablesOf(clang::Stmt *Code);
/// Those of them that it may change by name, or through their address.
Variables changedBy(clang::Stmt *Code);

/// The slot of the body of a `for` of either kind.
clang::Stmt *&bodyOf(clang::Stmt *Loop);

/// \p Loop and the next \p Count - 1 loops inside it, each in the one before.
llvm::SmallVector<clang::Stmt *, 4> collapsedWith(clang::Stmt *Loop,
                                                  unsigned Count);

/// The last of such a \p Nest that holds all the statements. Code between
/// collapsed loops shares its private variables with the inner ones.
clang::Stmt *innermostOf(llvm::ArrayRef<clang::Stmt *> Nest);

/// The variable that \p Loop counts with, unless it declares that itself.
clang::VarDecl *outerCounterOf(clang::Stmt *Loop);

/// Puts \p Body in the place of the statement that \p Captured holds.
void replaceBody(clang::CapturedStmt &Captured, clang::Stmt *Body);

/// Whether \p Variable is a scalar that each iteration sets before reading it.
bool isTemporary(const clang::VarDecl *Variable, clang::Stmt *Loop);

} // namespace accel::standards

#endif
