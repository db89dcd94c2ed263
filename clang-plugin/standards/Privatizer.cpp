// Carries out data-sharing clauses, by giving a construct variables of its own.

#include "standards/Privatizer.h"

#include "directives/Clauses.h"
#include "extract/ast/AstQueries.h"
#include "standards/Adapter.h"

#include "extract/ast/Uses.h"
#include "clang/AST/Attr.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace accel::standards {

using namespace extract;

/// Has \p Node name \p To wherever it is spelled like \p From.
void Privatizer::rename(Stmt *&Node, const clang::Expr *From, VarDecl *To) {
  if (!Node)
    return;
  ASTContext &Context = Build.context();
  if (auto *Mention = dyn_cast<clang::Expr>(Node);
      Mention && !isa<ParenExpr>(Mention) && isSame(Mention, From, Context)) {
    Node = AstBuilder(Context, Mention->getBeginLoc()).reference(To);
    return;
  }
  auto RenameIn = [&](Section &Item) {
    auto Rename = [&](clang::Expr *&Part) {
      Stmt *Slot = Part;
      rename(Slot, From, To);
      Part = cast<clang::Expr>(Slot);
    };
    Rename(Item.Base);
    for (Section::Range &Range : Item.Ranges) {
      Rename(Range.Start);
      Rename(Range.Length);
    }
  };
  if (auto Given = Loops.find(Node); Given != Loops.end()) {
    for (Clauses::Reduction &Reduction : Given->second.Reductions)
      RenameIn(Reduction.Item);
    llvm::for_each(Given->second.Privates, RenameIn);
  }
  // The lengths in a type are no children, and can only be changed in place.
  for (QualType Spelled : typesSpelledBy(Node))
    for (Stmt *Length : operandsOf(Spelled))
      holds(Length, [&](Stmt *Part) {
        if (auto *Name = dyn_cast<DeclRefExpr>(Part);
            Name && !Name->refersToEnclosingVariableOrCapture() &&
            isSame(Name, From, Context))
          Name->setDecl(To);
        return false;
      });
  // A lambda's body goes on naming what it has captured, and finds the copy.
  auto *Lambda = dyn_cast<LambdaExpr>(Node);
  if (const VarDecl *Original = variableOf(const_cast<clang::Expr *>(From));
      Lambda && !(Original && Original->hasLocalStorage()) &&
      holds(Lambda->getBody(), [&](Stmt *Part) {
        return isa<clang::Expr>(Part) &&
               isSame(cast<clang::Expr>(Part), From, Context);
      }))
    throw Untranslatable{Lambda->getBeginLoc(),
                         "a lambda cannot capture the private copy of " +
                             quoted(From, Context)};
  for (Stmt *&Child : Node->children())
    if (!Lambda || Child != Lambda->getBody())
      rename(Child, From, To);
}

/// Whether a private copy needs no code to make or to end it.
static bool isPlainData(QualType Type, bool KeepsValue, ASTContext &Context) {
  Type = Context.getBaseElementType(Type);
  return KeepsValue ? Type.isTriviallyCopyableType(Context)
                    : Type.isTrivialType(Context);
}

/// A new variable of the type of \p Item's base, which has no value yet.
VarDecl *Privatizer::variableLike(const Section &Item, bool KeepsValue) {
  ASTContext &Context = Build.context();
  const VarDecl *Original = variableOf(Item.Base);
  QualType Type = Item.Base->getType();
  if (!isPlainData(Type, KeepsValue, Context))
    throw Untranslatable{Item.Where, "'" + Item.Spelling +
                                         "' needs a constructor or a "
                                         "destructor to be private"};
  // A template's instantiations share whatever names no local variable.
  if (Parent.isTemplateInstantiation() && Original &&
      !Original->isLocalVarDeclOrParm())
    throw Untranslatable{Item.Where, "in a template, '" + Item.Spelling +
                                         "' must be local to be private"};
  Qualifiers Dropped;
  VarDecl *Copy = Build.variable(
      &Parent, Original ? Original->getName() : "copy",
      Type->isArrayType() ? Context.getUnqualifiedArrayType(Type, Dropped)
                          : Type.getUnqualifiedType());
  Copy->setImplicit(false);
  if (Original)
    for (AlignedAttr *Aligned : Original->specific_attrs<AlignedAttr>())
      Copy->addAttr(Aligned);
  return Copy;
}

/// For `p[lo:n]`: `T *buffer = accel_private_begin(..), *p' = buffer - lo;`
Section Privatizer::copySection(Stmt *&Scope, const Section &Item,
                                bool KeepsValue) {
  ASTContext &Context = Build.context();
  QualType Element = Item.Base->getType()->getPointeeType();
  auto [Start, Length, Step] = Item.Ranges.front();
  if (!isPlainData(Element, KeepsValue, Context) ||
      (Item.Ranges.size() > 1 && !Element->isArrayType()))
    throw Untranslatable{Item.Where, "'" + Item.Spelling +
                                         "' must be one block of plain data "
                                         "to be private"};
  QualType Address = Context.VoidPtrTy;
  clang::Expr *First = Build.binary(BO_Add, Item.Base, Start);
  VarDecl *Buffer = Build.variable(
      &Parent, "__accel_private", Address,
      Build.callExternal(
          "accel_private_begin", Address,
          {KeepsValue ? Build.convert(First, Address) : Build.null(Address),
           Build.binary(BO_Mul, Build.sizeOf(Element), Length)}));
  Build.setCleanup(Buffer,
                   Build.externalFunction("accel_private_end", Context.VoidTy,
                                          {Build.pointerTo(Address)}));
  VarDecl *Copy = variableLike(Item, KeepsValue);
  Copy->setInit(Build.binary(
      BO_Sub, Build.convert(Build.reference(Buffer), Copy->getType()), Start));
  rename(Scope, Item.Base, Copy);
  Prologue.insert(Prologue.begin(),
                  {Build.declare(Buffer), Build.declare(Copy)});
  Section Renamed = Item;
  Renamed.Base = Build.reference(Copy);
  return Renamed;
}

Section Privatizer::addCopy(Stmt *&Scope, const Section &Item,
                            bool KeepsValue) {
  QualType Type = Item.Base->getType();
  if (Type->isPointerType() && !Item.Ranges.empty())
    return copySection(Scope, Item, KeepsValue);
  VarDecl *Copy = variableLike(Item, KeepsValue);
  rename(Scope, Item.Base, Copy);
  std::vector<Stmt *> Start = {Build.declare(Copy)};
  if (KeepsValue && Type->isScalarType())
    Copy->setInit(Build.rvalue(Item.Base));
  else if (KeepsValue)
    Start.push_back(Build.callExternal(
        "accel_copy", Build.context().VoidTy,
        {Build.convert(Build.addressOf(Build.reference(Copy)),
                       Build.context().VoidPtrTy),
         Build.convert(Build.addressOf(Item.Base), Build.context().VoidPtrTy),
         Build.sizeOf(Type)}));
  Prologue.insert(Prologue.begin(), Start.begin(), Start.end());
  return {Build.reference(Copy), {}, Item.Spelling, Item.Where};
}

/// \p Variable as \p Code names it, in a node that renaming will not change.
static Section sectionFor(VarDecl *Variable, Stmt *Code) {
  auto *Name = cast_if_present<DeclRefExpr>(mentionOf(Variable, Code));
  if (!Name)
    return {};
  return {DeclRefExpr::Create(
              Variable->getASTContext(), {}, {}, Name->getDecl(),
              Name->refersToEnclosingVariableOrCapture(), Name->getLocation(),
              Name->getType(), Name->getValueKind()),
          {},
          nameOf(Variable),
          Name->getBeginLoc()};
}

void Privatizer::addCopy(Stmt *&Scope, VarDecl *Variable, bool KeepsValue) {
  if (const Section Item = sectionFor(Variable, Scope); Item.Base)
    addCopy(Scope, Item, KeepsValue);
}

void Privatizer::addTemporary(Stmt *Innermost, VarDecl *Variable) {
  declareInBody(Innermost, sectionFor(Variable, Innermost),
                /*KeepsValue=*/true);
}

void Privatizer::addScratch(Stmt *&Loop, Stmt *Innermost, const Section &Item) {
  QualType Type = Item.Base->getType();
  // These have no size that a declaration in the body could state.
  if ((Type->isPointerType() && !Item.Ranges.empty()) ||
      Type->isVariablyModifiedType()) {
    Section Copy = addCopy(Loop, Item, /*KeepsValue=*/false);
    Loops[Innermost].Privates.push_back(std::move(Copy));
  } else {
    declareInBody(Innermost, Item, /*KeepsValue=*/false);
  }
}

void Privatizer::declareInBody(Stmt *Loop, const Section &Item,
                               bool KeepsValue) {
  VarDecl *Copy = variableLike(Item, KeepsValue);
  if (KeepsValue)
    Copy->setInit(Build.rvalue(Item.Base));
  Stmt *&Body = bodyOf(Loop);
  rename(Body, Item.Base, Copy);
  Body = CompoundStmt::Create(Build.context(), {Build.declare(Copy), Body}, {},
                              Body->getBeginLoc(), Body->getEndLoc());
}

ArrayRef<Stmt *> Privatizer::prologueOf(Stmt *Body) const {
  const Uses Used = Uses::in(Body);
  for (Stmt *Declaration : Prologue)
    for (VarDecl *Variable : freeVariablesOf(Declaration))
      if (Used.Declared.contains(Variable))
        throw Untranslatable{Variable->getLocation(),
                             "a private array depends on '" + nameOf(Variable) +
                                 "', which is declared inside the construct"};
  return Prologue;
}

} // namespace accel::standards
