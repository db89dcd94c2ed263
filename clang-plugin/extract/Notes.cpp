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

namespace {
struct Located {
  clang::Expr *First, *Bytes;
};
} // namespace

/// Where \p Item is, unless that takes work to find. If \p IsBelieved, its
/// length may vary, and all of its inner dimensions count.
static std::optional<Located> locate(const Section &Item, bool IsBelieved,
                                     const AstBuilder &Build) {
  ASTContext &Context = Build.context();
  QualType Type = Item.Base->getType();
  if (Item.Base->HasSideEffects(Context) ||
      Item.Base->getObjectKind() != OK_Ordinary)
    return std::nullopt;
  auto SizeOf = [&](QualType Each) {
    return Each->isConstantSizeType()
               ? Build.integer(Context.getTypeSizeInChars(Each).getQuantity())
               : Build.sizeOf(Each);
  };
  if (Item.Ranges.empty())
    return IsBelieved || Type->isConstantSizeType()
               ? std::optional(Located{Item.Base, SizeOf(Type)})
               : std::nullopt;
  auto [Start, Length, Step] = Item.Ranges.front();
  if (!(Type->isPointerType() || Type->isArrayType()) ||
      !Start->isIntegerConstantExpr(Context) || Length->HasSideEffects(Context))
    return std::nullopt;
  clang::Expr *First = Build.subscript(Item.Base, Start);
  if (!IsBelieved &&
      (Item.Ranges.size() > 1 || !Length->isIntegerConstantExpr(Context) ||
       !First->getType()->isConstantSizeType()))
    return std::nullopt;
  return Located{First, Build.binary(BO_Mul, SizeOf(First->getType()), Length)};
}

static clang::Expr *noteOf(const Clauses &Given, VarDecl *If, bool IsRefused,
                           const AstBuilder &Build) {
  ASTContext &Context = Build.context();
  std::vector<clang::Expr *> Items;
  bool IsComplete = true;
  auto Add = [&](const Section &Item, int64_t Op) {
    std::optional<Located> Found =
        locate(Item, Op == marker::PrivateWhole, Build);
    IsComplete &= Found.has_value();
    if (Found)
      llvm::append_values(
          Items, Build.addressOf(Found->First), Found->Bytes, Build.integer(Op),
          Build.integer(int64_t(scalarTypeOf(
              Context.getBaseElementType(Found->First->getType()), Context))));
  };
  // A pointer stands for all that it leads to, which has no known end.
  for (const auto &[Op, Item] : Given.Reductions)
    if (Item.Ranges.empty() && Item.Base->getType()->isPointerType())
      IsComplete = false;
    else
      Add(Item, int64_t(Op));
  // Otherwise the reader's turn may come because a section has proved too
  // short.
  for (const Section &Item : Given.Privates)
    Add(Item, isa<DeclRefExpr>(Item.Base->IgnoreParens()) &&
                      (Item.Ranges.empty() || IsRefused)
                  ? marker::PrivateWhole
                  : marker::PrivatePart);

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

void noteLoop(Stmt &Loop, const Clauses &Given, VarDecl *If, bool IsRefused,
              const FunctionDecl &Parent, const AstBuilder &Build) {
  clang::Expr *Note = noteOf(Given, If, IsRefused, Build);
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
