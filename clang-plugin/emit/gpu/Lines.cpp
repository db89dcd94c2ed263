// Line tables for emu kernels, so that debuggers and sanitizers show the
// source.

#include "emit/gpu/Lines.h"

#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace accel {

void attachLines(Function &F, const Location &Where,
                 const StatementLibrary &Statements) {
  Module &M = *F.getParent();
  bool IsFirst = M.debug_compile_units().empty();
  DIBuilder Builder(M, true,
                    IsFirst ? nullptr : *M.debug_compile_units_begin());
  DIFile *File = Builder.createFile(Where.File, "");
  if (IsFirst) {
    M.addModuleFlag(Module::Warning, "Debug Info Version",
                    DEBUG_METADATA_VERSION);
    Builder.createCompileUnit(DISourceLanguageName(dwarf::DW_LANG_C11), File,
                              "accel",
                              /*isOptimized=*/true, "", 0);
  }
  DISubprogram *Scope = Builder.createFunction(
      File, F.getName(), "", File, Where.Line,
      Builder.createSubroutineType(Builder.getOrCreateTypeArray({})),
      Where.Line, DINode::FlagZero, DISubprogram::SPFlagDefinition);
  F.setSubprogram(Scope);
  for (Instruction &I : instructions(F)) {
    const Location *At = &Where;
    if (const auto *Call = dyn_cast<CallInst>(&I))
      if (auto Found =
              Statements.Locations.find(Call->getCalledOperand()->getName());
          Found != Statements.Locations.end() &&
          Found->second.File == Where.File)
        At = &Found->second;
    I.setDebugLoc(DILocation::get(F.getContext(), At->Line, At->Column, Scope));
  }
  Builder.finalize();
}

} // namespace accel
