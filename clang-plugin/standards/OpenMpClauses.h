// Reads OpenMP's directives, however they are divided over `#pragma` lines.

#ifndef ACCEL_CLANG_PLUGIN_STANDARDS_OPENMPCLAUSES_H
#define ACCEL_CLANG_PLUGIN_STANDARDS_OPENMPCLAUSES_H

#include "accel/mapper/Region.h"
#include "extract/ast/AstBuilder.h"
#include "extract/ast/AstQueries.h"

#include "clang/AST/StmtOpenMP.h"

namespace accel::standards {

/// A directive, with those that are the whole body of the one before. So
/// `target` over `teams` over `distribute` reads like the three in one line.
class CombinedDirective {
public:
  explicit CombinedDirective(clang::OMPExecutableDirective &First);

  /// The last of them, if together they only share out its iterations.
  clang::OMPLoopDirective *Loop = nullptr;
  /// Whether they do so among threads, or teams, that others have started.
  bool JoinsTeam = false, JoinsLeague = false;

  bool has(llvm::omp::Directive Leaf) const {
    return llvm::is_contained(Leaves, Leaf);
  }
  /// Whether the iterations may run on several threads, in any order.
  bool sharesWork() const;
  /// Whether a clause has one thread run several given iterations in order, so
  /// that one of them may rely on another.
  bool keepsSomeOrder(const clang::ASTContext &Context) const;

  /// Throws Untranslatable at a clause that a region cannot honour.
  void checkClauses(const clang::ASTContext &Context, bool IsOutermost) const;

  template <typename Kind> llvm::SmallVector<clang::Expr *> itemsOf() const {
    llvm::SmallVector<clang::Expr *> Items;
    for (clang::OMPClause *Clause : Clauses)
      if (auto *List = llvm::dyn_cast<Kind>(Clause))
        llvm::append_range(Items, List->varlist());
    return Items;
  }
  template <typename Kind> bool lists(const clang::VarDecl *Variable) const {
    return llvm::is_contained(
        llvm::map_range(itemsOf<Kind>(), extract::variableOf), Variable);
  }
  bool maps(const clang::VarDecl *Variable) const {
    return lists<clang::OMPMapClause>(Variable);
  }
  /// Whether `target` hands its device the value of \p Variable, and no more.
  bool isCopiedToTarget(const clang::VarDecl *Variable) const;

  llvm::SmallVector<std::pair<Operator, clang::Expr *>> reductions() const;
  /// Those of the `if` clauses.
  llvm::SmallVector<clang::Expr *> conditions() const;

private:
  clang::OMPExecutableDirective &First;
  llvm::SmallVector<llvm::omp::Directive> Leaves;
  llvm::SmallVector<clang::OMPClause *> Clauses;
};

/// The items of \p Clause if it makes copies of them, as `private` does.
llvm::SmallVector<clang::Expr *> privatizedBy(clang::OMPClause &Clause);

/// \p Operand of a clause as it is written, which Clang may have captured.
clang::Expr *uncaptured(clang::Expr *Operand);

/// Calls a function of the runtime that takes nothing.
clang::Expr *callRuntime(const AstBuilder &Build, llvm::StringRef Name);

} // namespace accel::standards

#endif
