// Finds the functions that hold directives, and lowers them last.

#include "Consumer.h"

#include "directives/Lower.h"
#include "directives/Pragma.h"
#include "standards/Adapter.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "llvm/ADT/SetVector.h"

#include <utility>
#include <vector>

using namespace clang;

namespace accel {

/// The bodies that the first consumer has taken and the second will put back.
static thread_local std::vector<std::pair<FunctionDecl *, Stmt *>> Hidden;

namespace {

class FunctionFinder : public DynamicRecursiveASTVisitor {
public:
  explicit FunctionFinder(const Options &Chosen) : Chosen(Chosen) {
    ShouldVisitTemplateInstantiations = true;
    ShouldVisitImplicitCode = true;
    ShouldWalkTypesOfTypeLocs = false;
  }
  bool VisitFunctionDecl(FunctionDecl *Function) override {
    if (hasDirectives(*Function, Chosen))
      Found.insert(Function);
    return true;
  }
  bool VisitOpenACCDeclareDecl(OpenACCDeclareDecl *Declare) override {
    if (!Declare->getDeclContext()->isFunctionOrMethod() &&
        !Declare->getDeclContext()->isDependentContext())
      Declares.push_back(Declare);
    return true;
  }

  llvm::SetVector<FunctionDecl *> Found;
  std::vector<OpenACCDeclareDecl *> Declares;

private:
  const Options &Chosen;
};

class LoweringConsumer : public ASTConsumer {
public:
  LoweringConsumer(CompilerInstance &Compiler, Options Chosen)
      : Compiler(Compiler), Chosen(std::move(Chosen)) {}

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    if (!Finished && mayHaveDirectives())
      for (Decl *Declared : Group)
        withhold(Declared);
    return true;
  }

  void HandleTranslationUnit(ASTContext &Context) override {
    Finished = true;
    if (!mayHaveDirectives() ||
        Context.getDiagnostics().hasUncompilableErrorOccurred())
      return;
    FunctionFinder Finder(Chosen);
    Finder.TraverseAST(Context);
    lowerDirectives(Compiler, Chosen, Finder.Found.getArrayRef(),
                    Finder.Declares);
    for (FunctionDecl *Function : Withheld)
      Compiler.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(Function));
  }

private:
  bool takesStandards() const {
    return Compiler.getLangOpts().OpenACC || Chosen.OpenMp;
  }

  /// A C++ module does not say whether its templates have markers.
  bool mayHaveDirectives() const {
    return takesStandards() || hasMarkers(Compiler.getPreprocessor()) ||
           (Compiler.getLangOpts().CPlusPlusModules &&
            !Compiler.getASTContext().local_imports().empty());
  }

  /// Hides each function in \p Declared that Clang would compile at once.
  void withhold(Decl *Declared) {
    if (takesStandards())
      standards::markRoutine(*Declared, Chosen.OpenMp);
    auto *Function = dyn_cast<FunctionDecl>(Declared);
    if (!Function) {
      if (auto *Scope = dyn_cast<DeclContext>(Declared))
        for (Decl *Member : Scope->decls())
          withhold(Member);
    } else if (!Function->isInvalidDecl() && hasDirectives(*Function, Chosen) &&
               (Compiler.getLangOpts().EmitAllDecls ||
                Compiler.getASTContext().DeclMustBeEmitted(Function))) {
      Withheld.insert(Function);
      Hidden.emplace_back(Function, Function->getBody());
      Function->setBody(nullptr);
    }
  }

  CompilerInstance &Compiler;
  Options Chosen;
  llvm::SetVector<FunctionDecl *> Withheld;
  bool Finished = false;
};

class RestoringConsumer : public ASTConsumer {
public:
  bool HandleTopLevelDecl(DeclGroupRef) override {
    for (auto [Function, Body] : Hidden)
      Function->setBody(Body);
    Hidden.clear();
    return true;
  }
};

} // namespace

std::unique_ptr<ASTConsumer> makeLoweringConsumer(CompilerInstance &Compiler,
                                                  Options Chosen) {
  return std::make_unique<LoweringConsumer>(Compiler, std::move(Chosen));
}

std::unique_ptr<ASTConsumer> makeRestoringConsumer() {
  return std::make_unique<RestoringConsumer>();
}

} // namespace accel
