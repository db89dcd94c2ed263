// `accel-widen WIDTH < IR > IR` widens the functions whose names begin `wide_`.

#include "emit/Math.h"
#include "emit/Widen.h"

#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/MC/TargetRegistry.h"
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
  std::string Error;
  const Target *T = TargetRegistry::lookupTarget(M->getTargetTriple(), Error);
  if (!T)
    reportFatalUsageError(StringRef(Error));
  std::unique_ptr<TargetMachine> Machine(
      T->createTargetMachine(M->getTargetTriple(), "", "", {}, std::nullopt));

  for (Function &F : *M)
    if (F.getName().starts_with("wide_"))
      F.addFnAttr(accel::LanesAttribute, Width);
  accel::purifyMath(*M);
  accel::widenLanes(*M, *Machine);
  M->print(outs(), nullptr);
  return verifyModule(*M, &errs());
}
