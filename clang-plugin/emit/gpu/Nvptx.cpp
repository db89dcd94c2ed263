// The CUDA back end: optimises NVVM IR, links the math library, and writes PTX.

#include "emit/gpu/Device.h"
#include "emit/gpu/DotProducts.h"
#include "emit/gpu/Ptxas.h"
#include "emit/gpu/Twins.h"
#include "emit/math/MathLibrary.h"
#include "emit/statements/Imports.h"
#include "emit/support/Pipeline.h"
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

std::string compileRoutine(Function &Root, StringRef Name) {
  Module &M = *Root.getParent();
  retargetToDevice(M);
  Root.setName(Name);
  // PTX for the oldest GPU is valid in a module for any later one.
  std::unique_ptr<TargetMachine> Machine =
      createMachine(M.getTargetTriple(), "sm_52", "");
  optimizeForGpu(M, *Machine);
  for (auto [Index, Symbol] : enumerate(M.global_values()))
    if (Symbol.hasLocalLinkage())
      Symbol.setName(Name + "_" + Twine(Index));
  const std::string Ptx = emitPtx(M, *Machine);
  return StringRef(Ptx).split(".address_size 64").second.str();
}

/// LLVM picks the first PTX version that supports the GPU. For an old GPU, that
/// predates `shfl.sync`, or Turing's `mma` and `ldmatrix`.
static const char *ptxVersionFor(const Module &M, int64_t Capability) {
  if (Capability < 70 && M.getFunction("llvm.nvvm.shfl.sync.bfly.i32"))
    return "+ptx60";
  return Capability == 75 ? "+ptx65" : "";
}

void compileForCuda(CompiledProgram &Program, const BackendInput &Input) {
  KernelContext Context;
  std::unique_ptr<Module> M =
      buildDeviceModule(Program, Program.Level, Input, Context);
  if (!createMachine(M->getTargetTriple(), "", "")
           ->getMCSubtargetInfo()
           ->isCPUStringValid(Program.Name))
    throw Unsupported("LLVM knows no GPU named " + Program.Name);
  const int64_t Level = Program.TwinLevel ? Program.TwinLevel : Program.Level;
  std::unique_ptr<TargetMachine> Machine = createMachine(
      M->getTargetTriple(), "sm_" + utostr(Level), ptxVersionFor(*M, Level));
  optimizeForGpu(*M, *Machine);
  if (Level >= DotProductLevel)
    formDotProducts(*M);
  if (Input.KeepIR)
    Program.IR = printModule(*M);
  if (Program.TwinLevel)
    writeBothCopies(*M);
  Program.Ptx = emitPtx(*M, *Machine);
  if (Program.TwinLevel)
    separateTwins(Program);
  Context.check();
  if (Input.Assembles)
    Program.Cubin = assembleCubin(Program, Input.CudaToolkit);
}

} // namespace accel
