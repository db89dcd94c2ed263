// Compiling kernels for a CPU, and adding them to the user's module.

#include "emit/support/Native.h"
#include "emit/support/Pipeline.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Linker/Linker.h"

using namespace llvm;

namespace accel {

NativeTarget nativeTargetOf(const Function &F) {
  auto Attribute = [&](StringRef Name) {
    return F.getFnAttribute(Name).getValueAsString().str();
  };
  const Module &M = *F.getParent();
  return {.Triple = M.getTargetTriple(),
          .Processor = Attribute("target-cpu"),
          .Features = Attribute("target-features"),
          .Tuning = Attribute("tune-cpu"),
          .AddressSanitizer = F.hasFnAttribute(Attribute::SanitizeAddress),
          .BranchProtection = M.getModuleFlag("cf-protection-branch") ||
                              F.hasFnAttribute("branch-target-enforcement")};
}

std::unique_ptr<TargetMachine> retarget(Module &M, const NativeTarget &Target) {
  std::unique_ptr<TargetMachine> Machine =
      createMachine(Target.Triple, Target.Processor, Target.Features);
  M.setTargetTriple(Target.Triple);
  M.setDataLayout(Machine->createDataLayout());
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    F.setUWTableKind(UWTableKind::Async);
    F.addFnAttr("target-cpu", Target.Processor);
    F.addFnAttr("target-features", Target.Features);
    if (!Target.Tuning.empty())
      F.addFnAttr("tune-cpu", Target.Tuning);
    if (Target.WideVectors)
      F.addFnAttr("prefer-vector-width", "512");
  }
  return Machine;
}

static std::string replaced(StringRef Text, StringRef Old, StringRef New) {
  return join(split(Text, Old), New);
}

/// Edits a whole file's assembly so that it can stand inside another's. It
/// drops the directives that describe a file, and prefixes local labels and
/// thunks. The back end adds a thunk to each file for a mitigation such as
/// `-mretpoline`.
static std::string isolate(StringRef Assembly, StringRef Prefix) {
  std::string Label = (".L" + Prefix + "_").str();
  std::string Thunk = (Prefix + "_llvm_").str();
  std::string Result = "\t.pushsection .text\n";
  for (StringRef Line : split(Assembly, '\n')) {
    StringRef Directive = getToken(Line).first;
    if (Directive == ".file" || Directive == ".ident" ||
        Line.contains(".note.GNU-stack"))
      continue;
    if (Directive == ".ascii" || Directive == ".asciz")
      Result += Line;
    else
      Result += replaced(replaced(Line, "__llvm_", Thunk), ".L", Label);
    Result += '\n';
  }
  return Result + "\t.popsection\n";
}

NativeCode generateNative(Module &M, TargetMachine &Machine,
                          const NativeTarget &Target, StringRef Prefix) {
  for (Function &F : M)
    if (Target.AddressSanitizer && !F.isDeclaration())
      F.addFnAttr(Attribute::SanitizeAddress);
  if (Target.AddressSanitizer || Target.Debug)
    return {.Bitcode = writeBitcode(M)};
  if (Target.BranchProtection && Target.Triple.isX86())
    M.addModuleFlag(Module::Min, "cf-protection-branch", 1);
  for (Function &F : M)
    if (Target.BranchProtection && Target.Triple.isAArch64())
      F.addFnAttr("branch-target-enforcement");
  // Only an external function gets a landing pad for branch protection. So the
  // symbols stay external in the IR, and lose their `.globl` in the assembly.
  for (GlobalValue &G : M.global_values())
    if (!G.isDeclaration() && G.hasExternalLinkage())
      G.setDSOLocal(true);
  std::string Assembly = isolate(emitAssembly(M, Machine), Prefix);
  for (GlobalValue &G : M.global_values())
    if (!G.isDeclaration() && G.hasExternalLinkage()) {
      std::string Export = ("\t.globl\t" + G.getName() + "\n").str();
      Assembly.erase(Assembly.find(Export), Export.size());
    }
  return {.Assembly = std::move(Assembly)};
}

void embed(const NativeCode &Code, Module &Host) {
  if (Code.Bitcode.empty())
    return Host.appendModuleInlineAsm(Code.Assembly);
  std::unique_ptr<Module> Kernels =
      readBitcode(Code.Bitcode, Host.getContext());
  Linker::linkModules(Host, std::move(Kernels), Linker::None,
                      [](Module &M, const StringSet<> &Linked) {
                        for (StringRef Name : Linked.keys())
                          if (GlobalValue *G = M.getNamedValue(Name);
                              G && G->hasExternalLinkage() &&
                              !G->isDeclaration())
                            G->setLinkage(GlobalValue::InternalLinkage);
                      });
}

} // namespace accel
