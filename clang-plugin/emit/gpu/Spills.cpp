// Asking ptxas whether kernels fit in their registers.

#include "emit/gpu/Spills.h"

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

int64_t spilledBytes(const CompiledProgram &Program, StringRef Toolkit) {
  std::string Entries;
  for (const plan::Kernel &Kernel : Program.Plan->Kernels)
    if (isAtRisk(Kernel))
      Entries += (Entries.empty() ? "" : ",") + Program.symbol(Kernel.Name);
  SmallString<128> Source, Log;
  if (Toolkit.empty() || Entries.empty() ||
      sys::fs::createTemporaryFile("accel", "ptx", Source) ||
      sys::fs::createTemporaryFile("accel", "log", Log))
    return 0;
  FileRemover RemoveSource(Source), RemoveLog(Log);
  consumeError(writeToOutput(Source, [&](raw_ostream &Stream) {
    Stream << Program.Ptx;
    return Error::success();
  }));

  std::string Ptxas = Toolkit.str() + "/bin/ptxas";
  sys::ExecuteAndWait(Ptxas,
                      {Ptxas, "-v", "-arch", Program.Plan->Machine.Name, "-e",
                       Entries, "-o", "/dev/null", Source},
                      std::nullopt, {StringRef(), Log.str(), Log.str()});
  auto Output = MemoryBuffer::getFile(Log);
  if (!Output)
    return 0;
  // Only a complaint about a line is our bug. A toolkit that does not know the
  // GPU says "fatal" instead.
  for (StringRef Line : split((*Output)->getBuffer(), '\n'))
    if (Line.contains("; error"))
      throw InternalError("ptxas rejects the PTX: " +
                          Line.split(": ").second.str());
  // It says "8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads".
  int64_t Total = 0;
  for (StringRef Part : split((*Output)->getBuffer(), ", "))
    if (int64_t Bytes = 0;
        !Part.consumeInteger(10, Bytes) && Part == " bytes spill stores")
      Total += Bytes;
  return Total;
}

} // namespace accel
