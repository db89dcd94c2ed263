// The loop nests of the main file that could be given a pragma.

#include "suggest/Nests.h"

#include "directives/Jumps.h"
#include "directives/Lower.h"
#include "extract/ast/AstQueries.h"

#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace accel::suggest {

using namespace extract;

SourceLocation placeBefore(const Stmt &Loop, const ASTContext &Context) {
  const SourceManager &Sources = Context.getSourceManager();
  SourceLocation Place = Loop.getBeginLoc();
  if (Place.isMacroID() && !Lexer::isAtStartOfMacroExpansion(
                               Place, Sources, Context.getLangOpts(), &Place))
    return {};
  if (!Sources.isWrittenInMainFile(Place))
    return {};
  const auto [File, Offset] = Sources.getDecomposedLoc(Place);
  StringRef Before = Sources.getBufferData(File).take_front(Offset);
  for (StringRef Above = Before.rtrim(" \t"); Above.consume_back("\n");) {
    // A line starts after the last newline that no backslash precedes.
    size_t Start = Above.size();
    do
      Start = Above.rfind('\n', Start);
    while (Start != StringRef::npos && Above.take_front(Start).ends_with("\\"));
    StringRef Line = Above.substr(Start + 1).ltrim();
    if (!Line.consume_front("#") || !Line.ltrim().starts_with("pragma"))
      break;
    Before = Above = Above.take_front(Start + 1);
  }
  return Sources.getComposedLoc(File, Before.size());
}

bool canName(StringRef Name, Stmt *Loop) {
  auto IsCalled = [&](const NamedDecl *Named) {
    return Named->getIdentifier() && Named->getName() == Name;
  };
  auto Uses = [&](Stmt *Node) {
    if (auto *Member = dyn_cast<MemberExpr>(Node))
      return Member->isImplicitAccess() && IsCalled(Member->getMemberDecl());
    auto *Named = dyn_cast<DeclRefExpr>(Node);
    return Named && !Named->hasQualifier() && IsCalled(Named->getDecl());
  };
  auto Declares = [&](Stmt *Node) {
    auto *Statement = dyn_cast<DeclStmt>(Node);
    return Statement && llvm::any_of(Statement->decls(), [&](Decl *Declared) {
             return isa<NamedDecl>(Declared) &&
                    IsCalled(cast<NamedDecl>(Declared));
           });
  };
  return holds(Loop, Uses) && !holds(Loop, Declares);
}

namespace {
class NestFinder : public DynamicRecursiveASTVisitor {
public:
  NestFinder(ASTContext &Context, const Options &Chosen)
      : Context(Context), Chosen(Chosen) {
    ShouldVisitTemplateInstantiations = true;
    ShouldVisitImplicitCode = true;
  }

  bool VisitFunctionDecl(FunctionDecl *Function) override {
    if (Function->doesThisDeclarationHaveABody() &&
        !Function->isDependentContext() && !Function->isImplicit() &&
        !hasDirectives(*Function, Chosen))
      search(Function->getBody(), *Function);
    return true;
  }

  std::map<SourceLocation, Nest> Found;

private:
  void search(Stmt *Node, const FunctionDecl &Parent);
  bool isWrapper(const Stmt *Loop) const;

  ASTContext &Context;
  const Options &Chosen;
};
} // namespace

/// Whether \p Loop is a `do ... while (0)`.
bool NestFinder::isWrapper(const Stmt *Loop) const {
  const auto *Do = dyn_cast<DoStmt>(Loop);
  bool Repeats = true;
  return Do && Do->getCond()->EvaluateAsBooleanCondition(Repeats, Context) &&
         !Repeats;
}

void NestFinder::search(Stmt *Node, const FunctionDecl &Parent) {
  // A lambda's body is visited as a function.
  if (!Node || isa<LambdaExpr, OMPExecutableDirective>(Node))
    return;
  const SourceManager &Sources = Context.getSourceManager();
  if (isLoop(Node) && !isWrapper(Node) &&
      Sources.isWrittenInMainFile(
          Sources.getExpansionLoc(Node->getBeginLoc()))) {
    const char *Obstacle =
        placeBefore(*Node, Context).isInvalid()
            ? "it is inside a macro, where '_Pragma(\"accel\")' may be tried"
        : hasForbiddenJumps(Parent, Node) ? "a jump enters it"
                                          : "";
    Found.try_emplace(Node->getBeginLoc(), Node, Obstacle);
    if (!hasForbiddenJumps(Parent, Node))
      return;
  }
  for (Stmt *Child : Node->children())
    search(Child, Parent);
}

std::vector<Nest> findNests(ASTContext &Context, const Options &Chosen) {
  NestFinder Finder(Context, Chosen);
  Finder.TraverseAST(Context);
  const SourceManager &Sources = Context.getSourceManager();
  auto Range = [&](const Nest &Found) {
    return Sources.getExpansionRange(Found.Loop->getSourceRange());
  };
  auto All = llvm::to_vector(llvm::make_second_range(Finder.Found));
  llvm::sort(All, [&](const Nest &Left, const Nest &Right) {
    return Range(Left).getBegin() < Range(Right).getBegin();
  });
  // The loops of a lambda that is written in a nest belong to that nest.
  std::vector<Nest> Outermost;
  SourceLocation Taken;
  for (const Nest &Found : All) {
    if (Taken.isValid() && Range(Found).getBegin() <= Taken)
      continue;
    Outermost.push_back(Found);
    if (Found.Obstacle.empty())
      Taken = Range(Found).getEnd();
  }
  return Outermost;
}

} // namespace accel::suggest
