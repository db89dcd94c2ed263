// The `emu` back end: lowers NVVM IR to the CPU, so that GPU kernels run on any
// machine.
//
// A block's threads become loops, which are split at each barrier:
//
//   A; barrier(); B;   =>   for (thread) A;  for (thread) B;
//
// To allow barriers inside loops, a kernel becomes a step function, like a
// coroutine. It runs one thread from its last stop to the next barrier or warp
// operation, and returns the number of that stop. Values that live across a
// stop are kept in a frame for each thread. This is one of the orders in which
// a GPU may run the threads, provided that all reach the same barriers; the
// generated code traps if they do not.

#include "accel/mapper/Errors.h"
#include "emit/emu/WarpMatrices.h"
#include "emit/gpu/Device.h"
#include "emit/gpu/Lines.h"
#include "emit/support/BodyBuilder.h"
#include "emit/support/Pipeline.h"
#include "emit/support/Unsupported.h"
#include "emit/translate/Backends.h"
#include "emit/translate/Layout.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace accel {

/// A thread starts at stop 0, and returns it when it has finished. Barriers are
/// positive and warp operations negative.
static constexpr int Finished = 0;
static constexpr int64_t CacheLine = 64;

namespace {
/// The parameters that a step function has after the kernel's own.
enum StepParameter : uint8_t {
  Place,    ///< As in accel_block_function.
  Shared,   ///< The block's static shared memory.
  Dynamic,  ///< Its dynamic shared memory.
  Frame,    ///< This thread's.
  Sent,     ///< The warp's slots for its next operation.
  Received, ///< Its slots for the one that it stopped at.
  ThreadX,
  ThreadY,
  ThreadZ,
  Lane,
  Stop,
};

class StepFunction {
public:
  /// Moves the body of \p Kernel into the new function.
  explicit StepFunction(Function &Kernel);

  Function *F;
  int64_t SharedBytes = 0;
  int64_t FrameBytes = 0;
  bool HasWarpStops = false;

private:
  Value *parameter(StepParameter Which) const {
    return F->getArg(First + Which);
  }
  void placeSharedMemory();
  void stopBefore(Instruction &I, bool WholeBlock);
  Value *slot(StepParameter Slots, Value *OfLane);
  Value *lowerShuffle(IntrinsicInst &Call);
  Value *lowerMatrixOperation(IntrinsicInst &Call);
  Value *lower(IntrinsicInst &Call);
  void buildFrame();

  unsigned First;
  IRBuilder<> B;
  SwitchInst *Resume;
};
} // namespace

/// Allocates \p Bytes at the end of an area, and updates the area's \p Size.
static int64_t reserve(int64_t &Size, int64_t Bytes, Align Alignment) {
  int64_t Offset = alignTo(Size, Alignment);
  Size = Offset + Bytes;
  return Offset;
}

void StepFunction::placeSharedMemory() {
  B.SetInsertPoint(Resume);
  for (GlobalVariable &Variable : F->getParent()->globals()) {
    if (Variable.getAddressSpace() != NVPTXAS::ADDRESS_SPACE_SHARED)
      continue;
    convertUsersOfConstantsToInstructions(&Variable, F);
    auto IsHere = [&](const Use &U) {
      auto *User = dyn_cast<Instruction>(U.getUser());
      return User && User->getFunction() == F;
    };
    if (none_of(Variable.uses(), IsHere))
      continue;
    Value *Address = parameter(Dynamic);
    if (!Variable.isDeclaration()) {
      int64_t Bytes = Variable.getValueType()->getArrayNumElements();
      Address =
          B.CreatePtrAdd(parameter(Shared),
                         B.getInt64(reserve(SharedBytes, Bytes,
                                            Variable.getAlign().valueOrOne())));
    }
    Variable.replaceUsesWithIf(
        B.CreateAddrSpaceCast(Address, Variable.getType()), IsHere);
  }
  SharedBytes = alignTo(SharedBytes, CacheLine);
}

/// Adds a stop before \p I, and leaves the builder where the thread resumes.
void StepFunction::stopBefore(Instruction &I, bool WholeBlock) {
  int Count = Resume->getNumCases() + 1;
  ConstantInt *Number = B.getInt32(WholeBlock ? Count : -Count);
  BasicBlock *Before = I.getParent();
  Resume->addCase(Number, Before->splitBasicBlock(&I, "resume"));
  Before->getTerminator()->eraseFromParent();
  ReturnInst::Create(F->getContext(), Number, Before);
  B.SetInsertPoint(&I);
  HasWarpStops |= !WholeBlock;
}

Value *StepFunction::slot(StepParameter Slots, Value *OfLane) {
  return B.CreatePtrAdd(parameter(Slots),
                        B.CreateMul(OfLane, B.getInt32(SlotBytes)));
}

Value *StepFunction::lowerShuffle(IntrinsicInst &Call) {
  B.CreateStore(Call.getArgOperand(1), slot(Sent, parameter(Lane)));
  stopBefore(Call, /*WholeBlock=*/false);
  Value *Partner = B.CreateXor(parameter(Lane), Call.getArgOperand(2));
  return B.CreateLoad(Call.getType(), slot(Received, Partner));
}

Value *StepFunction::lowerMatrixOperation(IntrinsicInst &Call) {
  sendMatrixOperands(B, Call, slot(Sent, parameter(Lane)));
  stopBefore(Call, /*WholeBlock=*/false);
  return receiveMatrixResult(B, Call, parameter(Received), parameter(Lane));
}

/// Emits the effect of an NVVM intrinsic, and returns its value if it has one.
Value *StepFunction::lower(IntrinsicInst &Call) {
  B.SetInsertPoint(&Call);
  auto Copy = [&](uint64_t Bytes) {
    auto Generic = [&](unsigned Operand) {
      return B.CreateAddrSpaceCast(Call.getArgOperand(Operand), B.getPtrTy());
    };
    Value *To = Generic(0);
    B.CreateMemCpy(To, Align(Bytes), Generic(1), Align(Bytes), Bytes);
    return nullptr;
  };
  if (isMatrixOperation(Call))
    return lowerMatrixOperation(Call);
  switch (Call.getIntrinsicID()) {
  case Intrinsic::nvvm_barrier_cta_sync_aligned_all:
    stopBefore(Call, /*WholeBlock=*/true);
    return nullptr;
  case Intrinsic::nvvm_shfl_sync_bfly_i32:
    return lowerShuffle(Call);
  case Intrinsic::nvvm_cp_async_ca_shared_global_4:
    return Copy(4);
  case Intrinsic::nvvm_cp_async_ca_shared_global_8:
    return Copy(8);
  case Intrinsic::nvvm_cp_async_cg_shared_global_16:
    return Copy(16);
  case Intrinsic::nvvm_cp_async_commit_group:
  case Intrinsic::nvvm_cp_async_wait_group:
    return nullptr;
  default:
    break;
  }
  StringRef Name = Call.getCalledFunction()->getName();
  if (!Name.consume_front("llvm.nvvm.read.ptx.sreg."))
    throw InternalError("emu does not know " + Name.str());
  unsigned Axis = Name.back() - 'x';
  // Values that are defined on entry to each step need no room in the frame.
  B.SetInsertPoint(Resume);
  if (Name.starts_with("tid"))
    return parameter(static_cast<StepParameter>(ThreadX + Axis));
  Value *Word =
      B.CreateConstGEP1_32(B.getInt64Ty(), parameter(Place),
                           Name.starts_with("ctaid") ? Axis : 3 + Axis);
  return B.CreateTrunc(B.CreateLoad(B.getInt64Ty(), Word), Call.getType());
}

/// Moves the thread's allocas to its frame, along with each value that lives
/// across a stop. Those are the values that no longer dominate their uses.
void StepFunction::buildFrame() {
  DominatorTree Dominators(*F);
  SmallVector<Instruction *> Crossing;
  for (Instruction &I : instructions(F))
    if (!isa<AllocaInst>(I) && any_of(I.uses(), [&](const Use &U) {
          return !Dominators.dominates(&I, U);
        }))
      Crossing.push_back(&I);
  for (Instruction *I : Crossing)
    DemoteRegToStack(*I);

  B.SetInsertPoint(&F->getEntryBlock(), F->getEntryBlock().begin());
  Align Largest;
  SmallVector<Instruction *> Dead;
  for (Instruction &I : instructions(F)) {
    if (I.isLifetimeStartOrEnd())
      Dead.push_back(&I);
    if (auto *Slot = dyn_cast<AllocaInst>(&I)) {
      Largest = std::max(Largest, Slot->getAlign());
      int64_t Bytes =
          F->getDataLayout().getTypeAllocSize(Slot->getAllocatedType());
      Slot->replaceAllUsesWith(B.CreatePtrAdd(
          parameter(Frame),
          B.getInt64(reserve(FrameBytes, Bytes, Slot->getAlign()))));
      Dead.push_back(Slot);
    }
  }
  for (Instruction *I : Dead)
    I->eraseFromParent();
  FrameBytes = alignTo(FrameBytes, Largest);
}

StepFunction::StepFunction(Function &Kernel)
    : First(Kernel.arg_size()), B(Kernel.getContext()) {
  SmallVector<Type *> Types(Kernel.getFunctionType()->params());
  Types.append(ThreadX, B.getPtrTy());
  Types.append(Stop + 1 - ThreadX, B.getInt32Ty());
  F = createFunction(*Kernel.getParent(), "step", B.getInt32Ty(), Types);
  F->addFnAttr(Attribute::AlwaysInline);
  F->splice(F->end(), &Kernel);
  F->setSubprogram(Kernel.getSubprogram());
  for (auto [Old, New] : zip_first(Kernel.args(), F->args()))
    Old.replaceAllUsesWith(&New);

  BasicBlock &Entry = F->getEntryBlock();
  BasicBlock *Start =
      Entry.splitBasicBlock(Entry.getFirstNonPHIOrDbgOrAlloca());
  Entry.getTerminator()->eraseFromParent();
  Resume = SwitchInst::Create(parameter(Stop), Start, 0, &Entry);
  placeSharedMemory();

  SmallVector<IntrinsicInst *> Calls;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (auto *Call = dyn_cast<IntrinsicInst>(&I);
        Call && Call->getCalledFunction()->isTargetIntrinsic())
      Calls.push_back(Call);
    if (I.isAtomic())
      setAtomicSyncScopeID(&I, SyncScope::System);
    if (isa<ReturnInst>(I)) {
      ReturnInst::Create(F->getContext(), B.getInt32(Finished),
                         I.getIterator());
      I.eraseFromParent();
    }
  }
  for (IntrinsicInst *Call : Calls) {
    if (Value *Result = lower(*Call))
      Call->replaceAllUsesWith(Result);
    Call->eraseFromParent();
  }
  if (Resume->getNumCases() > 0)
    buildFrame();
}

/// Emits `do State = Body(State); while (State <Again> Finished)`, and returns
/// the last state.
static Value *iterate(BodyBuilder &B, Value *Initial, CmpInst::Predicate Again,
                      function_ref<Value *(Value *)> Body) {
  BasicBlock *Before = B.GetInsertBlock(), *Header = B.newBlock("pass");
  B.CreateBr(Header);
  B.SetInsertPoint(Header);
  PHINode *State = B.CreatePHI(Initial->getType(), 2, "stop");
  State->addIncoming(Initial, Before);
  Value *Next = Body(State);
  State->addIncoming(Next, B.GetInsertBlock());
  BasicBlock *After = B.newBlock("pass.done");
  B.CreateCondBr(B.CreateICmp(Again, Next, B.getInt32(Finished)), Header,
                 After);
  B.SetInsertPoint(After);
  return Next;
}

/// Runs \p Body \p Count times. All must give the same stop, as on a GPU all
/// threads must reach the same barrier; otherwise the program traps.
static Value *inLockstep(BodyBuilder &B, const Twine &Name, int64_t Count,
                         function_ref<Value *(Value *)> Body) {
  Value *Common = B.temporary(4, 4, Name + ".stop");
  B.CreateStore(B.getInt32(Finished), Common);
  B.loop(Name, B.getInt32(0), B.getInt32(Count), B.getInt32(1),
         plan::For::Hint::Plain, [&](Value *I) {
           Value *Reached = Body(I);
           Value *Earlier = B.CreateLoad(B.getInt32Ty(), Common);
           Value *Differs = B.CreateICmpNE(Reached, Earlier);
           B.when(B.CreateAnd(B.CreateIsNotNull(I), Differs),
                  [&] { B.CreateIntrinsic(Intrinsic::trap, {}); });
           B.CreateStore(Reached, Common);
         });
  return B.CreateLoad(B.getInt32Ty(), Common);
}

/// Fills \p Block, which takes the kernel's parameters and then those from
/// Place to Frame, with the loops over its threads.
static void buildThreadLoops(Function &Block, const StepFunction &Step,
                             const std::array<int64_t, 3> &Threads) {
  BodyBuilder B(Block);
  SmallVector<Value *> Arguments(make_pointer_range(Block.args()));
  unsigned First = Arguments.size() - (Frame + 1);
  Arguments.resize(First + Stop + 1, B.getInt32(0));
  MutableArrayRef<Value *> Own = MutableArrayRef(Arguments).drop_front(First);
  Value *Frames = Own[Frame];
  Value *Slots = B.temporary(2 * WarpSize * SlotBytes, SlotBytes, "slots");
  Value *Side = B.temporary(4, 4, "side");
  Own[Sent] = Own[Received] = Slots;
  B.CreateStore(B.getInt32(0), Side);

  auto RunThread = [&](Value *Thread, Value *From) {
    Value *Offset = B.CreateMul(Thread, B.getInt32(Step.FrameBytes));
    Own[Frame] = B.CreatePtrAdd(Frames, Offset);
    Own[Stop] = From;
    return B.CreateCall(Step.F, Arguments);
  };
  auto Flatten = [&](Value *Outer, int64_t Size, Value *Inner) {
    return B.CreateNUWAdd(B.CreateNUWMul(Outer, B.getInt32(Size)), Inner);
  };
  auto RunThreads = [&](Value *From) {
    return inLockstep(B, "tz", Threads[2], [&](Value *Z) {
      return inLockstep(B, "ty", Threads[1], [&](Value *Y) {
        return inLockstep(B, "tx", Threads[0], [&](Value *X) {
          std::tie(Own[ThreadX], Own[ThreadY], Own[ThreadZ]) = {X, Y, Z};
          return RunThread(Flatten(Flatten(Z, Threads[1], Y), Threads[0], X),
                           From);
        });
      });
    });
  };
  auto RunLanes = [&](Value *Warp, Value *From) {
    // Double buffering: lanes read one half of the slots while they fill the
    // other.
    Value *Old = B.CreateLoad(B.getInt32Ty(), Side);
    Value *New = B.CreateXor(Old, WarpSize * SlotBytes);
    B.CreateStore(New, Side);
    Own[Received] = B.CreatePtrAdd(Slots, Old);
    Own[Sent] = B.CreatePtrAdd(Slots, New);
    return inLockstep(B, "lane", WarpSize, [&](Value *InWarp) {
      Value *Thread = Flatten(Warp, WarpSize, InWarp), *Rest = Thread;
      for (unsigned Axis = 0; Axis < 3; ++Axis) {
        Own[ThreadX + Axis] = B.CreateURem(Rest, B.getInt32(Threads[Axis]));
        Rest = B.CreateUDiv(Rest, B.getInt32(Threads[Axis]));
      }
      Own[Lane] = InWarp;
      return RunThread(Thread, From);
    });
  };
  // Between barriers, warps may take different paths.
  auto RunWarps = [&](Value *From) {
    int64_t Warps = Threads[0] * Threads[1] * Threads[2] / WarpSize;
    return inLockstep(B, "warp", Warps, [&](Value *Warp) {
      return iterate(B, From, CmpInst::ICMP_SLT,
                     [&](Value *At) { return RunLanes(Warp, At); });
    });
  };
  iterate(B, B.getInt32(Finished), CmpInst::ICMP_NE, [&](Value *From) {
    return Step.HasWarpStops ? RunWarps(From) : RunThreads(From);
  });
  B.CreateRetVoid();
}

/// Replaces \p Kernel with an accel_block_function. Returns how much of the
/// worker's memory comes before the dynamic shared memory.
static int64_t lowerKernel(Function &Kernel,
                           const std::array<int64_t, 3> &Threads) {
  LLVMContext &Context = Kernel.getContext();
  StepFunction Step(Kernel);
  int64_t Count = Threads[0] * Threads[1] * Threads[2];
  ensure(!Step.HasWarpStops || Count % WarpSize == 0,
         "a kernel with warp operations has whole warps");
  int64_t Fixed =
      Step.SharedBytes + alignTo(Step.FrameBytes * Count, CacheLine);

  std::string Name = Kernel.getName().str();
  unsigned First = Kernel.arg_size();
  Function *Block = createFunction(
      *Kernel.getParent(), Name + "_body", Type::getVoidTy(Context),
      Step.F->getFunctionType()->params().take_front(First + Frame + 1));
  for (Argument &Parameter : Block->args())
    if (unsigned I = Parameter.getArgNo(); I < First)
      Block->addParamAttrs(
          I, AttrBuilder(Context, Kernel.getArg(I)->getAttributes()));
    else
      Parameter.addAttr(Attribute::NoAlias);
  buildThreadLoops(*Block, Step, Threads);
  Kernel.eraseFromParent();

  createBlockFunction(Name, *Block, First,
                      [&](BodyBuilder &B, SmallVectorImpl<Value *> &Arguments,
                          Value *Where, Value *Memory) {
                        append_values(Arguments, Where, Memory,
                                      B.word(Memory, Fixed / 8),
                                      B.word(Memory, Step.SharedBytes / 8));
                      });
  return Fixed;
}

/// Makes constant memory ordinary memory, which the host fills.
static void lowerConstants(Module &M) {
  for (GlobalVariable &Variable : make_early_inc_range(M.globals())) {
    if (Variable.getAddressSpace() != NVPTXAS::ADDRESS_SPACE_CONST)
      continue;
    auto *Ordinary =
        new GlobalVariable(M, Variable.getValueType(), false,
                           Variable.getLinkage(), Variable.getInitializer());
    Ordinary->copyAttributesFrom(&Variable);
    Ordinary->takeName(&Variable);
    Variable.replaceAllUsesWith(
        ConstantExpr::getAddrSpaceCast(Ordinary, Variable.getType()));
    Variable.eraseFromParent();
  }
}

void compileForEmu(CompiledProgram &Program, const BackendInput &Input) {
  KernelContext Context;
  std::unique_ptr<Module> M =
      buildDeviceModule(Program, Program.Plan->Kernels, 80, Input, Context);
  runPasses(*M, nullptr, "function(simplifycfg,adce)");
  lowerConstants(*M);
  for (const plan::Kernel &Kernel : Program.Plan->Kernels) {
    std::string Name = Program.symbol(Kernel.Name);
    Program.ExtraSharedBytes.push_back(
        lowerKernel(*M->getFunction(Name), Kernel.Threads));
    if (Program.Processor.Debug)
      attachLines(*M->getFunction(Name + "_body"), Kernel.Where,
                  Input.Statements);
  }
  std::unique_ptr<TargetMachine> Machine = retarget(*M, Program.Processor);
  verify(*M);
  flatten(*M);
  finishNative(Program, *M, *Machine, Input);
  Context.check();
}

} // namespace accel
