// Building functions with structured control flow.

#include "emit/support/BodyBuilder.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace accel {

BodyBuilder::BodyBuilder(Function &F)
    : IRBuilder(BasicBlock::Create(F.getContext(), "entry", &F),
                TargetFolder(F.getDataLayout())) {}

BasicBlock *BodyBuilder::newBlock(const Twine &Name) {
  return BasicBlock::Create(Context, Name, BB->getParent());
}

AllocaInst *BodyBuilder::temporary(int64_t Bytes, int64_t Alignment,
                                   const Twine &Name) {
  return new AllocaInst(ArrayType::get(getInt8Ty(), Bytes), 0, nullptr,
                        Align(Alignment), Name,
                        BB->getParent()->getEntryBlock().begin());
}

Value *BodyBuilder::word(Value *Words, uint64_t Index) {
  return Index ? CreateConstInBoundsGEP1_64(getInt64Ty(), Words, Index) : Words;
}

Value *BodyBuilder::spill(ArrayRef<Value *> Words, const Twine &Name) {
  Value *Array = temporary(8 * Words.size(), 8, Name);
  for (auto [I, Word] : enumerate(Words))
    CreateStore(Word, word(Array, I));
  return Array;
}

CallInst *BodyBuilder::call(StringRef Name, Type *Result,
                            ArrayRef<Value *> Arguments) {
  SmallVector<Type *> Types;
  for (Value *Argument : Arguments)
    Types.push_back(Argument->getType());
  return CreateCall(BB->getModule()->getOrInsertFunction(
                        Name, FunctionType::get(Result, Types, false)),
                    Arguments);
}

void BodyBuilder::when(Value *Condition, function_ref<void()> Then) {
  BasicBlock *Taken = newBlock("then");
  BasicBlock *After = newBlock("endif");
  CreateCondBr(Condition, Taken, After);
  SetInsertPoint(Taken);
  Then();
  CreateBr(After);
  After->moveAfter(BB);
  SetInsertPoint(After);
}

void BodyBuilder::returnIf(Value *Condition) {
  BasicBlock *Taken = newBlock("return"), *After = newBlock("endif");
  CreateCondBr(Condition, Taken, After);
  Type *Result = getCurrentFunctionReturnType();
  ReturnInst::Create(
      Context, Result->isVoidTy() ? nullptr : Constant::getNullValue(Result),
      Taken);
  SetInsertPoint(After);
}

static MDNode *loopMetadata(LLVMContext &Context, plan::For::Hint How) {
  SmallVector<Metadata *> Properties = {nullptr};
  auto Add = [&](StringRef Name) {
    Properties.push_back(MDNode::get(Context, MDString::get(Context, Name)));
  };
  Add("llvm.loop.mustprogress");
  if (How == plan::For::Hint::Plain) {
    Add("llvm.loop.unroll.disable");
    Add("llvm.loop.disable_nonforced");
  }
  // Asking for vectors is what lets LLVM reorder floating-point reductions.
  if (How == plan::For::Hint::Reorder)
    Properties.push_back(MDNode::get(
        Context, {MDString::get(Context, "llvm.loop.vectorize.enable"),
                  ConstantAsMetadata::get(ConstantInt::getTrue(Context))}));
  MDNode *Loop = MDNode::getDistinct(Context, Properties);
  Loop->replaceOperandWith(0, Loop);
  return Loop;
}

void BodyBuilder::loop(const Twine &Name, Value *Begin, Value *End, Value *Step,
                       plan::For::Hint How, function_ref<void(Value *)> Body) {
  BasicBlock *Before = BB;
  BasicBlock *Header = newBlock(Name + ".loop");
  BasicBlock *After = newBlock(Name + ".done");
  CreateCondBr(CreateICmpSLT(Begin, End), Header, After);
  SetInsertPoint(Header);
  PHINode *Counter = CreatePHI(Begin->getType(), 2, Name);
  Counter->addIncoming(Begin, Before);
  Body(Counter);
  Value *Next = CreateNSWAdd(Counter, Step);
  Counter->addIncoming(Next, BB);
  CreateCondBr(CreateICmpSLT(Next, End), Header, After)
      ->setMetadata(LLVMContext::MD_loop, loopMetadata(Context, How));
  After->moveAfter(BB);
  SetInsertPoint(After);
}

Function *createFunction(Module &M, const Twine &Name, Type *Result,
                         ArrayRef<Type *> Parameters) {
  Function *F = Function::createWithDefaultAttr(
      FunctionType::get(Result, Parameters, false),
      GlobalValue::InternalLinkage, 0, Name, &M);
  F->setDoesNotThrow();
  return F;
}

void discardFunctionsAfter(Function &Last) {
  Module &M = *Last.getParent();
  auto Added = make_range(std::next(Last.getIterator()), M.end());
  for (Function &F : Added)
    F.deleteBody();
  for (Function &F : make_early_inc_range(Added)) {
    F.replaceAllUsesWith(Constant::getNullValue(F.getType()));
    F.eraseFromParent();
  }
}

} // namespace accel
