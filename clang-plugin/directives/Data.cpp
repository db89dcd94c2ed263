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

  VarDecl *addShape(const Section &Item);
  void addAction(const Section &Item, accel_data_action Action, VarDecl *Shape);
  void addScope(const Section &Item, accel_data_action OnEntry,
                accel_data_action OnExit, VarDecl *Shape);
  VarDecl *addDevicePointer(const Section &Item);

  std::vector<Stmt *> Statements;

private:
  VarDecl *addVariable(StringRef Name, QualType Type, clang::Expr *Initial);
  clang::Expr *callRuntime(StringRef Name, QualType Result, const Section &Item,
                           ArrayRef<clang::Expr *> Rest);
  clang::Expr *beginScope(StringRef Name, QualType Result, const Section &Item,
                          ArrayRef<clang::Expr *> Rest);

  ASTContext &Context;
  FunctionDecl &Parent;
  SourceLocation Where;
  AstBuilder Build;
};

} // namespace

VarDecl *DataBuilder::addVariable(StringRef Name, QualType Type,
                                  clang::Expr *Initial) {
  VarDecl *Variable = Build.variable(&Parent, Name, Type, Initial);
  Statements.push_back(Build.declare(Variable));
  return Variable;
}

/// Evaluates the section, once, into the array that accel_data takes.
VarDecl *DataBuilder::addShape(const Section &Item) {
  QualType Word = Build.int64Type(), Type = Item.Base->getType();
  clang::Expr *Address = Build.convert(
      Item.Ranges.empty() ? Build.addressOf(Item.Base) : Item.Base, Word);
  std::vector<clang::Expr *> Dimensions;
  for (auto [Start, Length] : Item.Ranges) {
    Type = elementOf(Context, Type);
    Address = Build.binary(BO_Add, Address,
                           Build.binary(BO_Mul, Build.sizeOf(Type), Start));
    Dimensions.push_back(Build.convert(Length, Word));
    Dimensions.push_back(Build.sizeOf(Type));
  }
  std::vector<clang::Expr *> Words = {
      Address, Build.sizeOf(Type),
      Build.integer(static_cast<int64_t>(Item.Ranges.size()))};
  llvm::append_range(Words, Dimensions);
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
  for (clang::Expr *Argument : Rest)
    Arguments.push_back(Build.rvalue(Argument));
  auto Types = llvm::to_vector(llvm::map_range(
      Arguments, [](clang::Expr *One) { return One->getType(); }));
  return Build.call(Build.externalFunction(Name, Result, Types), Arguments);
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

void DataBuilder::addAction(const Section &Item, accel_data_action Action,
                            VarDecl *Shape) {
  Statements.push_back(
      callRuntime("accel_data", Context.VoidTy, Item,
                  {Build.integer(Action), Build.reference(Shape)}));
}

void DataBuilder::addScope(const Section &Item, accel_data_action OnEntry,
                           accel_data_action OnExit, VarDecl *Shape) {
  Statements.push_back(beginScope(
      "accel_scope_begin", Context.VoidTy, Item,
      {Build.integer(OnEntry), Build.integer(OnExit), Build.reference(Shape)}));
}

/// Declares the pointer, or the pointer to an array, that stands for the item.
VarDecl *DataBuilder::addDevicePointer(const Section &Item) {
  QualType Address = Context.VoidPtrTy, Type = Item.Base->getType();
  VarDecl *Host = addVariable("__accel_host", Address, Item.Base);
  return addVariable("__accel_device",
                     Type->isArrayType() ? Build.pointerTo(Type) : Type,
                     beginScope("accel_begin_device_pointer", Address, Item,
                                {Build.reference(Host)}));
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

Stmt *lowerTransfer(CompilerInstance &Compiler, FunctionDecl &Parent,
                    const Marker &Found, const CheckedClauses &Checked) {
  DataBuilder Data(Compiler, Parent, Found.Where);
  for (const auto &[Kind, Item] : Checked.Maps)
    Data.addAction(Item, transferAction(Found.Syntax.Kind, Kind),
                   Data.addShape(Item));
  return AstBuilder(Compiler.getASTContext(), Found.Where)
      .block(Data.Statements);
}

std::vector<Stmt *> lowerDataScope(CompilerInstance &Compiler,
                                   FunctionDecl &Parent, const Marker &Found,
                                   const CheckedClauses &Checked,
                                   MutableArrayRef<Stmt *> Body) {
  DataBuilder Data(Compiler, Parent, Found.Where);

  for (const auto &[Kind, Item] : Checked.Maps)
    Data.addScope(Item, entryAction(Kind), exitAction(Kind),
                  Data.addShape(Item));
  for (const Section &Item : Checked.DevicePointers) {
    auto *Host = cast<VarDecl>(cast<DeclRefExpr>(Item.Base)->getDecl());
    // A template's instantiations share whatever names no local variable.
    if (Parent.isTemplateInstantiation() && !Host->isLocalVarDeclOrParm()) {
      reportError(Compiler.getDiagnostics(), Item.Where,
                  "in a template, 'use_device_ptr' takes a local variable");
      continue;
    }
    VarDecl *Device = Data.addDevicePointer(Item);
    for (Stmt *&Statement : Body)
      useDevicePointer(Compiler.getASTContext(), Statement, Host, Device);
  }
  return std::move(Data.Statements);
}

} // namespace accel
