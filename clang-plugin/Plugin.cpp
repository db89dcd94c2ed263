// The plugin's entry points.

#include "Consumer.h"
#include "Options.h"
#include "directives/Diagnose.h"
#include "directives/Pragma.h"
#include "emit/Pass.h"

#include "coherence/Pass.h"
#include "suggest/Suggest.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/Path.h"

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <unistd.h>

using namespace clang;

namespace accel {

/// Another Clang would load a second copy of Clang's libraries with the plugin,
/// and then ignore every directive. This runs before anything registers itself.
__attribute__((constructor(101))) static void checkClangVersion() {
  using GetVersion = void(unsigned *, unsigned *, unsigned *);
  unsigned Major = 0;
  if (void *Found = dlsym(dlopen(nullptr, RTLD_LAZY), "LLVMGetVersion"))
    reinterpret_cast<GetVersion *>(Found)(&Major, nullptr, nullptr);
  if (Major == LLVM_VERSION_MAJOR)
    return;
  dprintf(STDERR_FILENO,
          "error: the accel plugin was built for Clang %d and cannot be "
          "loaded into another version; use accel-cc or clang-%d\n",
          LLVM_VERSION_MAJOR, LLVM_VERSION_MAJOR);
  std::_Exit(EXIT_FAILURE);
}

/// Puts a folder of the installation's headers after every other.
static void addHeaders(Preprocessor &Source, StringRef Folder) {
  Dl_info Plugin;
  dladdr(reinterpret_cast<void *>(&addHeaders), &Plugin);
  SmallString<128> Headers = llvm::sys::path::parent_path(Plugin.dli_fname);
  llvm::sys::path::append(Headers, "..", Folder);
  if (auto Directory = Source.getFileManager().getOptionalDirectoryRef(Headers))
    Source.getHeaderSearchInfo().AddSystemSearchPath(
        DirectoryLookup(*Directory, SrcMgr::C_System, /*isFramework=*/false));
}

/// Defines _ACCEL, and provides accel.h and perhaps openacc.h.
static void announce(Preprocessor &Source) {
  Source.setPredefines("#define _ACCEL 1\n" + Source.getPredefines());
  addHeaders(Source, "include");
  if (Source.getLangOpts().OpenACC)
    addHeaders(Source, "include/accel/openacc");
}

static void registerPasses(llvm::PassBuilder &Builder) {
  registerEmitPass(Builder);
  registerCoherencePass(Builder);
}

/// Lets ACCEL_VERIFY name the line of a call without -g. This must be chosen
/// before the file is parsed, and is not worth its time without data
/// directives.
static void trackLinesOfCalls(CompilerInstance &Compiler, bool TakesStandards) {
  const SourceManager &Sources = Compiler.getSourceManager();
  CodeGenOptions &Chosen = Compiler.getCodeGenOpts();
  if (auto Text = Sources.getBufferDataOrNone(Sources.getMainFileID());
      Text && (Text->contains("accel") || TakesStandards) &&
      Text->contains("data") &&
      Chosen.getDebugInfo() == llvm::codegenoptions::NoDebugInfo)
    Chosen.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
}

namespace {

class LoweringAction : public PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance &Compiler,
                 const std::vector<std::string> &Arguments) override {
    // This one has no bearing on the code, so it is none of the Options.
    std::vector<std::string> Others = Arguments;
    Suggests = std::erase(Others, "suggest") != 0;
    llvm::Error Problem = Options::parse(Others).moveInto(Chosen);
    if (Problem)
      reportError(Compiler.getDiagnostics(), {}, toString(std::move(Problem)));
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    // Given to Clang itself, -fopenacc always warns that it has no effect. The
    // context, which nothing has used yet, needs the type of array sections.
    if (Chosen.OpenAcc && !Compiler.getLangOpts().OpenACC) {
      Compiler.getLangOpts().OpenACC = true;
      Compiler.createASTContext();
    }
    Chosen.OpenMp &= Compiler.getLangOpts().OpenMP != 0 &&
                     !Compiler.getLangOpts().OpenMPSimd &&
                     !Compiler.getLangOpts().OpenMPIsTargetDevice;
    announce(Compiler.getPreprocessor());
    // There is one token watcher, and coverage mapping has taken it.
    enableMarkers(Compiler.getPreprocessor(),
                  !Compiler.getCodeGenOpts().CoverageMapping);
    // A precompiled header keeps its markers for the file that uses it.
    if (Compiler.getPreprocessor().TUKind != TU_Complete ||
        Compiler.getLangOpts().CompilingPCH)
      return std::make_unique<ASTConsumer>();
    Compiler.getCodeGenOpts().PassBuilderCallbacks.emplace_back(registerPasses);
    trackLinesOfCalls(Compiler,
                      Compiler.getLangOpts().OpenACC || Chosen.OpenMp);
    if (!Suggests)
      return makeLoweringConsumer(Compiler, Chosen);
    std::vector<std::unique_ptr<ASTConsumer>> Both;
    Both.push_back(makeSuggestingConsumer(Compiler, Chosen));
    Both.push_back(makeLoweringConsumer(Compiler, Chosen));
    return std::make_unique<MultiplexConsumer>(std::move(Both));
  }

  Options Chosen;
  bool Suggests = false;
};

class RestoringAction : public PluginASTAction {
  ActionType getActionType() override { return AddAfterMainAction; }

  bool ParseArgs(const CompilerInstance &,
                 const std::vector<std::string> &) override {
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override {
    return makeRestoringConsumer();
  }
};

} // namespace

static const FrontendPluginRegistry::Add<LoweringAction>
    Lowering("accel", "Run loop nests on the GPU or on all CPU cores");
static const FrontendPluginRegistry::Add<RestoringAction>
    Restoring("accel_restore", "The second half of the accel plugin");

} // namespace accel

/// For -fpass-plugin, which also reaches the steps that start from IR.
extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "accel", "", accel::registerPasses};
}
