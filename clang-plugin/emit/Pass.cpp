// The LLVM pass that turns marker calls into kernels and entry code.

#include "emit/Pass.h"
#include "Marker.h"
#include "Options.h"
#include "accel/mapper/IslContext.h"
#include "accel/mapper/Text.h"
#include "emit/Diagnostics.h"
#include "emit/Entry.h"
#include "emit/Report.h"

#include "coherence/Pass.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace accel {

namespace {
class ModuleEmitter {
public:
  explicit ModuleEmitter(Module &M);
  void emitRegion(CallBase &Marker);
  void finish();

private:
  Function *compile(const CallBase &Marker, Region Input, const char *Bug);
  std::string nameRegion(const Function &Parent, const Location &Where);
  void report(Error Failure);

  Module &M;
  IslContext Isl;
  Options Chosen;
  std::string UniqueSuffix;
  StringSet<> Names;
  json::Array Reports;
  /// What only marker calls may have been using.
  SmallVector<WeakVH> Operands;
};

struct EmitPass : PassInfoMixin<EmitPass> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &);
  static bool isRequired() { return true; }
};
} // namespace

ModuleEmitter::ModuleEmitter(Module &M)
    : M(M), UniqueSuffix(
                utohexstr(static_cast<uint32_t>(xxh3_64bits(
                              M.getSourceFileName() + getUniqueModuleId(&M))),
                          /*LowerCase=*/true, 8)) {}

void ModuleEmitter::report(Error Failure) {
  if (Failure)
    M.getContext().emitError("accel: " + toString(std::move(Failure)));
}

/// An identifier such as `gemm_12`, which no other region of the module has.
std::string ModuleEmitter::nameRegion(const Function &Parent,
                                      const Location &Where) {
  std::string Stem = Parent.getName().str() + "_" + utostr(Where.Line);
  std::replace_if(Stem.begin(), Stem.end(), std::not_fn(isAlnum), '_');
  std::string Name = Stem;
  for (unsigned Count = 2; !Names.insert(Name).second; ++Count)
    Name = Stem + "_" + utostr(Count);
  return Name;
}

static StringRef textOf(const CallBase &Marker, marker::Argument Which) {
  StringRef Text;
  getConstantStringInfo(Marker.getArgOperand(Which), Text);
  return Text;
}

/// Returns the region's entry function. \p Bug is from an earlier attempt.
Function *ModuleEmitter::compile(const CallBase &Marker, Region Input,
                                 const char *Bug) {
  SmallVector<Function *> Functions;
  for (Value *Operand : drop_begin(Marker.args(), marker::FirstFunction))
    Functions.push_back(cast<Function>(Operand->stripPointerCasts()));
  const Function &Parent = *Marker.getFunction();
  Surroundings Site = {Parent, Functions, nameRegion(Parent, Input.Where),
                       UniqueSuffix};

  CompiledRegion Compiled = compileRegion(Input, Chosen, Site);
  if (Bug)
    Compiled.Bugs.emplace_back(Bug);
  diagnose(Input, Compiled, Parent, Chosen.Strict);
  if (!Chosen.ReportFile.empty())
    Reports.push_back(reportRegion(Input, Compiled, Parent));
  if (!Chosen.TempsDirectory.empty())
    report(saveTemps(Chosen.TempsDirectory,
                     sys::path::stem(M.getSourceFileName()).str() + "." +
                         Site.Name,
                     Input, Compiled));

  return emitEntry(M, Input, Compiled, Site);
}

/// Removes the functions after \p Last, which may be incomplete, and the
/// records that point to them.
static void discardAfter(Function &Last) {
  Module &M = *Last.getParent();
  auto Added = make_range(std::next(Last.getIterator()), M.end());
  for (Function &F : Added)
    F.deleteBody();
  for (Function &F : make_early_inc_range(Added)) {
    F.replaceAllUsesWith(Constant::getNullValue(F.getType()));
    F.eraseFromParent();
  }
}

void ModuleEmitter::emitRegion(CallBase &Marker) {
  report(Options::fromString(textOf(Marker, marker::OptionsText))
             .moveInto(Chosen));
  Function &Last = M.getFunctionList().back();
  Function *Entry = nullptr;
  Region Refused = {.Refusal = InternalErrorRefusal, .TouchesAnything = true};
  try {
    Region Input = parseRegion(Isl, textOf(Marker, marker::RegionText));
    Refused.Where = Input.Where;
    Entry = compile(Marker, std::move(Input), nullptr);
  } catch (const std::exception &Bug) {
    discardAfter(Last);
    Entry = compile(Marker, Refused, Bug.what());
  }

  for (Function &Added : make_range(std::next(Last.getIterator()), M.end()))
    if (!Added.isDeclaration())
      Added.addFnAttr(CoherentAttribute);

  auto *Call = isa<InvokeInst>(Marker) ? changeToCall(cast<InvokeInst>(&Marker))
                                       : cast<CallInst>(&Marker);
  Call->replaceAllUsesWith(IRBuilder<>(Call).CreateCall(
      Entry, {Call->getArgOperand(marker::Frame),
              Call->getArgOperand(marker::State)}));
  for (Value *Operand : Call->operands())
    Operands.emplace_back(Operand);
  Call->eraseFromParent();
}

void ModuleEmitter::finish() {
  // At -O0 nothing else would remove the texts and the statements.
  for (Value *Operand : Operands)
    if (auto *G = dyn_cast_if_present<GlobalValue>(Operand);
        G && G->use_empty() && (G->hasLocalLinkage() || G->isDeclaration()))
      G->eraseFromParent();
  if (!Chosen.ReportFile.empty())
    report(writeReport(Chosen.ReportFile, M.getSourceFileName(),
                       std::move(Reports)));
}

PreservedAnalyses EmitPass::run(Module &M, ModuleAnalysisManager &) {
  Function *Marker = M.getFunction(marker::RegionFunction);
  if (!Marker)
    return PreservedAnalyses::all();
  SmallVector<CallBase *> Calls;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->getCalledOperand() == Marker)
        Calls.push_back(Call);

  ModuleEmitter Emitter(M);
  for (CallBase *Call : Calls)
    Emitter.emitRegion(*Call);
  Emitter.finish();
  return PreservedAnalyses::none();
}

void registerEmitPass(PassBuilder &Builder) {
  Builder.registerPipelineStartEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel) {
        Passes.addPass(EmitPass());
      });
}

} // namespace accel
