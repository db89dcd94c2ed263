// The CPU back end. A kernel becomes a function that runs one block. The body
// of each plan::Lanes is outlined as a function of one lane, which widen/ turns
// into SIMD code.

#include "emit/cpu/Gathers.h"
#include "emit/cpu/Streams.h"
#include "emit/math/MathLibrary.h"
#include "emit/support/Frame.h"
#include "emit/support/MathCalls.h"
#include "emit/support/Pipeline.h"
#include "emit/translate/Backends.h"
#include "emit/translate/Layout.h"
#include "emit/translate/Translator.h"
#include "emit/widen/Widen.h"

#include <map>

using namespace llvm;

namespace accel {

namespace {
class CpuTranslator : public Translator {
public:
  using Translator::Translator;

  /// The function takes the kernel's arguments, `place`, and each shared
  /// buffer. A last parameter is left for shrinkFrame.
  void translateKernel(Function &F, const plan::Kernel &Kernel);

private:
  void emit(const plan::Allocate &Node) override;
  void emit(const plan::Lanes &Node) override;
  void emit(const plan::Prefetch &Node) override;
  Function *outline(const plan::Lanes &Node);

  /// A node inside unrolled loops is translated many times, but widened once.
  std::map<const plan::Lanes *, Function *> Outlined;
};
} // namespace

/// The function takes the lane, then every variable and buffer in scope.
Function *CpuTranslator::outline(const plan::Lanes &Node) {
  auto Variables = Index.variables();
  SmallVector<Type *> Types(1 + Variables.size(), B.getInt64Ty());
  Types.append(Buffers.size(), B.getPtrTy());
  Function *F = createFunction(*B.GetInsertBlock()->getModule(), "lanes",
                               B.getVoidTy(), Types);
  F->addFnAttr(LanesAttribute, std::to_string(Node.Width));

  CpuTranslator Lane(*F, Index.type()->getBitWidth());
  Argument *Next = F->arg_begin() + 1;
  for (const std::string &Name : make_first_range(Variables)) {
    Next->setName(Name);
    Lane.Index.bind(Name, Next++);
  }
  for (const std::string &Name : make_first_range(Buffers)) {
    Next->setName(Name);
    Next->addAttr(Attribute::NoAlias);
    Lane.bindBuffer(Name, Next++);
  }
  Lane.Index.bind(Node.Variable, F->getArg(0));
  Lane.translate(Node.Body);
  Lane.B.CreateRetVoid();
  return F;
}

/// A few scalars start from zero. Otherwise one that is set under a mask would
/// be blended with its value from the last iteration, and wait for that.
void CpuTranslator::emit(const plan::Allocate &Node) {
  constexpr int64_t FewScalars = 32;
  Translator::emit(Node);
  const int64_t Bytes = Node.Storage.Bytes.constant().value_or(0);
  if (Bytes <= FewScalars)
    B.CreateMemSet(Buffers.back().second, B.getInt8(0), Bytes,
                   Align(Node.Storage.Alignment));
}

void CpuTranslator::emit(const plan::Lanes &Node) {
  Function *&F = Outlined[&Node];
  if (!F)
    F = outline(Node);
  SmallVector<Value *> Arguments = {B.getInt64(0)};
  for (auto &[Name, Variable] : Index.variables())
    Arguments.push_back(B.CreateSExt(Variable, B.getInt64Ty()));
  append_range(Arguments, make_second_range(Buffers));
  B.CreateCall(F, Arguments);
}

void CpuTranslator::emit(const plan::Prefetch &Node) {
  constexpr int ForReading = 0, SecondLevel = 2, Data = 1;
  B.CreateIntrinsic(Intrinsic::prefetch, B.getPtrTy(),
                    {address(Node.Line), B.getInt32(ForReading),
                     B.getInt32(SecondLevel), B.getInt32(Data)});
}

void CpuTranslator::translateKernel(Function &F, const plan::Kernel &Kernel) {
  Argument *Next = F.arg_begin();
  for (const plan::Argument &Formal : Kernel.Arguments)
    bindArgument(Formal, Next++);
  Value *Place = Next++;
  for (unsigned D = 0; D < 3; ++D) {
    Index.bind(plan::BlockIndex[D],
               B.CreateLoad(B.getInt64Ty(), B.word(Place, D)));
    Index.bind(plan::GridSize[D],
               B.CreateLoad(B.getInt64Ty(), B.word(Place, 3 + D)));
    Index.bind(plan::ThreadIndex[D], B.getInt64(0));
  }
  Index.bind(plan::Bypasses,
             B.CreateZExt(streamsAtLeast(B, Place, ACCEL_STREAMING_BYPASS),
                          B.getInt64Ty()));
  for (const plan::Buffer &Buffer : Kernel.Shared) {
    Next->setName(Buffer.Name);
    Next->addAttr(Attribute::NoAlias);
    Next->addAttr(
        Attribute::getWithAlignment(F.getContext(), Align(Buffer.Alignment)));
    bindBuffer(Buffer.Name, Next++);
  }
  translate(Kernel.Body);
  B.CreateRetVoid();
}

static void buildKernel(Module &M, const plan::Kernel &Kernel,
                        const CompiledProgram &Program) {
  LLVMContext &Context = M.getContext();
  std::string Name = Program.symbol(Kernel.Name);
  SmallVector<Type *> Types = parameterTypes(Kernel, Context);
  Types.append(2 + Kernel.Shared.size(), PointerType::getUnqual(Context));
  Function *Body =
      createFunction(M, Name + "_body", Type::getVoidTy(Context), Types);
  describeParameters(*Body, Kernel);
  CpuTranslator(*Body, Kernel.IndexBits).translateKernel(*Body, Kernel);

  createBlockFunction(
      Name, *Body, Kernel.Arguments.size(),
      [&](BodyBuilder &B, SmallVectorImpl<Value *> &Arguments, Value *Place,
          Value *Shared) {
        IndexEmitter Index(B, 64);
        for (auto [Formal, Actual] : zip(Kernel.Arguments, Arguments))
          if (Formal.Passed == plan::Argument::Kind::Integer)
            Index.bind(Formal.Name, Actual);
        Arguments.push_back(Place);
        SharedLayout Layout = layOutShared(Kernel, Program.Plan->Machine);
        for (const std::optional<Expr> &Offset : Layout.Offsets)
          Arguments.push_back(Index.address(Shared, Offset.value_or(0)));
        Arguments.push_back(Index.address(Shared, Layout.Bytes));
      });
}

/// Makes the widened functions private, and drops their `noalias`: the callers
/// know as much about aliasing, and inlining that attribute is slow.
static void prepareToInline(Module &M) {
  for (Function &F : M)
    if (F.hasFnAttribute(Attribute::AlwaysInline)) {
      F.setLinkage(GlobalValue::PrivateLinkage);
      for (Argument &Parameter : F.args())
        Parameter.removeAttr(Attribute::NoAlias);
    }
}

void finishNative(CompiledProgram &Program, Module &M, TargetMachine &Machine,
                  const BackendInput &Input) {
  optimize(M, Machine);
  splitGathers(M, Machine);
  // emu must give a GPU's bits, even if it has to call `fma` for them.
  if (Program.Kind == ACCEL_PROGRAM_EMU || usesMathLibrary(Machine))
    linkMath(M, Machine);
  // This comes after optimisation, since alias analysis needs separate allocas.
  if (Program.Kind == ACCEL_PROGRAM_CPU)
    for (const plan::Kernel &Kernel : Program.Plan->Kernels) {
      Function &Body = *M.getFunction(Program.symbol(Kernel.Name) + "_body");
      helpStreams(Body, *Body.getArg(Kernel.Arguments.size()), Machine);
      Program.ExtraSharedBytes.push_back(
          shrinkFrame(Body, Body.getArg(Body.arg_size() - 1)));
    }
  if (Input.KeepIR)
    Program.IR = printModule(M);
  Program.Code = generateNative(M, Machine, Program.Processor, Program.Prefix);
}

void compileForCpu(CompiledProgram &Program, const BackendInput &Input) {
  KernelContext Context;
  std::unique_ptr<Module> M = readBitcode(Input.Statements.Bitcode, Context);
  for (const plan::Kernel &Kernel : Program.Plan->Kernels)
    buildKernel(*M, Kernel, Program);
  std::unique_ptr<TargetMachine> Machine = retarget(*M, Program.Processor);
  verify(*M);
  widenLanes(*M, *Machine);
  prepareToInline(*M);
  flatten(*M);
  verify(*M);
  finishNative(Program, *M, *Machine, Input);
  Context.check();
}

} // namespace accel
