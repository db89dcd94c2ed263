// The interface of the three back ends: cpu/, gpu/ and emu/.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_TRANSLATE_BACKENDS_H
#define ACCEL_CLANG_PLUGIN_EMIT_TRANSLATE_BACKENDS_H

#include "accel/abi.h"
#include "accel/mapper/Plan.h"
#include "emit/statements/Statements.h"
#include "emit/support/Native.h"

#include "llvm/Support/ThreadPool.h"

#include <string>
#include <vector>

namespace accel {

/// One program of a region, on its way to the object file.
struct CompiledProgram {
  accel_program_kind Kind = ACCEL_PROGRAM_CPU;
  /// As in accel_program.
  int64_t Level = 0;
  /// Such as "sm_52", "emu" or "avx2".
  std::string Name;
  const plan::Program *Plan = nullptr;
  /// The prefix of its kernels' and constants' symbols.
  std::string Prefix;
  /// For all but CUDA.
  NativeTarget Processor;

  accel_results Results = ACCEL_RESULTS_ORIGINAL;
  /// Whether two compilations of one statement may round differently.
  bool IsLoose = false;
  /// As in StatementLibrary.
  std::vector<std::string> Imports;

  /// Why it could not be compiled, if so.
  std::string Refusal;
  /// The InternalError behind that, if there was one.
  std::string Bug;
  std::string Ptx;
  /// If not 0, an older GPU whose PTX, TwinPtx, comes from the same
  /// compilation; see gpu/Twins.h.
  int64_t TwinLevel = 0;
  std::string TwinPtx;
  /// Empty unless it has been assembled.
  std::string Cubin;
  NativeCode Code;
  /// For all but CUDA: what each kernel needs besides its dynamic shared
  /// memory.
  std::vector<int64_t> ExtraSharedBytes;
  /// The optimised module, if it was asked for.
  std::string IR;

  std::string symbol(const std::string &Of) const { return Prefix + "_" + Of; }
};

struct BackendInput {
  const StatementLibrary &Statements;
  /// For work that a back end shares out.
  llvm::ThreadPoolTaskGroup &Tasks;
  /// Empty if there is none.
  std::string CudaToolkit;
  bool KeepIR = false;
  /// Whether CUDA programs also get their machine code.
  bool Assembles = false;
};

/// Each fills in \p Program or throws Unsupported. They may run at once, on
/// several threads.
void compileForCpu(CompiledProgram &Program, const BackendInput &Input);
void compileForCuda(CompiledProgram &Program, const BackendInput &Input);
void compileForEmu(CompiledProgram &Program, const BackendInput &Input);

/// The last step of the CPU and emu back ends: optimises \p M, and compiles it.
void finishNative(CompiledProgram &Program, llvm::Module &M,
                  llvm::TargetMachine &Machine, const BackendInput &Input);

} // namespace accel

#endif
