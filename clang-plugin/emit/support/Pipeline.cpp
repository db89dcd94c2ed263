// Running LLVM's optimiser and code generators on a module of kernels.

#include "emit/support/Pipeline.h"

#include "accel/mapper/Errors.h"
#include "emit/support/Analyses.h"
#include "emit/support/Unsupported.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Verifier.h"
#include "llvm/MC/TargetRegistry.h"

using namespace llvm;

namespace accel {

KernelContext::KernelContext() {
  setDiagnosticHandlerCallBack(
      [](const DiagnosticInfo *Diagnostic, void *Self) {
        std::string &First = static_cast<KernelContext *>(Self)->Error;
        if (Diagnostic->getSeverity() != DS_Error || !First.empty())
          return;
        raw_string_ostream Stream(First);
        DiagnosticPrinterRawOStream Printer(Stream);
        Diagnostic->print(Printer);
      },
      this);
}

void KernelContext::check() const {
  if (!Error.empty())
    throw Unsupported("LLVM cannot compile it: " + StringRef(Error).trim());
}

std::string writeBitcode(const Module &M) {
  std::string Bitcode;
  raw_string_ostream Stream(Bitcode);
  WriteBitcodeToFile(M, Stream);
  return Bitcode;
}

std::unique_ptr<Module> readBitcode(StringRef Bitcode, LLVMContext &Context) {
  return cantFail(parseBitcodeFile(MemoryBufferRef(Bitcode, "accel"), Context));
}

std::string printModule(const Module &M) {
  std::string Text;
  raw_string_ostream(Text) << M;
  return Text;
}

std::unique_ptr<TargetMachine>
createMachine(const Triple &Target, StringRef Processor, StringRef Features) {
  std::string Error;
  const llvm::Target *Backend = TargetRegistry::lookupTarget(Target, Error);
  if (!Backend)
    throw Unsupported(Error);
  TargetOptions Options;
  Options.AllowFPOpFusion = FPOpFusion::Standard;
  // A short loop can take twice as long if it straddles a cache line.
  if (Target.isX86())
    Options.LoopAlignment = 32;
  return std::unique_ptr<TargetMachine>(Backend->createTargetMachine(
      Target, Processor, Features, Options, Reloc::PIC_, std::nullopt,
      CodeGenOptLevel::Default));
}

void verify(const Module &M) {
  std::string Problem;
  raw_string_ostream Stream(Problem);
  if (verifyModule(M, &Stream))
    throw InternalError(StringRef(Problem).trim().str());
}

void runPasses(Module &M, TargetMachine *Machine, StringRef Pipeline) {
  Analyses Known(Machine);
  ModulePassManager Passes;
  cantFail(Known.Builder.parsePassPipeline(Passes, Pipeline));
  Passes.run(M, Known.Modules);
}

void runPasses(ArrayRef<Function *> Functions, TargetMachine &Machine,
               StringRef Pipeline) {
  Analyses Known(&Machine);
  FunctionPassManager Passes;
  cantFail(Known.Builder.parsePassPipeline(Passes, Pipeline));
  for (Function *F : Functions)
    Passes.run(*F, Known.Functions);
}

void flatten(Module &M) {
  runPasses(M, nullptr, "always-inline,globaldce,function(sroa,early-cse)");
}

void optimize(Module &M, TargetMachine &Machine) {
  bool IsGpu = Machine.getTargetTriple().isNVPTX();
  std::string Combine = "instcombine<no-verify-fixpoint>,";
  std::string Pipeline = "function(";
  if (IsGpu)
    Pipeline += "infer-address-spaces,";
  Pipeline += "simplifycfg," + Combine +
              "loop-mssa(licm<no-allowspeculation>,loop-rotate,licm,"
              "simple-loop-unswitch),simplifycfg,"
              "loop(indvars,loop-deletion,loop-unroll-full),sroa,"
              "gvn,correlated-propagation,dse,adce,loop-mssa(licm),"
              "simplifycfg," +
              Combine;
  if (!IsGpu)
    Pipeline += "loop-vectorize,slp-vectorizer,vector-combine,";
  Pipeline += "loop-unroll<O2>,early-cse<memssa>," + Combine +
              "loop-mssa(licm),div-rem-pairs,simplifycfg),globaldce";
  runPasses(M, &Machine, Pipeline);
}

std::string emitAssembly(Module &M, TargetMachine &Machine) {
  SmallString<0> Text;
  {
    raw_svector_ostream Stream(Text);
    legacy::PassManager Passes;
    Passes.add(new TargetLibraryInfoWrapperPass(M.getTargetTriple()));
    if (Machine.addPassesToEmitFile(Passes, Stream, nullptr,
                                    CodeGenFileType::AssemblyFile))
      throw Unsupported("LLVM cannot write assembly for this target");
    Passes.run(M);
  }
  return std::string(Text);
}

} // namespace accel
