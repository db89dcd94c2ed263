// A region's statements, with all that they use, as a module of their own.

#include "emit/statements/Statements.h"

#include "Marker.h"
#include "emit/statements/Constants.h"
#include "emit/statements/Imports.h"
#include "emit/statements/Speculation.h"
#include "emit/support/BodyBuilder.h"
#include "emit/support/Clone.h"
#include "emit/support/MathCalls.h"
#include "emit/support/Pipeline.h"
#include "emit/support/Reductions.h"
#include "emit/support/Unsupported.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Transforms/Utils/Local.h"

#include <map>

using namespace llvm;

extern "C" const char AccelComplexBegin[], AccelComplexEnd[];

namespace accel {

std::string statementName(FunctionIndex Index) {
  return "accel.statement." + std::to_string(Index);
}

/// Makes the sanitizer's test that leads to \p Handler always pass. Only a
/// branch marked `nosanitize` is changed: inlining may have folded that test,
/// and left one of the user's in its place.
static void bypass(BasicBlock &Handler) {
  for (BasicBlock *Test : predecessors(&Handler))
    if (auto *Branch = dyn_cast<BranchInst>(Test->getTerminator());
        Branch && Branch->isConditional() &&
        Branch->hasMetadata(LLVMContext::MD_nosanitize))
      Branch->setCondition(ConstantInt::getBool(
          Handler.getContext(), Branch->getSuccessor(0) != &Handler));
}

void dropInstrumentation(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Call = dyn_cast<CallInst>(&I);
    StringRef Name = Call ? Call->getCalledOperand()->getName() : "";
    if (Name.starts_with("__ubsan_handle_") || Name == "llvm.ubsantrap")
      bypass(*Call->getParent());
    else if (Name.starts_with("llvm.instrprof.") || Name == "llvm.fake.use")
      Call->eraseFromParent();
  }
  removeUnreachableBlocks(F);
}

/// Removes what the host's flags put into \p F.
static void dropHostFlags(Function &F) {
  LLVMContext &Context = F.getContext();
  F.setAttributes(F.getAttributes().removeFnAttributes(Context));
  F.addFnAttr(Attribute::AlwaysInline);
  F.setDoesNotThrow();
  F.clearMetadata();
  dropInstrumentation(F);
  for (BasicBlock &Block : F)
    if (auto *Invoke = dyn_cast<InvokeInst>(Block.getTerminator()))
      changeToCall(Invoke);
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    I.dropUnknownNonDebugMetadata({LLVMContext::MD_loop});
    auto *Call = dyn_cast<CallInst>(&I);
    if (!Call || !Call->getCalledFunction())
      continue;
    Call->setAttributes(Call->getAttributes().removeFnAttributes(Context));
  }
  removeUnreachableBlocks(F);
  F.setPersonalityFn(nullptr);
}

static void dropHostFlags(Module &M) {
  StripDebugInfo(M);
  M.setSourceFileName("accel");
  while (!M.named_metadata_empty())
    M.eraseNamedMetadata(&*M.named_metadata_begin());
  for (Function &F : M)
    if (!F.isDeclaration())
      dropHostFlags(F);
}

/// Gives a body to each function that Marker.h's AtomicPrefix names.
static void defineAtomics(Module &M) {
  for (Function &F : M) {
    StringRef Name = F.getName();
    unsigned Op = 0, Type = 0;
    if (!Name.consume_front(marker::AtomicPrefix) ||
        Name.consumeInteger(10, Op) || Name.drop_front().getAsInteger(10, Type))
      continue;
    plan::Reducer How{static_cast<Operator>(Op), static_cast<ScalarType>(Type)};
    BodyBuilder B(F);
    combineAtomically(
        B, How, F.getArg(0),
        B.CreateZExtOrBitCast(F.getArg(1), typeOf(How.Type, M.getContext())));
    B.CreateRetVoid();
    F.setLinkage(GlobalValue::PrivateLinkage);
  }
}

void defineComplex(Module &M, bool Arithmetic) {
  auto IsWanted = [&](const Function &F) {
    StringRef Name = F.getName();
    return Name.starts_with("c") || (Arithmetic && Name.ends_with("c3"));
  };
  if (none_of(M, IsWanted))
    return;
  std::unique_ptr<Module> Complex = readBitcode(
      StringRef(AccelComplexBegin, AccelComplexEnd - AccelComplexBegin),
      M.getContext());
  // Another architecture passes complex numbers differently.
  if (Complex->getTargetTriple().getArch() != M.getTargetTriple().getArch())
    return;
  dropHostFlags(*Complex);
  for (Function &F : *Complex)
    if (!F.isDeclaration() && F.hasExternalLinkage()) {
      if (IsWanted(F))
        F.setLinkage(GlobalValue::LinkOnceODRLinkage);
      else
        F.deleteBody();
    }
  Linker::linkModules(M, std::move(Complex), Linker::LinkOnlyNeeded);
  purifyMath(M);
  runPasses(M, nullptr, "function(sroa,simplifycfg)");
  flatten(M);
}

static bool mayTrap(const Instruction &I) {
  if (const Value *Pointer = getLoadStorePointerOperand(&I))
    return !isa<Argument, AllocaInst>(Pointer->stripInBoundsConstantOffsets());
  if (const auto *Call = dyn_cast<CallInst>(&I))
    return !Call->isLifetimeStartOrEnd() &&
           !(Call->doesNotAccessMemory() && Call->willReturn());
  if (isa<BranchInst, SwitchInst, ReturnInst, PHINode, AllocaInst>(I))
    return false;
  return !isSafeToSpeculativelyExecute(&I);
}

static bool mayTrap(const Function &F) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  return !BackEdges.empty() ||
         any_of(instructions(F), [](const auto &I) { return mayTrap(I); });
}

/// The only instruction of \p F that writes, if it is a store just before the
/// function returns.
static const StoreInst *finalStore(const Function &F) {
  auto Writes = make_filter_range(instructions(F),
                                  std::mem_fn(&Instruction::mayWriteToMemory));
  const auto *Store = hasSingleElement(Writes)
                          ? dyn_cast<StoreInst>(&*Writes.begin())
                          : nullptr;
  return Store && isa<ReturnInst>(Store->getNextNode()) ? Store : nullptr;
}

static bool isCopy(const StoreInst &Store) {
  const auto *Load = dyn_cast<LoadInst>(Store.getValueOperand());
  return Load && isa<Argument>(Load->getPointerOperand()) &&
         isa<Argument>(Store.getPointerOperand()) &&
         Store.getFunction()->size() == 1;
}

static std::unique_ptr<Module> cloneInto(LLVMContext &Context,
                                         ArrayRef<NamedRoot> Roots) {
  std::unique_ptr<Module> Clone = cloneReachable(Roots);
  defineAtomics(*Clone);
  dropHostFlags(*Clone);
  return readBitcode(writeBitcode(*Clone), Context);
}

/// Inlines and simplifies \p M, and fixes its rounding to be that of
/// \p Original. \p Fold propagates constants; it is null if the original code
/// is not optimised.
static void simplifyAsIn(const Function &Original, Module &M,
                         function_ref<void()> Fold) {
  // Unoptimised code folds nothing, so decide fusion before anything is folded.
  if (!Fold)
    fuseAsIn(Original, M);
  purifyMath(M);
  flatten(M);
  defineComplex(M, /*Arithmetic=*/false);
  if (Fold)
    Fold();
  runPasses(M, nullptr,
            "function(simplifycfg,instcombine<no-verify-fixpoint>,simplifycfg),"
            "globaldce");
  settleMath(M);
  fuseAsIn(Original, M);
}

std::unique_ptr<Module> isolateFunction(const Function &F,
                                        const std::string &Name,
                                        LLVMContext &Context) {
  std::unique_ptr<Module> M = cloneInto(Context, {{Name, &F}});
  // A constructor is often an alias, through which nothing is inlined.
  for (GlobalAlias &Alias : M->aliases())
    Alias.replaceAllUsesWith(Alias.getAliasee());
  auto Fold = [&] { runPasses(*M, nullptr, "function(sccp)"); };
  simplifyAsIn(F, *M, F.hasOptNone() ? nullptr : function_ref<void()>(Fold));
  return M;
}

StatementLibrary collectStatements(const Region &Input, const Function &Parent,
                                   ArrayRef<Function *> Functions) {
  StatementLibrary Library;
  std::map<FunctionIndex, const Statement *> Roots;
  for (const Statement &S : Input.Statements)
    for (FunctionIndex Index : S.functions()) {
      Roots[Index] = &S;
      Library.Locations[statementName(Index)] = S.Where;
    }

  KernelContext Context;
  auto M = std::make_unique<Module>("accel", Context);
  if (!Roots.empty()) {
    SmallVector<NamedRoot> Named;
    for (FunctionIndex Index : make_first_range(Roots))
      Named.push_back({statementName(Index), Functions[Index]});
    M = cloneInto(Context, Named);
  }
  const bool Folds = !Roots.empty() && !Parent.hasOptNone() &&
                     !Functions[Roots.begin()->first]->hasOptNone();
  auto Fold = [&] { propagateConstants(Input, Parent, Functions, *M); };
  simplifyAsIn(Parent, *M, Folds ? function_ref<void()>(Fold) : nullptr);

  for (const GlobalVariable &Variable : M->globals())
    if (!Variable.isConstant())
      throw Unsupported("a function that it calls uses the variable '" +
                        demangle(Variable.getName()) +
                        "'; make that const, or pass it as an argument");
  Library.Imports = importsOf(*M);
  for (auto [Index, Stmt] : Roots) {
    Function &Body = *M->getFunction(statementName(Index));
    Library.Floats.emplace(Index, Body);
    if (mayTrap(Body))
      Library.MayTrap.insert(Index);
    if (const StoreInst *Store = finalStore(Body)) {
      Library.StoresLast.insert(Index);
      if (isCopy(*Store))
        Library.Copies.insert(Index);
    }
    if (Input.Speculates)
      lowerSpeculation(Body, *Stmt, Input);
  }
  Library.Bitcode = writeBitcode(*M);
  return Library;
}

} // namespace accel
