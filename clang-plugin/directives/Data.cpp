// Builds the calls that data directives stand for.

#include "directives/Data.h"

#include "accel/abi.h"
#include "directives/Diagnose.h"
#include "extract/ast/AstBuilder.h"
#include "extract/ast/AstQueries.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/STLFunctionalExtras.h"

using namespace clang;

namespace accel {
namespace {

/// Appends the statements for one directive.
class DataBuilder {
public:
  DataBuilder(CompilerInstance &Compiler, FunctionDecl &Parent,
              SourceLocation Where)
      : Context(Compiler.getASTContext()), Parent(Parent), Where(Where),
        Build(Context, Where) {}

  /// Makes all that is added afterwards depend on \p Condition.
  void addCondition(clang::Expr *Condition);
  void addAction(const DataDirective::Item &Item);
  void addScope(const DataDirective::Item &Item);
  VarDecl *addDevicePointer(const Section &Item, bool MayBeUnmapped);

  std::vector<Stmt *> Statements;

private:
  VarDecl *addVariable(StringRef Name, QualType Type, clang::Expr *Initial);
  clang::Expr *unlessFalse(clang::Expr *Value, clang::Expr *Otherwise) const {
    return If ? Build.choice(Build.reference(If), Value, Otherwise) : Value;
  }
  VarDecl *addShape(const Section &Item);
  clang::Expr *callRuntime(StringRef Name, QualType Result, const Section &Item,
                           ArrayRef<clang::Expr *> Rest);
  clang::Expr *beginScope(StringRef Name, QualType Result, const Section &Item,
                          ArrayRef<clang::Expr *> Rest);

  ASTContext &Context;
  FunctionDecl &Parent;
  SourceLocation Where;
  AstBuilder Build;
  VarDecl *If = nullptr;
};

} // namespace

VarDecl *DataBuilder::addVariable(StringRef Name, QualType Type,
                                  clang::Expr *Initial) {
  VarDecl *Variable = Build.variable(&Parent, Name, Type, Initial);
  Statements.push_back(Build.declare(Variable));
  return Variable;
}

void DataBuilder::addCondition(clang::Expr *Condition) {
  If = addVariable("__accel_if", Context.IntTy, Condition);
}

/// Evaluates the section, once, into the array that accel_data takes.
VarDecl *DataBuilder::addShape(const Section &Item) {
  QualType Word = Build.int64Type(), Type = Item.Base->getType();
  clang::Expr *Address = Build.convert(
      Item.Ranges.empty() ? Build.addressOf(Item.Base) : Item.Base, Word);
  std::vector<clang::Expr *> Words, Dimensions;
  auto EndShape = [&](clang::Expr *ElementBytes) {
    llvm::append_values(Words, Address, ElementBytes,
                        Build.integer(std::ssize(Dimensions) / 2));
    llvm::append_range(Words, std::exchange(Dimensions, {}));
    Address = Build.integer(0);
  };
  for (auto [Start, Length, Step] : Item.Ranges) {
    if (Type->isPointerType() && !Dimensions.empty())
      EndShape(Build.integer(ACCEL_ROW_POINTERS));
    Type = elementOf(Context, Type);
    clang::Expr *Stride = Build.sizeOf(Type);
    Address =
        Build.binary(BO_Add, Address, Build.binary(BO_Mul, Stride, Start));
    llvm::append_values(Dimensions, Build.convert(Length, Word),
                        Step ? Build.binary(BO_Mul, Stride, Step) : Stride);
  }
  EndShape(Build.sizeOf(Type));
  for (clang::Expr *&Value : Words)
    Value = unlessFalse(Value, Build.integer(0));
  QualType Shape = Build.arrayOf(Word, Words.size());
  return addVariable("__accel_shape", Shape, Build.list(Shape, Words));
}

/// Calls a function that first takes the version, the site and the item's name.
clang::Expr *DataBuilder::callRuntime(StringRef Name, QualType Result,
                                      const Section &Item,
                                      ArrayRef<clang::Expr *> Rest) {
  Location Site = extract::locationOf(Where, Context);
  std::vector<clang::Expr *> Arguments = {
      Build.integer(ACCEL_ABI_VERSION), Build.string(Site.File),
      Build.integer(Site.Line), Build.string(Item.Spelling)};
  llvm::append_range(Arguments, Rest);
  return Build.callExternal(Name, Result, Arguments);
}

/// Whether \p Node calls a function that \p Test accepts.
static bool calls(const Stmt *Node,
                  llvm::function_ref<bool(const FunctionDecl &)> Test) {
  if (const auto *Call = dyn_cast_or_null<CallExpr>(Node);
      Call && Call->getDirectCallee() && Test(*Call->getDirectCallee()))
    return true;
  return Node && llvm::any_of(Node->children(), [&](const Stmt *Child) {
           return calls(Child, Test);
         });
}

/// Declares a record that accel_scope_end gets when its block is left, and
/// returns the call that fills it.
clang::Expr *DataBuilder::beginScope(StringRef Name, QualType Result,
                                     const Section &Item,
                                     ArrayRef<clang::Expr *> Rest) {
  QualType Word = Build.int64Type();
  QualType Type = Build.arrayOf(Word, ACCEL_SCOPE_WORDS);
  // longjmp finds the record by its place on the stack, which for an array of
  // variable length is below this function's own setjmp. A coroutine's is not
  // on the stack at all. The end of such an array would also free what alloca
  // has given out since.
  bool UsesAlloca = calls(Parent.getBody(), [](const FunctionDecl &Callee) {
    return Callee.getBuiltinID() && Callee.getIdentifier() &&
           Callee.getName().contains("alloca");
  });
  bool Unwinds =
      !isa<CoroutineBodyStmt>(Parent.getBody()) &&
      !(UsesAlloca && calls(Parent.getBody(), [](const FunctionDecl &Callee) {
          return Callee.hasAttr<ReturnsTwiceAttr>();
        }));
  if (Unwinds && !UsesAlloca)
    Type = Context.getVariableArrayType(
        Word,
        Build.rvalue(
            Build.reference(addVariable("__accel_words", Word.withVolatile(),
                                        Build.integer(ACCEL_SCOPE_WORDS)))),
        ArraySizeModifier::Normal, /*IndexTypeQuals=*/0);
  VarDecl *Record = addVariable("__accel_scope", Type, nullptr);
  Build.setCleanup(Record,
                   Build.externalFunction("accel_scope_end", Context.VoidTy,
                                          {Build.pointerTo(Word)}));
  SmallVector<clang::Expr *> Arguments = {Build.reference(Record),
                                          Build.integer(Unwinds)};
  llvm::append_range(Arguments, Rest);
  return callRuntime(Name, Result, Item, Arguments);
}

void DataBuilder::addAction(const DataDirective::Item &Item) {
  VarDecl *Shape = addShape(Item.Named);
  Statements.push_back(
      callRuntime("accel_data", Context.VoidTy, Item.Named,
                  {unlessFalse(Build.integer(Item.OnEntry),
                               Build.integer(ACCEL_DATA_NOTHING)),
                   Build.reference(Shape)}));
}

void DataBuilder::addScope(const DataDirective::Item &Item) {
  VarDecl *Shape = addShape(Item.Named);
  clang::Expr *Nothing = Build.integer(ACCEL_DATA_NOTHING);
  Statements.push_back(
      beginScope("accel_scope_begin", Context.VoidTy, Item.Named,
                 {unlessFalse(Build.integer(Item.OnEntry), Nothing),
                  unlessFalse(Build.integer(Item.OnExit), Nothing),
                  Build.reference(Shape)}));
}

/// Declares the pointer, or the pointer to an array, that stands for the item.
VarDecl *DataBuilder::addDevicePointer(const Section &Item,
                                       bool MayBeUnmapped) {
  QualType Address = Context.VoidPtrTy, Type = Item.Base->getType();
  clang::Expr *Host =
      Build.reference(addVariable("__accel_host", Address, Item.Base));
  clang::Expr *Begins = beginScope(
      "accel_begin_device_pointer", Address, Item,
      {unlessFalse(Host, Build.null(Address)), Build.integer(MayBeUnmapped)});
  clang::Expr *Given =
      Build.reference(addVariable("__accel_given", Address, Begins));
  return addVariable("__accel_device",
                     Type->isArrayType() ? Build.pointerTo(Type) : Type,
                     unlessFalse(Given, Host));
}

/// Replaces each use of \p Host under \p Node. A lambda's body goes on naming
/// \p Host, and finds whatever its capture was initialised with.
static void useDevicePointer(ASTContext &Context, Stmt *&Node,
                             const ValueDecl *Host, VarDecl *Device) {
  if (auto *Use = dyn_cast_or_null<DeclRefExpr>(Node);
      Use && Use->getDecl()->getCanonicalDecl() == Host->getCanonicalDecl()) {
    AstBuilder Build(Context, Use->getLocation());
    clang::Expr *Pointer = Build.reference(Device);
    Node = Use->getType()->isArrayType() ? Build.dereference(Pointer) : Pointer;
  } else if (Node) {
    auto *Lambda = dyn_cast<LambdaExpr>(Node);
    for (Stmt *&Child : Node->children())
      if (!Lambda || Child != Lambda->getBody())
        useDevicePointer(Context, Child, Host, Device);
  }
}

static accel_data_action entryAction(MapKind Kind) {
  return Kind == MapKind::To || Kind == MapKind::ToFrom
             ? ACCEL_DATA_ENTER_TO
             : ACCEL_DATA_ENTER_ALLOC;
}

static accel_data_action exitAction(MapKind Kind) {
  return Kind == MapKind::From || Kind == MapKind::ToFrom
             ? ACCEL_DATA_EXIT_FROM
             : ACCEL_DATA_EXIT_RELEASE;
}

static accel_data_action transferAction(syntax::DirectiveKind Directive,
                                        MapKind Kind) {
  if (Directive == syntax::DirectiveKind::Update)
    return Kind == MapKind::To ? ACCEL_DATA_UPDATE_TO : ACCEL_DATA_UPDATE_FROM;
  return Directive == syntax::DirectiveKind::EnterData ? entryAction(Kind)
                                                       : exitAction(Kind);
}

DataDirective DataDirective::of(const Marker &Found,
                                const CheckedClauses &Checked) {
  DataDirective Directive = {
      Found.Where, Checked.If, {}, Checked.DevicePointers};
  for (const auto &[Kind, Named] : Checked.Maps)
    Directive.Items.push_back(
        Found.Syntax.Kind == syntax::DirectiveKind::Data
            ? Item{Named, entryAction(Kind), exitAction(Kind)}
            : Item{Named, transferAction(Found.Syntax.Kind, Kind)});
  return Directive;
}

Stmt *lowerTransfer(CompilerInstance &Compiler, FunctionDecl &Parent,
                    const DataDirective &Directive) {
  DataBuilder Data(Compiler, Parent, Directive.Where);
  if (Directive.If)
    Data.addCondition(Directive.If);
  for (const DataDirective::Item &Item : Directive.Items)
    Data.addAction(Item);
  return AstBuilder(Compiler.getASTContext(), Directive.Where)
      .block(Data.Statements);
}

std::vector<Stmt *> lowerDataScope(CompilerInstance &Compiler,
                                   FunctionDecl &Parent,
                                   const DataDirective &Directive,
                                   MutableArrayRef<Stmt *> Body) {
  DataBuilder Data(Compiler, Parent, Directive.Where);
  if (Directive.If)
    Data.addCondition(Directive.If);
  for (const DataDirective::Item &Item : Directive.Items)
    Data.addScope(Item);
  for (const Section &Item : Directive.DevicePointers) {
    auto *Host = cast<VarDecl>(cast<DeclRefExpr>(Item.Base)->getDecl());
    // A template's instantiations share whatever names no local variable.
    if (Parent.isTemplateInstantiation() && !Host->isLocalVarDeclOrParm()) {
      reportError(Compiler.getDiagnostics(), Item.Where,
                  "in a template, 'use_device_ptr' takes a local variable");
      continue;
    }
    VarDecl *Device = Data.addDevicePointer(Item, Directive.MayBeUnmapped);
    for (Stmt *&Statement : Body)
      useDevicePointer(Compiler.getASTContext(), Statement, Host, Device);
  }
  return std::move(Data.Statements);
}

} // namespace accel
