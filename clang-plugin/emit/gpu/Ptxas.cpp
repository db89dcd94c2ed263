// Runs ptxas.

#include "emit/gpu/Ptxas.h"

#include "accel/mapper/Errors.h"
#include "emit/gpu/Device.h"
#include "emit/translate/Translator.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace accel {

/// Whether one private tile alone takes over a third of a thread's registers.
static bool isAtRisk(const plan::Kernel &Kernel) {
  int64_t Registers =
      std::min(ThreadRegisters, BlockRegisters / threadCount(Kernel));
  bool Found = false;
  walk(Kernel.Body, [&](const plan::Node &Node) {
    if (const auto *Tile = std::get_if<plan::Allocate>(&Node))
      Found |= Tile->Storage.Bytes.constant().value_or(0) / 4 > Registers / 3;
  });
  return Found;
}

namespace {
struct Assembled {
  std::string Log;
  /// Empty if ptxas has failed.
  std::string Cubin;
};
} // namespace

static Assembled runPtxas(const CompiledProgram &Program, StringRef Toolkit,
                          StringRef Architecture, ArrayRef<StringRef> Flags) {
  if (Toolkit.empty())
    return {};
  std::array<SmallString<128>, 3> Paths;
  std::array<FileRemover, 3> Removers;
  for (auto [Path, Remover, Suffix] :
       zip(Paths, Removers, std::array{"ptx", "log", "cubin"})) {
    if (sys::fs::createTemporaryFile("accel", Suffix, Path))
      return {};
    Remover.setFile(Path);
  }
  const auto &[Source, Log, Cubin] = Paths;
  consumeError(writeToOutput(Source, [&](raw_ostream &Stream) {
    Stream << Program.Ptx;
    return Error::success();
  }));

  const std::string Ptxas = Toolkit.str() + "/bin/ptxas";
  SmallVector<StringRef> Command = {Ptxas, "-arch", Architecture,
                                    "-o",  Cubin,   Source};
  append_range(Command, Flags);
  const int Status = sys::ExecuteAndWait(Ptxas, Command, std::nullopt,
                                         {StringRef(), Log.str(), Log.str()});
  auto Read = [](StringRef Path) {
    auto File = MemoryBuffer::getFile(Path);
    return File ? (*File)->getBuffer().str() : "";
  };
  Assembled Result{Read(Log), Status == 0 ? Read(Cubin) : ""};
  // Only an error or bad syntax in a line is our bug. Other failures come from
  // a toolkit that does not know the GPU.
  for (StringRef Line : split(Result.Log, '\n'))
    if (Line.contains("; error") || Line.contains("Parsing error"))
      throw InternalError("ptxas rejects the PTX: " +
                          Line.split(": ").second.str());
  return Result;
}

int64_t spilledBytes(const CompiledProgram &Program, StringRef Toolkit) {
  std::string Entries;
  for (const plan::Kernel &Kernel : Program.Plan->Kernels)
    if (isAtRisk(Kernel))
      Entries += (Entries.empty() ? "" : ",") + Program.symbol(Kernel.Name);
  if (Entries.empty())
    return 0;
  const Assembled Output = runPtxas(
      Program, Toolkit, Program.Plan->Machine.Name, {"-v", "-e", Entries});
  // It says "8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads".
  int64_t Total = 0;
  for (StringRef Part : split(Output.Log, ", "))
    if (int64_t Bytes = 0;
        !Part.consumeInteger(10, Bytes) && Part == " bytes spill stores")
      Total += Bytes;
  return Total;
}

std::string assembleCubin(const CompiledProgram &Program, StringRef Toolkit) {
  return Program.Imports.empty()
             ? runPtxas(Program, Toolkit, Program.Name, {}).Cubin
             : "";
}

} // namespace accel
