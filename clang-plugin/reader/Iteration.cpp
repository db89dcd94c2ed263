// One iteration of a loop, as a function that the reader's stages rewrite.

#include "reader/Iteration.h"

#include "Marker.h"
#include "emit/support/Analyses.h"
#include "reader/Pointers.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace accel::reader {

static StringRef nameOf(Placeholder Kind) {
  constexpr StringRef Names[] = {"accel.finish", "accel.leave", "accel.item",
                                 "accel.record"};
  return Names[static_cast<size_t>(Kind)];
}

CallInst *createPlaceholder(IRBuilderBase &B, Placeholder Kind,
                            ArrayRef<Value *> Operands) {
  FunctionCallee Callee = B.GetInsertBlock()->getModule()->getOrInsertFunction(
      nameOf(Kind), FunctionType::get(B.getVoidTy(), /*isVarArg=*/true));
  auto *Declared = cast<Function>(Callee.getCallee());
  Declared->setOnlyAccessesInaccessibleMemory();
  Declared->setDoesNotThrow();
  Declared->setWillReturn();
  // Keep jump threading from duplicating the one end.
  if (Kind == Placeholder::Finish)
    Declared->addFnAttr(Attribute::NoDuplicate);
  return B.CreateCall(Callee, Operands);
}

bool isPlaceholder(const Value *V, Placeholder Kind) {
  const auto *Call = dyn_cast<CallInst>(V);
  return Call && Call->getCalledOperand()->getName() == nameOf(Kind);
}

SmallVector<CallInst *> placeholders(Function &F, Placeholder Kind) {
  SmallVector<CallInst *> Found;
  for (Instruction &I : instructions(F))
    if (isPlaceholder(&I, Kind))
      Found.push_back(cast<CallInst>(&I));
  return Found;
}

bool leaves(const BasicBlock &Block) {
  return isPlaceholder(&Block.front(), Placeholder::Leave);
}

Place placeOf(Value *Pointer, const DataLayout &Layout) {
  int64_t Offset = 0;
  Value *Base = GetPointerBaseWithConstantOffset(Pointer, Offset, Layout);
  return {Base, Offset};
}

Function *createFunctionLike(const Function &Parent, const Twine &Name,
                             Type *Result, ArrayRef<Type *> Parameters) {
  Function *F = createFunction(*const_cast<Module *>(Parent.getParent()), Name,
                               Result, Parameters);
  for (Attribute Inherited : Parent.getAttributes().getFnAttrs())
    if (Inherited.isStringAttribute() &&
        !Inherited.getKindAsString().starts_with("instrument-function"))
      F->addFnAttr(Inherited);
  F->setUWTableKind(Parent.getUWTableKind());
  return F;
}

void runOn(Function &F, StringRef Pipeline) {
  // Remarks would be about code that the user has not written.
  LLVMContext &Context = F.getContext();
  std::unique_ptr<DiagnosticHandler> Handler = Context.getDiagnosticHandler();
  Context.setDiagnosticHandler(std::make_unique<DiagnosticHandler>());
  Analyses Known(nullptr);
  FunctionPassManager Passes;
  cantFail(Known.Builder.parsePassPipeline(Passes, Pipeline));
  Passes.run(F, Known.Functions);
  Context.setDiagnosticHandler(std::move(Handler));
}

/// Whether \p Slot is local to one iteration.
static bool isPrivate(const AllocaInst &Slot, const OriginalLoop &Original) {
  if (!Slot.isStaticAlloca())
    return false;
  if (auto Known = Original.Declared.find(&Slot);
      Known != Original.Declared.end())
    return Original.Blocks.contains(Known->second.In);
  // With no noted declaration it is a temporary, or a variable whose
  // declaration a jump has skipped. Go by its uses.
  return none_of(Slot.users(), [&](const User *Consumer) {
    const auto *I = cast<Instruction>(Consumer);
    if (Original.Blocks.contains(I))
      return false;
    const bool MayRead = !I->isLifetimeStartOrEnd() &&
                         !(isa<StoreInst>(I) && I->getOperand(1) == &Slot);
    return MayRead ||
           Original.Dominators.dominates(I, Original.Blocks.getHeader());
  });
}

SetVector<Value *> Iteration::liveIns(const OriginalLoop &Original) {
  SetVector<Value *> Found;
  for (BasicBlock *Block : Original.Blocks.blocks())
    for (Instruction &I : *Block)
      for (Value *Operand : I.operands()) {
        auto *Defined = dyn_cast<Instruction>(Operand);
        auto *Slot = dyn_cast<AllocaInst>(Operand);
        if (isa<Argument>(Operand) ||
            (Defined && !Original.Blocks.contains(Defined) &&
             !(Slot && isPrivate(*Slot, Original))))
          Found.insert(Operand);
      }
  return Found;
}

static std::string nameOf(const Value &Variable, const Declarations &Declared) {
  if (auto Known = Declared.find(&Variable); Known != Declared.end())
    return Known->second.Name;
  if (!isa<GlobalValue>(Variable))
    return "this";
  // A static local has its function's name in front, and perhaps a number
  // after.
  std::string Whole = demangle(Variable.getName());
  StringRef Name = Whole;
  if (size_t Scope = Name.rfind("::"); Scope != StringRef::npos)
    return Name.substr(Scope + 2).str();
  auto [Function, Local] = Name.split('.');
  return (Local.empty() || isDigit(Local.front()) ? Function
                                                  : Local.split('.').first)
      .str();
}

Iteration::Iteration(const OriginalLoop &Original, Function &Entry)
    : Original(Original), Host(Entry),
      Body(createFunctionLike(Entry, "accel.iteration", Host.getVoidTy(),
                              {Host.getInt64Ty()})),
      Arguments{Body->getArg(0)}, Inputs{{nullptr, "", /*IsCarried=*/true}} {
  copyBlocks(Entry);
  adoptInputs();
}

Iteration::~Iteration() {
  adoptInputs();
  Module &M = *Body->getParent();
  Body->eraseFromParent();
  for (Placeholder Kind : {Placeholder::Finish, Placeholder::Leave,
                           Placeholder::Item, Placeholder::Record})
    if (Function *F = M.getFunction(nameOf(Kind)); F && F->use_empty())
      F->eraseFromParent();
}

/// Replaces the markers that \p F has copied. A region inside is just its
/// original code, and only the loop's own note matters.
static void replaceMarkers(Function &F, CallInst &OwnNote) {
  for (auto [Index, Item] : enumerate(LoopNote(OwnNote).Items)) {
    IRBuilder<> B(&OwnNote);
    createPlaceholder(B, Placeholder::Item,
                      {Item.Address, Item.Bytes, B.getInt64(Index)});
  }
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && is_contained({marker::RegionFunction, marker::LoopFunction,
                              marker::LeaveFunction},
                             Call->getCalledOperand()->getName())) {
      if (!Call->use_empty())
        Call->replaceAllUsesWith(Constant::getNullValue(Call->getType()));
      Call->eraseFromParent();
    }
}

void Iteration::copyBlocks(Function &Entry) {
  const llvm::Loop &L = Original.Blocks;
  Function &Parent = *L.getHeader()->getParent();
  ValueToValueMapTy Copies;
  for (auto [Used, Given] :
       zip_equal(liveIns(Original), drop_begin(Entry.args())))
    Copies[Used] = addInput({&Given, nameOf(*Used, Original.Declared), false,
                             isa<AllocaInst>(Used) ? Used : nullptr});

  BodyBuilder B(*Body);
  SmallVector<BasicBlock *> Blocks;
  for (BasicBlock *Block : L.blocks()) {
    if (Block->hasAddressTaken())
      throw Unsupported("it takes the address of a label");
    Copies[Block] =
        Blocks.emplace_back(CloneBasicBlock(Block, Copies, "", Body));
  }
  for (Instruction &I : Parent.getEntryBlock())
    if (isa<AllocaInst>(I) && !Copies.count(&I))
      Copies[&I] = B.Insert(I.clone());
  B.CreateBr(Blocks.front());

  B.SetInsertPoint(B.newBlock("finish"));
  Copies[L.getHeader()] = B.GetInsertBlock();
  createPlaceholder(B, Placeholder::Finish);
  B.CreateRetVoid();
  auto IsInCondition = [&](const BasicBlock &Block) {
    return !Original.Dominators.dominates(Original.Note.Call.getParent(),
                                          &Block);
  };
  for (auto [Source, Block] : zip_equal(L.blocks(), Blocks)) {
    // Drop the edges by which an exception leaves the loop. Such a call is
    // either on a rare path or covered by `independent`.
    if (auto *Call = dyn_cast<InvokeInst>(Block->getTerminator());
        Call && !L.contains(Call->getUnwindDest())) {
      B.SetInsertPoint(Call);
      Call->replaceAllUsesWith(B.Insert(createCallMatchingInvoke(Call)));
      B.CreateBr(Call->getNormalDest());
      Call->eraseFromParent();
    }
    for (BasicBlock *Next : successors(Block))
      if (!L.contains(Next) && !Copies.count(Next)) {
        B.SetInsertPoint(B.newBlock("leave"));
        Copies[Next] = B.GetInsertBlock();
        createPlaceholder(B, Placeholder::Leave,
                          {B.getInt1(IsInCondition(*Source)), B.getTrue()});
        B.CreateRetVoid();
      }
  }
  for (BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      if (Constant *Known = Original.Constants.lookup(&I))
        Copies[&I] = Known;
  stripDebugInfo(*Body);
  remapInstructionsInBlocks(Blocks, Copies);
  // The header was mapped to the finish block, which is right for jumps. A
  // phi's incoming block must be the header's copy instead.
  for (BasicBlock *Block : Blocks)
    for (PHINode &Merge : Block->phis())
      Merge.replaceIncomingBlockWith(cast<BasicBlock>(Copies[L.getHeader()]),
                                     Blocks.front());
  if (Parent.hasPersonalityFn())
    Body->setPersonalityFn(Parent.getPersonalityFn());
  replaceMarkers(*Body, *cast<CallInst>(Copies[&Original.Note.Call]));
}

unsigned Iteration::indexOf(const Argument &Argument) const {
  return Argument.getParent() ? Argument.getArgNo()
                              : find(Arguments, &Argument) - Arguments.begin();
}

Argument *Iteration::addInput(Input New) {
  if (auto Old = find_if(Inputs,
                         [&](const Input &Existing) {
                           return Existing.OnHost == New.OnHost &&
                                  !Existing.IsCarried && !New.IsCarried;
                         });
      Old != Inputs.end())
    return Arguments[Old - Inputs.begin()];
  Arguments.push_back(
      new Argument(New.OnHost->getType(), "", nullptr, Arguments.size()));
  Inputs.push_back(std::move(New));
  return Arguments.back();
}

Argument *Iteration::inputFor(GlobalValue &Global) {
  return addInput({&Global, nameOf(Global, Original.Declared), false,
                   dyn_cast<GlobalVariable>(&Global)});
}

Instruction *Iteration::makePrivate(Argument &Base, Value *Bytes) {
  IRBuilder<> B(&Body->getEntryBlock().front());
  Module &M = *Body->getParent();
  constexpr uint64_t MostOnStack = 32 << 10, Alignment = 64;
  if (auto *Size = dyn_cast<ConstantInt>(Bytes);
      Size && Size->getValue().ule(MostOnStack)) {
    AllocaInst *Copy =
        B.CreateAlloca(ArrayType::get(B.getInt8Ty(), Size->getZExtValue()));
    Copy->setAlignment(std::max(
        Align(16),
        input(&Base).Variable
            ? input(&Base).Variable->getPointerAlignment(M.getDataLayout())
            : Align(1)));
    Base.replaceAllUsesWith(Copy);
    return Copy;
  }
  Value *Rounded =
      B.CreateAnd(B.CreateAdd(B.CreateBinaryIntrinsic(Intrinsic::smax, Bytes,
                                                      B.getInt64(1)),
                              B.getInt64(Alignment - 1)),
                  -Alignment);
  CallInst *Copy =
      B.CreateCall(M.getOrInsertFunction("aligned_alloc", B.getPtrTy(),
                                         B.getInt64Ty(), B.getInt64Ty()),
                   {B.getInt64(Alignment), Rounded});
  Copy->addRetAttr(Attribute::NoAlias);
  Copy->setDoesNotThrow();
  Base.replaceAllUsesWith(Copy);
  B.SetInsertPoint(finish());
  B.CreateCall(M.getOrInsertFunction("free", B.getVoidTy(), B.getPtrTy()), Copy)
      ->setDoesNotThrow();
  return Copy;
}

void Iteration::adoptInputs() {
  if (Arguments.size() == Body->arg_size())
    return;
  Function *Wider = createFunctionLike(
      *Body, "", Body->getReturnType(),
      map_to_vector(Arguments, std::mem_fn(&Value::getType)));
  Wider->takeName(Body);
  if (Body->hasPersonalityFn())
    Wider->setPersonalityFn(Body->getPersonalityFn());
  Wider->splice(Wider->begin(), Body);
  for (auto [Old, New] : zip_equal(Arguments, Wider->args())) {
    Old->replaceAllUsesWith(&New);
    if (!Old->getParent())
      Old->deleteValue();
    Old = &New;
  }
  std::exchange(Body, Wider)->eraseFromParent();
}

bool Iteration::isInvariant(const Value *V) {
  return isa<Constant>(V) || (isa<Argument>(V) && !input(V).IsCarried);
}

/// Keeps a division that the loop may never reach from trapping.
static void guardDivision(Instruction &Division) {
  IRBuilder<> B(&Division);
  Value *Dividend = Division.getOperand(0), *Divisor = Division.getOperand(1);
  Type *Number = Divisor->getType();
  Value *Traps = B.CreateIsNull(Divisor);
  if (is_contained({Instruction::SDiv, Instruction::SRem},
                   Division.getOpcode())) {
    APInt Least = APInt::getSignedMinValue(Number->getScalarSizeInBits());
    Traps = B.CreateOr(
        Traps, B.CreateAnd(
                   B.CreateICmpEQ(Dividend, ConstantInt::get(Number, Least)),
                   B.CreateICmpEQ(Divisor, Constant::getAllOnesValue(Number))));
  }
  Division.setOperand(
      1, B.CreateSelect(Traps, ConstantInt::get(Number, 1), Divisor));
}

Value *Iteration::onHost(Value *V) {
  if (!isa<Instruction>(V))
    return isa<Argument>(V) ? input(V).OnHost : V;
  Instruction *Copy = cast<Instruction>(V)->clone();
  for (Use &Operand : Copy->operands())
    Operand = onHost(Operand);
  Copy->dropPoisonGeneratingAnnotations();
  Copy->dropUBImplyingAttrsAndUnknownMetadata();
  // Equal addresses must be one input, or their cells would be two.
  if (auto Same =
          find_if(Hoisted, [&](auto *Old) { return Old->isIdenticalTo(Copy); });
      Same != Hoisted.end()) {
    Copy->deleteValue();
    return *Same;
  }
  Hoisted.push_back(Host.Insert(Copy));
  if (Copy->isIntDivRem())
    guardDivision(*Copy);
  return Copy;
}

static bool isHoistable(const Instruction &I) {
  auto IsWord = [](const Value *V) { return V->getType()->isIntOrPtrTy(); };
  // A constant offset is not hoisted, so that accesses to one object keep the
  // same base.
  if (const auto *Address = dyn_cast<GetElementPtrInst>(&I);
      Address && Address->hasAllConstantIndices())
    return false;
  // Floating-point arithmetic is not hoisted, since that could change what is
  // fused and which exceptions are raised.
  return IsWord(&I) && all_of(I.operands(), IsWord) && !isa<PHINode>(I) &&
         !I.mayReadOrWriteMemory() &&
         (I.isIntDivRem() || isSafeToSpeculativelyExecute(&I));
}

Argument *Iteration::baseOf(Value *Origin) {
  if (auto *Global = dyn_cast<GlobalVariable>(Origin))
    return inputFor(*Global);
  return isInvariant(Origin) ? dyn_cast<Argument>(Origin) : nullptr;
}

SmallPtrSet<const Argument *, 8> Iteration::writtenBases() {
  SmallPtrSet<const Argument *, 8> Written;
  for (Instruction &I : instructions(*Body))
    for (Use *Pointer : pointersOf(I))
      if (isWrite(*Pointer))
        Written.insert(baseOf(getUnderlyingObject(*Pointer, /*MaxLookup=*/0)));
  return Written;
}

bool Iteration::hoistInvariants(bool MayBeScratch) {
  const auto Written = writtenBases();
  bool Changed = false;
  for (BasicBlock *Block : ReversePostOrderTraversal(Body))
    for (Instruction &I : make_early_inc_range(*Block)) {
      if (!isHoistable(I))
        continue;
      SmallVector<Argument *, 2> Sources;
      if (!all_of(I.operand_values(), [&](Value *Operand) {
            if (Operand->getType()->isPointerTy())
              Operand = placeOf(Operand, Body->getDataLayout()).Base;
            Argument *Source = baseOf(Operand);
            if (!Source)
              return isInvariant(Operand);
            Sources.push_back(Source);
            return !MayBeScratch || !input(Source).Variable ||
                   !Written.contains(Source);
          }))
        continue;
      for (Argument *Source : Sources)
        input(Source).HasDerivedInputs |= !isa<CmpInst>(I);
      I.replaceAllUsesWith(addInput(
          {onHost(&I), Sources.empty() ? "" : input(Sources.front()).Name}));
      I.eraseFromParent();
      Changed = true;
    }
  return Changed;
}

CallInst *Iteration::finish() const {
  SmallVector<CallInst *> Found = placeholders(*Body, Placeholder::Finish);
  return Found.empty() ? nullptr : Found.front();
}

unsigned Iteration::addResult(Value *Result) {
  CallInst *Old = finish();
  SmallVector<Value *> Results(Old->args());
  Results.push_back(Result);
  IRBuilder<> B(Old);
  createPlaceholder(B, Placeholder::Finish, Results);
  Old->eraseFromParent();
  return Results.size() - 1;
}

void Iteration::simplify() {
  // ScalarEvolution's time grows with the cube of the loops in a sequence.
  constexpr size_t MostLoops = 128;
  if (LoopInfo(DominatorTree(*Body)).getLoopsInPreorder().size() > MostLoops)
    throw Unsupported("it is too complex to analyse, with more than " +
                      std::to_string(MostLoops) + " loops inside it");
  adoptInputs();
  runOn(*Body, "lower-expect,lower-constant-intrinsics,sroa<modify-cfg>,"
               "early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,"
               "jump-threading,simplifycfg,loop(loop-unroll-full),"
               "sroa<modify-cfg>,early-cse<memssa>,"
               "instcombine<no-verify-fixpoint>,adce,simplifycfg");
  splitMergedLoads(*Body);
  // ScalarEvolution sees through a sign extension of a falling counter, but not
  // a zero extension.
  for (Instruction &I : make_early_inc_range(instructions(*Body)))
    if (isa<ZExtInst>(I) && I.hasNonNeg() && isa<PHINode>(I.getOperand(0)))
      ReplaceInstWithInst(&I, new SExtInst(I.getOperand(0), I.getType()));
  if (!finish())
    throw Unsupported("no iteration goes on to the next");
}

} // namespace accel::reader
