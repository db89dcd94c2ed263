// From NVVM IR to PTX, with libdevice standing in for libm.

#include "emit/Backends.h"
#include "emit/Device.h"
#include "emit/Math.h"
#include "emit/Pipeline.h"
#include "emit/Unsupported.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace accel {

static constexpr StringRef LibdevicePrefix = "__nv_";

/// The libm function that \p I needs, or nothing.
static std::string mathFunctionFor(const Instruction &I) {
  StringRef Name;
  if (I.getOpcode() == Instruction::FRem)
    Name = "fmod";
  if (const auto *Call = dyn_cast<CallInst>(&I)) {
    if (!Call->getCalledFunction()->isIntrinsic())
      return Call->getCalledFunction()->getName().str();
    if (!isExactMath(Call->getIntrinsicID()))
      Name = mathFunctionOf(Call->getIntrinsicID());
  }
  if (Name.empty())
    return "";
  return Name.str() + (I.getOperand(0)->getType()->isFloatTy() ? "f" : "");
}

/// Calls libdevice's \p Name in place of \p I. Where an intrinsic returns a
/// pair, the function returns the last one or two members through pointers.
static void callLibdevice(Instruction &I, std::string Name,
                          const Module &Libdevice) {
  // On a GPU, `long` is `long long`.
  if (Name.starts_with("lr"))
    Name = "l" + Name;
  IRBuilder<> B(&I);
  auto *Call = dyn_cast<CallInst>(&I);
  SmallVector<Value *> Arguments(Call ? Call->args() : I.operands());
  auto *Pair = dyn_cast<StructType>(I.getType());
  Type *Returned = Pair ? Pair->getElementType(0) : I.getType();
  unsigned Direct = Pair && Name.starts_with("sincos") ? 0 : 1;
  if (Direct == 0)
    Returned = B.getVoidTy();
  size_t FirstSlot = Arguments.size();
  for (unsigned Member = Direct; Pair && Member < 2; ++Member)
    Arguments.push_back(
        new AllocaInst(Pair->getElementType(Member), 0, "",
                       I.getFunction()->getEntryBlock().begin()));

  SmallVector<Type *> Types;
  for (Value *Argument : Arguments)
    Types.push_back(Argument->getType());
  std::string Symbol = LibdevicePrefix.str() + Name;
  FunctionType *Signature = FunctionType::get(Returned, Types, false);
  // The linker would join the two all the same.
  if (const Function *Defined = Libdevice.getFunction(Symbol);
      Defined && Defined->getFunctionType() != Signature)
    throw Unsupported("'" + Name + "' has no version for a GPU in this type");
  Value *Result = B.CreateCall(
      I.getModule()->getOrInsertFunction(Symbol, Signature), Arguments);
  if (Pair) {
    Value *First = Result;
    Result = PoisonValue::get(Pair);
    for (unsigned Member = 0; Member < 2; ++Member)
      Result = B.CreateInsertValue(
          Result,
          Member < Direct
              ? First
              : B.CreateLoad(Pair->getElementType(Member),
                             Arguments[FirstSlot + Member - Direct]),
          Member);
  }
  I.replaceAllUsesWith(Result);
  I.eraseFromParent();
}

/// Answers libdevice's questions: exact division and roots, and subnormals.
static void answerReflection(Module &M, int64_t Capability) {
  Function *Reflect = M.getFunction("__nvvm_reflect");
  if (!Reflect)
    return;
  for (User *U : make_early_inc_range(Reflect->users())) {
    auto *Call = cast<CallInst>(U);
    StringRef Question;
    getConstantStringInfo(Call->getArgOperand(0), Question);
    int64_t Answer = Question == "__CUDA_ARCH"
                         ? Capability * 10
                         : Question.starts_with("__CUDA_PREC_");
    Call->replaceAllUsesWith(ConstantInt::get(Call->getType(), Answer));
    Call->eraseFromParent();
  }
}

/// Replaces libm with what is needed of libdevice.
static void linkMath(Module &M, int64_t Capability, StringRef Toolkit) {
  std::vector<std::pair<Instruction *, std::string>> Calls;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (std::string Name = mathFunctionFor(I); !Name.empty())
        Calls.emplace_back(&I, Name);
  if (Calls.empty())
    return;

  SMDiagnostic Problem;
  std::string Path = Toolkit.str() + "/nvvm/libdevice/libdevice.10.bc";
  std::unique_ptr<Module> Libdevice =
      getLazyIRFileModule(Path, Problem, M.getContext());
  if (!Libdevice)
    throw Unsupported(
        "'" + Calls.front().second +
        "' needs libdevice, from the CUDA Toolkit" +
        (Toolkit.empty() ? "" : ", and " + Path + " cannot be read") +
        "; name the toolkit with --accel-cuda-path=DIR");
  for (auto &[I, Name] : Calls)
    callLibdevice(*I, Name, *Libdevice);
  Libdevice->setTargetTriple(M.getTargetTriple());
  Libdevice->setDataLayout(M.getDataLayout());
  Linker::linkModules(M, std::move(Libdevice), Linker::LinkOnlyNeeded);
  answerReflection(M, Capability);
  for (Function &F : M)
    if (!F.isDeclaration() && F.getCallingConv() != CallingConv::PTX_Kernel)
      F.setLinkage(GlobalValue::InternalLinkage);
  runPasses(M, nullptr, "globaldce,function(sroa,early-cse,simplifycfg)");
  flatten(M);
}

/// Checks what the optimiser has left, which is what the back end will see.
static void checkCalls(const Module &M) {
  for (const Function &F : M) {
    StringRef Name = F.getName();
    Name.consume_front(LibdevicePrefix);
    Intrinsic::ID ID = F.getIntrinsicID();
    bool IsMissing = F.isIntrinsic()
                         ? !mathFunctionOf(ID).empty() && !isExactMath(ID)
                         : F.isDeclaration();
    if (IsMissing && !F.use_empty())
      throw Unsupported("'" + Name + "' has no version for a GPU");
  }
}

void compileForCuda(CompiledProgram &Program, const BackendInput &Input) {
  KernelContext Context;
  std::unique_ptr<Module> M =
      buildDeviceModule(Program, Program.Level, Input, Context);
  // LLVM takes the first PTX version that has the GPU, which for an old one is
  // before `shfl.sync`.
  bool NeedsPtx60 =
      Program.Level < 70 && M->getFunction("llvm.nvvm.shfl.sync.bfly.i32");
  if (!createMachine(M->getTargetTriple(), "", "")
           ->getMCSubtargetInfo()
           ->isCPUStringValid(Program.Name))
    throw Unsupported("LLVM knows no GPU named " + Program.Name);
  std::unique_ptr<TargetMachine> Machine = createMachine(
      M->getTargetTriple(), Program.Name, NeedsPtx60 ? "+ptx60" : "");
  linkMath(*M, Program.Level, Input.CudaToolkit);
  optimize(*M, *Machine);
  checkCalls(*M);
  if (Input.KeepIR)
    Program.IR = printModule(*M);
  Program.Ptx = emitAssembly(*M, *Machine);
  Context.check();
}

} // namespace accel
