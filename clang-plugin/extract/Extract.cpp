// The entry point of extraction.

#include "extract/Extract.h"

#include "accel/mapper/IslContext.h"
#include "accel/mapper/Text.h"
#include "directives/Diagnose.h"
#include "extract/outline/Assemble.h"
#include "extract/walk/Walker.h"

#include "InternalErrors.h"
#include "accel/mapper/Verify.h"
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

static bool mayWrite(Symbols &Names, const Access &Write, const Hoist &Load) {
  const Value &Address = Write.Address;
  std::optional<int64_t> Offset = Load.Offset.constant();
  if (Offset && Address.Within &&
      !Address.Within->overlaps(*Offset, Load.Bytes))
    return false;
  return !Names.isAffine(Address.Poly) ||
         !Names.never(
             Write.Where.intersect(Address.InBounds.value_or(Names.all()))
                 .intersect(Names.below(Address.Poly, Load.Offset + Load.Bytes))
                 .intersect(
                     Names.below(Load.Offset, Address.Poly + Write.Bytes)));
}

/// Adds to \p Variant the hoisted loads of memory that the region may write,
/// and says whether there were any.
static bool findVariantLoads(Model &Found, VariantLoads &Variant) {
  size_t Before = Variant.size();
  for (const ModelStatement &Each : Found.Statements)
    for (const Access &Write : Each.Contents.Accesses)
      for (const Hoist &Load : Found.Hoists)
        if (Write.Writes && Load.Object == &Write.object() &&
            mayWrite(Found.Names, Write, Load))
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
      Model Found(Isl);
      Walker(Parent, Directive, Variant, Found).run();
      if (findVariantLoads(Found, Variant))
        continue;
      Region Result = assemble(Found, Directive, Parent, Build, Compiled);
      verify(Result);
      for (const Refusal &Each : Found.Warnings)
        warn(Engine, Each.Where, Each.Reason);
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

static void report(DiagnosticsEngine &Engine, const Refusal &Why,
                   SourceLocation Pragma, bool Strict) {
  SourceLocation Where = Why.Where.isValid() ? Why.Where : Pragma;
  std::string Text = "this region runs as the original code: " + Why.Reason;
  if (Strict)
    reportError(Engine, Where, Text);
  else
    warn(Engine, Where, Text);
  if (Where != Pragma)
    reportNote(Engine, Pragma, "the region starts here");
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

Stmt *extractRegion(CompilerInstance &Compiler, const Options &Chosen,
                    FunctionDecl &Parent, const RegionDirective &Directive) {
  ASTContext &Context = Compiler.getASTContext();
  AstBuilder Build(Context, Directive.Where);
  IslContext Isl;
  std::optional<Functions> Compiled(std::in_place, Build, Parent);
  Region Result;
  Stmt *Original = Directive.Body;
  try {
    Result = model(Isl, Parent, Directive, Build, *Compiled);
  } catch (const Refusal &Why) {
    report(Context.getDiagnostics(), Why, Directive.Where, Chosen.Strict);
    Compiled.emplace(Build, Parent);
    Result = refused(Why.Reason, Directive.Body, Parent, Build, *Compiled);
    Original = Build.block({Directive.Own.If, Original});
  }
  Result.Where = locationOf(Directive.Where, Context);
  Result.LastLine = locationOf(Directive.Body->getEndLoc(), Context).Line;
  Compiled->handTo(Compiler.getASTConsumer());
  return Compiled->entry(printRegion(Result), Chosen.str(), Original);
}

} // namespace accel
