// Copies some functions, and what they use, out of the user's module.

#include "emit/support/Clone.h"
#include "emit/support/Unsupported.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/GlobalStatus.h"

using namespace llvm;

namespace accel {

/// Whether \p Variable is never written, so that a kernel may have its own
/// copy.
static bool isTable(const GlobalVariable &Variable) {
  if (!Variable.hasDefinitiveInitializer())
    return false;
  GlobalStatus Status;
  return Variable.isConstant() ||
         (Variable.hasLocalLinkage() &&
          !GlobalStatus::analyzeGlobal(&Variable, Status) &&
          Status.StoredType == GlobalStatus::NotStored);
}

static SetVector<const Constant *> findReachable(ArrayRef<NamedRoot> Roots) {
  SetVector<const Constant *> Reached;
  for (const NamedRoot &Root : Roots)
    Reached.insert(Root.Body);
  auto AddOperands = [&](const User &U) {
    for (const Value *Operand : U.operands())
      if (isa<Constant>(Operand) && !isa<ConstantData>(Operand))
        Reached.insert(cast<Constant>(Operand));
  };
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    const Constant *Current = Reached[Next];
    const auto *Variable = dyn_cast<GlobalVariable>(Current);
    if (!Variable || isTable(*Variable))
      AddOperands(*Current);
    if (const auto *F = dyn_cast<Function>(Current))
      for (const Instruction &I : instructions(*F))
        AddOperands(I);
  }
  return Reached;
}

static GlobalValue *declare(const GlobalValue &Original, Module &M) {
  constexpr auto External = GlobalValue::ExternalLinkage;
  if (const auto *F = dyn_cast<Function>(&Original)) {
    Function *Copy =
        Function::Create(F->getFunctionType(), External, F->getName(), M);
    Copy->setCallingConv(F->getCallingConv());
    Copy->setAttributes(F->getAttributes());
    return Copy;
  }
  if (const auto *Variable = dyn_cast<GlobalVariable>(&Original)) {
    auto *Copy =
        new GlobalVariable(M, Variable->getValueType(), Variable->isConstant(),
                           External, nullptr, Variable->getName());
    Copy->setAlignment(Variable->getAlign());
    Copy->setUnnamedAddr(Variable->getUnnamedAddr());
    Copy->setThreadLocalMode(Variable->getThreadLocalMode());
    return Copy;
  }
  if (isa<GlobalIFunc>(Original) || Original.isInterposable())
    throw Unsupported("the definition of '" +
                      demangle(Original.getName().split('.').first) +
                      "' is chosen when the program is loaded");
  return GlobalAlias::create(Original.getValueType(), 0, External,
                             Original.getName(), &M);
}

static void define(GlobalValue &Copy, const GlobalValue &Original,
                   ValueToValueMapTy &Copies) {
  if (const auto *F = dyn_cast<Function>(&Original)) {
    auto &Body = cast<Function>(Copy);
    for (auto [From, To] : zip(F->args(), Body.args())) {
      To.setName(From.getName());
      Copies[&From] = &To;
    }
    SmallVector<ReturnInst *> Returns;
    CloneFunctionInto(&Body, F, Copies, CloneFunctionChangeType::ClonedModule,
                      Returns);
    Body.setSection("");
  } else if (const auto *Variable = dyn_cast<GlobalVariable>(&Original)) {
    if (!isTable(*Variable))
      return;
    auto &Table = cast<GlobalVariable>(Copy);
    Table.setInitializer(MapValue(Variable->getInitializer(), Copies));
    Table.setConstant(true);
    Table.setThreadLocal(false);
  } else {
    cast<GlobalAlias>(Copy).setAliasee(
        MapValue(cast<GlobalAlias>(Original).getAliasee(), Copies));
  }
  // The new name also keeps a helper called `exp` from being taken for libm.
  Copy.setName("local." + Original.getName());
  Copy.setLinkage(GlobalValue::PrivateLinkage);
}

std::unique_ptr<Module> cloneReachable(ArrayRef<NamedRoot> Roots) {
  const Module &Source = *Roots.front().Body->getParent();
  auto M = std::make_unique<Module>("accel", Source.getContext());
  M->setTargetTriple(Source.getTargetTriple());
  M->setDataLayout(Source.getDataLayout());

  const SetVector<const Constant *> Reached = findReachable(Roots);
  ValueToValueMapTy Copies;
  for (const Constant *Used : Reached)
    if (const auto *G = dyn_cast<GlobalValue>(Used))
      Copies[G] = declare(*G, *M);
  for (const Constant *Used : Reached)
    if (const auto *G = dyn_cast<GlobalValue>(Used); G && !G->isDeclaration())
      define(*cast<GlobalValue>(Copies[G]), *G, Copies);
  for (const NamedRoot &Root : Roots) {
    auto *Copy = cast<Function>(Copies[Root.Body]);
    Copy->setLinkage(GlobalValue::ExternalLinkage);
    Copy->setName(Root.Name);
  }
  return M;
}

} // namespace accel
