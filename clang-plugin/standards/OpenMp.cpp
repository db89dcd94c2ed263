// Finds a function's OpenMP directives, and takes the loops and the data
// directives among them.

#include "standards/Adapter.h"

#include "accel/abi.h"
#include "directives/Data.h"
#include "standards/OpenMpClauses.h"
#include "standards/OpenMpLoops.h"

#include "clang/Basic/DiagnosticFrontend.h"

using namespace clang;
using namespace llvm::omp;

namespace accel::standards {

using namespace extract;

bool isOpenMp(const Stmt *Node) {
  return isa_and_present<OMPExecutableDirective>(Node);
}

/// Says, under -Rpass-missed=accel, why a construct is left to Clang.
static void remarkOn(const Untranslatable &Why, CompilerInstance &Compiler) {
  if (Compiler.getCodeGenOpts().OptimizationRemarkMissed.patternMatches(
          "accel"))
    Compiler.getDiagnostics().Report(
        Why.Where, diag::remark_fe_backend_optimization_remark_missed)
        << AddFlagValue("accel") << "this stays OpenMP's: " + Why.Reason;
}

/// Adds what a `map` does to \p Item. `to` fetches too, if a region has written
/// the array, since the host would then have seen that on a CPU.
static void addMap(const OMPMapClause &Map, const Section &Item, Directive Kind,
                   DataDirective &Into) {
  const OpenMPMapClauseKind Type = Map.getMapType();
  const bool Sends = Type == OMPC_MAP_to || Type == OMPC_MAP_tofrom;
  const bool Fetches = Type == OMPC_MAP_from || Type == OMPC_MAP_tofrom;
  const bool IsAlways =
      llvm::is_contained(Map.getMapTypeModifiers(), OMPC_MAP_MODIFIER_always);
  const int64_t Exit =
      Sends || Fetches ? ACCEL_DATA_EXIT_FROM
                       : ACCEL_DATA_EXIT_RELEASE |
                             (Type == OMPC_MAP_delete ? ACCEL_DATA_FINAL : 0);
  const int64_t Send =
      IsAlways && Sends ? ACCEL_DATA_UPDATE_TO : ACCEL_DATA_NOTHING;
  const int64_t Fetch =
      IsAlways && Fetches ? ACCEL_DATA_UPDATE_FROM : ACCEL_DATA_NOTHING;
  if (Kind == OMPD_target_exit_data) {
    if (IsAlways)
      Into.Items.push_back({Item, Fetch});
    Into.Items.push_back({Item, Exit});
    return;
  }
  Into.Items.push_back({Item, ACCEL_DATA_ENTER_TO, Exit});
  if (IsAlways)
    Into.Items.push_back({Item, Send, Fetch});
}

static DataDirective dataDirectiveOf(OMPExecutableDirective &Directive,
                                     const OmpContext &Around) {
  ASTContext &Context = Around.Compiler.getASTContext();
  DataDirective Data = {Directive.getBeginLoc()};
  for (OMPClause *Clause : Directive.clauses()) {
    if (auto *If = dyn_cast<OMPIfClause>(Clause))
      Data.If = truthOf(uncaptured(If->getCondition()), Context);
    if (!isa<OMPMapClause, OMPToClause, OMPFromClause>(Clause))
      continue;
    for (Stmt *Named : Clause->children())
      try {
        const Section Item = sectionOf(cast<clang::Expr>(Named), Context);
        if (holds(Named, [&](Stmt *Node) {
              auto *Name = dyn_cast<DeclRefExpr>(Node);
              return Name && variableOf(Name) && variableOf(Name)->isImplicit();
            }))
          throw Untranslatable{Item.Where, "it has an iterator"};
        // Kernels are handed a pointer's value; it has no copy to keep.
        if (Item.Ranges.empty() && Item.Base->getType()->isPointerType())
          continue;
        if (auto *Map = dyn_cast<OMPMapClause>(Clause))
          addMap(*Map, Item, Directive.getDirectiveKind(), Data);
        else
          Data.Items.push_back({Item, isa<OMPToClause>(Clause)
                                          ? ACCEL_DATA_UPDATE_TO
                                          : ACCEL_DATA_UPDATE_FROM});
      } catch (const Untranslatable &Why) {
        // What is not mapped is copied by each region that uses it.
        remarkOn(Why, Around.Compiler);
      }
  }
  Around.Result.MapsData = true;
  return Data;
}

/// Code for a device that stays OpenMP's runs on the host. As a region without
/// kernels, it finds current data there.
static Stmt *runOnHost(OMPExecutableDirective &Directive,
                       const OmpContext &Around) {
  ASTContext &Context = Around.Compiler.getASTContext();
  AstBuilder Build(Context, Directive.getBeginLoc());
  RegionDirective Region = {Directive.getBeginLoc()};
  Region.Body = CompoundStmt::Create(
      Context,
      {&Directive, callRuntime(Build, "accel_openmp_await_for_device")}, {},
      Region.Where, Directive.getRawStmt()->getEndLoc());
  Region.Flags = ACCEL_REGION_IS_OPTIONAL;
  return Around.Result.addRegion(Context, std::move(Region));
}

static void adapt(Stmt *&Node, const OmpContext &Around);

/// What \p Item is a section or an element of, or else itself.
static clang::Expr *baseOf(clang::Expr *Item) {
  Item = Item->IgnoreParenImpCasts();
  if (auto *Part = dyn_cast<ArraySectionExpr>(Item))
    return baseOf(Part->getBase());
  auto *Element = dyn_cast<ArraySubscriptExpr>(Item);
  return Element ? baseOf(Element->getBase()) : Item;
}

/// Goes on into the body of a directive that stays as it is.
static void adaptBody(OMPExecutableDirective &Directive, OmpContext Around) {
  if (!Directive.hasAssociatedStmt() || isa<OMPAtomicDirective>(Directive) ||
      isOpenMPLoopTransformationDirective(Directive.getDirectiveKind()) ||
      isOpenMPSimdDirective(Directive.getDirectiveKind()))
    return;
  if (isOpenMPParallelDirective(Directive.getDirectiveKind()) ||
      isOpenMPTeamsDirective(Directive.getDirectiveKind()))
    Around.Team = &Directive;
  for (OMPClause *Clause : Directive.clauses())
    for (clang::Expr *Item : privatizedBy(*Clause))
      Around.Private.set_union(freeVariablesOf(baseOf(Item)));
  if (auto *Loop = dyn_cast<OMPLoopDirective>(&Directive))
    for (clang::Expr *Counter : Loop->counters())
      Around.Private.insert(variableOf(Counter));
  for (Stmt *&Child : Directive.children())
    adapt(Child, Around);
}

/// Returns what takes the place of \p Directive, which may be itself.
static Stmt *lowerDirective(OMPExecutableDirective &Directive,
                            const OmpContext &Around) {
  CompilerInstance &Compiler = Around.Compiler;
  AstBuilder Build(Compiler.getASTContext(), Directive.getBeginLoc());
  const OpenMPDirectiveKind Kind = Directive.getDirectiveKind();
  const bool RunsOnTarget = isOpenMPTargetExecutionDirective(Kind);
  if ((RunsOnTarget || isOpenMPTargetDataManagementDirective(Kind)) &&
      !Compiler.getLangOpts().OMPTargetTriples.empty()) {
    remarkOn({Directive.getBeginLoc(), "OpenMP has devices of its own"},
             Compiler);
    return &Directive;
  }
  if (Kind == OMPD_target_data) {
    std::vector<Stmt *> Code = lowerDataScope(
        Compiler, Around.Function, dataDirectiveOf(Directive, Around), {});
    // The addresses that it hands out are the host's.
    const bool UsesAddresses = llvm::any_of(
        Directive.clauses(),
        llvm::IsaPred<OMPUseDevicePtrClause, OMPUseDeviceAddrClause>);
    if (!UsesAddresses)
      adaptBody(Directive, Around);
    Code.push_back(UsesAddresses ? runOnHost(Directive, Around) : &Directive);
    return Build.block(Code);
  }
  if (isOpenMPTargetDataManagementDirective(Kind))
    return Build.block(
        {Directive.hasClausesOfKind<OMPDependClause>()
             ? callRuntime(Build, "accel_openmp_await_for_device")
             : nullptr,
         lowerTransfer(Compiler, Around.Function,
                       dataDirectiveOf(Directive, Around))});
  try {
    if (startsLoop(Directive))
      return takeLoop(Directive, Around);
    if (isOpenMPLoopDirective(Kind) || RunsOnTarget)
      throw Untranslatable{Directive.getBeginLoc(),
                           Kind == OMPD_simd ? "it asks for one thread"
                                             : "it is not one parallel loop"};
  } catch (const Untranslatable &Why) {
    remarkOn(Why, Compiler);
  }
  if (RunsOnTarget)
    return runOnHost(Directive, Around);
  // A loop that shares out its iterations leaves nothing for another to share,
  // but it may hand each to a device.
  if (!startsLoop(Directive) || isa<OMPLoopDirective>(Directive))
    adaptBody(Directive, Around);
  if (Around.Team ||
      !(isOpenMPParallelDirective(Kind) || isOpenMPWorksharingDirective(Kind)))
    return &Directive;
  return Build.block({callRuntime(Build, "accel_openmp_fetch"), &Directive});
}

static void adapt(Stmt *&Node, const OmpContext &Around) {
  if (!Node || isa<LambdaExpr, BlockExpr>(Node))
    return;
  if (auto *Directive = dyn_cast<OMPExecutableDirective>(Node)) {
    Node = lowerDirective(*Directive, Around);
  } else if (auto *Captured = dyn_cast<CapturedStmt>(Node)) {
    Stmt *Body = Captured->getCapturedStmt();
    adapt(Body, Around);
    replaceBody(*Captured, Body);
  } else {
    for (Stmt *&Child : Node->children())
      adapt(Child, Around);
  }
}

void adaptOpenMp(CompilerInstance &Compiler, FunctionDecl &Function,
                 Adapted &Result) {
  Stmt *Body = Function.getBody();
  adapt(Body, {Compiler, Function, Result});
}

} // namespace accel::standards
