// accel-cc and accel-c++: run Clang with the plugin and the runtime.

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"
#include "llvm/Support/raw_ostream.h"

#include <string>
#include <unistd.h>

using namespace llvm;

using Arguments = SmallVector<const char *, 64>;

static constexpr StringLiteral OwnPrefix = "--accel-";

static constexpr StringLiteral Help = R"(
Runs Clang, and compiles each loop nest under '#pragma accel' or '#pragma scop'
into kernels for the GPU and for all CPU cores.

Options, besides all of Clang's (see --help-clang):
  --accel-targets=LIST     Kernels to embed: cuda, cpu, emu (default: cuda,cpu)
  --accel-gpu-arch=LIST    GPUs to tune for, such as sm_80,sm_90
  -fopenacc                Compile OpenACC's directives into kernels too
  --accel-openmp           With -fopenmp, do so for OpenMP's loops
  --accel-suggest          Say which loops would map, with fix-its for pragmas
  --accel-strict           Make a region that cannot be mapped an error
  --accel-no-shared        Place nothing in shared memory
  --accel-no-private       Place no array tiles in registers
  --accel-no-constant      Place nothing in constant memory
  --accel-tune=KEY=VALUE   Override one of the mapper's thresholds
  --accel-report=FILE      Write every decision and its reason as JSON
  --accel-save-temps=DIR   Keep each region's model, plan, IR and PTX
  --accel-cuda-path=DIR    The CUDA Toolkit whose ptxas checks for spills
  -Rpass=accel             Show what was decided
  -Rpass-missed=accel      Show what was not possible, and why

Variables that the compiled program reads:
  ACCEL_DEVICE=NAME        auto (default), cuda[:N], cpu, emu or host
  ACCEL_NUM_THREADS=N      CPU workers
  ACCEL_LOG=1              Say where each region ran
  ACCEL_STRICT=1           End the program rather than run the original code
  ACCEL_VERIFY=1           Compare each region's results with the original code
  ACCEL_PROFILE=FILE       Write a trace, and print a summary
)";

static bool isOwn(StringRef Argument) {
  return Argument.starts_with(OwnPrefix) || Argument == "-fopenacc";
}

static bool hasAny(ArrayRef<const char *> All, ArrayRef<StringRef> Wanted) {
  return any_of(All, [&](StringRef One) { return is_contained(Wanted, One); });
}

/// Whether the command precompiles a header, which Clang does without `-c`.
static bool precompilesHeader(ArrayRef<const char *> All) {
  for (auto [Before, Argument] : zip(All, drop_begin(All))) {
    StringRef Option = Before, Value = Argument;
    if ((Option == "-x" || Value.starts_with("-x")) &&
        Value.ends_with("-header"))
      return true;
    if (!Option.starts_with("-include") && Option != "-imacros" &&
        !Value.starts_with("-") &&
        is_contained({".h", ".hh", ".hpp", ".hxx"},
                     sys::path::extension(Value)))
      return true;
  }
  return false;
}

/// The configuration files that Clang is given, by name.
static SmallVector<StringRef> chooseConfigs(ArrayRef<const char *> All) {
  if (hasAny(All, {"-r"}) || precompilesHeader(All))
    return {"compile"};
  if (hasAny(All, {"-static", "--static", "-static-pie"}))
    return {"compile", "link-static"};
  return {"compile", "link-shared"};
}

int main(int Count, const char **Values) {
  StringRef Name = sys::path::filename(Values[0]);
  ExitOnError Check((Name + ": error: ").str());
  BumpPtrAllocator Allocator;
  // What a StringSaver saves ends in a null character.
  auto Save = [&](const Twine &Text) {
    return StringSaver(Allocator).save(Text).begin();
  };

  Arguments Given(Values, Values + Count);
  Arguments Expanded = Given;
  Check(cl::ExpansionContext(Allocator, cl::TokenizeGNUCommandLine)
            .expandResponseFiles(Expanded));

  if (hasAny(Expanded, {"--help", "-help"})) {
    outs() << "Usage: " << Name << " [options] file...\n" << Help;
    return 0;
  }
  if (hasAny(Expanded, {"--version"})) {
    // Build tools take the first number here for the compiler's version.
    outs() << "clang version " LLVM_VERSION_STRING " with accel " ACCEL_VERSION
              "\n";
    outs().flush();
  }

  std::string Self = sys::fs::getMainExecutable(Values[0], &Count);
  StringRef Prefix = sys::path::parent_path(sys::path::parent_path(Self));

  Arguments Command = {Name.contains("++") ? ACCEL_CLANG "++" : ACCEL_CLANG};
  for (StringRef Config : chooseConfigs(Expanded))
    Command.push_back(
        Save("--config=" + Prefix + "/lib/accel/" + Config + ".cfg"));
  // Response files may be too long for a command line, so they stay as they
  // are unless there is an option to translate.
  bool HidesOwn = count_if(Expanded, isOwn) != count_if(Given, isOwn);
  for (StringRef Argument : drop_begin(HidesOwn ? Expanded : Given)) {
    if (Argument == "-fopenacc")
      Command.push_back(Save("--config=" + Prefix + "/lib/accel/openacc.cfg"));
    else if (Argument.consume_front(OwnPrefix))
      Command.append({"--start-no-unused-arguments",
                      Save("-fplugin-arg-accel-" + Argument),
                      "--end-no-unused-arguments"});
    else
      Command.push_back(Argument == "--help-clang" ? "--help" : Save(Argument));
  }
  Command.push_back(nullptr);

  execv(Command.front(), const_cast<char *const *>(Command.data()));
  Check(createStringError(Twine("cannot run ") + Command.front() + ": " +
                          sys::StrError()));
}
