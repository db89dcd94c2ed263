// Compares the labels and jumps inside a directive with those of its function.

#include "directives/Jumps.h"

#include "directives/Diagnose.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace accel {

using StatementSet = llvm::SetVector<const Stmt *>;

static void collect(const Stmt *Node, StatementSet &Into) {
  if (!Node)
    return;
  if (isa<LabelStmt, SwitchCase, GotoStmt, SwitchStmt, IndirectGotoStmt,
          AddrLabelExpr>(Node))
    Into.insert(Node);
  for (const Stmt *Child : Node->children())
    collect(Child, Into);
}

/// The label that \p Jump names, if any.
static const Stmt *targetOf(const Stmt *Jump) {
  if (const auto *Goto = dyn_cast<GotoStmt>(Jump))
    return Goto->getLabel()->getStmt();
  if (const auto *Address = dyn_cast<AddrLabelExpr>(Jump))
    return Address->getLabel()->getStmt();
  return nullptr;
}

static void
findForbidden(const FunctionDecl &Parent, ArrayRef<Stmt *> Inside,
              llvm::function_ref<void(const Stmt *, StringRef)> Reject) {
  StatementSet Inner, All;
  for (const Stmt *Statement : Inside)
    collect(Statement, Inner);
  if (Inner.empty())
    return;
  collect(Parent.getBody(), All);

  for (const Stmt *Jump : All) {
    if (Inner.contains(Jump)) {
      if (isa<IndirectGotoStmt>(Jump))
        Reject(Jump, "cannot use a computed goto in the statement of ");
    } else if (const auto *Switch = dyn_cast<SwitchStmt>(Jump)) {
      for (const SwitchCase *Case = Switch->getSwitchCaseList(); Case;
           Case = Case->getNextSwitchCase())
        if (Inner.contains(Case))
          Reject(Case, "cannot jump into the statement of ");
    } else if (Inner.contains(targetOf(Jump))) {
      Reject(Jump, "cannot jump into the statement of ");
    }
  }
}

void checkJumps(const FunctionDecl &Parent, ArrayRef<Stmt *> Inside,
                StringRef Directive, SourceLocation Where) {
  DiagnosticsEngine &Engine = Parent.getASTContext().getDiagnostics();
  findForbidden(Parent, Inside, [&](const Stmt *Jump, StringRef Message) {
    reportError(Engine, Jump->getBeginLoc(), Message + Directive);
    reportNote(Engine, Where, "the directive is here");
  });
}

bool hasForbiddenJumps(const FunctionDecl &Parent, Stmt *Inside) {
  bool Found = false;
  findForbidden(Parent, Inside, [&](const Stmt *, StringRef) { Found = true; });
  return Found;
}

} // namespace accel
