// What the adapters do alike outside their constructs.

#include "standards/Adapter.h"

#include "RoutineMarker.h"
#include "directives/Diagnose.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DeclOpenACC.h"

using namespace clang;

namespace accel::standards {

Stmt *Adapted::addRegion(ASTContext &Context, RegionDirective Region) {
  Stmt *Holder = CompoundStmt::Create(Context, Region.Body, {}, Region.Where,
                                      Region.Body->getEndLoc());
  Regions.try_emplace(Holder, std::move(Region));
  return Holder;
}

static void rejectBind(ArrayRef<const OpenACCClause *> Clauses,
                       DiagnosticsEngine &Engine) {
  for (const OpenACCClause *Clause : Clauses)
    if (isa<OpenACCBindClause>(Clause))
      reportError(Engine, Clause->getBeginLoc(),
                  "'bind' is not supported: a kernel calls the same function "
                  "as the host does");
}

static void markFunction(FunctionDecl &Function) {
  ASTContext &Context = Function.getASTContext();
  // Kernels have their own versions of the C library's functions.
  if (Function.getBuiltinID() || Function.isVariadic() ||
      Context.getSourceManager().isInSystemHeader(Function.getLocation()))
    return;
  Function.addAttr(AnnotateAttr::CreateImplicit(
      Context, marker::RoutineIfPossible, nullptr, 0, Function.getLocation()));
}

void markRoutine(Decl &Declared, bool TakesOpenMp) {
  DiagnosticsEngine &Engine = Declared.getASTContext().getDiagnostics();
  if (auto *Named = dyn_cast<OpenACCRoutineDecl>(&Declared)) {
    rejectBind(Named->clauses(), Engine);
    if (auto *Name =
            dyn_cast_if_present<DeclRefExpr>(Named->getFunctionReference()))
      if (auto *Function = dyn_cast<FunctionDecl>(Name->getDecl()))
        markFunction(*Function->getMostRecentDecl());
  }
  auto *Function = dyn_cast<FunctionDecl>(&Declared);
  if (!Function)
    return;
  for (const auto *Routine : Function->specific_attrs<OpenACCRoutineDeclAttr>())
    if (!Routine->isInherited())
      rejectBind(Routine->Clauses, Engine);
  if (Function->hasAttr<OpenACCRoutineDeclAttr>() ||
      (TakesOpenMp && Function->hasAttr<OMPDeclareTargetDeclAttr>()))
    markFunction(*Function);
}

} // namespace accel::standards
