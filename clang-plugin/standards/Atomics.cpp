// The standards' `atomic` construct.

#include "standards/Atomics.h"

#include "extract/ast/AstBuilder.h"
#include "extract/ast/AstQueries.h"
#include "extract/ast/Updates.h"
#include "standards/Adapter.h"
#include "standards/Items.h"
#include "standards/SerialCopy.h"

using namespace clang;

namespace accel::standards {

using namespace extract;

std::optional<Clauses::Reduction> asReduction(Stmt *Statement,
                                              ASTContext &Context) {
  std::optional<UpdateForm> Form = isa<clang::Expr>(Statement)
                                       ? matchUpdate(Statement, Context)
                                       : std::nullopt;
  if (!Form)
    return std::nullopt;
  clang::Expr *Array = arrayOf(Form->Targets.front());
  if (Array->HasSideEffects(Context))
    return std::nullopt;
  return Clauses::Reduction{
      Form->Op, {Array, {}, spelled(Array, Context), Array->getBeginLoc()}};
}

bool isInexact(const Clauses::Reduction &Reduction) {
  QualType Type = Reduction.Item.Base->getType();
  return holdsType(Type->isPointerType() ? Type->getPointeeType() : Type,
                   [](QualType Part) { return Part->isFloatingType(); });
}

namespace {
class AtomicBuilder {
public:
  AtomicBuilder(FunctionDecl &Parent, clang::Expr *Target)
      : Parent(Parent), Context(Parent.getASTContext()), Target(Target),
        Where(Target->getBeginLoc()), Build(Context, Where) {}

  Stmt *build(Stmt *Statement, bool OnlyReads);

private:
  clang::Expr *addVariable(QualType Type, clang::Expr *Initial = nullptr);
  void useCopy(Stmt *&Node);
  bool isTarget(Stmt *Node) const {
    auto *Mention = dyn_cast<clang::Expr>(Node);
    return Mention && isSame(Mention, Target, Context);
  }

  FunctionDecl &Parent;
  ASTContext &Context;
  clang::Expr *Target;
  SourceLocation Where;
  AstBuilder Build;
  clang::Expr *Copy = nullptr;
  std::vector<Stmt *> Code;
};
} // namespace

clang::Expr *AtomicBuilder::addVariable(QualType Type, clang::Expr *Initial) {
  VarDecl *Variable = Build.variable(&Parent, "__accel_atomic", Type, Initial);
  Code.push_back(Build.declare(Variable));
  return Build.reference(Variable);
}

/// Has \p Node work on the copy. It may run many times, so whatever else has
/// side effects is evaluated first.
void AtomicBuilder::useCopy(Stmt *&Node) {
  auto *Operand = dyn_cast<clang::Expr>(Node);
  if (isTarget(Node))
    Node = Copy;
  else if (holds(Node, [&](Stmt *Part) { return isTarget(Part); }))
    for (Stmt *&Child : Node->children())
      useCopy(Child);
  else if (Operand && Operand->HasSideEffects(Context))
    Node =
        Operand->isGLValue()
            ? Build.dereference(addVariable(Build.pointerTo(Operand->getType()),
                                            Build.addressOf(Operand)))
            : Build.rvalue(addVariable(Operand->getType(), Operand));
}

Stmt *AtomicBuilder::build(Stmt *Statement, bool OnlyReads) {
  QualType Type = Target->getType().getUnqualifiedType();
  constexpr unsigned MostBits = 64;
  if (const TypeInfo Layout = Context.getTypeInfo(Type);
      Layout.Width > MostBits || Layout.Align < Layout.Width ||
      Target->getObjectKind() != OK_Ordinary)
    throw Untranslatable{Where, "'atomic' takes a whole, aligned variable of "
                                "at most 64 bits"};
  clang::Expr *Address =
      Build.rvalue(addVariable(Build.pointerTo(Type), Build.addressOf(Target)));
  clang::Expr *Seen = addVariable(Type);
  Copy = addVariable(Type);
  useCopy(Statement);

  clang::Expr *Relaxed =
      Build.integer(int64_t(llvm::AtomicOrderingCABI::relaxed), Context.IntTy);
  Code.push_back(new (Context) AtomicExpr(
      Where, {Address, Relaxed, Build.addressOf(Seen)}, Context.VoidTy,
      AtomicExpr::AO__atomic_load, Where));
  Stmt *Attempt = Build.block({Build.assign(Copy, Seen), Statement});
  clang::Expr *Swaps = new (Context) AtomicExpr(
      Where,
      {Address, Relaxed, Build.addressOf(Seen), Relaxed, Build.addressOf(Copy),
       /*Weak=*/Build.integer(1, Context.BoolTy)},
      Context.BoolTy, AtomicExpr::AO__atomic_compare_exchange, Where);
  Code.push_back(
      OnlyReads
          ? Attempt
          : new (Context)
                DoStmt(Attempt,
                       Build.binary(BO_EQ, Build.convert(Swaps, Context.IntTy),
                                    Build.integer(0)),
                       Where, Where, Where));
  return Build.block(Code);
}

Stmt *makeAtomic(Stmt *Statement, clang::Expr *Target, bool OnlyReads,
                 FunctionDecl &Parent) {
  // A template's instantiations share whatever names no local variable.
  if (Parent.isTemplateInstantiation())
    Statement = SerialCopier(Parent, nullptr, nullptr).copy(Statement);
  return AtomicBuilder(Parent, Target).build(Statement, OnlyReads);
}

} // namespace accel::standards
