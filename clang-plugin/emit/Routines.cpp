// Checks and exports routines.

#include "emit/Routines.h"
#include "RoutineMarker.h"
#include "emit/gpu/Device.h"
#include "emit/host/Descriptors.h"
#include "emit/statements/Imports.h"
#include "emit/support/Pipeline.h"
#include "emit/support/Unsupported.h"
#include "reader/Calls.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/GlobalStatus.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace accel {

/// Removes the blocks that throw or end the program, and says whether there
/// were any.
static bool cutExits(Module &Body) {
  bool Found = false;
  for (Function &F : Body)
    for (BasicBlock &Block : F)
      if (isa<UnreachableInst>(Block.back()) &&
          any_of(Block, reader::isOpaque)) {
        changeToUnreachable(&*Block.getFirstNonPHIIt());
        Found = true;
      }
  runPasses(Body, nullptr, "globaldce");
  return Found;
}

/// Throws Unsupported unless \p Body touches only its own memory, constants,
/// and what its arguments lead to.
static void requireSelfContained(const Module &Body) {
  for (const Function &F : Body)
    for (const Instruction &I : instructions(F)) {
      const auto *Call = dyn_cast<CallBase>(&I);
      const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (!reader::isOpaque(I) || callsRoutine(I) ||
          (Callee && !Callee->isDeclaration()))
        continue;
      if (!Callee || I.isVolatile())
        throw Unsupported("it has a call through a pointer, inline assembly, "
                          "or a volatile or atomic access");
      if (Callee->getName().ltrim('_').starts_with("accel_"))
        throw Unsupported("it holds a directive");
      throw Unsupported("it calls '" + demangle(Callee->getName()) +
                        "', which is not a routine");
    }
  for (const GlobalVariable &Variable : Body.globals())
    if (!Variable.isConstant())
      throw Unsupported("it uses the variable '" +
                        demangle(Variable.getName()) +
                        "'; make that const, or pass it as an argument");
}

/// Whether \p I loads, computes, stores or returns a pointer that is not simply
/// derived from an argument or a local.
static bool isIndirect(const Instruction &I) {
  if (isa<StoreInst, ReturnInst>(I))
    return I.getNumOperands() && holdsPointer(I.getOperand(0)->getType());
  return holdsPointer(I.getType()) && !reader::isAllocation(&I) &&
         !isa<AllocaInst, GetElementPtrInst, PHINode, SelectInst,
              IntrinsicInst>(I);
}

static int64_t flagsOf(const Module &Body) {
  int64_t Flags = 0;
  for (const Function &F : Body) {
    if (any_of(instructions(F), isIndirect))
      Flags |= ACCEL_ROUTINE_INDIRECT;
    if (const FloatUse Floats(F); Floats.Math || Floats.Loose)
      Flags |= ACCEL_ROUTINE_INEXACT;
  }
  return Flags;
}

/// Throws Unsupported if the address of a constant escapes, since the GPU's
/// copy has another address than the host's.
static void requireHiddenTables(const Module &Body) {
  for (const GlobalVariable &Table : Body.globals())
    if (GlobalStatus Status; GlobalStatus::analyzeGlobal(&Table, Status))
      throw Unsupported("it hands out the address of a constant");
}

/// Adds the accel_routine of \p Symbol, which is \p F or an alias of it.
static void exportRoutine(GlobalValue &Symbol, Function &F) {
  KernelContext Context;
  // Diagnostics treat a function with this prefix as the user's own.
  const std::string Root = "local." + Symbol.getName().str();
  std::unique_ptr<Module> Body = isolateFunction(F, Root, Context);
  const bool Leaves = cutExits(*Body);
  requireSelfContained(*Body);
  const int64_t Flags = flagsOf(*Body) | (Leaves ? ACCEL_ROUTINE_LEAVES : 0);
  const std::vector<std::string> Imports = importsOf(*Body);
  std::string Ptx, GpuRefusal;
  try {
    if (Leaves)
      throw Unsupported("it may throw or end the program");
    requireHiddenTables(*Body);
    Ptx = compileRoutine(*Body->getFunction(Root), ptxNameOf(Symbol.getName()));
    Context.check();
  } catch (const Unsupported &Why) {
    GpuRefusal = Why.what();
  }

  Module &M = *F.getParent();
  Descriptors Records(M);
  auto *Record = cast<GlobalVariable>(
      Records.table({Records.number(signatureOf(F)),
                     GlobalAlias::create(GlobalValue::InternalLinkage,
                                         Symbol.getName() + ".own", &F),
                     Records.number(Flags), Records.string(Ptx),
                     Records.string(GpuRefusal), describeImports(M, Imports)},
                    "routine"));
  Record->setName(recordNameOf(Symbol.getName()));
  Record->setLinkage(GlobalValue::ExternalLinkage);
  Record->setDSOLocal(Symbol.isDSOLocal());
  Record->setVisibility(Symbol.getVisibility());
}

/// Removes the front end's annotations, which would keep unused functions
/// alive, and returns what those with this \p Marker were on.
static SmallSetVector<GlobalValue *, 8> takeAnnotated(Module &M,
                                                      StringRef Marker) {
  SmallSetVector<GlobalValue *, 8> Found;
  GlobalVariable *List = M.getNamedGlobal("llvm.global.annotations");
  if (!List)
    return Found;
  SmallVector<Constant *> Others;
  for (Value *Operand : List->getInitializer()->operands()) {
    auto *Entry = cast<Constant>(Operand);
    if (StringRef Text;
        getConstantStringInfo(Entry->getOperand(1), Text) && Text == Marker)
      Found.insert(cast<GlobalValue>(Entry->getOperand(0)));
    else
      Others.push_back(Entry);
  }
  if (Found.empty())
    return Found;
  if (Others.empty())
    List->eraseFromParent();
  else
    List->replaceInitializer(ConstantArray::get(
        ArrayType::get(Others.front()->getType(), Others.size()), Others));
  for (GlobalValue *Annotated : Found)
    Annotated->removeDeadConstantUsers();
  return Found;
}

/// Whether \p F's arguments are passed in the same way whatever processor
/// features the caller is compiled with.
static bool hasPortableType(const Function &F) {
  constexpr unsigned MostVectorBits = 128;
  return F.getCallingConv() == CallingConv::C && !F.isVarArg() &&
         none_of(F.getFunctionType()->subtypes(), [&](Type *Part) {
           return Part->isVectorTy() &&
                  Part->getPrimitiveSizeInBits().getKnownMinValue() >
                      MostVectorBits;
         });
}

bool lowerRoutines(Module &M) {
  const auto Required = takeAnnotated(M, marker::Routine);
  auto Annotated = takeAnnotated(M, marker::RoutineIfPossible);
  Annotated.set_union(Required);
  if (Annotated.empty())
    return false;
  SmallVector<std::pair<GlobalValue *, Function *>> Defined;
  // Clang does not annotate an alias, such as a constructor's second symbol.
  for (GlobalValue &Symbol : M.global_values()) {
    auto *F = dyn_cast_if_present<Function>(Symbol.getAliaseeObject());
    if (!Annotated.contains(F) || !hasPortableType(*F))
      continue;
    // A static or inline function needs no record: each caller has its body.
    if (F->isDeclaration())
      F->addFnAttr(marker::Routine);
    else if (Symbol.hasExternalLinkage() && !F->isInterposable())
      Defined.emplace_back(&Symbol, F);
  }
  for (auto [Symbol, F] : Defined)
    try {
      exportRoutine(*Symbol, *F);
    } catch (const std::exception &Why) {
      if (Required.contains(F) || !dynamic_cast<const Unsupported *>(&Why))
        M.getContext().diagnose(DiagnosticInfoUnsupported(
            *F, "'" + demangle(Symbol->getName()) +
                    "' cannot be a routine: " + Why.what()));
    }
  return true;
}

} // namespace accel
