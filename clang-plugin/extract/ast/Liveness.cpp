// Whether a local variable may be read after a region.

#include "extract/ast/Liveness.h"

#include "extract/ast/AstQueries.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/StmtCXX.h"
#include "clang/AST/StmtOpenMP.h"

using namespace clang;

namespace accel::extract {

/// What some code does to a variable's incoming value.
enum class Fate : uint8_t { Kept, Read, Overwritten };

static Fate fateIn(const VarDecl *Variable, Stmt *Node);

/// An assignment that follows a jump may be skipped, and so kills nothing.
static Fate fateInSequence(const VarDecl *Variable, ArrayRef<Stmt *> Sequence) {
  bool Jumps = false;
  for (Stmt *Child : Sequence) {
    Fate Own = fateIn(Variable, Child);
    Jumps |= Exits::of(Child).any() != nullptr;
    if (Own == Fate::Read || (Own == Fate::Overwritten && !Jumps))
      return Own;
  }
  return Fate::Kept;
}

namespace {
struct NameCollector : DynamicRecursiveASTVisitor {
  SmallVector<Stmt *, 4> Names;
  Stmt *Skipped = nullptr;

  bool TraverseStmt(Stmt *Node) override {
    return Node == Skipped || DynamicRecursiveASTVisitor::TraverseStmt(Node);
  }
  bool VisitDeclRefExpr(DeclRefExpr *Name) override {
    Names.push_back(Name);
    return true;
  }
};
} // namespace

/// What the clauses or attributes of \p Node evaluate. They are not among
/// its children.
static SmallVector<Stmt *, 4> clausesOf(Stmt *Node) {
  // A clause's own children leave out its step, its alignment and the like.
  NameCollector Collector;
  if (auto *Directive = dyn_cast<OMPExecutableDirective>(Node)) {
    if (Directive->hasAssociatedStmt())
      Collector.Skipped = Directive->getAssociatedStmt();
    Collector.TraverseStmt(Directive);
    for (const auto *Private : Directive->getClausesOfKind<OMPPrivateClause>())
      for (const clang::Expr *Unread : Private->varlist())
        llvm::erase(Collector.Names, Unread);
  }
  SmallVector<Stmt *, 4> &Parts = Collector.Names;
  if (auto *Attributed = dyn_cast<AttributedStmt>(Node))
    for (const Attr *Attribute : Attributed->getAttrs())
      if (const auto *Assume = dyn_cast<CXXAssumeAttr>(Attribute))
        Parts.push_back(Assume->getAssumption());
  return Parts;
}

static Fate fateIn(const VarDecl *Variable, Stmt *Node) {
  if (auto *Name = dyn_cast<DeclRefExpr>(Node))
    return variableOf(Name) == Variable ? Fate::Read : Fate::Kept;
  auto *Binary = dyn_cast<BinaryOperator>(Node);
  if (Binary && Binary->getOpcode() == BO_Assign &&
      variableOf(Binary->getLHS()) == Variable)
    return fateIn(Variable, Binary->getRHS()) == Fate::Read ? Fate::Read
                                                            : Fate::Overwritten;
  SmallVector<Stmt *, 4> Children = childrenOf(Node);
  llvm::append_range(Children, clausesOf(Node));
  // A switch may enter its block at any label.
  if (auto *Switch = dyn_cast<SwitchStmt>(Node)) {
    if (nestedLabelOf(Switch))
      return Fate::Read;
    llvm::append_range(Children, sequenceOf(Switch));
  }
  if (isa<CompoundStmt>(Node) || (Binary && Binary->isCommaOp()))
    return fateInSequence(Variable, Children);
  if (auto *For = dyn_cast<ForStmt>(Node);
      For && For->getInit() &&
      fateIn(Variable, For->getInit()) == Fate::Overwritten)
    return Fate::Overwritten;
  if (auto *If = dyn_cast<IfStmt>(Node);
      If && If->getElse() && !Exits::of(If).any() &&
      fateIn(Variable, If->getThen()) == Fate::Overwritten &&
      fateIn(Variable, If->getElse()) == Fate::Overwritten)
    return fateInSequence(Variable, Children);
  auto *Declaration = dyn_cast<DeclStmt>(Node);
  if (Declaration && llvm::is_contained(Declaration->decls(), Variable))
    return Fate::Overwritten;
  return llvm::any_of(
             Children,
             [&](Stmt *Child) { return fateIn(Variable, Child) == Fate::Read; })
             ? Fate::Read
             : Fate::Kept;
}

/// Appends the statements on the path from \p Target up to \p Node.
static bool findPath(Stmt *Node, Stmt *Target, SmallVectorImpl<Stmt *> &Path) {
  bool Found = Node == Target || llvm::any_of(childrenOf(Node), [&](Stmt *In) {
                 return findPath(In, Target, Path);
               });
  if (Found)
    Path.push_back(Node);
  return Found;
}

/// Whether control may pass in \p Code other than as its statements nest.
static bool isUnstructured(Stmt *Code) {
  return holds(Code, llvm::IsaPred<LabelStmt, CXXTryStmt, DeferStmt>);
}

bool isLiveBefore(const VarDecl *Variable, Stmt *Code) {
  return isUnstructured(Code) || fateIn(Variable, Code) == Fate::Read;
}

bool isLiveAfter(const VarDecl *Variable, Stmt *Region, Stmt *Body) {
  SmallVector<Stmt *> Path;
  if (Variable->hasAttr<BlocksAttr>() || !findPath(Body, Region, Path) ||
      isUnstructured(Body))
    return true;
  bool Jumps = false;
  for (auto [Inner, Outer] : llvm::zip(Path, llvm::drop_begin(Path))) {
    SmallVector<Stmt *, 4> Children = childrenOf(Outer);
    ArrayRef<Stmt *> Next(llvm::find(Children, Inner) + 1, Children.end());
    if (isa<CompoundStmt>(Outer)) {
      Fate After = fateInSequence(Variable, Next);
      if (After == Fate::Read || (After == Fate::Overwritten && !Jumps))
        return After == Fate::Read;
    } else if (llvm::any_of(Children, [&](Stmt *Sibling) {
                 // A loop repeats, and operands may be evaluated in any order.
                 bool Follows = isLoop(Outer) ||
                                (isa<clang::Expr>(Outer) && Sibling != Inner) ||
                                llvm::is_contained(Next, Sibling);
                 return Follows && fateIn(Variable, Sibling) == Fate::Read;
               })) {
      return true;
    }
    // The `else` of an `if` does not follow its other branch.
    auto *If = dyn_cast<IfStmt>(Outer);
    if (!If || Inner != If->getThen())
      Jumps |= llvm::any_of(Next, [](Stmt *Sibling) {
        return Exits::of(Sibling).any() != nullptr;
      });
  }
  return false;
}

} // namespace accel::extract
