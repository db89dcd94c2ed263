// A plan's Mma as NVVM's `mma` and `ldmatrix`.
//
// Every shape of `mma` takes its factors in the same unit, here called a slice:
// eight lines by as much depth as four registers hold, so 16 bytes, 8 halves or
// 4 doubles. Lane 4r + c has the c-th register of line r. An instruction takes
// one or two slices in each direction. Each slice is loaded once, and serves a
// whole row or column of instructions.

#include "emit/gpu/TensorCores.h"

#include "accel/mapper/Errors.h"
#include "accel/mapper/PlanVisitor.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/NVPTXAddrSpace.h"

#include <numeric>

using namespace llvm;

namespace accel {

static constexpr int64_t SliceLines = 8, LanesPerLine = 4;
/// `ldmatrix` reads aligned runs of this size, for up to four slices at once.
static constexpr int64_t RunBytes = 16, MostSlices = 4;

static Function *intrinsicNamed(IRBuilderBase &B, const std::string &Name,
                                ArrayRef<Type *> Overloads = {}) {
  const Intrinsic::ID ID = Intrinsic::lookupIntrinsicID(Name);
  if (ID == Intrinsic::not_intrinsic)
    throw InternalError("LLVM has no " + Name);
  return Intrinsic::getOrInsertDeclaration(B.GetInsertBlock()->getModule(), ID,
                                           Overloads);
}

namespace {
/// Loads a lane's registers of one factor. They are numbered as `mma` takes
/// them: by line and then by depth, for one instruction after another.
class FactorLoader {
public:
  /// One instruction takes \p Lines lines of \p Depth elements.
  FactorLoader(IRBuilderBase &B, const plan::Matrix &Factor, Value *First,
               Value *Lane, int64_t Lines, int64_t Depth)
      : B(B), Factor(Factor), Lane(Lane),
        First(B.CreateAddrSpaceCast(First,
                                    B.getPtrTy(NVPTXAS::ADDRESS_SPACE_SHARED))),
        Across(Lines / SliceLines), Along(Depth / (LanesPerLine * Packed)) {}

  int64_t perInstruction() const { return Across * Along; }
  SmallVector<Value *> load(int64_t Instructions);

private:
  Value *number(int64_t Value) {
    return ConstantInt::getSigned(B.getInt32Ty(), Value);
  }
  Value *times(Value *V, int64_t By) { return B.CreateNSWMul(V, number(By)); }
  Value *digit(Value *V, int64_t Unit, int64_t Base) {
    return B.CreateURem(B.CreateUDiv(V, number(Unit)), number(Base));
  }
  Value *sliceOffset(Value *Slice);
  Value *loadElements(int64_t Slice);
  void loadRuns(int64_t Slice, int64_t Count, bool IsTransposed,
                SmallVectorImpl<Value *> &Registers);

  IRBuilderBase &B;
  const plan::Matrix &Factor;
  Value *Lane, *First;
  const int64_t Bytes = bytesOf(Factor.Type);
  /// The elements in a register.
  const int64_t Packed = std::max<int64_t>(4 / Bytes, 1);
  /// An instruction's slices in each direction.
  const int64_t Across, Along;
};
} // namespace

Value *FactorLoader::sliceOffset(Value *Slice) {
  Value *Instruction = B.CreateUDiv(Slice, number(perInstruction()));
  Value *Line =
      B.CreateNSWAdd(times(Instruction, Across), digit(Slice, 1, Across));
  return B.CreateNSWAdd(times(Line, SliceLines * Factor.LineStride),
                        times(digit(Slice, Across, Along),
                              LanesPerLine * Packed * Factor.DepthStride));
}

/// Loads one slice, of any layout.
Value *FactorLoader::loadElements(int64_t Slice) {
  Value *Own = B.CreateNSWAdd(
      times(digit(Lane, LanesPerLine, SliceLines), Factor.LineStride),
      times(digit(Lane, 1, LanesPerLine), Packed * Factor.DepthStride));
  Value *Start =
      B.CreatePtrAdd(B.CreatePtrAdd(First, Own), sliceOffset(number(Slice)));
  if (Packed == 1)
    return B.CreateLoad(B.getDoubleTy(), Start);
  Value *Word = number(0);
  for (int64_t E = 0; E < Packed; ++E) {
    Value *Element =
        B.CreateLoad(B.getIntNTy(8 * Bytes),
                     B.CreatePtrAdd(Start, number(E * Factor.DepthStride)));
    Word = B.CreateOr(Word, B.CreateShl(B.CreateZExt(Element, Word->getType()),
                                        8 * Bytes * E));
  }
  return Word;
}

/// Loads \p Count slices by one `ldmatrix`, to which each lane names one run.
void FactorLoader::loadRuns(int64_t Slice, int64_t Count, bool IsTransposed,
                            SmallVectorImpl<Value *> &Registers) {
  // Offsets add, since Slice is a multiple of Count and all are powers of two.
  Value *Own = B.CreateNSWAdd(
      sliceOffset(digit(Lane, SliceLines, Count)),
      times(digit(Lane, 1, SliceLines),
            IsTransposed ? Factor.DepthStride : Factor.LineStride));
  Value *Loaded = B.CreateCall(
      intrinsicNamed(B,
                     formatv("llvm.nvvm.ldmatrix.sync.aligned.m8n8.x{0}{1}.b16",
                             Count, IsTransposed ? ".trans" : ""),
                     First->getType()),
      B.CreatePtrAdd(B.CreatePtrAdd(First, Own), sliceOffset(number(Slice))));
  for (int64_t I = 0; I < Count; ++I)
    Registers.push_back(Count == 1 ? Loaded : B.CreateExtractValue(Loaded, I));
}

SmallVector<Value *> FactorLoader::load(int64_t Instructions) {
  auto HasRuns = [&](int64_t Within, int64_t Between) {
    return Within == Bytes && Between % RunBytes == 0 &&
           Factor.Alignment % RunBytes == 0;
  };
  const bool IsStraight =
      Packed > 1 && HasRuns(Factor.DepthStride, Factor.LineStride);
  const bool IsTransposed =
      Bytes == 2 && HasRuns(Factor.LineStride, Factor.DepthStride);
  const int64_t Slices = Instructions * perInstruction();
  SmallVector<Value *> Registers;
  while (std::ssize(Registers) < Slices)
    if (IsStraight || IsTransposed)
      loadRuns(Registers.size(), std::gcd(Slices, MostSlices), IsTransposed,
               Registers);
    else
      Registers.push_back(loadElements(Registers.size()));
  return Registers;
}

/// How the name of \p Node's intrinsic ends. For halves it names the sums.
static std::string typeSuffix(const plan::Mma &Node) {
  auto NameOf = [](ScalarType Type) -> std::string {
    return Type == ScalarType::I8     ? "s8"
           : Type == ScalarType::U8   ? "u8"
           : Type == ScalarType::F16  ? "f32.f32"
           : Type == ScalarType::BF16 ? "bf16"
                                      : "f64";
  };
  return NameOf(Node.Left.Type) + (Node.Left.Type == Node.Right.Type
                                       ? ""
                                       : "." + NameOf(Node.Right.Type));
}

void emitMma(IRBuilderBase &B, const plan::Mma &Node, MmaAddresses At,
             Value *Lane) {
  const auto [Factors, Rows, Depth] = Node.Instruction;
  Function *Multiply =
      intrinsicNamed(B, formatv("llvm.nvvm.mma.m{0}n8k{1}.row.col.{2}", Rows,
                                Depth, typeSuffix(Node)));
  Type *Register = Multiply->getArg(0)->getType();
  Type *Number = Multiply->getReturnType()->getStructElementType(0);
  const int64_t Down = Node.Rows / Rows, Across = Node.Columns / SliceLines;
  FactorLoader Left(B, Node.Left, At.Left, Lane, Rows, Depth),
      Right(B, Node.Right, At.Right, Lane, SliceLines, Depth);
  const SmallVector<Value *> Lefts = Left.load(Down),
                             Rights = Right.load(Across);

  for (int64_t I = 0; I < Down; ++I)
    for (int64_t J = 0; J < Across; ++J) {
      SmallVector<Value *> Operands, Sums;
      auto Take = [&](ArrayRef<Value *> All, int64_t Index, int64_t Count) {
        for (Value *Loaded : All.slice(Index * Count, Count))
          Operands.push_back(B.CreateBitCast(Loaded, Register));
      };
      Take(Lefts, I, Left.perInstruction());
      Take(Rights, J, Right.perInstruction());
      for (int64_t Row = I * Rows; Row < (I + 1) * Rows; Row += SliceLines)
        for (int64_t Column : {0, 1}) {
          Sums.push_back(B.CreateConstGEP1_32(
              Number, At.Sum, 2 * (Row / SliceLines * Across + J) + Column));
          Operands.push_back(B.CreateLoad(Number, Sums.back()));
        }
      Value *Result = B.CreateCall(Multiply, Operands);
      for (auto [Index, Sum] : enumerate(Sums))
        B.CreateStore(B.CreateExtractValue(Result, Index), Sum);
    }
}

bool hasDoubleMma(const plan::Program &Program) {
  bool Found = false;
  for (const plan::Kernel &Kernel : Program.Kernels)
    walk(Kernel.Body, [&](const plan::Node &Any) {
      const auto *Node = std::get_if<plan::Mma>(&Any);
      Found |= Node && Node->Instruction.Factors == ScalarType::F64;
    });
  return Found;
}

} // namespace accel
