// OpenACC's data clauses, and the directives that only call its runtime.

#include "standards/OpenAccData.h"

#include "accel/abi.h"
#include "accel/openacc/openacc.h"
#include "directives/Diagnose.h"
#include "extract/ast/AstBuilder.h"
#include "extract/ast/AstQueries.h"
#include "standards/Adapter.h"
#include "standards/Items.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclOpenACC.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace clang;

namespace accel::standards {

using DirectiveKind = OpenACCDirectiveKind;
using Modifier = OpenACCModifierKind;

ArrayRef<clang::Expr *> itemsOf(const OpenACCClause &Clause) {
  if (const auto *Self = dyn_cast<OpenACCSelfClause>(&Clause))
    return Self->isVarListClause() ? Self->getVarList()
                                   : ArrayRef<clang::Expr *>();
  return llvm::TypeSwitch<const OpenACCClause *, ArrayRef<clang::Expr *>>(
             &Clause)
      .Case<OpenACCCopyClause, OpenACCCopyInClause, OpenACCCopyOutClause,
            OpenACCCreateClause, OpenACCNoCreateClause, OpenACCPresentClause,
            OpenACCDeleteClause, OpenACCDevicePtrClause, OpenACCLinkClause,
            OpenACCDeviceResidentClause, OpenACCHostClause, OpenACCDeviceClause,
            OpenACCUseDeviceClause, OpenACCAttachClause, OpenACCDetachClause,
            OpenACCPrivateClause, OpenACCFirstPrivateClause,
            OpenACCReductionClause>(
          [](const auto *List) { return List->getVarList(); })
      .Default(ArrayRef<clang::Expr *>());
}

clang::Expr *conditionOf(AccClauses All, ASTContext &Context) {
  auto *If = findClause<OpenACCIfClause>(All);
  return If ? truthOf(If->getConditionExpr(), Context) : nullptr;
}

static Modifier modifiersOf(const OpenACCClause &Clause) {
  return llvm::TypeSwitch<const OpenACCClause *, Modifier>(&Clause)
      .Case<OpenACCCopyClause, OpenACCCopyInClause, OpenACCCopyOutClause,
            OpenACCCreateClause>(
          [](const auto *Data) { return Data->getModifierList(); })
      .Default(Modifier::Invalid);
}

namespace {
struct Actions {
  int64_t OnEntry = ACCEL_DATA_NOTHING, OnExit = ACCEL_DATA_NOTHING;
};
} // namespace

/// The clause's part in a `data` construct. Only `create` and `delete` drop
/// what a region has written, which on a CPU the host would have seen.
static Actions mappingOf(const OpenACCClause &Clause) {
  if (isa<OpenACCCopyClause, OpenACCCopyInClause, OpenACCCopyOutClause>(Clause))
    return {ACCEL_DATA_ENTER_TO, ACCEL_DATA_EXIT_FROM};
  if (isa<OpenACCCreateClause, OpenACCDeviceResidentClause,
          OpenACCDeleteClause>(Clause))
    return {ACCEL_DATA_ENTER_ALLOC, ACCEL_DATA_EXIT_RELEASE};
  if (isa<OpenACCPresentClause, OpenACCNoCreateClause>(Clause))
    return {ACCEL_DATA_ENTER_ALLOC | ACCEL_DATA_IF_PRESENT,
            ACCEL_DATA_EXIT_FROM};
  return {};
}

/// What the clause does to each of its items, in order.
static SmallVector<Actions, 2> actionsOf(const OpenACCClause &Clause,
                                         DirectiveKind Kind, bool Finalizes) {
  auto Has = [&](Modifier Bits) {
    return isOpenACCModifierBitSet(modifiersOf(Clause), Bits);
  };
  if (Has(Modifier::Capture))
    throw Untranslatable{Clause.getBeginLoc(),
                         "'capture' is not supported: the host and the device "
                         "see the same data"};
  if (Kind == DirectiveKind::Update)
    return {{isa<OpenACCDeviceClause>(Clause) ? ACCEL_DATA_UPDATE_TO
                                              : ACCEL_DATA_UPDATE_FROM}};
  Actions Mapping = mappingOf(Clause), Always;
  if (Has(Modifier::Zero))
    Mapping.OnEntry |= ACCEL_DATA_ZERO;
  if (Has(Modifier::Always | Modifier::AlwaysIn) &&
      !isa<OpenACCCopyOutClause>(Clause))
    Always.OnEntry = ACCEL_DATA_UPDATE_TO;
  if (Has(Modifier::Always | Modifier::AlwaysOut) &&
      !isa<OpenACCCopyInClause>(Clause))
    Always.OnExit = ACCEL_DATA_UPDATE_FROM;

  if (Kind == DirectiveKind::EnterData)
    return {{Mapping.OnEntry | ACCEL_DATA_DYNAMIC}, {Always.OnEntry}};
  if (Kind == DirectiveKind::ExitData)
    return {{Always.OnExit},
            {Mapping.OnExit | ACCEL_DATA_DYNAMIC |
             (Finalizes ? ACCEL_DATA_FINAL : 0)}};
  if (Kind == DirectiveKind::Data || Kind == DirectiveKind::Declare)
    return {Mapping, Always};
  // A region copies what it needs, and all that it has written, by itself.
  if (Has(Modifier::Zero))
    return {{Mapping.OnEntry, ACCEL_DATA_EXIT_FROM}, Always};
  return {Always};
}

DataDirective dataDirectiveOf(DirectiveKind Kind, AccClauses All,
                              SourceLocation Where, ASTContext &Context) {
  DataDirective Result = {Where, conditionOf(All, Context)};
  Result.MayBeUnmapped = findClause<OpenACCIfPresentClause>(All);
  const bool Finalizes = findClause<OpenACCFinalizeClause>(All);
  for (const OpenACCClause *Clause : All)
    for (clang::Expr *Named : itemsOf(*Clause)) {
      if (isa<OpenACCUseDeviceClause>(Clause)) {
        Section Item = sectionOf(Named, Context);
        Item.Ranges.clear();
        if (!extract::variableOf(Item.Base) ||
            elementOf(Context, Item.Base->getType()).isNull())
          throw Untranslatable{Item.Where, "'use_device' takes the name of a "
                                           "pointer or an array"};
        Result.DevicePointers.push_back(std::move(Item));
        continue;
      }
      for (auto [OnEntry, OnExit] : actionsOf(*Clause, Kind, Finalizes)) {
        if ((OnEntry & ACCEL_DATA_ACTION) == ACCEL_DATA_NOTHING &&
            OnExit == ACCEL_DATA_NOTHING)
          continue;
        Section Item = sectionOf(Named, Context);
        const QualType Type = Item.Base->getType();
        // Kernels are handed a pointer's value, and find an array's extent.
        if (!Item.Ranges.empty() ||
            !(Type->isPointerType() || Type->isIncompleteType()))
          Result.Items.push_back({std::move(Item), OnEntry, OnExit});
        else if (Kind == DirectiveKind::Update && !Type->isPointerType())
          throw Untranslatable{Item.Where, "the size of '" + Item.Spelling +
                                               "' is unknown; write a section"};
      }
    }
  return Result;
}

std::vector<Stmt *> evaluateHints(AccClauses All, ASTContext &Context) {
  std::vector<Stmt *> Effects;
  for (const OpenACCClause *Clause : All)
    if (isa<OpenACCAsyncClause, OpenACCWaitClause, OpenACCNumGangsClause,
            OpenACCNumWorkersClause, OpenACCVectorLengthClause,
            OpenACCGangClause, OpenACCWorkerClause, OpenACCVectorClause>(
            Clause))
      for (Stmt *Operand : const_cast<OpenACCClause *>(Clause)->children())
        if (Operand && cast<clang::Expr>(Operand)->HasSideEffects(Context))
          Effects.push_back(Operand);
  return Effects;
}

/// The device types that an `init`, a `set` or a `shutdown` is about.
static SmallVector<clang::Expr *> deviceTypesOf(AccClauses All,
                                                const AstBuilder &Build) {
  QualType Int = Build.context().IntTy;
  auto *Clause = findClause<OpenACCDeviceTypeClause>(All);
  if (!Clause || Clause->hasAsterisk())
    return {Build.callExternal("acc_get_device_type", Int, {})};
  SmallVector<clang::Expr *> Types;
  for (const DeviceTypeArgument &Named : Clause->getArchitectures()) {
    const std::string Name = Named.getIdentifierInfo()->getName().lower();
    std::optional<int> Type =
        llvm::StringSwitch<std::optional<int>>(Name)
            .Case("default", acc_device_default)
            .Cases({"host", "multicore"}, acc_device_host)
            .Cases({"nvidia", "acc_device_nvidia"}, acc_device_nvidia)
            .Default(std::nullopt);
    if (!Type)
      throw Untranslatable{Named.getLoc(),
                           "the device type '" + Name + "' is not supported"};
    Types.push_back(Build.integer(*Type, Int));
  }
  return Types;
}

/// Appends the calls that an `init`, a `set` or a `shutdown` stands for.
static void addDeviceCalls(const OpenACCConstructStmt &Directive,
                           const AstBuilder &Build, std::vector<Stmt *> &Code) {
  ASTContext &Context = Build.context();
  auto Call = [&](StringRef Name, ArrayRef<clang::Expr *> Arguments) {
    Code.push_back(Build.callExternal(
        Name, Context.VoidTy,
        llvm::map_to_vector(Arguments, [&](clang::Expr *Argument) {
          return Build.convert(Argument, Context.IntTy);
        })));
  };
  AccClauses All = Directive.clauses();
  auto *Number = findClause<OpenACCDeviceNumClause>(All);
  const bool Sets = isa<OpenACCSetConstruct>(Directive);
  const bool Starts = isa<OpenACCInitConstruct>(Directive);
  if (auto *Queue = findClause<OpenACCDefaultAsyncClause>(All))
    Call("acc_set_default_async", {Queue->getIntExpr()});
  for (clang::Expr *Type : deviceTypesOf(All, Build))
    if (Number)
      Call(Sets     ? "acc_set_device_num"
           : Starts ? "acc_init_device"
                    : "acc_shutdown_device",
           {Number->getIntExpr(), Type});
    else if (!Sets)
      Call(Starts ? "acc_init" : "acc_shutdown", {Type});
    else if (findClause<OpenACCDeviceTypeClause>(All))
      Call("acc_set_device_type", {Type});
}

Stmt *lowerStandalone(CompilerInstance &Compiler, FunctionDecl &Parent,
                      OpenACCConstructStmt &Directive) {
  ASTContext &Context = Compiler.getASTContext();
  AstBuilder Build(Context, Directive.getBeginLoc());
  AccClauses All = Directive.clauses();
  std::vector<Stmt *> Code = evaluateHints(All, Context);
  if (isa<OpenACCEnterDataConstruct, OpenACCExitDataConstruct,
          OpenACCUpdateConstruct>(Directive)) {
    Code.push_back(
        lowerTransfer(Compiler, Parent,
                      dataDirectiveOf(Directive.getDirectiveKind(), All,
                                      Directive.getBeginLoc(), Context)));
    return Build.block(Code);
  }
  if (isa<OpenACCWaitConstruct>(Directive)) {
    for (Stmt *Queue : Directive.Stmt::children())
      if (Queue && cast<clang::Expr>(Queue)->HasSideEffects(Context))
        Code.push_back(Queue);
    // There is one queue, so it has waited for itself.
    if (!findClause<OpenACCAsyncClause>(All))
      Code.push_back(Build.callExternal("acc_wait_all", Context.VoidTy, {}));
  } else if (!isa<OpenACCCacheConstruct>(Directive)) {
    addDeviceCalls(Directive, Build, Code);
  }
  clang::Expr *If = conditionOf(All, Context);
  return If ? Build.ifElse(If, Build.block(Code)) : Build.block(Code);
}

void adaptGlobalDeclare(CompilerInstance &Compiler,
                        const OpenACCDeclareDecl &Declare, Adapted &Result) {
  ASTContext &Context = Compiler.getASTContext();
  AstBuilder Build(Context, Declare.getBeginLoc());
  DataDirective Start = {Declare.getBeginLoc()};
  for (const OpenACCClause *Clause : Declare.clauses())
    for (clang::Expr *Named : itemsOf(*Clause)) {
      VarDecl *Variable = extract::variableOf(Named->IgnoreParenImpCasts());
      if (!Variable)
        continue;
      Result.Declared.insert(Variable);
      // A region is handed a scalar's value. What a pointer leads to has not
      // been allocated yet, and is mapped by a later directive.
      QualType Type = Variable->getType();
      if (mappingOf(*Clause).OnEntry != ACCEL_DATA_NOTHING &&
          Type->isAggregateType() && !Type->isIncompleteType() &&
          !Variable->getTLSKind())
        Start.Items.push_back({sectionOf(Named, Context), ACCEL_DATA_ENTER_TO});
    }
  if (Start.Items.empty())
    return;
  FunctionDecl *Constructor =
      Build.internalFunction(Build.freshName("declare"), Context.VoidTy, {});
  Constructor->addAttr(ConstructorAttr::CreateImplicit(Context, nullptr));
  Constructor->setBody(lowerTransfer(Compiler, *Constructor, Start));
  Compiler.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(Constructor));
  Result.MapsData = true;
}

} // namespace accel::standards
