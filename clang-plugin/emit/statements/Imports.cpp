// Recognises and names the routines that kernels import from other files.

#include "emit/statements/Imports.h"
#include "RoutineMarker.h"
#include "accel/abi.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace accel {

bool isImported(const Function &F) {
  return F.isDeclaration() && F.hasFnAttribute(marker::Routine);
}

bool callsRoutine(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call && Call->getCalledFunction() &&
         isImported(*Call->getCalledFunction());
}

std::vector<std::string> importsOf(const Module &Kernels) {
  std::vector<std::string> Names;
  for (const Function &F : Kernels)
    if (isImported(F) && !F.use_empty())
      Names.push_back(F.getName().str());
  return Names;
}

std::string ptxNameOf(StringRef Name) {
  return "__accel_routine_" +
         utohexstr(xxh3_64bits(GlobalValue::dropLLVMManglingEscape(Name)));
}

std::string recordNameOf(StringRef Name) {
  return ("__accel_routine." + GlobalValue::dropLLVMManglingEscape(Name)).str();
}

int64_t signatureOf(const Function &F) {
  std::string Text = utostr(ACCEL_ABI_VERSION);
  raw_string_ostream Stream(Text);
  auto AddExtension = [&](AttributeSet Of) {
    Stream << Of.hasAttribute(Attribute::SExt)
           << Of.hasAttribute(Attribute::ZExt);
  };
  Stream << *F.getFunctionType();
  AddExtension(F.getAttributes().getRetAttrs());
  for (const Argument &Parameter : F.args()) {
    AddExtension(Parameter.getAttributes());
    if (Type *InMemory = Parameter.getPointeeInMemoryValueType())
      Stream << ' ' << F.getDataLayout().getTypeAllocSize(InMemory) << ' '
             << Parameter.getParamAlign().valueOrOne().value();
  }
  return int64_t(xxh3_64bits(Text));
}

} // namespace accel
