// A GPU program as NVVM IR, which becomes PTX or is lowered for emu.

#include "emit/gpu/Device.h"

#include "accel/mapper/Errors.h"
#include "emit/gpu/Lines.h"
#include "emit/gpu/TensorCores.h"
#include "emit/statements/Speculation.h"
#include "emit/support/Pipeline.h"
#include "emit/translate/Layout.h"
#include "emit/translate/Translator.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;
using namespace llvm::NVPTXAS;

namespace accel {

namespace {
/// Every buffer is bound to a generic pointer, as statements take them.
class DeviceTranslator : public Translator {
public:
  DeviceTranslator(Function &F, const plan::Kernel &Kernel,
                   const CompiledProgram &Program, bool HasAsyncCopy)
      : Translator(F, Kernel.IndexBits), F(F), Kernel(Kernel), Program(Program),
        HasAsyncCopy(HasAsyncCopy) {}

  void translateKernel();

private:
  void emit(const plan::Copy &Node) override;
  void emit(const plan::AwaitCopies &) override;
  void emit(const plan::Barrier &) override;
  void emit(const plan::WarpReduce &Node) override;
  void emit(const plan::Mma &Node) override;

  void bindArguments();
  void bindIndices();
  void bindShared();
  Value *inSpace(Value *Pointer, unsigned Space) {
    return B.CreateAddrSpaceCast(Pointer, B.getPtrTy(Space));
  }
  Value *shuffle(Value *Mine, int64_t LaneMask);

  Function &F;
  const plan::Kernel &Kernel;
  const CompiledProgram &Program;
  /// If the GPU has no `cp.async`, a synchronous copy is used, and needs no
  /// wait.
  bool HasAsyncCopy;
};
} // namespace

static GlobalVariable *createBytes(Module &M, const Twine &Name, int64_t Bytes,
                                   int64_t Alignment, unsigned Space) {
  auto *Variable = new GlobalVariable(
      M, ArrayType::get(Type::getInt8Ty(M.getContext()), Bytes),
      /*isConstant=*/false, GlobalValue::ExternalLinkage, nullptr, Name,
      nullptr, GlobalValue::NotThreadLocal, Space);
  Variable->setAlignment(Align(Alignment));
  return Variable;
}

void DeviceTranslator::bindArguments() {
  ArgumentLayout Layout = layOutArguments(Kernel);
  for (auto [I, Formal] : enumerate(Kernel.Arguments)) {
    if (Layout.fitsInLaunch()) {
      bindArgument(Formal, F.getArg(I));
      continue;
    }
    Value *Actual = B.CreatePtrAdd(F.getArg(0), B.getInt64(Layout.Offsets[I]));
    if (Formal.Passed == plan::Argument::Kind::Integer)
      Actual = B.CreateLoad(B.getInt64Ty(), Actual);
    else if (Formal.Passed == plan::Argument::Kind::Pointer)
      Actual = inSpace(B.CreateLoad(B.getPtrTy(ADDRESS_SPACE_GLOBAL), Actual),
                       ADDRESS_SPACE_GENERIC);
    bindArgument(Formal, Actual);
  }
}

void DeviceTranslator::bindIndices() {
  for (unsigned D = 0; D < 3; ++D) {
    auto Read = [&](StringRef Register) {
      return B.call(
          formatv("llvm.nvvm.read.ptx.sreg.{0}.{1}", Register, "xyz"[D]).str(),
          B.getInt32Ty(), {});
    };
    auto BindUnsigned = [&](const char *Name, Value *V) {
      Index.bind(Name, B.CreateZExt(V, Index.type(), Name, /*IsNonNeg=*/true));
    };
    BindUnsigned(plan::BlockIndex[D], Read("ctaid"));
    BindUnsigned(plan::GridSize[D], Read("nctaid"));
    if (Kernel.Threads[D] == 1) {
      BindUnsigned(plan::ThreadIndex[D], B.getInt32(0));
      continue;
    }
    CallInst *Thread = Read("tid");
    Thread->addRangeRetAttr({APInt(32, 0), APInt(32, Kernel.Threads[D])});
    BindUnsigned(plan::ThreadIndex[D], Thread);
  }
}

void DeviceTranslator::bindShared() {
  Module &M = *F.getParent();
  SharedLayout Layout = layOutShared(Kernel, Program.Plan->Machine);
  GlobalVariable *Dynamic = nullptr;
  for (auto [Buffer, Offset] : zip(Kernel.Shared, Layout.Offsets)) {
    if (Offset) {
      if (!Dynamic)
        Dynamic = createBytes(M, F.getName() + "_dynamic", 0, 64,
                              ADDRESS_SPACE_SHARED);
      bindBuffer(
          Buffer.Name,
          Index.address(inSpace(Dynamic, ADDRESS_SPACE_GENERIC), *Offset));
      continue;
    }
    GlobalVariable *Static =
        createBytes(M, F.getName() + "_" + Buffer.Name,
                    std::max<int64_t>(Buffer.Bytes.constant().value_or(0), 1),
                    Buffer.Alignment, ADDRESS_SPACE_SHARED);
    Static->setLinkage(GlobalValue::InternalLinkage);
    Static->setInitializer(UndefValue::get(Static->getValueType()));
    bindBuffer(Buffer.Name, inSpace(Static, ADDRESS_SPACE_GENERIC));
  }
}

void DeviceTranslator::translateKernel() {
  for (const plan::Buffer &Table : Program.Plan->Constants)
    bindBuffer(Table.Name, inSpace(F.getParent()->getNamedGlobal(
                                       Program.symbol(Table.Name)),
                                   ADDRESS_SPACE_GENERIC));
  bindArguments();
  bindIndices();
  bindShared();
  translate(Kernel.Body);
  B.CreateRetVoid();
}

void DeviceTranslator::emit(const plan::Copy &Node) {
  if (Node.How != plan::Copy::Mode::Async || !HasAsyncCopy ||
      Node.Alignment < Node.Bytes)
    return Translator::emit(Node);
  // A copy of 16 bytes can bypass the L1 cache, which it would only pollute.
  Intrinsic::ID ID =
      Node.Bytes == 16  ? Intrinsic::nvvm_cp_async_cg_shared_global_16
      : Node.Bytes == 8 ? Intrinsic::nvvm_cp_async_ca_shared_global_8
                        : Intrinsic::nvvm_cp_async_ca_shared_global_4;
  B.CreateIntrinsic(ID, {inSpace(address(Node.To), ADDRESS_SPACE_SHARED),
                         inSpace(address(Node.From), ADDRESS_SPACE_GLOBAL)});
}

void DeviceTranslator::emit(const plan::AwaitCopies &) {
  if (!HasAsyncCopy)
    return;
  B.CreateIntrinsic(Intrinsic::nvvm_cp_async_commit_group, {});
  B.CreateIntrinsic(Intrinsic::nvvm_cp_async_wait_group, {B.getInt32(0)});
}

void DeviceTranslator::emit(const plan::Barrier &) {
  B.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_aligned_all,
                    {B.getInt32(0)});
}

/// The value of the thread whose lane differs from this one's by \p LaneMask.
Value *DeviceTranslator::shuffle(Value *Mine, int64_t LaneMask) {
  unsigned Bits = Mine->getType()->getScalarSizeInBits();
  Type *Wide = B.getIntNTy(std::max(Bits, 32U));
  Value *Sent = B.CreateZExt(B.CreateBitCast(Mine, B.getIntNTy(Bits)), Wide);
  Value *Received = ConstantInt::get(Wide, 0);
  for (unsigned Shift = 0; Shift < Bits; Shift += 32) {
    Value *Word = B.CreateIntrinsic(
        Intrinsic::nvvm_shfl_sync_bfly_i32,
        {B.getInt32(~0U),
         B.CreateTrunc(B.CreateLShr(Sent, Shift), B.getInt32Ty()),
         B.getInt32(LaneMask), B.getInt32(WarpSize - 1)});
    Received =
        B.CreateOr(Received, B.CreateShl(B.CreateZExt(Word, Wide), Shift));
  }
  return B.CreateBitCast(B.CreateTrunc(Received, B.getIntNTy(Bits)),
                         Mine->getType());
}

void DeviceTranslator::emit(const plan::WarpReduce &Node) {
  Partial Mine = load(Node.How, Node.Own);
  for (int64_t Mask = WarpSize / 2; Mask > 0; Mask /= 2)
    Mine = combine(B, Node.How, Mine,
                   {shuffle(Mine.Value, Mask),
                    Mine.Position ? shuffle(Mine.Position, Mask) : nullptr});
  store(Mine, Node.Own);
}

void DeviceTranslator::emit(const plan::Mma &Node) {
  ensure(Kernel.Threads[0] % WarpSize == 0, "an mma's warps lie along x");
  Value *Lane = Index.value(Expr::variable(plan::ThreadIndex[0]) % WarpSize);
  emitMma(
      B, Node,
      {address(Node.Sum), address(Node.Left.First), address(Node.Right.First)},
      B.CreateTrunc(Lane, B.getInt32Ty()));
}

static Function *declareKernel(Module &M, const plan::Kernel &Kernel,
                               const std::string &Name) {
  LLVMContext &Context = M.getContext();
  bool Direct = layOutArguments(Kernel).fitsInLaunch();
  SmallVector<Type *> Types = {PointerType::getUnqual(Context)};
  if (Direct)
    Types = parameterTypes(Kernel, Context);
  Function *F = createFunction(M, Name, Type::getVoidTy(Context), Types);
  if (Direct)
    describeParameters(*F, Kernel);
  F->setLinkage(GlobalValue::ExternalLinkage);
  F->setCallingConv(CallingConv::PTX_Kernel);
  F->setConvergent();
  // Told the block's size, ptxas may spill registers to fit one more block on a
  // multiprocessor. So tell it only if the size limits a thread's registers,
  // and then that one block is enough.
  if (threadCount(Kernel) * (ThreadRegisters + 1) > BlockRegisters) {
    F->addFnAttr("nvvm.maxntid",
                 formatv("{0:$[,]}", iterator_range(Kernel.Threads)).str());
    F->addFnAttr("nvvm.minctasm", "1");
  }
  return F;
}

/// Sends loads of read-only arrays through `ld.global.nc`, and narrows atomic
/// operations to the device's scope. Those on private memory, which has no
/// atomics, become plain updates.
static void refineAccesses(Function &F) {
  LLVMContext &Context = F.getContext();
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I)) {
      if (!isa<AllocaInst>(getUnderlyingObject(I.getOperand(0), 0)))
        setAtomicSyncScopeID(&I, Context.getOrInsertSyncScopeID("device"));
      else if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
        lowerAtomicRMWInst(Update);
      else
        lowerAtomicCmpXchgInst(cast<AtomicCmpXchgInst>(&I));
      continue;
    }
    auto *Load = dyn_cast<LoadInst>(&I);
    const auto *Array = dyn_cast_if_present<Argument>(
        Load ? getUnderlyingObject(Load->getPointerOperand(), 0) : nullptr);
    if (Array && Array->hasNoAliasAttr() && Array->onlyReadsMemory())
      Load->setMetadata(LLVMContext::MD_invariant_load,
                        MDNode::get(Context, {}));
  }
}

/// The back end takes leave to contract as leave to round a double straight to
/// a half, where the source rounds it to a float first. That is no faster.
static void keepRoundings(Module &Statements) {
  for (Function &F : Statements)
    for (Instruction &I : instructions(F))
      if (isa<FPTruncInst>(I))
        I.setHasAllowContract(false);
}

void retargetToDevice(Module &Statements) {
  keepRoundings(Statements);
  defineComplex(Statements, /*Arithmetic=*/true);
  checkForDevice(Statements);
  Triple Target("nvptx64-nvidia-cuda");
  Statements.setTargetTriple(Target);
  Statements.setDataLayout(Target.computeDataLayout());
}

std::unique_ptr<Module> buildDeviceModule(const CompiledProgram &Program,
                                          ArrayRef<plan::Kernel> Kernels,
                                          int64_t Capability,
                                          const BackendInput &Input,
                                          LLVMContext &Context) {
  std::unique_ptr<Module> M = readBitcode(Input.Statements.Bitcode, Context);
  retargetToDevice(*M);
  shareAbandonFlag(*M);
  for (Function &Statement : *M)
    if (!Statement.isDeclaration())
      Statement.setLinkage(GlobalValue::PrivateLinkage);

  for (const plan::Buffer &Table : Program.Plan->Constants) {
    GlobalVariable *Variable = createBytes(
        *M, Program.symbol(Table.Name), Table.Bytes.constant().value_or(0),
        Table.Alignment, ADDRESS_SPACE_CONST);
    Variable->setInitializer(Constant::getNullValue(Variable->getValueType()));
    Variable->setExternallyInitialized(true);
  }
  for (const plan::Kernel &Kernel : Kernels) {
    Function *F = declareKernel(*M, Kernel, Program.symbol(Kernel.Name));
    DeviceTranslator(*F, Kernel, Program, Capability >= 80).translateKernel();
    if (Program.Processor.Debug)
      attachLines(*F, Kernel.Where, Input.Statements);
  }
  verify(*M);
  flatten(*M);
  for (Function &F : *M)
    refineAccesses(F);
  return M;
}

} // namespace accel
