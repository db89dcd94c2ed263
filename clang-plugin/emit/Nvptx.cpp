// From NVVM IR to PTX.

#include "emit/Backends.h"
#include "emit/Device.h"
#include "emit/MathLibrary.h"
#include "emit/Pipeline.h"
#include "emit/Unsupported.h"

#include "llvm/MC/MCSubtargetInfo.h"

using namespace llvm;

namespace accel {

/// Checks what the optimiser has left, which is what the back end will see.
static void checkCalls(const Module &M) {
  for (const Function &F : M)
    if (F.isDeclaration() && !F.isIntrinsic() && !F.use_empty())
      throw Unsupported("'" + F.getName() + "' has no version for a GPU");
}

void compileForCuda(CompiledProgram &Program, const BackendInput &Input) {
  KernelContext Context;
  std::unique_ptr<Module> M =
      buildDeviceModule(Program, Program.Level, Input, Context);
  // LLVM takes the first PTX version that has the GPU, which for an old one is
  // before `shfl.sync`.
  bool NeedsPtx60 =
      Program.Level < 70 && M->getFunction("llvm.nvvm.shfl.sync.bfly.i32");
  if (!createMachine(M->getTargetTriple(), "", "")
           ->getMCSubtargetInfo()
           ->isCPUStringValid(Program.Name))
    throw Unsupported("LLVM knows no GPU named " + Program.Name);
  std::unique_ptr<TargetMachine> Machine = createMachine(
      M->getTargetTriple(), Program.Name, NeedsPtx60 ? "+ptx60" : "");
  optimize(*M, *Machine);
  linkMath(*M, *Machine);
  checkCalls(*M);
  if (Input.KeepIR)
    Program.IR = printModule(*M);
  Program.Ptx = emitAssembly(*M, *Machine);
  Context.check();
}

} // namespace accel
