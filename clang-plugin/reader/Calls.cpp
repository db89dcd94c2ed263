// Classifies, inlines and cuts off the calls of an iteration.

#include "reader/Calls.h"
#include "emit/statements/Imports.h"
#include "emit/statements/Statements.h"
#include "emit/support/MathCalls.h"
#include "reader/Routines.h"

#include "Marker.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace accel::reader {

static constexpr unsigned MostInstructions = 30'000, MostDepth = 48;

static StringRef calleeOf(const Value *V) {
  const auto *Call = dyn_cast<CallBase>(V);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && Callee->isDeclaration() ? Callee->getName() : "";
}

bool isAllocation(const Value *V) {
  return is_contained({"malloc", "calloc", "aligned_alloc", "_Znwm", "_Znam"},
                      calleeOf(V));
}

bool isDeallocation(const Value *V) {
  return is_contained({"free", "_ZdlPv", "_ZdlPvm", "_ZdaPv", "_ZdaPvm"},
                      calleeOf(V));
}

/// Whether \p Call writes to a stream of C or of C++.
static bool prints(const CallBase &Call) {
  StringRef Name = Call.getCalledOperand()->getName();
  if (Name.starts_with("_Z"))
    return Name.contains("basic_ostream") || Name.starts_with("_ZNSo");
  if (Name.consume_back("_chk"))
    Name.consume_front("__");
  return is_contained({"printf", "fprintf", "vprintf", "vfprintf", "puts",
                       "fputs", "putchar", "putc", "fputc", "fwrite", "perror"},
                      Name);
}

static bool isRare(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return isPlaceholder(&I, Placeholder::Leave) || isa<ResumeInst>(I) ||
         (Call && (Call->doesNotReturn() || prints(*Call) ||
                   (Call->hasFnAttr(Attribute::Cold) && isOpaque(I) &&
                    !isa<IntrinsicInst>(I))));
}

bool isOpaque(const Instruction &I) {
  if (I.isVolatile() || I.isAtomic() || isa<VAArgInst>(I))
    return true;
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return I.isEHPad();
  if (const auto *Builtin = dyn_cast<IntrinsicInst>(Call))
    return !isa<MemIntrinsic>(Builtin) && !Builtin->isAssumeLikeIntrinsic() &&
           !is_contained({Intrinsic::stacksave, Intrinsic::stackrestore},
                         Builtin->getIntrinsicID()) &&
           !Builtin->doesNotAccessMemory();
  return !calleeOf(Call).starts_with("accel.") && !isMathCall(*Call) &&
         !isAllocation(Call) && !isDeallocation(Call) && !isConfined(*Call);
}

/// The blocks from which every path is rare.
static SmallPtrSet<BasicBlock *, 8> findRareBlocks(Function &Body) {
  SmallPtrSet<BasicBlock *, 8> Rare;
  for (BasicBlock &Block : Body)
    if (any_of(Block, isRare))
      Rare.insert(&Block);
  // So is each block that cannot reach the iteration's end without passing one
  // of those.
  df_iterator_default_set<BasicBlock *> Usual;
  Usual.insert(Rare.begin(), Rare.end());
  for (CallInst *End : placeholders(Body, Placeholder::Finish))
    for ([[maybe_unused]] BasicBlock *Block :
         inverse_depth_first_ext(End->getParent(), Usual))
      ;
  for (BasicBlock &Block : Body)
    if (!Usual.contains(&Block))
      Rare.insert(&Block);
  return Rare;
}

/// The marker and the entry code of a region must stay in its function, whether
/// or not the pass has reached that yet.
static bool hasRegion(const Function &F) {
  return any_of(instructions(F), [](const Instruction &I) {
    return calleeOf(&I) == marker::LeaveFunction;
  });
}

static bool mayInline(const CallBase &Call) {
  Function *Callee = Call.getCalledFunction();
  const Function &Caller = *Call.getFunction();
  return Callee && !Callee->isDeclaration() && !Callee->isInterposable() &&
         !Callee->isVarArg() && !Callee->hasFnAttribute(Attribute::StrictFP) &&
         !prints(Call) && !Callee->hasFnAttribute(Attribute::Naked) &&
         isInlineViable(*Callee).isSuccess() && !hasRegion(*Callee) &&
         Callee->getFnAttribute("target-features") ==
             Caller.getFnAttribute("target-features");
}

/// Marks calls of libm as pure, which the kernels' own versions are, and
/// allocations as not throwing.
static void purifyCalls(Function &Body) {
  for (Instruction &I : make_early_inc_range(instructions(Body))) {
    auto *Call = dyn_cast<CallBase>(&I);
    if (isa<NoAliasScopeDeclInst>(I)) {
      I.eraseFromParent();
      continue;
    }
    if (!Call || isa<IntrinsicInst>(Call))
      continue;
    if (isAllocation(Call))
      Call->setDoesNotThrow();
    if (!isMathCall(*Call))
      continue;
    Call->setMemoryEffects(MemoryEffects::argMemOnly());
    if (none_of(Call->args(), [](Value *Argument) {
          return Argument->getType()->isPointerTy();
        }))
      Call->setDoesNotAccessMemory();
    Call->setDoesNotThrow();
    Call->addFnAttr(Attribute::WillReturn);
    Call->addFnAttr(Attribute::NoBuiltin);
  }
}

void inlineCalls(Iteration &Loop) {
  for (unsigned Depth = 0;; ++Depth) {
    Function &Body = Loop.body();
    stripDebugInfo(Body);
    dropInstrumentation(Body);
    // Drop scoped alias metadata: it holds within one call, not across
    // iterations.
    for (Instruction &I : instructions(Body)) {
      I.setMetadata(LLVMContext::MD_noalias, nullptr);
      I.setMetadata(LLVMContext::MD_alias_scope, nullptr);
    }
    purifyCalls(Body);
    Loop.simplify();

    SmallVector<CallBase *> Calls;
    auto Rare = findRareBlocks(Loop.body());
    for (Instruction &I : instructions(Loop.body()))
      if (auto *Call = dyn_cast<CallBase>(&I);
          Call && !Rare.contains(I.getParent()) && mayInline(*Call))
        Calls.push_back(Call);
    size_t Size = Loop.body().getInstructionCount();
    for (CallBase *Call : Calls)
      Size += Call->getCalledFunction()->getInstructionCount();
    if (Calls.empty() || Depth == MostDepth || Size > MostInstructions)
      return;
    for (CallBase *Call : Calls) {
      InlineFunctionInfo Inlined;
      InlineFunction(*Call, Inlined);
    }
  }
}

/// Whether a path from \p Start may leave the loop and go on with the program.
static bool mayEndLoop(BasicBlock &Start) {
  return any_of(depth_first(&Start), [](BasicBlock *Block) {
    return any_of(*Block, [](const Instruction &I) {
      const auto *Call = dyn_cast<CallBase>(&I);
      return isPlaceholder(&I, Placeholder::Leave) || isa<ResumeInst>(I) ||
             (Call && Call->doesNotReturn() &&
              !is_contained({"exit", "abort", "__assert_fail"},
                            calleeOf(Call)));
    });
  });
}

bool cutRarePaths(Iteration &Loop) {
  Function &Body = Loop.body();
  auto Rare = findRareBlocks(Body);
  if (Rare.contains(&Body.getEntryBlock()))
    return false;
  bool GoesOn = false;
  for (BasicBlock &Block : Body) {
    if (Rare.contains(&Block) || &Block == Loop.finish()->getParent())
      continue;
    // An exception is a rare path too, but it starts inside the call.
    if (isa<InvokeInst>(Block.getTerminator()))
      continue;
    for (Use &Edge : Block.getTerminator()->operands()) {
      auto *Next = dyn_cast<BasicBlock>(Edge);
      if (!Next || !Rare.contains(Next) || leaves(*Next) ||
          isa<UnreachableInst>(Next->getFirstNonPHIIt()))
        continue;
      GoesOn |= is_contained(depth_first(Next), Loop.finish()->getParent());
      Next->removePredecessor(&Block, /*KeepOneInputPHIs=*/true);
      IRBuilder<> B(BasicBlock::Create(Body.getContext(), "leave", &Body));
      createPlaceholder(B, Placeholder::Leave,
                        {B.getFalse(), B.getInt1(mayEndLoop(*Next))});
      B.CreateRetVoid();
      Edge = B.GetInsertBlock();
    }
  }
  removeUnreachableBlocks(Body);
  return GoesOn;
}

/// What to call \p F in a message. A library's own names would only confuse.
static std::string describe(const Function &F) {
  std::string Name = demangle(F.getName());
  const std::string Symbol = F.getName().str();
  ItaniumPartialDemangler Parts;
  if (!Parts.partialDemangle(Symbol.c_str()))
    if (std::unique_ptr<char, decltype(&std::free)> Base(
            Parts.getFunctionBaseName(nullptr, nullptr), std::free);
        Base)
      Name = Base.get();
  return StringRef(Name).starts_with("_") ||
                 StringRef(Name).starts_with("llvm.")
             ? "a function of a library"
             : "'" + Name + "'";
}

void requireTransparency(Iteration &Loop) {
  if (any_of(instructions(Loop.body()), [](const Instruction &I) {
        return isa<CallBase>(I) && prints(cast<CallBase>(I));
      }))
    throw Sequential("each of its iterations prints");
  for (BasicBlock *Block : ReversePostOrderTraversal(&Loop.body()))
    for (const Instruction &I : *Block) {
      if (!isOpaque(I))
        continue;
      const auto *Call = dyn_cast<CallBase>(&I);
      const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      throw Unsupported(
          (I.isVolatile() || I.isAtomic()
               ? "it makes a volatile or atomic access"
           : !Call               ? "it catches exceptions or reads a va_list"
           : Call->isInlineAsm() ? "it holds inline assembly"
           : !Callee             ? "it calls a function through a pointer"
           : isImported(*Callee)
               ? "it shares memory with the routine " + describe(*Callee)
           : Callee->isDeclaration()
               ? "it calls " + describe(*Callee) +
                     ", whose body the compiler cannot see"
               : "it calls " + describe(*Callee) +
                     (hasRegion(*Callee) ? ", which has a region of its own"
                                         : ", which cannot be inlined")) +
          "; add 'independent' if no iteration depends on another");
    }
}

void foldRarePaths(Function &Body) {
  for (CallInst *Leave : placeholders(Body, Placeholder::Leave))
    changeToUnreachable(Leave);
  runOn(Body, "simplifycfg");
  // Drop the assumptions that simplifycfg has made of the removed branches.
  for (Instruction &I : make_early_inc_range(instructions(Body)))
    if (isa<AssumeInst>(I))
      I.eraseFromParent();
}

} // namespace accel::reader
