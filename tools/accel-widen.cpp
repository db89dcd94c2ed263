// `accel-widen WIDTH < IR > IR` widens the functions whose names begin `wide_`.

#include "emit/math/MathLibrary.h"
#include "emit/support/MathCalls.h"
#include "emit/support/Pipeline.h"
#include "emit/widen/Widen.h"

#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;

int main(int Count, char **Arguments) {
  InitLLVM Init(Count, Arguments);
  cl::opt<std::string> Width(cl::Positional, cl::Required, cl::desc("<width>"));
  cl::ParseCommandLineOptions(Count, Arguments);
  InitializeAllTargets();
  InitializeAllTargetMCs();

  LLVMContext Context;
  SMDiagnostic Problem;
  std::unique_ptr<Module> M = parseIRFile("-", Problem, Context);
  if (!M) {
    Problem.print(Arguments[0], errs());
    return 1;
  }
  StringRef Processor, Features;
  for (Function &F : *M)
    if (F.getName().starts_with("wide_")) {
      F.addFnAttr(accel::LanesAttribute, Width);
      Processor = F.getFnAttribute("target-cpu").getValueAsString();
      Features = F.getFnAttribute("target-features").getValueAsString();
    }
  std::unique_ptr<TargetMachine> Machine =
      accel::createMachine(M->getTargetTriple(), Processor, Features);

  accel::purifyMath(*M);
  accel::settleMath(*M);
  accel::widenLanes(*M, *Machine);
  if (accel::usesMathLibrary(*Machine))
    accel::linkMath(*M, *Machine);
  M->print(outs(), nullptr);
  return verifyModule(*M, &errs());
}
