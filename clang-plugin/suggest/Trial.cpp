// Compiles a copy of the main file that has pragmas added.

#include "suggest/Trial.h"

#include "clang/CodeGen/CodeGenAction.h"
#include "clang/Frontend/TextDiagnosticBuffer.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/StringSaver.h"

using namespace clang;
namespace json = llvm::json;

namespace accel::suggest {

// llvm::json finds these two by their arguments' namespace.
// NOLINTBEGIN(misc-use-internal-linkage)
bool fromJSON(const json::Value &From, Outcome::Remark &To, json::Path At) {
  json::ObjectMapper Read(From, At);
  return Read && Read.map("kind", To.Kind) && Read.map("line", To.Line) &&
         Read.map("text", To.Text);
}

bool fromJSON(const json::Value &From, Outcome &To, json::Path At) {
  json::ObjectMapper Read(From, At);
  if (!Read)
    return false;
  To.Work = From.getAsObject()->getInteger("work");
  return Read.map("file", To.File) && Read.map("line", To.Line) &&
         Read.map("rung", To.Rung) && Read.map("serial", To.IsSerial) &&
         Read.map("refusal", To.Refusal) && Read.map("remarks", To.Remarks);
}
// NOLINTEND(misc-use-internal-linkage)

static std::string withPragmas(const SourceManager &Sources,
                               const Pragmas &Added) {
  const StringRef Source = Sources.getBufferData(Sources.getMainFileID());
  std::string Text;
  size_t Copied = 0;
  for (const auto &[Place, Pragma] : Added) {
    const size_t Offset = Sources.getFileOffset(Place);
    Text += llvm::formatv("{0}\n#line {1}\n{2}\n#line {1}\n",
                          Source.slice(Copied, Offset),
                          Sources.getPresumedLineNumber(Place), Pragma);
    Copied = Offset;
  }
  return Text + Source.substr(Copied).str();
}

/// The same command, less every output and whatever only instruments the code.
static std::shared_ptr<CompilerInvocation>
quietCopyOf(const CompilerInvocation &Given, const Options &Chosen) {
  auto Copy = std::make_shared<CompilerInvocation>(Given);
  Copy->getDependencyOutputOpts() = {};
  Copy->getDiagnosticOpts() = {};
  Copy->getDiagnosticOpts().IgnoreWarnings = true;
  Copy->getDiagnosticOpts().ShowCarets = false;
  Copy->getDiagnosticOpts().Warnings = Given.getDiagnosticOpts().Warnings;
  CodeGenOptions &Code = Copy->getCodeGenOpts();
  Code.PassBuilderCallbacks.clear();
  Code.OptRecordFile.clear();
  Code.CoverageNotesFile.clear();
  Code.DisableLLVMPasses = false;

  FrontendOptions &Front = Copy->getFrontendOpts();
  Front.ProgramAction = frontend::EmitLLVMOnly;
  Front.DisableFree = false;
  Front.StatsFile.clear();
  llvm::BumpPtrAllocator Allocator;
  llvm::StringSaver Saver(Allocator);
  SmallVector<const char *> Words;
  llvm::cl::TokenizeGNUCommandLine(Chosen.str(), Saver, Words);
  Front.PluginArgs["accel"].assign(Words.begin(), Words.end());
  return Copy;
}

static llvm::Expected<std::vector<Outcome>> readReport(StringRef Path) {
  auto File = llvm::MemoryBuffer::getFile(Path);
  if (!File)
    return llvm::createFileError(Path, File.getError());
  std::vector<Outcome> Regions;
  // None is written if no region is compiled.
  if ((*File)->getBuffer().empty())
    return Regions;
  llvm::Expected<json::Value> Report = json::parse((*File)->getBuffer());
  if (!Report)
    return Report.takeError();
  json::Path::Root Root;
  if (json::ObjectMapper Read(*Report, Root);
      !Read || !Read.map("regions", Regions))
    return Root.getError();
  return Regions;
}

llvm::Expected<std::vector<Outcome>>
runTrial(CompilerInstance &Compiler, Options Chosen, const Pragmas &Added) {
  SmallString<128> Report;
  if (std::error_code Code =
          llvm::sys::fs::createTemporaryFile("accel", "json", Report))
    return llvm::errorCodeToError(Code);
  const llvm::FileRemover Remove(Report);
  Chosen.ReportFile = Report.str();
  Chosen.TempsDirectory.clear();
  Chosen.Strict = false;
  // Every target takes the same rung, and no GPU takes more than a CPU does.
  if (Chosen.Cpu)
    Chosen.Cuda = Chosen.Emu = false;

  CompilerInstance Trial(quietCopyOf(Compiler.getInvocation(), Chosen),
                         Compiler.getPCHContainerOperations());
  // Standard input cannot be read again, so the copy of that is given a name.
  FrontendInputFile &Input = Trial.getFrontendOpts().Inputs.front();
  if (Input.getFile() == "-")
    Input = FrontendInputFile("<stdin>", Input.getKind());
  Trial.getPreprocessorOpts().addRemappedFile(
      Input.getFile(), llvm::MemoryBuffer::getMemBufferCopy(
                           withPragmas(Compiler.getSourceManager(), Added))
                           .release());
  TextDiagnosticBuffer Messages;
  Trial.setVirtualFileSystem(Compiler.getVirtualFileSystemPtr());
  Trial.createDiagnostics(&Messages, /*ShouldOwnClient=*/false);
  EmitLLVMOnlyAction Compile;
  Trial.ExecuteAction(Compile);
  if (Messages.err_begin() != Messages.err_end())
    return llvm::createStringError(Messages.err_begin()->second);
  return readReport(Report);
}

} // namespace accel::suggest
