// Pairs each marker with its statements, checks the nesting, and lowers it.
//
// The AST is changed in place, and no block changes its length: OpenMP and
// lambdas keep pointers of their own to the blocks that they hold.

#include "directives/Lower.h"

#include "directives/Clauses.h"
#include "directives/Data.h"
#include "directives/Diagnose.h"
#include "directives/Jumps.h"
#include "directives/Scop.h"
#include "extract/Extract.h"
#include "extract/ast/AstBuilder.h"
#include "extract/ast/AstQueries.h"
#include "standards/Adapter.h"

#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/AST/StmtOpenMP.h"
#include "llvm/Support/SaveAndRestore.h"

#include <algorithm>
#include <utility>

using namespace clang;

namespace accel {

using syntax::DirectiveKind;
using Statements = MutableArrayRef<Stmt *>;

namespace {

class Lowering {
public:
  Lowering(CompilerInstance &Compiler, const Options &Chosen,
           FunctionDecl &Function, standards::Adapted &Adapted)
      : Compiler(Compiler), Context(Compiler.getASTContext()), Chosen(Chosen),
        Function(Function), Adapted(Adapted) {}

  /// Lowers what stands where only one statement may.
  void lowerAlone(Stmt *&Slot);

private:
  void lowerList(Statements List, Statements After = {});
  void lowerChildren(Stmt *Node);
  void lowerFirst(Statements Own, Statements After);
  Stmt *lowerPrefix(const Marker &Found, Statements Body, Statements After);
  Stmt *lowerRegion(const Marker &Found, Statements Body, Statements After);
  Stmt *lowerLoop(const Marker &Found, Statements Body, Statements After);
  Stmt *lowerData(const Marker &Found, Statements Body, Statements After);
  void lowerScop(const Marker &Found, Statements Own, Statements After);
  void lowerAdapted(RegionDirective &Directive, Stmt *&Slot);
  Stmt *take(Statements Body);
  Stmt *extract(RegionDirective Directive, const DiagnosticErrorTrap &Errors);

  Stmt *nothing(SourceLocation Where) const {
    return new (Context) NullStmt(Where);
  }
  void reject(const Marker &Found, const Twine &Why) const {
    reportError(Context.getDiagnostics(), Found.Where,
                syntax::quotedName(Found.Syntax.Kind) + " " + Why);
  }

  CompilerInstance &Compiler;
  ASTContext &Context;
  const Options &Chosen;
  FunctionDecl &Function;
  standards::Adapted &Adapted;
  /// The outermost region around the statement at hand.
  RegionDirective *Region = nullptr;
};

} // namespace

static Stmt *&lastChild(Stmt *Node) {
  Stmt **Last = nullptr;
  for (Stmt *&Child : Node->children())
    Last = &Child;
  return *Last;
}

/// The slot of the statement that the labels at \p Slot stand before.
static Stmt *&pastLabels(Stmt *&Slot) {
  return isa_and_present<LabelStmt, SwitchCase>(Slot)
             ? pastLabels(lastChild(Slot))
             : Slot;
}

static bool isMarker(Stmt *Statement, DirectiveKind Kind) {
  std::optional<Marker> Found = Marker::from(pastLabels(Statement));
  return Found && Found->Syntax.Kind == Kind;
}

/// How many of \p List's statements belong with the first: a directive takes
/// the next, and a scop those up to its end, if it has one.
static size_t extentOfFirst(Statements List) {
  std::optional<Marker> Found = Marker::from(pastLabels(List.front()));
  if (!Found || Found->Holder || List.size() == 1)
    return 1;
  if (syntax::takesStatement(Found->Syntax.Kind))
    return isMarker(List[1], DirectiveKind::EndScop)
               ? 1
               : 1 + extentOfFirst(List.drop_front());
  if (Found->Syntax.Kind == DirectiveKind::Scop)
    for (size_t Index = 1; Index != List.size(); ++Index) {
      if (isMarker(List[Index], DirectiveKind::EndScop))
        return Index + 1;
      if (isMarker(List[Index], DirectiveKind::Scop))
        break;
    }
  return 1;
}

static Stmt *pastAttributes(Stmt *Statement) {
  while (auto *Attributed = dyn_cast_or_null<AttributedStmt>(Statement))
    Statement = Attributed->getSubStmt();
  return Statement;
}

static CompoundStmt *blockOf(ASTContext &Context, ArrayRef<Stmt *> Body,
                             SourceLocation Begin, SourceLocation End) {
  return CompoundStmt::Create(Context, Body, FPOptionsOverride(), Begin, End);
}

/// Takes the one statement that lowering has left of \p Body, or returns null.
Stmt *Lowering::take(Statements Body) {
  if (Body.empty() || isa<DeclStmt>(Body.front()) ||
      !llvm::all_of(Body.drop_front(), llvm::IsaPred<NullStmt>))
    return nullptr;
  return std::exchange(Body.front(), nothing(Body.front()->getEndLoc()));
}

/// Extracts the region unless there has been an error since \p Errors was set.
Stmt *Lowering::extract(RegionDirective Directive,
                        const DiagnosticErrorTrap &Errors) {
  Directive.MayBeInData |= Adapted.MapsData;
  Directive.Loops.insert_range(Adapted.RoutineLoops);
  return Errors.hasErrorOccurred()
             ? Directive.Body
             : extractRegion(Compiler, Chosen, Function, Directive);
}

Stmt *Lowering::lowerRegion(const Marker &Found, Statements Body,
                            Statements After) {
  DiagnosticErrorTrap Errors(Context.getDiagnostics());
  RegionDirective Directive = {Found.Where, checkClauses(Context, Found)};
  bool Outermost = !Region;
  if (Outermost)
    checkJumps(Function, Body, "'#pragma accel'", Found.Where);
  {
    llvm::SaveAndRestore Enter(Region, Outermost ? &Directive : Region);
    lowerList(Body, After);
  }
  Stmt *Statement = take(Body);
  if (!isa_and_present<ForStmt, CXXForRangeStmt, WhileStmt, DoStmt,
                       CompoundStmt, OMPExecutableDirective>(
          pastAttributes(Statement))) {
    reject(Found, "must be followed by a loop or a block");
    return Statement;
  }
  if (!Outermost)
    return Statement;
  Directive.Body = isa<AttributedStmt, OMPExecutableDirective>(Statement)
                       ? blockOf(Context, Statement, Statement->getBeginLoc(),
                                 Statement->getEndLoc())
                       : Statement;
  // Extraction looks for the body in its function.
  Body.front() = Directive.Body;
  Body.front() = extract(Directive, Errors);
  return take(Body);
}

Stmt *Lowering::lowerLoop(const Marker &Found, Statements Body,
                          Statements After) {
  Clauses Checked = checkClauses(Context, Found);
  lowerList(Body, After);
  Stmt *Statement = take(Body);
  Stmt *Loop = pastAttributes(Statement);
  if (!Region)
    reject(Found, "must be inside a region; put '#pragma accel' before the "
                  "outermost loop");
  else if (!isa_and_present<ForStmt, CXXForRangeStmt>(Loop))
    reject(Found, "must be followed by a 'for' loop");
  else if (!Region->Loops.try_emplace(Loop, std::move(Checked)).second)
    reject(Found, "is given twice for one loop");
  return Statement;
}

Stmt *Lowering::lowerData(const Marker &Found, Statements Body,
                          Statements After) {
  checkJumps(Function, Body, "'#pragma accel data'", Found.Where);
  std::vector<Stmt *> Scope = lowerDataScope(
      Compiler, Function,
      DataDirective::of(Found, checkClauses(Context, Found)), Body);
  lowerList(Body, After);
  Stmt *Statement = take(Body);
  if (!Statement) {
    reject(Found, "must be followed by a statement");
    return nullptr;
  }
  Scope.push_back(Statement);
  return blockOf(Context, Scope, Found.Where, Statement->getEndLoc());
}

/// \p Slot holds the body of a region that OpenACC or OpenMP has asked for.
void Lowering::lowerAdapted(RegionDirective &Directive, Stmt *&Slot) {
  if (Region && Directive.Declined) {
    AstBuilder Build(Context, Directive.Where);
    Slot = Build.assign(Build.reference(Directive.Declined), Build.integer(1));
    return;
  }
  DiagnosticErrorTrap Errors(Context.getDiagnostics());
  if (Region) {
    Region->Loops.insert_range(Directive.Loops);
    return lowerAlone(Slot);
  }
  {
    // What OpenMP runs on the host may hold any directive.
    const bool IsOpenMps = isa<CompoundStmt>(Slot) &&
                           llvm::any_of(Slot->children(), standards::isOpenMp);
    llvm::SaveAndRestore Enter(Region, IsOpenMps ? nullptr : &Directive);
    lowerAlone(Slot);
  }
  Slot = extract(Directive, Errors);
}

/// Returns what stands for the directive and \p Body together.
Stmt *Lowering::lowerPrefix(const Marker &Found, Statements Body,
                            Statements After) {
  DirectiveKind Kind = Found.Syntax.Kind;
  Stmt *Lowered = Kind == DirectiveKind::Region
                      ? lowerRegion(Found, Body, After)
                  : Kind == DirectiveKind::Loop ? lowerLoop(Found, Body, After)
                                                : lowerData(Found, Body, After);
  return Lowered ? Lowered : nothing(Found.Where);
}

/// \p Own runs from the `scop` to the `endscop`.
void Lowering::lowerScop(const Marker &Found, Statements Own,
                         Statements After) {
  pastLabels(Own.front()) = nothing(Found.Where);
  if (Own.size() == 1)
    return reject(Found, "has no '#pragma endscop' in the same block");
  Stmt *&Closing = pastLabels(Own.back());
  SourceLocation End = Closing->getBeginLoc();
  Closing = nothing(End);
  Statements Inside = Own.drop_front().drop_back();
  if (Region)
    return lowerList(Inside, After);

  DiagnosticErrorTrap Errors(Context.getDiagnostics());
  RegionDirective Directive = {Found.Where};
  {
    llvm::SaveAndRestore Enter(Region, &Directive);
    lowerList(Inside, After);
  }
  std::vector<ScopPiece> Pieces = groupScop(Inside, After);
  for (const ScopPiece &Piece : Pieces)
    checkJumps(Function, Piece.Region, "'#pragma scop'", Found.Where);

  // Labels on either marker stay where they are.
  Statements Free = Own.drop_back().drop_front(isa<NullStmt>(Own[0]) ? 0 : 1);
  std::ranges::generate(Free, [&] { return nothing(End); });
  SmallVector<Stmt **> Regions;
  Stmt **Next = Free.begin();
  for (const ScopPiece &Piece : Pieces) {
    Next = llvm::copy(Piece.Declarations, Next);
    if (Piece.Region.empty())
      continue;
    *Next = blockOf(Context, Piece.Region, Found.Where, End);
    Regions.push_back(Next++);
  }
  for (Stmt **Slot : Regions) {
    Directive.Body = *Slot;
    *Slot = extract(Directive, Errors);
  }
}

/// \p Own is what extentOfFirst delimits, and \p After the rest of its block.
void Lowering::lowerFirst(Statements Own, Statements After) {
  Stmt *&Slot = pastLabels(Own.front());
  std::optional<Marker> Found = Marker::from(Slot);
  if (!Found)
    return lowerChildren(Slot);

  DirectiveKind Kind = Found->Syntax.Kind;
  if (Kind == DirectiveKind::Scop)
    return lowerScop(*Found, Own, After);
  if (Kind == DirectiveKind::EndScop)
    return reject(*Found, "has no '#pragma scop' in the same block");
  if (Region && Kind != DirectiveKind::Region && Kind != DirectiveKind::Loop)
    return reject(*Found, "cannot be inside a region");
  if (!syntax::takesStatement(Kind)) {
    Slot =
        lowerTransfer(Compiler, Function,
                      DataDirective::of(*Found, checkClauses(Context, *Found)));
    return;
  }
  IfStmt *Holder = Found->Holder;
  if (!Holder) {
    Slot = nothing(Found->Where);
    Slot = lowerPrefix(*Found, Own.drop_front(), After);
    return;
  }
  // The `if` is left whole, for whoever keeps a pointer of their own to it.
  Holder->setCond(AstBuilder(Context, Found->Where).integer(0, Context.IntTy));
  Holder->setElse(lowerPrefix(*Found, lastChild(Holder), {}));
  Slot = Holder->getElse();
}

void Lowering::lowerList(Statements List, Statements After) {
  while (!List.empty()) {
    size_t Extent = extentOfFirst(List);
    Statements Own = List.take_front(Extent);
    List = List.drop_front(Extent);
    lowerFirst(Own,
               Statements(Own.end(), After.empty() ? List.end() : After.end()));
  }
}

void Lowering::lowerAlone(Stmt *&Slot) {
  std::optional<Marker> Found = Marker::from(pastLabels(Slot));
  if (Found && !Found->Holder)
    return reject(*Found, "cannot be the body of a statement; add braces");
  lowerFirst(Slot, {});
}

/// The body that \p Node has compiled as a function of its own, but that is not
/// among its children.
static Stmt *outlinedBody(Stmt *Node) {
  if (auto *Captured = dyn_cast<CapturedStmt>(Node))
    return Captured->getCapturedStmt();
  auto *Block = dyn_cast<BlockExpr>(Node);
  return Block ? Block->getBody() : nullptr;
}

void Lowering::lowerChildren(Stmt *Node) {
  if (!Node || isa<LambdaExpr>(Node))
    return;
  if (auto Taken = Adapted.Regions.find(Node); Taken != Adapted.Regions.end())
    return lowerAdapted(Taken->second, *Node->child_begin());
  if (auto *Block = dyn_cast<CompoundStmt>(Node))
    return lowerList(Statements(Block->body_begin(), Block->body_end()));
  if (Stmt *Body = outlinedBody(Node))
    return lowerAlone(Body);
  for (Stmt *&Child : Node->children())
    lowerAlone(Child);
  if (auto *Value = dyn_cast<StmtExpr>(Node);
      Value && !Value->getType()->isVoidType() &&
      !isa<ValueStmt>(Value->getSubStmt()->body_back()))
    reportError(Context.getDiagnostics(), Value->getRParenLoc(),
                "a directive cannot apply to the result of a statement "
                "expression; assign that to a variable");
}

static bool holdsDirective(Stmt *Node, const Options &Chosen) {
  if (!Node || isa<LambdaExpr>(Node))
    return false;
  return Marker::from(Node) || standards::isOpenAcc(Node) ||
         (Chosen.OpenMp && standards::isOpenMp(Node)) ||
         holdsDirective(outlinedBody(Node), Chosen) ||
         llvm::any_of(Node->children(), [&](Stmt *Child) {
           return holdsDirective(Child, Chosen);
         });
}

bool hasDirectives(const FunctionDecl &Function, const Options &Chosen) {
  return Function.doesThisDeclarationHaveABody() &&
         !Function.isDependentContext() &&
         holdsDirective(Function.getBody(), Chosen);
}

void lowerDirectives(CompilerInstance &Compiler, const Options &Chosen,
                     ArrayRef<FunctionDecl *> Functions,
                     ArrayRef<OpenACCDeclareDecl *> Declares) {
  // A region may inline any of the functions, so all are adapted first.
  standards::Adapted Adapted;
  for (const OpenACCDeclareDecl *Declare : Declares)
    standards::adaptGlobalDeclare(Compiler, *Declare, Adapted);
  for (FunctionDecl *Function : Functions) {
    if (Compiler.getLangOpts().OpenACC)
      standards::adaptOpenAcc(Compiler, *Function, Adapted);
    if (Chosen.OpenMp)
      standards::adaptOpenMp(Compiler, *Function, Adapted);
    Adapted.MapsData |= extract::holds(Function->getBody(), [](Stmt *Node) {
      return isMarker(Node, DirectiveKind::Data) ||
             isMarker(Node, DirectiveKind::EnterData);
    });
  }
  if (Compiler.getDiagnostics().hasUncompilableErrorOccurred())
    return;
  for (FunctionDecl *Function : Functions) {
    Stmt *Body = Function->getBody();
    Lowering(Compiler, Chosen, *Function, Adapted).lowerAlone(Body);
  }
  for (auto [Slot, Directive] : Adapted.Fallbacks)
    *Slot = Directive;
}

} // namespace accel
