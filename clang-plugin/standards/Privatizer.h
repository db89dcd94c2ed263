// Carries out data-sharing clauses, by giving a construct variables of its own.
//
//   #pragma acc parallel loop private(t)       int i';
//   for (i = 0; i < n; i++)              =>    for (i' = 0; i' < n; i'++) {
//     t = a[i], b[i] = t * t;                    double t';
//                                                t' = a[i'], b[i'] = t' * t';
//                                              }
//
// The result is serial code that leaves the user's variables as the standard
// says, so whatever accel then proves about it holds for the construct too.

#ifndef ACCEL_CLANG_PLUGIN_STANDARDS_PRIVATIZER_H
#define ACCEL_CLANG_PLUGIN_STANDARDS_PRIVATIZER_H

#include "extract/ast/AstBuilder.h"
#include "standards/Items.h"

#include <vector>

namespace accel::standards {

/// Serves one construct, whose clauses it is given from the inside out. It
/// changes the code in place, and throws Untranslatable.
class Privatizer {
public:
  Privatizer(clang::FunctionDecl &Parent, clang::SourceLocation Where)
      : Parent(Parent), Build(Parent.getASTContext(), Where) {}

  /// Gives \p Scope one copy of \p Item, which starts with the item's value if
  /// \p KeepsValue. Returns the copy.
  Section addCopy(clang::Stmt *&Scope, const Section &Item, bool KeepsValue);
  /// The same for a variable that \p Scope names.
  void addCopy(clang::Stmt *&Scope, clang::VarDecl *Variable, bool KeepsValue);
  /// Gives each iteration of \p Innermost, which is \p Loop or collapsed with
  /// it, a copy of \p Item.
  void addScratch(clang::Stmt *&Loop, clang::Stmt *Innermost,
                  const Section &Item);
  /// The same for a scalar, whose copies all start with its value.
  void addTemporary(clang::Stmt *Innermost, clang::VarDecl *Variable);

  /// Declares the copies. It goes before \p Body, which is the whole construct.
  clang::ArrayRef<clang::Stmt *> prologueOf(clang::Stmt *Body) const;

  /// The clauses of the construct's loops. They follow the renaming.
  llvm::DenseMap<const clang::Stmt *, Clauses> Loops{0};

private:
  clang::VarDecl *variableLike(const Section &Item, bool KeepsValue);
  Section copySection(clang::Stmt *&Scope, const Section &Item,
                      bool KeepsValue);
  void declareInBody(clang::Stmt *Loop, const Section &Item, bool KeepsValue);
  void rename(clang::Stmt *&Node, const clang::Expr *From, clang::VarDecl *To);

  clang::FunctionDecl &Parent;
  AstBuilder Build;
  std::vector<clang::Stmt *> Prologue;
};

} // namespace accel::standards

#endif
