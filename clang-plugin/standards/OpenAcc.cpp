// Finds a function's OpenACC directives, and keeps track of the data clauses
// around each.

#include "standards/Adapter.h"

#include "directives/Diagnose.h"
#include "directives/Jumps.h"
#include "extract/ast/AstBuilder.h"
#include "extract/ast/AstQueries.h"
#include "standards/OpenAccCompute.h"
#include "standards/OpenAccData.h"

#include "clang/AST/DeclOpenACC.h"

using namespace clang;

namespace accel::standards {

/// The `declare` or the `routine` that \p Node is, or null.
static OpenACCConstructDecl *declarationOf(const Stmt *Node) {
  const auto *Declaration = dyn_cast<DeclStmt>(Node);
  return Declaration
             ? dyn_cast<OpenACCConstructDecl>(*Declaration->decl_begin())
             : nullptr;
}

bool isOpenAcc(const Stmt *Node) {
  return isa<OpenACCConstructStmt>(Node) || declarationOf(Node);
}

static void adapt(Stmt *&Node, const AccContext &Around);

/// Returns the block in which \p Body has the data of these clauses.
static Stmt *lowerScope(OpenACCDirectiveKind Kind, AccClauses All,
                        SourceLocation Where, Stmt *Body, AccContext Around) {
  ASTContext &Context = Around.Compiler.getASTContext();
  const DataDirective Data = dataDirectiveOf(Kind, All, Where, Context);
  Around.Result.MapsData |= !Data.Items.empty();
  for (const OpenACCClause *Clause : All)
    for (clang::Expr *Named : itemsOf(*Clause)) {
      const Section Item = sectionOf(Named, Context);
      Around.Sectioned.set_union(freeVariablesOf(Item.Base));
      if (!isa<OpenACCDevicePtrClause, OpenACCUseDeviceClause>(Clause))
        Around.Mapped.insert(wholeVariableOf(Item));
    }
  std::vector<Stmt *> Code = evaluateHints(All, Context);
  llvm::append_range(
      Code, lowerDataScope(Around.Compiler, Around.Function, Data, Body));
  adapt(Body, Around);
  Code.push_back(Body);
  return CompoundStmt::Create(Context, Code, {}, Where, Body->getEndLoc());
}

/// A `declare` is a `data` construct around the rest of its block.
static void adaptBlock(MutableArrayRef<Stmt *> Block,
                       const AccContext &Around) {
  ASTContext &Context = Around.Compiler.getASTContext();
  for (auto [Index, Slot] : llvm::enumerate(Block)) {
    auto *Declare =
        dyn_cast_if_present<OpenACCDeclareDecl>(declarationOf(Slot));
    if (!Declare) {
      adapt(Slot, Around);
      continue;
    }
    const SourceLocation Where = Declare->getBeginLoc();
    MutableArrayRef<Stmt *> Rest = Block.drop_front(Index + 1);
    checkJumps(Around.Function, Rest, "'#pragma acc declare'", Where);
    Stmt *Body = CompoundStmt::Create(Context, Rest, {}, Where,
                                      Block.back()->getEndLoc());
    llvm::fill(Rest, new (Context) NullStmt(Where));
    Slot = lowerScope(OpenACCDirectiveKind::Declare, Declare->clauses(), Where,
                      Body, Around);
    return;
  }
}

static Stmt *lowerConstruct(OpenACCConstructStmt &Construct,
                            const AccContext &Around) {
  if (isa<OpenACCComputeConstruct, OpenACCCombinedConstruct>(Construct))
    return lowerCompute(Construct, Around);
  if (isa<OpenACCLoopConstruct, OpenACCAtomicConstruct>(Construct))
    return lowerOrphan(Construct, Around);
  if (!isa<OpenACCDataConstruct, OpenACCHostDataConstruct>(Construct)) {
    Around.Result.MapsData |= isa<OpenACCEnterDataConstruct>(Construct);
    return lowerStandalone(Around.Compiler, Around.Function, Construct);
  }
  checkJumps(Around.Function, statementOf(Construct), "'#pragma acc data'",
             Construct.getBeginLoc());
  return lowerScope(Construct.getDirectiveKind(), Construct.clauses(),
                    Construct.getBeginLoc(), statementOf(Construct), Around);
}

static void adapt(Stmt *&Node, const AccContext &Around) try {
  if (!Node || isa<LambdaExpr>(Node))
    return;
  if (auto *Construct = dyn_cast<OpenACCConstructStmt>(Node)) {
    Node = lowerConstruct(*Construct, Around);
  } else if (auto *Block = dyn_cast<CompoundStmt>(Node)) {
    adaptBlock({Block->body_begin(), Block->body_end()}, Around);
  } else if (OpenACCConstructDecl *Directive = declarationOf(Node)) {
    if (isa<OpenACCDeclareDecl>(Directive))
      throw Untranslatable{Directive->getBeginLoc(),
                           "'declare' must stand directly in a block"};
    markRoutine(*Directive, /*TakesOpenMp=*/false);
  } else if (auto *Captured = dyn_cast<CapturedStmt>(Node)) {
    Stmt *Body = Captured->getCapturedStmt();
    adapt(Body, Around);
    replaceBody(*Captured, Body);
  } else if (auto *Literal = dyn_cast<BlockExpr>(Node)) {
    Stmt *Body = Literal->getBody();
    adapt(Body, Around);
  } else {
    for (Stmt *&Child : Node->children())
      adapt(Child, Around);
  }
} catch (const Untranslatable &Why) {
  reportError(Around.Compiler.getDiagnostics(), Why.Where, Why.Reason);
}

void adaptOpenAcc(CompilerInstance &Compiler, FunctionDecl &Function,
                  Adapted &Result) {
  Stmt *Body = Function.getBody();
  adapt(Body, {Compiler, Function, Result});
}

} // namespace accel::standards
