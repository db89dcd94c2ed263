// Emulates `mma` and `ldmatrix`, with the layouts of the PTX manual.
//
// Take lane 4g + t, an instruction of 8h rows, and p elements in a register.
// Then element e of the lane's i-th register is at
//
//   Left[g + 8 * (i % h)][p * (t + 4 * (i / h)) + e]
//   Right[p * (t + 4 * i) + e][g]
//   Sum[g + 8 * (i / 2)][2 * t + i % 2]

#include "emit/emu/WarpMatrices.h"

#include "emit/support/BodyBuilder.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace accel {

static constexpr StringLiteral MmaPrefix = "llvm.nvvm.mma.",
                               LoadPrefix = "llvm.nvvm.ldmatrix.";
/// What a lane hands to `ldmatrix`, and the room for a register in a slot.
static constexpr int64_t RunBytes = 16, RegisterBytes = 8;

static bool isMma(const CallInst &Call) {
  return Call.getCalledFunction()->getName().starts_with(MmaPrefix);
}

bool isMatrixOperation(const CallInst &Call) {
  return isMma(Call) ||
         Call.getCalledFunction()->getName().starts_with(LoadPrefix);
}

/// The arguments of an `mma` are its factors and then as many sums as results.
static unsigned factorRegisters(const Function &Mma) {
  return Mma.arg_size() - Mma.getReturnType()->getStructNumElements();
}

void sendMatrixOperands(IRBuilderBase &B, CallInst &Call, Value *OwnSlot) {
  if (!isMma(Call)) {
    B.CreateMemCpy(OwnSlot, Align(RunBytes),
                   B.CreateAddrSpaceCast(Call.getArgOperand(0), B.getPtrTy()),
                   Align(RunBytes), RunBytes);
    return;
  }
  for (unsigned I = 0; I < factorRegisters(*Call.getCalledFunction()); ++I)
    B.CreateStore(Call.getArgOperand(I),
                  B.CreatePtrAdd(OwnSlot, B.getInt32(I * RegisterBytes)));
}

/// The address that is the sum of each value times its number of bytes.
static Value *offsetBy(IRBuilderBase &B, Value *Base,
                       ArrayRef<std::pair<Value *, int64_t>> Terms) {
  for (auto [Index, Bytes] : Terms)
    Base = B.CreatePtrAdd(Base, B.CreateMul(Index, B.getInt32(Bytes)));
  return Base;
}

/// Loads an element of the type that ends an intrinsic's name, as a \p Sum.
static Value *loadFactor(IRBuilderBase &B, StringRef Name, Value *From,
                         Type *Sum) {
  if (Sum->isIntegerTy())
    return B.CreateIntCast(B.CreateLoad(B.getInt8Ty(), From), Sum,
                           Name == "s8");
  Type *Element = Sum->isDoubleTy() ? Sum
                  : Name == "bf16"  ? B.getBFloatTy()
                                    : B.getHalfTy();
  return B.CreateFPExt(B.CreateLoad(Element, From), Sum);
}

/// `Sum f(void *Slots, int Lane, int Register, Sum Initial)`, which computes
/// one register of \p Mma's result.
static Function *emulatorOf(Function &Mma) {
  const std::string Name = "emulated" + Mma.getName().drop_front(4).str();
  if (Function *Known = Mma.getParent()->getFunction(Name))
    return Known;
  IRBuilder<> Types(Mma.getContext());
  Type *Sum = Mma.getReturnType()->getStructElementType(0);
  Function *F = createFunction(
      *Mma.getParent(), Name, Sum,
      {Types.getPtrTy(), Types.getInt32Ty(), Types.getInt32Ty(), Sum});
  F->addFnAttr(Attribute::NoInline);

  auto [LeftType, RightType] =
      Mma.getName().split(".row.col.").second.split('.');
  const std::array<StringRef, 2> Names = {
      LeftType, RightType.empty() ? LeftType : RightType};
  const int64_t Bytes = Sum->isDoubleTy() ? 8 : Sum->isFloatTy() ? 2 : 1;
  const int64_t P = std::max<int64_t>(4 / Bytes, 1);
  const int64_t H = Mma.getReturnType()->getStructNumElements() / 2;
  const int64_t Rights = factorRegisters(Mma) / (H + 1);

  BodyBuilder B(*F);
  auto Divide = [&](Value *V, int64_t By) {
    return std::pair(B.CreateUDiv(V, B.getInt32(By)),
                     B.CreateURem(V, B.getInt32(By)));
  };
  auto [G, T] = Divide(F->getArg(1), 4);
  auto [Lower, Odd] = Divide(F->getArg(2), 2);
  Value *Row =
      offsetBy(B, F->getArg(0), {{G, 4 * SlotBytes}, {Lower, RegisterBytes}});
  Value *Column = offsetBy(B, F->getArg(0),
                           {{T, 8 * SlotBytes},
                            {Odd, 4 * SlotBytes},
                            {B.getInt32(H * Rights), RegisterBytes}});
  Value *Total = B.temporary(8, 8);
  B.CreateStore(F->getArg(3), Total);
  B.loop("k", B.getInt32(0), B.getInt32(4 * P * Rights), B.getInt32(1),
         plan::For::Hint::Plain, [&](Value *K) {
           auto Factor = [&](unsigned Side, Value *Line, int64_t Step) {
             auto [Word, Element] = Divide(K, P);
             auto [Register, Holder] = Divide(Word, 4);
             Value *From = offsetBy(B, Line,
                                    {{Holder, SlotBytes},
                                     {Register, Step * RegisterBytes},
                                     {Element, Bytes}});
             return loadFactor(B, Names[Side], From, Sum);
           };
           Value *X = Factor(0, Row, H), *Y = Factor(1, Column, 1);
           Value *Old = B.CreateLoad(Sum, Total);
           B.CreateStore(
               Sum->isIntegerTy()
                   ? B.CreateAdd(Old, B.CreateMul(X, Y))
                   : B.CreateIntrinsic(Intrinsic::fmuladd, {Sum}, {X, Y, Old}),
               Total);
         });
  B.CreateRet(B.CreateLoad(Sum, Total));
  return F;
}

/// Register \p I of an `ldmatrix`, whose matrix has the runs of eight lanes.
static Value *loadedRegister(IRBuilderBase &B, Value *Slots, Value *Lane,
                             unsigned I, bool IsTransposed) {
  Value *G = B.CreateLShr(Lane, 2), *T = B.CreateAnd(Lane, 3);
  Value *Runs = offsetBy(B, Slots, {{B.getInt32(I), 8 * SlotBytes}});
  if (!IsTransposed)
    return B.CreateLoad(B.getInt32Ty(),
                        offsetBy(B, Runs, {{G, SlotBytes}, {T, 4}}));
  auto Half = [&](unsigned E) {
    Value *From = offsetBy(
        B, Runs, {{T, 2 * SlotBytes}, {B.getInt32(E), SlotBytes}, {G, 2}});
    return B.CreateZExt(B.CreateLoad(B.getInt16Ty(), From), B.getInt32Ty());
  };
  Value *Low = Half(0);
  return B.CreateOr(Low, B.CreateShl(Half(1), 16));
}

Value *receiveMatrixResult(IRBuilderBase &B, CallInst &Call, Value *Slots,
                           Value *Lane) {
  Function &Callee = *Call.getCalledFunction();
  auto Register = [&](unsigned I) -> Value * {
    if (!isMma(Call))
      return loadedRegister(B, Slots, Lane, I,
                            Callee.getName().contains(".trans"));
    return B.CreateCall(emulatorOf(Callee),
                        {Slots, Lane, B.getInt32(I),
                         Call.getArgOperand(factorRegisters(Callee) + I)});
  };
  if (!Call.getType()->isStructTy())
    return Register(0);
  Value *Result = PoisonValue::get(Call.getType());
  for (unsigned I = 0; I < Call.getType()->getStructNumElements(); ++I)
    Result = B.CreateInsertValue(Result, Register(I), I);
  return Result;
}

} // namespace accel
