// Tells the reader of IR what only the AST knows, as Marker.h describes.

#include "extract/Notes.h"

#include "Marker.h"
#include "extract/ast/AstQueries.h"

#include "clang/AST/Attr.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace clang;

namespace accel::extract {

static void annotate(Decl *Declared, const FunctionDecl &Parent) {
  if (auto *Binding = dyn_cast<BindingDecl>(Declared))
    Declared = Binding->getDecomposedDecl();
  auto *Variable = dyn_cast_if_present<VarDecl>(Declared);
  // What the plugin declares has no name for a message.
  if (!Variable || !Variable->hasLocalStorage() ||
      Variable->getDeclContext()->getNonClosureAncestor() != &Parent)
    return;
  std::string Text = marker::VariablePrefix + nameOf(Variable);
  if (llvm::none_of(Variable->specific_attrs<AnnotateAttr>(),
                    [&](auto *Old) { return Old->getAnnotation() == Text; }))
    Variable->addAttr(AnnotateAttr::CreateImplicit(
        Parent.getASTContext(), Text, nullptr, 0, Variable->getLocation()));
}

/// The address and the size of \p Item, unless they take work to find.
static std::optional<std::pair<clang::Expr *, int64_t>>
locate(const Section &Item, const AstBuilder &Build) {
  ASTContext &Context = Build.context();
  if (Item.Base->HasSideEffects(Context) ||
      Item.Base->getObjectKind() != OK_Ordinary || Item.Ranges.size() > 1)
    return std::nullopt;
  clang::Expr *First = Item.Base;
  std::optional<llvm::APSInt> Count = llvm::APSInt::get(1);
  if (!Item.Ranges.empty()) {
    auto [Start, Length] = Item.Ranges.front();
    Count = Length->getIntegerConstantExpr(Context);
    if (!Count || !Start->isIntegerConstantExpr(Context) ||
        !(First->getType()->isPointerType() || First->getType()->isArrayType()))
      return std::nullopt;
    First = Build.subscript(First, Start);
  }
  if (!First->getType()->isConstantSizeType())
    return std::nullopt;
  return std::pair(Build.addressOf(First),
                   Context.getTypeSizeInChars(First->getType()).getQuantity() *
                       Count->getExtValue());
}

static clang::Expr *noteOf(const Clauses &Given, VarDecl *If,
                           const AstBuilder &Build) {
  ASTContext &Context = Build.context();
  std::vector<clang::Expr *> Items;
  bool IsComplete = true;
  auto Add = [&](const Section &Item, int64_t Op) {
    auto Found = locate(Item, Build);
    IsComplete &= Found.has_value();
    if (!Found)
      return;
    QualType Number =
        Context.getBaseElementType(Found->first->getType()->getPointeeType());
    llvm::append_values(Items, Found->first, Build.integer(Found->second),
                        Build.integer(Op),
                        Build.integer(int64_t(scalarTypeOf(Number, Context))));
  };
  for (const Clauses::Reduction &Each : Given.Reductions)
    Add(Each.Item, int64_t(Each.Op));
  for (const Section &Item : Given.Privates)
    Add(Item, marker::PrivateItem);

  // The user's word does not cover an item that the reader would not know of.
  Items.insert(Items.begin(), {Build.integer(Given.Independent && IsComplete),
                               If ? Build.addressOf(Build.reference(If))
                                  : Build.null(Context.VoidPtrTy)});
  return Build.call(
      Build.externalFunction(marker::LoopFunction, Context.VoidTy,
                             {Build.int64Type(), Context.VoidPtrTy},
                             /*Variadic=*/true),
      Items);
}

void noteLoop(Stmt &Loop, const Clauses &Given, VarDecl *If,
              const FunctionDecl &Parent, const AstBuilder &Build) {
  clang::Expr *Note = noteOf(Given, If, Build);
  llvm::TypeSwitch<Stmt *>(&Loop)
      .Case<ForStmt, CXXForRangeStmt, WhileStmt, DoStmt>([&](auto *Each) {
        Stmt *Body = Each->getBody();
        Each->setBody(CompoundStmt::Create(Build.context(), {Note, Body}, {},
                                           Body->getBeginLoc(),
                                           Body->getEndLoc()));
      });
  holds(&Loop, [&](Stmt *Node) {
    if (auto *Name = dyn_cast<DeclRefExpr>(Node))
      annotate(Name->getDecl(), Parent);
    return false;
  });
}

} // namespace accel::extract
