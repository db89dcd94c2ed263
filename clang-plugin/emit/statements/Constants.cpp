// Propagates into statements the constants that the original code sees.
//
//   double g = 9.81, dt = 0.013;
//   for (i) v[i] -= g * dt;
//
// LLVM turns an `fmuladd` of two constants into a sum with their rounded
// product, and folds one of three constants as a fused operation on any
// processor. So a statement rounds as the original code does only if it knows
// the same constants. They are found by running LLVM's own propagation on a
// copy of the enclosing function. What only inlining or unrolling would make
// constant is not found.

#include "emit/statements/Constants.h"
#include "Marker.h"
#include "coherence/Pass.h"
#include "emit/statements/Statements.h"
#include "emit/support/Analyses.h"
#include "emit/support/Pipeline.h"
#include "emit/support/Reductions.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

#include <isl/aff.h>
#include <isl/set.h>

#include <map>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace accel {

/// How many levels of callers may pass a constant.
static constexpr unsigned Callers = 2;

/// The values of scalars, by their indices in Region::Arrays.
using Values = std::map<unsigned, APFloat>;

namespace {
/// The constants that a region starts with.
struct EntryValues {
  Values Scalars;
  /// By name.
  std::map<std::string, int64_t> Parameters;
};

/// A temporary copy of a function, in which constants can be propagated.
class Sandbox {
public:
  explicit Sandbox(Function &Original)
      : Original(Original), Copy(*CloneFunction(&Original, Copies)) {}
  Sandbox(const Sandbox &) = delete;
  Sandbox &operator=(const Sandbox &) = delete;
  ~Sandbox() { Copy.eraseFromParent(); }

  /// The copy of \p Call, or null if that was deleted as unreachable.
  CallBase *copyOf(const CallBase &Call) const {
    return dyn_cast_if_present<CallBase>(Copies.lookup(&Call));
  }
  Value *valueOf(const Instruction &I) const { return Copies.lookup(&I); }
  /// Propagates constants, including arguments from up to \p Depth levels of
  /// callers.
  void propagate(unsigned Depth);
  void run(StringRef Pipeline);

  Function &copy() const { return Copy; }

private:
  Function &Original;
  ValueToValueMapTy Copies;
  Function &Copy;
};
} // namespace

bool fillsFrame(const User *Use) {
  const auto *Store = dyn_cast<StoreInst>(Use);
  const Value *Frame =
      Store ? getUnderlyingObject(Store->getPointerOperand()) : nullptr;
  auto EntersRegion = [](const User *U) {
    const auto *Call = dyn_cast<CallBase>(U);
    const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    return Callee && (Callee->getName() == marker::RegionFunction ||
                      Callee->hasFnAttribute(CoherentAttribute));
  };
  return isa_and_present<AllocaInst>(Frame) &&
         any_of(Frame->users(), [&](const User *U) {
           return EntersRegion(U) || (isa<GetElementPtrInst>(U) &&
                                      any_of(U->users(), EntersRegion));
         });
}

/// Whether nothing writes through \p Address. Storing it in a region's frame
/// does not count, since a region writes only what its original code does.
static bool isOnlyRead(const Value &Address) {
  return all_of(Address.users(), [](const User *U) {
    if (isa<PtrToIntOperator>(U))
      return all_of(U->users(), fillsFrame);
    if (isa<GEPOperator>(U))
      return isOnlyRead(*U);
    const auto *Load = dyn_cast<LoadInst>(U);
    return Load && Load->isSimple();
  });
}

/// The value of \p Load, if it reads a static variable that never changes.
static Constant *initialValueOf(LoadInst &Load) {
  const DataLayout &Layout = Load.getDataLayout();
  APInt Offset(Layout.getIndexTypeSizeInBits(Load.getPointerOperandType()), 0);
  auto *Variable = dyn_cast<GlobalVariable>(
      Load.getPointerOperand()->stripAndAccumulateConstantOffsets(
          Layout, Offset, /*AllowNonInbounds=*/true));
  if (!Variable || !Variable->hasDefinitiveInitializer() || !Load.isSimple() ||
      !(Variable->isConstant() ||
        (Variable->hasLocalLinkage() && isOnlyRead(*Variable))))
    return nullptr;
  return ConstantFoldLoadFromConst(Variable->getInitializer(), Load.getType(),
                                   Offset, Layout);
}

static void foldStaticVariables(Function &F) {
  for (Instruction &I : instructions(F))
    if (auto *Load = dyn_cast<LoadInst>(&I))
      if (Constant *Initial = initialValueOf(*Load))
        Load->replaceAllUsesWith(Initial);
}

/// For each parameter of \p Callee, the constant that all calls pass, or null.
static SmallVector<Constant *>
commonArguments(Function &Callee, const Function &Ignored, unsigned Depth) {
  constexpr unsigned MostCalls = 8;
  if (Depth == 0 || !Callee.hasLocalLinkage() || Callee.hasAddressTaken() ||
      Callee.hasNUsesOrMore(MostCalls + 1))
    return {};
  MapVector<Function *, SmallVector<CallBase *, 1>> Calls;
  for (User *U : Callee.users()) {
    auto *Call = dyn_cast<CallBase>(U);
    if (!Call || Call->getFunction() == &Ignored)
      return {};
    Calls[Call->getFunction()].push_back(Call);
  }
  SmallVector<Constant *> Common;
  for (const auto &[Caller, Sites] : Calls) {
    if (Caller->hasOptNone())
      return {};
    Sandbox Folded(*Caller);
    Folded.propagate(Depth - 1);
    for (const CallBase *Site : Sites) {
      const CallBase *Call = Folded.copyOf(*Site);
      if (!Call)
        return {};
      for (auto [Index, Given] : enumerate(Call->args())) {
        Constant *Number = isa<ConstantFP, ConstantInt>(Given)
                               ? cast<Constant>(Given)
                               : nullptr;
        if (Index == Common.size())
          Common.push_back(Number);
        else if (Common[Index] != Number)
          Common[Index] = nullptr;
      }
    }
  }
  return Common;
}

void Sandbox::run(StringRef Pipeline) {
  Analyses Tools(nullptr);
  FunctionPassManager Passes;
  cantFail(Tools.Builder.parsePassPipeline(Passes, Pipeline));
  Passes.run(Copy, Tools.Functions);
}

void Sandbox::propagate(unsigned Depth) {
  for (auto [Parameter, Number] :
       zip(Copy.args(), commonArguments(Original, Copy, Depth)))
    if (Number)
      Parameter.replaceAllUsesWith(Number);
  run("sroa");
  foldStaticVariables(Copy);
  run("sccp");
}

/// If \p Parameter returns `frame[slot] + offset`, that slot and offset.
static std::optional<std::pair<uint64_t, int64_t>>
slotAndOffsetOf(Function &Parameter) {
  Sandbox Simplified(Parameter);
  Simplified.run("sroa,early-cse,instcombine<no-verify-fixpoint>");
  auto *Return = dyn_cast<ReturnInst>(&Simplified.copy().front().back());
  Value *Slot = nullptr;
  const APInt *Offset = nullptr;
  APInt Position(64, 0);
  if (!Return ||
      !match(Return->getReturnValue(),
             m_CombineOr(m_Load(m_Value(Slot)),
                         m_Add(m_Load(m_Value(Slot)), m_APInt(Offset)))) ||
      Slot->stripAndAccumulateConstantOffsets(Parameter.getDataLayout(),
                                              Position, true) !=
          Simplified.copy().getArg(0))
    return std::nullopt;
  return std::pair(Position.getZExtValue() / sizeof(int64_t),
                   Offset ? Offset->getSExtValue() : 0);
}

/// The stores that fill the frame of \p Marker, by slot.
static std::map<uint64_t, StoreInst *> frameStoresOf(CallBase &Marker) {
  std::map<uint64_t, StoreInst *> Stores;
  const Value *Frame = Marker.getArgOperand(marker::Frame)->stripPointerCasts();
  for (Instruction &I : instructions(*Marker.getFunction()))
    if (auto *Store = dyn_cast<StoreInst>(&I))
      if (APInt Position(64, 0);
          Store->getPointerOperand()->stripAndAccumulateConstantOffsets(
              I.getDataLayout(), Position, /*AllowNonInbounds=*/true) == Frame)
        Stores[Position.getZExtValue() / sizeof(int64_t)] = Store;
  return Stores;
}

/// The variables whose addresses \p Stores put in a frame, by slot. Removes the
/// addresses from the stores, so that the variables no longer escape.
static std::map<uint64_t, Value *>
takeAddresses(const std::map<uint64_t, StoreInst *> &Stores) {
  std::map<uint64_t, Value *> Variables;
  for (auto [Slot, Store] : Stores) {
    Value *Word = Store->getValueOperand(), *Variable = nullptr;
    if (!match(Word, m_PtrToInt(m_Value(Variable))) ||
        !isa<AllocaInst, GlobalVariable>(Variable))
      continue;
    Variables[Slot] = Variable;
    Store->setOperand(0, PoisonValue::get(Word->getType()));
    RecursivelyDeleteTriviallyDeadInstructions(Word);
  }
  return Variables;
}

/// Finds the constants among the parameters and the scalars that the region
/// only reads.
static EntryValues constantsOnEntry(const Region &Input, CallBase &Original,
                                    ArrayRef<Function *> Functions) {
  Sandbox Folded(*Original.getFunction());
  CallBase &Marker = *Folded.copyOf(Original);
  const std::map<uint64_t, StoreInst *> Stores = frameStoresOf(Marker);
  const std::map<uint64_t, Value *> Variables = takeAddresses(Stores);
  IRBuilder<> B(&Marker);
  // A fake use keeps the value alive, to be read after propagation.
  auto Probe = [&](Value *Wanted) {
    return B.CreateIntrinsic(Intrinsic::fake_use, {Wanted});
  };
  std::map<unsigned, WeakVH> Scalars, Words;
  for (auto [Index, Scalar] : enumerate(Input.Arrays)) {
    if (Scalar.isLocal() || Scalar.rank() > 0 || isEverWritten(Input, Index) ||
        !is_contained({ScalarType::F32, ScalarType::F64}, Scalar.Type))
      continue;
    const auto Base =
        std::ranges::find(Input.Parameters, Scalar.Base, &Parameter::Name);
    const auto Place = slotAndOffsetOf(*Functions[Base->Function]);
    if (Place && Variables.contains(Place->first))
      Scalars[Index] =
          Probe(B.CreateLoad(typeOf(Scalar.Type, B.getContext()),
                             B.CreatePtrAdd(Variables.at(Place->first),
                                            B.getInt64(Place->second))));
  }
  for (auto [Slot, Store] : Stores)
    Words[Slot] = Store;

  Folded.propagate(Callers);
  auto OperandOf = [](Value *Kept) {
    return Kept ? cast<User>(Kept)->getOperand(0) : nullptr;
  };
  EntryValues Known;
  for (const auto &[Index, Use] : Scalars)
    if (auto *Number = dyn_cast_if_present<ConstantFP>(OperandOf(Use)))
      Known.Scalars.emplace(Index, Number->getValue());
  for (const auto &[Slot, Store] : Words) {
    auto *Number = dyn_cast_if_present<ConstantInt>(OperandOf(Store));
    if (!Number || Slot >= Input.Parameters.size())
      continue;
    // Most parameters are computed by the entry code, and their slots hold
    // nothing yet.
    const Parameter &Owner = Input.Parameters[Slot];
    if (!Owner.Guard && slotAndOffsetOf(*Functions[Owner.Function]) ==
                            std::pair<uint64_t, int64_t>(Slot, 0))
      Known.Parameters.emplace(Owner.Name, Number->getSExtValue());
  }
  return Known;
}

static bool usesCounters(const isl::pw_aff &Operand) {
  return isl_pw_aff_involves_dims(Operand.get(), isl_dim_in, 0,
                                  isl_pw_aff_dim(Operand.get(), isl_dim_in)) !=
         isl_bool_false;
}

/// The value of \p Operand, if \p Parameters determine it.
static std::optional<int64_t>
valueOf(const isl::pw_aff &Operand,
        const std::map<std::string, int64_t> &Parameters) {
  if (usesCounters(Operand))
    return std::nullopt;
  isl::set Possible = Operand.as_map().range();
  for (const auto &[Name, Number] : Parameters)
    if (const int Position = isl_set_find_dim_by_name(
            Possible.get(), isl_dim_param, Name.c_str());
        Position >= 0)
      Possible = isl::manage(
          isl_set_fix_val(Possible.release(), isl_dim_param, Position,
                          isl::val(Operand.ctx(), Number).release()));
  Possible = Possible.project_out_all_params();
  const isl::val Least = Possible.dim_min_val(0);
  if (!Least.is_int() || Least.ne(Possible.dim_max_val(0)) ||
      Least.abs().gt(std::numeric_limits<int64_t>::max()))
    return std::nullopt;
  return Least.num_si();
}

static void replaceOperands(const Region &Input, Module &Statements,
                            const std::map<std::string, int64_t> &Parameters) {
  for (const Statement &Stmt : Input.Statements)
    for (auto [Index, Operand] : enumerate(Stmt.Operands))
      if (const std::optional<int64_t> Number = valueOf(Operand, Parameters))
        for (FunctionIndex Function : Stmt.functions()) {
          Argument *Given =
              Statements.getFunction(statementName(Function))->getArg(Index);
          Given->replaceAllUsesWith(
              ConstantInt::getSigned(Given->getType(), *Number));
        }
}

static Argument &pointerOf(Module &Statements, const Statement &Stmt,
                           FunctionIndex Function, size_t Reference) {
  auto &Body = *Statements.getFunction(statementName(Function));
  return *Body.getArg(Body.arg_size() - Stmt.References.size() + Reference);
}

/// Adds to \p Known each local scalar whose only write stores a constant.
static void addDefinitions(const Region &Input, Module &Statements,
                           Values &Known) {
  std::map<unsigned, SmallVector<Argument *, 1>> Writers;
  for (const Statement &Stmt : Input.Statements)
    for (auto [Index, Ref] : enumerate(Stmt.References))
      if (const Array &Of = Input.Arrays[Ref.Array];
          Ref.Writes && Of.isLocal() && Of.rank() == 0)
        Writers[Ref.Array].push_back(
            &pointerOf(Statements, Stmt, Stmt.Function, Index));
  for (const auto &[Scalar, Pointers] : Writers)
    if (const APFloat *Number = nullptr;
        Pointers.size() == 1 && Pointers[0]->hasOneUse() &&
        match(Pointers[0]->user_back(), m_Store(m_APFloat(Number), m_Value())))
      Known.emplace(Scalar, *Number);
}

/// Replaces loads of the \p Known scalars. Returns whether there were any.
static bool replaceLoads(const Region &Input, Module &Statements,
                         const Values &Known) {
  bool Changed = false;
  auto Replace = [&](Argument &Pointer, const APFloat &Value) {
    Constant *Number = ConstantFP::get(Statements.getContext(), Value);
    for (User *U : make_early_inc_range(Pointer.users()))
      if (auto *Load = dyn_cast<LoadInst>(U);
          Load && Load->getType() == Number->getType()) {
        Load->replaceAllUsesWith(Number);
        Load->eraseFromParent();
        Changed = true;
      }
  };
  for (const Statement &Stmt : Input.Statements)
    for (auto [Index, Ref] : enumerate(Stmt.References))
      if (Known.contains(Ref.Array) && Ref.Type == Input.Arrays[Ref.Array].Type)
        for (FunctionIndex Function : Stmt.functions())
          Replace(pointerOf(Statements, Stmt, Function, Index),
                  Known.at(Ref.Array));
  return Changed;
}

/// Whether \p Stmt has an `fmuladd` whose factors depend on no loop counter and
/// no array.
static bool fusesScalars(const Region &Input, const Statement &Stmt,
                         Module &Statements) {
  const Function &Body = *Statements.getFunction(statementName(Stmt.Function));
  SmallPtrSet<const Value *, 32> Varying;
  SmallVector<const Value *> Pending;
  for (auto [Index, Operand] : enumerate(Stmt.Operands))
    if (usesCounters(Operand))
      Pending.push_back(Body.getArg(Index));
  for (auto [Index, Ref] : enumerate(Stmt.References))
    if (Input.Arrays[Ref.Array].rank() > 0)
      Pending.push_back(&pointerOf(Statements, Stmt, Stmt.Function, Index));
  while (!Pending.empty())
    if (const Value *Next = Pending.pop_back_val(); Varying.insert(Next).second)
      append_range(Pending, Next->users());
  return any_of(instructions(Body), [&](const Instruction &I) {
    return match(&I, m_Intrinsic<Intrinsic::fmuladd>()) &&
           !Varying.contains(I.getOperand(0)) &&
           !Varying.contains(I.getOperand(1));
  });
}

/// The marker call in \p Parent that lists \p Statement. Null if Clang has
/// emitted the region twice, as it may for deferred code.
static CallBase *soleMarkerOf(Function &Statement, const Function &Parent) {
  return find_singleton<CallBase>(Statement.users(), [&](User *U, bool) {
    auto *Call = dyn_cast<CallBase>(U);
    return Call && Call->getFunction() == &Parent ? Call : nullptr;
  });
}

void propagateConstants(const Region &Input, const Function &Parent,
                        ArrayRef<Function *> Functions, Module &Statements) {
  if (none_of(Input.Statements, [&](const Statement &Stmt) {
        return fusesScalars(Input, Stmt, Statements);
      }))
    return;
  EntryValues Known;
  if (CallBase *Marker =
          soleMarkerOf(*Functions[Input.Statements.front().Function], Parent)) {
    Known = constantsOnEntry(Input, *Marker, Functions);
    // LLVM would fold these, if their addresses did not escape into the frame.
    foldStaticVariables(*Marker->getFunction());
  }
  replaceOperands(Input, Statements, Known.Parameters);
  replaceLoads(Input, Statements, Known.Scalars);
  do {
    runPasses(Statements, nullptr, "function(sccp)");
    addDefinitions(Input, Statements, Known.Scalars);
  } while (replaceLoads(Input, Statements, Known.Scalars));
}

ConstantLoads findConstantLoads(Function &Parent) {
  // LLVM would fold these, if their addresses did not escape into frames.
  foldStaticVariables(Parent);
  Sandbox Folded(Parent);
  Folded.propagate(Callers);
  ConstantLoads Known;
  for (const Instruction &I : instructions(Parent))
    if (Value *Copy = isa<LoadInst>(I) ? Folded.valueOf(I) : nullptr;
        isa_and_present<ConstantInt, ConstantFP>(Copy))
      Known[&I] = cast<Constant>(Copy);
  return Known;
}

} // namespace accel
