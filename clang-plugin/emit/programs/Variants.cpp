// Chooses a region's targets.

#include "emit/programs/Variants.h"

#include "accel/mapper/PlanVisitor.h"
#include "emit/gpu/TensorCores.h"
#include "emit/support/Pipeline.h"
#include "emit/support/Reductions.h"
#include "emit/support/Unsupported.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/MC/MCSubtargetInfo.h"

#include <set>

using namespace llvm;

namespace accel {

/// By default a region is mapped for the oldest GPU that has every feature that
/// the mapper uses, and also runs on GPUs back to OldestCapability.
static constexpr int64_t DefaultCapability = 80, OldestCapability = 52;

static CompiledProgram cudaProgram(int64_t Capability) {
  return {.Kind = ACCEL_PROGRAM_CUDA,
          .Level = Capability,
          .Name = "sm_" + std::to_string(Capability)};
}

static std::vector<CompiledProgram> gpuPrograms(const Options &Chosen) {
  std::set<int64_t, std::greater<>> Capabilities;
  // Without its suffix, as in sm_90a, the code also runs on later GPUs.
  for (StringRef Name : Chosen.GpuArchitectures)
    if (int64_t Capability = 0;
        !Name.drop_front(3).rtrim("af").getAsInteger(10, Capability))
      Capabilities.insert(Capability);
  if (Capabilities.empty())
    Capabilities.insert(DefaultCapability);
  std::vector<CompiledProgram> Programs;
  for (int64_t Capability : Capabilities)
    Programs.push_back(cudaProgram(Capability));
  return Programs;
}

/// Those of \p Features that are switched on.
static std::string enabledFeatures(StringRef Features) {
  SmallVector<StringRef> Enabled(split(Features, ','));
  erase_if(Enabled,
           [](StringRef Feature) { return !Feature.starts_with("+"); });
  return join(Enabled, ",");
}

/// Whether a region gets fewer variants, since it seldom runs or each would
/// take seconds to compile. It then has none only for AVX-512 or for
/// `cp.async`.
static bool isThrifty(const Region &Input, const Surroundings &Site) {
  constexpr size_t ManyStatements = 64;
  return Site.IsStandby || Input.Statements.size() > ManyStatements;
}

/// A program for the file's own processor, and one for each higher x86-64
/// level.
static std::vector<CompiledProgram>
cpuPrograms(const NativeTarget &Own, bool IsThrifty, bool IsHostLoop) {
  std::vector<CompiledProgram> Programs;
  auto Add = [&](accel_cpu_level Level, StringRef Name, StringRef Processor) {
    NativeTarget Variant = Own;
    Variant.WideVectors = Name == "avx512";
    // Keep the file's features: a statement may use a built-in of an extension
    // that no level includes.
    if (Level != ACCEL_CPU_BASELINE)
      std::tie(Variant.Processor, Variant.Features, Variant.Tuning) =
          std::tuple(Processor.str(), enabledFeatures(Own.Features), "");
    Programs.push_back({.Kind = ACCEL_PROGRAM_CPU,
                        .Level = Level,
                        .Name = Name.str(),
                        .Processor = Variant});
  };
  if (Own.Triple.getArch() != Triple::x86_64) {
    Add(ACCEL_CPU_BASELINE, Own.Triple.isAArch64() ? "neon" : "baseline", "");
    return Programs;
  }
  auto Machine = createMachine(Own.Triple, Own.Processor, Own.Features);
  const MCSubtargetInfo &Has = *Machine->getMCSubtargetInfo();
  if (Has.checkFeatures("+avx512vl,+avx512bw,+avx512dq")) {
    Add(ACCEL_CPU_BASELINE, "avx512", "");
    return Programs;
  }
  if (!IsThrifty)
    Add(ACCEL_CPU_X86_64_V4, "avx512", "x86-64-v4");
  if (Has.checkFeatures("+avx2,+fma")) {
    Add(ACCEL_CPU_BASELINE, "avx2", "");
    return Programs;
  }
  Add(ACCEL_CPU_X86_64_V3, "avx2", "x86-64-v3");
  // Without AVX2, kernels are no better than OpenMP's own version.
  if (!IsHostLoop)
    Add(ACCEL_CPU_BASELINE, "baseline", "");
  return Programs;
}

Target targetNamed(const std::string &Name, const Options &Chosen) {
  std::optional<Target> Found = findTarget(Name);
  if (!Found)
    throw Unsupported("there is no target named " + Name);
  Found->UseShared = Chosen.UseShared;
  Found->UsePrivate = Chosen.UsePrivate;
  Found->UseConstant = Chosen.UseConstant;
  Found->Overrides = Chosen.Overrides;
  return *Found;
}

static CompiledProgram emuProgram(const Function &Parent) {
  CompiledProgram Emu = {.Kind = ACCEL_PROGRAM_EMU,
                         .Name = "emu",
                         .Processor = nativeTargetOf(Parent)};
  const DISubprogram *Described = Parent.getSubprogram();
  Emu.Processor.Debug = Described && Described->getUnit()->getEmissionKind() !=
                                         DICompileUnit::NoDebug;
  return Emu;
}

Variants::Variants(const Region &Input, const Options &Chosen,
                   const Surroundings &Site)
    : Listed(gpuPrograms(Chosen)) {
  const bool IsThrifty = isThrifty(Input, Site);
  if (!Chosen.Cuda)
    Listed.resize(Chosen.Emu);
  if (Chosen.Cpu)
    append_range(Listed, cpuPrograms(nativeTargetOf(Site.Parent), IsThrifty,
                                     Site.IsHostLoop));
  if (Chosen.Emu)
    Emu = emuProgram(Site.Parent);
  for (const CompiledProgram &Program : Listed) {
    Target &Machine = Targets.emplace_back(targetNamed(Program.Name, Chosen));
    Machine.HasAsyncCopy &= !IsThrifty || !Chosen.GpuArchitectures.empty();
    // Few processors still lack AVX2, so their loops are left to LLVM.
    if (Program.Name == "baseline" && Program.Processor.Triple.isX86())
      Machine.Overrides.try_emplace("cpu.micro-kernels", 0);
  }
}

/// What a program would lose on a GPU older than the default.
enum class Loss : uint8_t { Nothing, AsyncCopies, Speed, Everything };

static Loss lossOnOldGpu(const plan::Program &Program, const Region &Input) {
  // Later GPUs have instructions for products of bytes, and for halves.
  const bool IsNarrow = any_of(Input.Arrays, [](const Array &Used) {
    return Used.ElementBytes == 1 ||
           (Used.ElementBytes == 2 && isFloat(Used.Type));
  });
  Loss Worst = Loss::Nothing;
  auto Check = [&](const plan::Node &Node) {
    const auto *Combine = std::get_if<plan::Combine>(&Node);
    const auto *Call = std::get_if<plan::Call>(&Node);
    if (std::holds_alternative<plan::AwaitCopies>(Node))
      Worst = std::max(Worst, IsNarrow ? Loss::Speed : Loss::AsyncCopies);
    if ((Combine && Combine->Atomic) ||
        (Call && any_of(Input.Statements, [&](const Statement &S) {
           return S.AtomicFunction == Call->Function;
         })))
      Worst = std::max(Worst, Loss::Speed);
    if (std::holds_alternative<plan::Mma>(Node))
      Worst = Loss::Everything;
  };
  for (const plan::Kernel &Kernel : Program.Kernels)
    walk(Kernel.Body, Check);
  return Worst;
}

std::vector<CompiledProgram>
serveAllGpus(const CompiledProgram &Default, const Region &Input,
             function_ref<const plan::Program *(const std::string &)> Remap) {
  std::vector<CompiledProgram> All;
  auto Add = [&](int64_t Capability, bool KeepsPlan) {
    CompiledProgram Program = cudaProgram(Capability);
    Program.Plan = KeepsPlan ? Default.Plan : Remap(Program.Name);
    if (Program.Plan)
      All.push_back(std::move(Program));
  };
  // On Hopper, the default's `mma` on doubles is no faster than scalar code.
  if (hasDoubleMma(*Default.Plan))
    Add(90, /*KeepsPlan=*/false);
  const Loss Lost = lossOnOldGpu(*Default.Plan, Input);
  if (Lost != Loss::Nothing)
    All.push_back(Default);
  if (Lost == Loss::AsyncCopies)
    All.back().TwinLevel = OldestCapability;
  else
    Add(OldestCapability, /*KeepsPlan=*/Lost != Loss::Everything);
  return All;
}

CompiledProgram twinOf(const CompiledProgram &Program) {
  CompiledProgram Twin = Program;
  Twin.Level = Program.TwinLevel;
  Twin.Name = cudaProgram(Twin.Level).Name;
  Twin.Ptx = Program.TwinPtx;
  return Twin;
}

} // namespace accel
