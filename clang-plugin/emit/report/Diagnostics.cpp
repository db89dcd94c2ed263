// Remarks and warnings about a region, at their source lines.

#include "emit/report/Diagnostics.h"

#include "InternalErrors.h"
#include "accel/mapper/Names.h"

#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DiagnosticInfo.h"

using namespace llvm;

namespace accel {

using Severity = plan::Remark::Kind;

static constexpr const char *PassName = "accel";

/// A location that Clang can turn into a caret, with or without -g.
static DiagnosticLocation locate(const Location &Where, LLVMContext &Context) {
  DIFile *File = DIFile::get(Context, Where.File, "");
  auto *Scope = DISubprogram::getDistinct(
      Context, File, "", "", File, 0, nullptr, 0, nullptr, 0, 0,
      DINode::FlagZero, DISubprogram::SPFlagDefinition, nullptr);
  return DebugLoc(DILocation::get(Context, Where.Line, Where.Column, Scope));
}

std::vector<plan::Remark> remarksOn(const Region &Input,
                                    const CompiledRegion &Compiled) {
  std::vector<plan::Remark> Remarks;
  auto Add = [&](Severity Kind, const Location &Where,
                 const std::string &Text) {
    // The mapper may say the same for each target.
    if (none_of(Remarks, [&](const plan::Remark &Old) {
          return Old.Text == Text && Old.Where.Line == Where.Line;
        }))
      Remarks.push_back({Kind, Where.Line ? Where : Input.Where, Text});
  };
  for (const plan::Remark &Remark : Compiled.Mapped.Remarks)
    Add(Remark.Severity, Remark.Where,
        Remark.Severity == Severity::InternalError
            ? describeInternalError(Remark.Text)
            : Remark.Text);
  for (const std::string &Bug : Compiled.Bugs)
    Add(Severity::InternalError, Input.Where, describeInternalError(Bug));

  std::set<bool> Described;
  for (const CompiledProgram &Program : Compiled.Programs) {
    bool IsGpu = Program.Plan->Machine.IsGpu;
    if (!Described.insert(IsGpu).second)
      continue;
    for (const plan::Kernel &Kernel : Program.Plan->Kernels) {
      std::string Which = (IsGpu ? "GPU " : "CPU ") + Kernel.Name + ": ";
      Add(Severity::Passed, Kernel.Where, Which + Kernel.Summary);
      for (const plan::Placement &Placed : Kernel.Placements)
        Add(Severity::Passed, Kernel.Where,
            Which + Placed.Array + ": " + nameOf(Placed.Space) + ", " +
                Placed.Reason);
    }
  }
  return Remarks;
}

void diagnose(const Region &Input, const CompiledRegion &Compiled,
              const Function &Parent, bool Strict, bool HasFallback) {
  LLVMContext &Context = Parent.getContext();
  const BasicBlock *Block = &Parent.getEntryBlock();
  const bool IsOptional = Compiled.Flags & ACCEL_REGION_IS_OPTIONAL;
  auto Say = [&](Severity Kind, const Location &Where,
                 const std::string &Text) {
    DiagnosticLocation At = locate(Where, Context);
    if (IsOptional && Kind == Severity::Warning)
      Kind = Severity::Missed;
    if (Kind == Severity::Passed)
      Context.diagnose(OptimizationRemark(PassName, "Mapped", At, Block)
                       << Text);
    else if (Kind == Severity::InternalError && areInternalErrorsFatal())
      Context.diagnose(DiagnosticInfoUnsupported(Parent, Text, At));
    else if (Kind == Severity::Missed || Kind == Severity::CheaperStrategy)
      Context.diagnose(OptimizationRemarkMissed(PassName, "Missed", At, Block)
                       << Text);
    else
      Context.diagnose(
          DiagnosticInfoOptimizationFailure(PassName, "Ignored", At, Block)
          << Text);
  };
  for (const plan::Remark &Remark : remarksOn(Input, Compiled))
    Say(Remark.Severity, Remark.Where, Remark.Text);

  if (!Compiled.Refusal.empty()) {
    const Location &Where = Input.Obstacle.Line ? Input.Obstacle : Input.Where;
    std::string Text = (Compiled.Flags & ACCEL_REGION_IS_HOST_CONTROL
                            ? "only the loops inside this region have kernels: "
                            : "this region runs as the original code: ") +
                       Compiled.Refusal;
    // The advice after the reason is about accel's own directives.
    if (HasFallback)
      Text = "this stays OpenMP's: " +
             StringRef(Compiled.Refusal).split(';').first.str();
    if (Compiled.IsExpected || IsOptional)
      Say(Severity::Missed, Where, Text);
    else if (Strict)
      Context.diagnose(
          DiagnosticInfoUnsupported(Parent, Text, locate(Where, Context)));
    else
      Say(Severity::Warning, Where, Text);
    return;
  }
  for (const auto &[Device, Reason] : {std::pair("GPU", Compiled.GpuRefusal),
                                       std::pair("CPU", Compiled.CpuRefusal)})
    if (!Reason.empty())
      Say(Severity::Warning, Input.Where,
          std::string("this region has no ") + Device + " kernel: " + Reason);
}

} // namespace accel
