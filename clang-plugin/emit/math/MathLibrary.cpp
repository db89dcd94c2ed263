// Links the kernels' own math library, library/math, in place of libm.
//
// The library is scalar code. Each vector version is made from it by the same
// widening as a kernel's SIMD code, once for each function and width. So every
// target and width computes the same bits.

#include "emit/math/MathLibrary.h"
#include "emit/math/InlineMath.h"
#include "emit/support/MathCalls.h"
#include "emit/support/Pipeline.h"
#include "emit/support/Unsupported.h"
#include "emit/widen/Widen.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

extern "C" const char AccelMathBegin[], AccelMathEnd[];

namespace accel {

/// The library's name for a function is libm's with this prefix.
static constexpr StringLiteral Prefix = "accel_";

/// The name in libm of what \p F stands for.
static StringRef scalarName(const Function &F) {
  return F.getName().split(WidthMark).first;
}

/// Turns `llvm.powi` into a call of the library's `powi`, since a GPU has no
/// compiler support library. A constant exponent is left to the back end.
static void callPowi(Module &M) {
  for (Function &F : M) {
    if (F.getIntrinsicID() != Intrinsic::powi ||
        F.getReturnType()->isVectorTy() ||
        F.getReturnType()->getScalarSizeInBits() > 64)
      continue;
    for (User *U : make_early_inc_range(F.users())) {
      auto *Call = cast<CallInst>(U);
      Value *Base = Call->getArgOperand(0), *Exponent = Call->getArgOperand(1);
      if (isa<ConstantInt>(Exponent))
        continue;
      IRBuilder<> B(Call);
      bool IsDouble = Base->getType()->isDoubleTy();
      Type *Real = IsDouble ? B.getDoubleTy() : B.getFloatTy();
      Value *Power =
          B.CreateCall(M.getOrInsertFunction(IsDouble ? "powi" : "powif", Real,
                                             Real, Exponent->getType()),
                       {B.CreateFPExt(Base, Real), Exponent});
      Call->replaceAllUsesWith(B.CreateFPTrunc(Power, Call->getType()));
      Call->eraseFromParent();
    }
  }
}

/// Gives \p F the target attributes of \p Caller.
static void adopt(Function &F, const Function &Caller) {
  for (StringRef Kind :
       {"target-cpu", "target-features", "tune-cpu", "prefer-vector-width"}) {
    F.removeFnAttr(Kind);
    if (Caller.hasFnAttribute(Kind))
      F.addFnAttr(Caller.getFnAttribute(Kind));
  }
  F.setUWTableKind(Caller.getUWTableKind());
}

/// Copies the library's versions of \p Wanted, and what they use, into \p M.
static void importVersions(Module &M, ArrayRef<Function *> Wanted,
                           const Function &Caller) {
  std::unique_ptr<Module> Library = cantFail(getLazyBitcodeModule(
      MemoryBufferRef(StringRef(AccelMathBegin, AccelMathEnd - AccelMathBegin),
                      "math"),
      M.getContext()));
  cantFail(Library->materializeMetadata());
  while (!Library->named_metadata_empty())
    Library->eraseNamedMetadata(&*Library->named_metadata_begin());
  Library->setTargetTriple(M.getTargetTriple());
  Library->setDataLayout(M.getDataLayout());

  for (Function *F : Wanted) {
    const Function *Version =
        Library->getFunction((Prefix + scalarName(*F)).str());
    auto Matches = [](Type *Given, Type *Taken) {
      return Given->getScalarType() == Taken;
    };
    if (!equal(F->getFunctionType()->params(),
               Version->getFunctionType()->params(), Matches))
      throw Unsupported("'" + scalarName(*F) +
                        "' is not declared as in <math.h>");
    M.getOrInsertFunction(Version->getName(), Version->getFunctionType());
  }
  Linker::linkModules(M, std::move(Library), Linker::LinkOnlyNeeded,
                      [&](Module &, const StringSet<> &Linked) {
                        for (StringRef Name : Linked.keys()) {
                          auto *G = cast<GlobalObject>(M.getNamedValue(Name));
                          if (auto *F = dyn_cast<Function>(G))
                            adopt(*F, Caller);
                          G->setLinkage(GlobalValue::PrivateLinkage);
                          G->setComdat(nullptr);
                        }
                      });
}

/// Calls the library's version of \p F. Its `lrint` returns 64 bits, even where
/// `long` has fewer.
static Value *callVersion(IRBuilderBase &B, Function &F,
                          ArrayRef<Value *> Arguments) {
  Function *Version =
      F.getParent()->getFunction((Prefix + scalarName(F)).str());
  return B.CreateTrunc(B.CreateCall(Version, Arguments),
                       F.getReturnType()->getScalarType());
}

static void defineScalar(Function &F) {
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "entry", &F));
  B.CreateRet(
      callVersion(B, F, SmallVector<Value *>(make_pointer_range(F.args()))));
}

/// Gives \p F a body that puts its vectors in memory, and calls a function of
/// one lane: `Result[Lane] = f(First[Lane], Second[Lane])`. Once that is
/// widened and inlined, the memory becomes registers again.
static void defineVector(Function &F) {
  auto *Result = cast<FixedVectorType>(F.getReturnType());
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "entry", &F));
  SmallVector<Type *> Types = {B.getInt64Ty()};
  Types.append(1 + F.arg_size(), B.getPtrTy());
  Function *Lanes =
      Function::Create(FunctionType::get(B.getVoidTy(), Types, false),
                       GlobalValue::PrivateLinkage, "lanes", F.getParent());
  adopt(*Lanes, F);
  Lanes->addFnAttr(LanesAttribute, std::to_string(Result->getNumElements()));

  SmallVector<Value *> Passed = {B.getInt64(0), B.CreateAlloca(Result)};
  for (Argument &Vector : F.args()) {
    Passed.push_back(B.CreateAlloca(Vector.getType()));
    B.CreateStore(&Vector, Passed.back());
  }
  B.CreateCall(Lanes, Passed);
  B.CreateRet(B.CreateLoad(Result, Passed[1]));

  B.SetInsertPoint(BasicBlock::Create(F.getContext(), "entry", Lanes));
  auto Element = [&](Type *T, unsigned Array) {
    return B.CreateGEP(T, Lanes->getArg(1 + Array), Lanes->getArg(0));
  };
  SmallVector<Value *> Arguments;
  for (Argument &Vector : F.args()) {
    Type *T = Vector.getType()->getScalarType();
    Arguments.push_back(B.CreateLoad(T, Element(T, 1 + Vector.getArgNo())));
  }
  Value *One = callVersion(B, F, Arguments);
  B.CreateStore(One, Element(One->getType(), 0));
  B.CreateRetVoid();
}

/// Inlines the one call that \p F was defined with.
static void absorbCallee(Function &F) {
  auto Call = find_if(F.getEntryBlock(), IsaPred<CallInst>);
  InlineFunctionInfo Info;
  InlineFunction(cast<CallInst>(*Call), Info);
}

void linkMath(Module &M, TargetMachine &Machine) {
  callPowi(M);
  SmallVector<Function *> Wanted, Callers;
  for (Function &F : M)
    if (!F.isDeclaration())
      Callers.push_back(&F);
    else if (!F.use_empty() && isLibraryMath(scalarName(F)))
      Wanted.push_back(&F);
  if (Wanted.empty())
    return;

  importVersions(M, Wanted, *Callers.front());
  for (Function *F : Wanted) {
    adopt(*F, *Callers.front());
    F->setLinkage(GlobalValue::PrivateLinkage);
    if (F->getReturnType()->isVectorTy())
      defineVector(*F);
    else
      defineScalar(*F);
    // Rename it, or LLVM would treat it as libm's function.
    F->setName("math." + F->getName());
  }
  widenLanes(M, Machine);
  for (Function *F : Wanted)
    absorbCallee(*F);
  runPasses(Wanted, Machine,
            "sroa,instcombine<no-verify-fixpoint>,simplifycfg");
  inlineMath(Callers, Wanted, Machine);
  runPasses(M, &Machine, "globaldce");
}

} // namespace accel
