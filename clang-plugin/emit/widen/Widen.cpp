// Runs the steps of widening in order.

#include "emit/widen/Widen.h"
#include "emit/widen/Steps.h"

#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

/// Replaces the body of F by a loop that calls a copy of it for each lane.
static void runLaneByLane(Function &F, unsigned Width) {
  ValueToValueMapTy Map;
  Function *One = CloneFunction(&F, Map);
  One->setLinkage(GlobalValue::InternalLinkage);
  stripDebugInfo(*One);
  for (BasicBlock &Block : F)
    Block.dropAllReferences();
  F.erase(F.begin(), F.end());

  BasicBlock *Entry = BasicBlock::Create(F.getContext(), "entry", &F);
  BasicBlock *Loop = BasicBlock::Create(F.getContext(), "lanes", &F);
  BasicBlock *Exit = BasicBlock::Create(F.getContext(), "exit", &F);
  IRBuilder<> B(Entry);
  B.CreateBr(Loop);
  B.SetInsertPoint(Loop);
  PHINode *Lane = B.CreatePHI(B.getInt64Ty(), 2, "lane");
  SmallVector<Value *> Arguments(make_pointer_range(F.args()));
  Arguments[0] = Lane;
  B.CreateCall(One, Arguments);
  Value *Next = B.CreateNSWAdd(Lane, B.getInt64(1));
  Lane->addIncoming(B.getInt64(0), Entry);
  Lane->addIncoming(Next, Loop);
  B.CreateCondBr(B.CreateICmpSLT(Next, B.getInt64(Width)), Loop, Exit);
  B.SetInsertPoint(Exit);
  B.CreateRetVoid();
}

void accel::widenLanes(Module &Kernels, TargetMachine &Machine) {
  SmallVector<Function *> Marked;
  for (Function &F : Kernels)
    if (F.hasFnAttribute(LanesAttribute))
      Marked.push_back(&F);
  widen::simplify(Marked, Machine);
  for (Function *F : Marked) {
    unsigned Width = F->getFnAttributeAsParsedInteger(LanesAttribute);
    F->removeFnAttr(LanesAttribute);
    F->removeFnAttr(Attribute::OptimizeNone);
    F->removeFnAttr(Attribute::NoInline);
    F->addFnAttr(Attribute::AlwaysInline);
    // Without this limit all vector registers are legal, which calls that pass
    // vectors need.
    F->removeFnAttr("min-legal-vector-width");
    if (Width == 1)
      continue;
    if (!widen::canWiden(*F, Width)) {
      runLaneByLane(*F, Width);
      continue;
    }
    widen::prepareMemory(*F, Width);
    widen::prepareControlFlow(*F);
    widen::linearize(*F, Width, Machine);
  }
}
