// What the front end has noted in the original code; see Marker.h.

#include "reader/Notes.h"
#include "Marker.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace accel::reader {

/// Erases \p Call, and the operands that nothing else uses.
static void eraseWithOperands(CallInst &Call) {
  SmallVector<WeakVH> Operands(Call.operands());
  Call.eraseFromParent();
  for (Value *Operand : Operands)
    if (auto *G = dyn_cast_if_present<GlobalValue>(Operand)) {
      if (G->use_empty() && (G->hasPrivateLinkage() || isa<Function>(G)))
        G->eraseFromParent();
    } else if (Operand && !isa<AllocaInst>(Operand)) {
      RecursivelyDeleteTriviallyDeadInstructions(Operand);
    }
}

static SmallVector<CallInst *> callsOf(Function &F) {
  return map_to_vector(F.users(), CastTo<CallInst>);
}

Declarations takeDeclarations(Module &M) {
  Declarations Found;
  for (Function &F : make_early_inc_range(M)) {
    if (F.getIntrinsicID() != Intrinsic::var_annotation)
      continue;
    for (CallInst *Call : callsOf(F)) {
      StringRef Text;
      if (!getConstantStringInfo(Call->getArgOperand(1), Text) ||
          !Text.consume_front(marker::VariablePrefix))
        continue;
      Found[Call->getArgOperand(0)] = {Text.str(), Call->getParent()};
      eraseWithOperands(*Call);
    }
  }
  return Found;
}

bool isLoopNote(const Value *V) {
  const auto *Call = dyn_cast<CallInst>(V);
  return Call && Call->getCalledOperand()->getName() == marker::LoopFunction;
}

LoopNote::LoopNote(CallInst &Call) : Call(Call) {
  auto Number = [&](unsigned Index) {
    return cast<ConstantInt>(Call.getArgOperand(Index))->getSExtValue();
  };
  IsIndependent = Number(0);
  If = isa<ConstantPointerNull>(Call.getArgOperand(1)) ? nullptr
                                                       : Call.getArgOperand(1);
  for (unsigned Next = 2; Next < Call.arg_size(); Next += 4) {
    int64_t Op = Number(Next + 2);
    Items.push_back({Call.getArgOperand(Next), Call.getArgOperand(Next + 1),
                     Op < 0 ? std::nullopt : std::optional(Operator(Op)),
                     ScalarType(Number(Next + 3)), Op == marker::PrivateWhole});
  }
}

void eraseLoopNotes(Module &M) {
  if (Function *F = M.getFunction(marker::LoopFunction))
    for (CallInst *Call : callsOf(*F))
      eraseWithOperands(*Call);
}

} // namespace accel::reader
