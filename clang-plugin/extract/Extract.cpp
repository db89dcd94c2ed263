// The entry point of extraction.

#include "extract/Extract.h"
#include "SkippedSteps.h"

#include "accel/abi.h"
#include "accel/mapper/IslContext.h"
#include "accel/mapper/Text.h"
#include "directives/Diagnose.h"
#include "extract/outline/Assemble.h"
#include "extract/walk/Walker.h"

#include "InternalErrors.h"
#include "accel/mapper/Verify.h"
#include "directives/Jumps.h"
#include "extract/Notes.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Basic/DiagnosticFrontend.h"

using namespace clang;

namespace accel {

using namespace extract;

static void warn(DiagnosticsEngine &Engine, SourceLocation Where,
                 const std::string &Text) {
  // This group makes -Werror, -w and -Wno-pass-failed apply.
  Engine.Report(Where, diag::warn_fe_backend_optimization_failure)
      << AddFlagValue("accel") << Text;
}

static bool mayWrite(SymbolTable &Symbols, const Access &Write,
                     const Hoist &Load) {
  const Value &Address = Write.Address;
  std::optional<int64_t> Offset = Load.Offset.constant();
  if (Offset && Address.Within &&
      !Address.Within->overlaps(*Offset, Load.Bytes))
    return false;
  return !Symbols.isAffine(Address.Poly) ||
         !Symbols.never(
             Write.Where.intersect(Address.InBounds.value_or(Symbols.all()))
                 .intersect(
                     Symbols.below(Address.Poly, Load.Offset + Load.Bytes))
                 .intersect(
                     Symbols.below(Load.Offset, Address.Poly + Write.Bytes)));
}

/// Adds to \p Variant the hoisted loads of memory that the region may write,
/// and says whether there were any.
static bool findVariantLoads(RegionModel &Model, VariantLoads &Variant) {
  size_t Before = Variant.size();
  for (const ModelStatement &Each : Model.Statements)
    for (const Access &Write : Each.Contents.Accesses)
      for (const Hoist &Load : Model.Hoists)
        if (Write.Writes && Load.Object == &Write.object() &&
            mayWrite(Model.Symbols, Write, Load))
          Variant.emplace(Load.Load, Load.Object->Spelling);
  return Variant.size() > Before;
}

/// Walks the region until no load that it hoists is of memory that it writes.
static Region model(isl::ctx Isl, FunctionDecl &Parent,
                    const RegionDirective &Directive, const AstBuilder &Build,
                    Functions &Compiled) {
  DiagnosticsEngine &Engine = Build.context().getDiagnostics();
  auto Walk = [&] {
    for (VariantLoads Variant;;) {
      RegionModel Model(Isl);
      Walker(Parent, Directive, Variant, Model).run();
      if (findVariantLoads(Model, Variant))
        continue;
      Region Result = assemble(Model, Directive, Parent, Build, Compiled);
      verify(Result);
      if (!(Directive.Flags & ACCEL_REGION_IS_OPTIONAL))
        for (const Refusal &Doubt : Model.Warnings)
          warn(Engine, Doubt.Where, Doubt.Reason);
      return Result;
    }
  };
  try {
    return withinBudget(Isl, limit::IslOperations, Walk);
  } catch (const BudgetSpent &) {
    throw Refusal{{},
                  "its bounds and subscripts are too complex to analyse; "
                  "split it into smaller regions"};
  } catch (const std::exception &Bug) {
    std::string Text = describeInternalError(Bug.what());
    if (areInternalErrorsFatal())
      reportError(Engine, Directive.Where, Text);
    else
      warn(Engine, Directive.Where, Text);
    throw Refusal{{}, InternalErrorRefusal};
  }
}

/// A region that stays as it is. Its arrays are the pointers that it names, so
/// that the runtime can tell if they lead into a GPU's memory.
static Region refused(const std::string &Reason, Stmt *Body,
                      const FunctionDecl &Parent, const AstBuilder &Build,
                      Functions &Compiled) {
  Region Result = {.Refusal = Reason, .TouchesAnything = true};
  const SourceManager &Sources = Build.context().getSourceManager();
  llvm::SmallPtrSet<const Decl *, 8> Seen;
  holds(Body, [&](Stmt *Node) {
    auto *Name = dyn_cast<DeclRefExpr>(Node);
    auto *Variable = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
    // Reading a variable of the function itself cannot fault or race.
    if (!Variable || !Variable->hasLocalStorage() || Name->isNonOdrUse() ||
        Name->refersToEnclosingVariableOrCapture() ||
        !Variable->getType()->isObjectPointerType() ||
        Variable->getType().isVolatileQualified() ||
        Variable->getDeclContext() != &Parent || Variable->isImplicit() ||
        !Sources.isBeforeInTranslationUnit(Variable->getLocation(),
                                           Body->getBeginLoc()) ||
        !Seen.insert(Variable).second)
      return false;
    std::string Number = std::to_string(Result.Arrays.size());
    Result.Parameters.push_back(
        {.Name = "base" + Number,
         .Spelling = nameOf(Variable),
         .Function = Compiled.addParameter(
             "base" + Number, {.From = HostValue::Source::Frame,
                               .Code = Build.reference(Variable)})});
    Result.Arrays.push_back({.Name = "array" + Number,
                             .Spelling = nameOf(Variable),
                             .Base = "base" + Number});
    return false;
  });
  return Result;
}

/// The loop that \p Node is, apart from hints such as `#pragma unroll`, or
/// null. As a region's body, a loop with hints is in a block of its own.
static Stmt *loopOf(Stmt *Node) {
  if (auto *Block = dyn_cast<CompoundStmt>(Node);
      Block && Block->size() == 1 && isa<AttributedStmt>(Block->body_front()))
    Node = Block->body_front();
  while (auto *Attributed = dyn_cast<AttributedStmt>(Node))
    Node = Attributed->getSubStmt();
  return isLoop(Node) ? Node : nullptr;
}

/// Adds the places of the outermost loops under \p Node that could be regions.
static void findLoops(Stmt *Node, const FunctionDecl &Parent,
                      SmallVectorImpl<Stmt **> &Slots) {
  if (isa<clang::Expr, DeclStmt, OMPExecutableDirective, CapturedStmt>(Node))
    return;
  for (Stmt *&Child : Node->children()) {
    if (!Child)
      continue;
    Stmt *Loop = isa<CompoundStmt>(Child) ? nullptr : loopOf(Child);
    if (Loop && !hasForbiddenJumps(Parent, Child))
      Slots.push_back(&Child);
    else
      findLoops(Loop ? Loop : Child, Parent, Slots);
  }
}

/// The clauses that hold for \p Loop, which is \p Whole or outermost in it.
static Clauses clausesFor(const Stmt *Loop, const RegionDirective &Whole) {
  const Stmt *Outermost = loopOf(Whole.Body);
  Clauses Given = Whole.Loops.lookup(Loop);
  llvm::append_range(Given.Reductions, Whole.Own.Reductions);
  if (Loop == Outermost || !Outermost)
    Given.Independent |= Whole.Own.Independent;
  // Otherwise values may pass from one of the region's loops to another.
  if (Loop == Outermost)
    llvm::append_range(Given.Privates, Whole.Own.Privates);
  else if (!Whole.Own.Privates.empty() && !Outermost)
    Given.Independent = Whole.Loops.lookup(Loop).Independent;
  return Given;
}

/// Whether the mapper may well find nothing parallel in \p Model, or give up,
/// or its plan be passed over.
static bool mayStepDown(const Region &Model) {
  constexpr size_t ManyStatements = 40;
  return Model.Statements.size() > ManyStatements || maySkipSteps(Model) ||
         llvm::any_of(Model.Statements, std::mem_fn(&Statement::HasLoop));
}

/// Makes a region of each outermost loop inside \p Whole.
static void extractLoops(CompilerInstance &Compiler, const Options &Chosen,
                         FunctionDecl &Parent, const RegionDirective &Whole,
                         clang::Expr *If) {
  SmallVector<Stmt **> Slots;
  Stmt *Outermost = loopOf(Whole.Body);
  findLoops(Outermost ? Outermost : Whole.Body, Parent, Slots);
  if (Slots.size() > limit::InnerRegions)
    return;
  for (Stmt **Slot : Slots) {
    RegionDirective Part = Whole;
    Part.Where = loopOf(*Slot)->getBeginLoc();
    if (!isLoop(*Slot))
      *Slot = CompoundStmt::Create(Parent.getASTContext(), *Slot, {},
                                   Part.Where, (*Slot)->getEndLoc());
    Part.Body = *Slot;
    // Its own `loop` clauses stay where the walker looks for them.
    Part.Own = {.If = If,
                .Independent = clausesFor(loopOf(*Slot), Whole).Independent,
                .Reductions = Whole.Own.Reductions};
    *Slot = extractRegion(Compiler, Chosen, Parent, Part);
  }
}

Stmt *extractRegion(CompilerInstance &Compiler, const Options &Chosen,
                    FunctionDecl &Parent, const RegionDirective &Directive) {
  ASTContext &Context = Compiler.getASTContext();
  AstBuilder Build(Context, Directive.Where);
  IslContext Isl;
  std::optional<Functions> Compiled(std::in_place, Build, Parent);
  Region Result;
  try {
    Result = model(Isl, Parent, Directive, Build, *Compiled);
  } catch (const Refusal &Why) {
    Compiled.emplace(Build, Parent);
    Result = refused(Why.Reason, Directive.Body, Parent, Build, *Compiled);
    if (Why.Where.isValid())
      Result.Obstacle = locationOf(Why.Where, Context);
  }
  Result.Where = locationOf(Directive.Where, Context);
  Result.LastLine = locationOf(Directive.Body->getEndLoc(), Context).Line;
  Compiled->handTo(Compiler.getASTConsumer());

  // The entry code of a region that is not refused has evaluated `if` already.
  const bool IsRefused = !Result.Refusal.empty();
  clang::Expr *Condition = Directive.Own.If;
  if (!IsRefused && Condition && Condition->HasSideEffects(Context))
    return Compiled->entry(Directive, printRegion(Result), Chosen.str(),
                           Directive.Body);
  VarDecl *If = Condition ? Build.variable(&Parent, "__accel_if", Context.IntTy,
                                           Condition)
                          : nullptr;
  if (!Directive.Declined && (IsRefused || mayStepDown(Result)))
    extractLoops(Compiler, Chosen, Parent, Directive,
                 If ? Build.rvalue(Build.reference(If)) : nullptr);
  if (Stmt *Loop = loopOf(Directive.Body))
    noteLoop(*Loop, clausesFor(Loop, Directive), If, IsRefused, Parent, Build);
  return Compiled->entry(Directive, printRegion(Result), Chosen.str(),
                         If ? Build.block({Build.declare(If), Directive.Body})
                            : Directive.Body);
}

} // namespace accel
