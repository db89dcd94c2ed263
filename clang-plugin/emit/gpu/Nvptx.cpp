// The CUDA back end: optimises NVVM IR, links the math library, and writes PTX.

#include "emit/gpu/Device.h"
#include "emit/gpu/DotProducts.h"
#include "emit/gpu/Ptxas.h"
#include "emit/gpu/Twins.h"
#include "emit/math/MathLibrary.h"
#include "emit/statements/Imports.h"
#include "emit/support/Pipeline.h"
#include "emit/support/Task.h"
#include "emit/support/Unsupported.h"
#include "emit/translate/Backends.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/MC/MCSubtargetInfo.h"

using namespace llvm;

namespace accel {

/// Checks what the optimiser has left, which is what the back end will see.
static void checkCalls(const Module &M) {
  for (const Function &F : M)
    if (F.isDeclaration() && !F.isIntrinsic() && !F.use_empty() &&
        !isImported(F))
      throw Unsupported("'" + F.getName() + "' has no version for a GPU");
}

static void optimizeForGpu(Module &M, TargetMachine &Machine) {
  for (Function &F : M)
    if (isImported(F))
      F.setName(ptxNameOf(F.getName()));
  optimize(M, Machine);
  linkMath(M, Machine);
  checkCalls(M);
}

namespace {
/// Keeps the back end's straight-line strength reduction away from a module
/// with a register tile of integer products. It finds nothing to reduce there,
/// and takes minutes to compare them all.
class StrengthReductionGate final : public OptPassGate {
public:
  explicit StrengthReductionGate(const Module &M)
      : Context(M.getContext()), Outer(Context.getOptPassGate()) {
    constexpr ptrdiff_t MostProducts = 256;
    for (const Function &F : M)
      for (const BasicBlock &Block : F)
        IsClosed |= count_if(Block, [](const Instruction &Any) {
                      return Any.getOpcode() == Instruction::Mul;
                    }) > MostProducts;
    Context.setOptPassGate(*this);
  }
  ~StrengthReductionGate() override { Context.setOptPassGate(Outer); }

  bool isEnabled() const override { return IsClosed; }
  bool shouldRunPass(StringRef Pass, StringRef /*Unit*/) const override {
    return Pass != "Straight line strength reduction" && Pass != "slsr";
  }

private:
  LLVMContext &Context;
  OptPassGate &Outer;
  bool IsClosed = false;
};
} // namespace

/// The runtime appends the routines that \p M declares to the same PTX text, so
/// their declarations must not be `.extern`.
static std::string emitPtx(Module &M, TargetMachine &Machine) {
  StrengthReductionGate Gate(M);
  const std::string Ptx = emitAssembly(M, Machine);
  return join(split(Ptx, ".extern .func"), ".visible .func");
}

/// PTX to append to that of another module, which has the header and the tables
/// in constant memory. Its local symbols begin with \p Prefix.
static std::string emitSequel(Module &M, TargetMachine &Machine,
                              StringRef Prefix) {
  for (auto [Index, Symbol] : enumerate(M.global_values()))
    if (Symbol.hasLocalLinkage())
      Symbol.setName(Prefix + "_" + Twine(Index));
  const std::string Ptx = emitPtx(M, Machine);
  SmallVector<StringRef> Lines(
      split(StringRef(Ptx).split(".address_size 64").second, '\n'));
  erase_if(Lines,
           [](StringRef Line) { return Line.starts_with(".visible .const"); });
  return join(Lines, "\n");
}

std::string compileRoutine(Function &Root, StringRef Name) {
  Module &M = *Root.getParent();
  retargetToDevice(M);
  Root.setName(Name);
  // PTX for the oldest GPU is valid in a module for any later one.
  std::unique_ptr<TargetMachine> Machine =
      createMachine(M.getTargetTriple(), "sm_52", "");
  optimizeForGpu(M, *Machine);
  return emitSequel(M, *Machine, Name);
}

/// LLVM picks the first PTX version that supports the GPU. For an old GPU, that
/// predates `shfl.sync`, or Turing's `mma` and `ldmatrix`.
static const char *ptxVersionFor(int64_t Capability) {
  return Capability < 70 ? "+ptx60" : Capability == 75 ? "+ptx65" : "";
}

namespace {
/// Some of a program's kernels, optimised.
class Part {
public:
  Part(const CompiledProgram &Program, ArrayRef<plan::Kernel> Kernels,
       const BackendInput &Input);

  std::string print() const { return printModule(*M); }
  std::string emit();

private:
  const CompiledProgram &Program;
  ArrayRef<plan::Kernel> Kernels;
  KernelContext Context;
  std::unique_ptr<Module> M;
  std::unique_ptr<TargetMachine> Machine;
};
} // namespace

Part::Part(const CompiledProgram &Program, ArrayRef<plan::Kernel> Kernels,
           const BackendInput &Input)
    : Program(Program), Kernels(Kernels),
      M(buildDeviceModule(Program, Kernels, Program.Level, Input, Context)) {
  if (!createMachine(M->getTargetTriple(), "", "")
           ->getMCSubtargetInfo()
           ->isCPUStringValid(Program.Name))
    throw Unsupported("LLVM knows no GPU named " + Program.Name);
  const int64_t Level = Program.TwinLevel ? Program.TwinLevel : Program.Level;
  Machine = createMachine(M->getTargetTriple(), "sm_" + utostr(Level),
                          ptxVersionFor(Level));
  optimizeForGpu(*M, *Machine);
  if (Level >= DotProductLevel)
    formDotProducts(*M);
}

std::string Part::emit() {
  if (Program.TwinLevel)
    writeBothCopies(*M);
  std::string Ptx =
      Kernels.data() == Program.Plan->Kernels.data()
          ? emitPtx(*M, *Machine)
          : emitSequel(*M, *Machine, Program.symbol(Kernels.front().Name));
  Context.check();
  return Ptx;
}

/// Divides the kernels among threads. Those with tiles take most of the time,
/// so each but the first begins a part.
static SmallVector<ArrayRef<plan::Kernel>>
partsOf(const CompiledProgram &Program) {
  auto HasTiles = [](const plan::Kernel &Kernel) {
    return !Kernel.Shared.empty();
  };
  SmallVector<ArrayRef<plan::Kernel>> Parts = {Program.Plan->Kernels};
  // A routine may be declared only once.
  for (size_t Next = 1; Program.Imports.empty() && Next < Parts.back().size();
       ++Next)
    if (ArrayRef<plan::Kernel> Last = Parts.back();
        HasTiles(Last[Next]) && any_of(Last.take_front(Next), HasTiles)) {
      Parts.back() = Last.take_front(Next);
      Parts.push_back(Last.drop_front(std::exchange(Next, 0)));
    }
  return Parts;
}

void compileForCuda(CompiledProgram &Program, const BackendInput &Input) {
  SmallVector<Task<std::string>> Pieces;
  for (ArrayRef<plan::Kernel> Kernels : partsOf(Program))
    Pieces.emplace_back(Input.Tasks, [&, Kernels] {
      return Part(Program, Kernels, Input).emit();
    });
  // All must end before any throws.
  Task<std::string>::finish(Pieces);
  Program.Ptx.clear();
  for (Task<std::string> &Piece : Pieces)
    Program.Ptx += Piece.get();
  if (Program.TwinLevel)
    separateTwins(Program);
  if (Input.KeepIR)
    Program.IR = Part(Program, Program.Plan->Kernels, Input).print();
  if (Input.Assembles)
    Program.Cubin = assembleCubin(Program, Input.CudaToolkit);
}

} // namespace accel
