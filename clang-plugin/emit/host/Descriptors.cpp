// The constant records through which the runtime knows a region.

#include "emit/host/Descriptors.h"
#include "emit/gpu/TensorCores.h"
#include "emit/statements/Imports.h"
#include "emit/support/Reductions.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Constants.h"

using namespace llvm;

namespace accel {

Constant *Descriptors::null() {
  return ConstantPointerNull::get(PointerType::getUnqual(M.getContext()));
}

Constant *Descriptors::number(int64_t Value) {
  return ConstantInt::getSigned(Type::getInt64Ty(M.getContext()), Value);
}

static GlobalVariable *createGlobal(Module &M, Constant *Contents,
                                    bool IsConstant, const Twine &Name) {
  auto *Variable = new GlobalVariable(M, Contents->getType(), IsConstant,
                                      GlobalValue::PrivateLinkage, Contents,
                                      "accel." + Name);
  if (IsConstant)
    Variable->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  return Variable;
}

Constant *Descriptors::string(StringRef Text) {
  if (Text.empty())
    return null();
  Constant *&Known = Strings[Text];
  if (!Known)
    Known = createGlobal(M, ConstantDataArray::getString(M.getContext(), Text),
                         true, "text");
  return Known;
}

Constant *Descriptors::table(ArrayRef<Constant *> Words, const Twine &Name) {
  return Words.empty()
             ? null()
             : createGlobal(M, ConstantStruct::getAnon(Words), true, Name);
}

/// Refers to something that `embed` has defined.
Constant *Descriptors::nativeSymbol(const std::string &Name, Type *Type) {
  if (GlobalValue *Linked = M.getNamedValue(Name))
    return Linked;
  auto *Signature = dyn_cast<FunctionType>(Type);
  auto *Declared = cast<GlobalValue>(
      Signature ? M.getOrInsertFunction(Name, Signature).getCallee()
                : M.getOrInsertGlobal(Name, Type));
  Declared->setDSOLocal(true);
  return Declared;
}

static Constant *embedCubin(Module &M, StringRef Image) {
  GlobalVariable *Bytes = createGlobal(
      M, ConstantDataArray::getString(M.getContext(), Image, /*AddNull=*/false),
      true, "cubin");
  Bytes->setAlignment(Align(8));
  return Bytes;
}

void Descriptors::addProgram(const CompiledProgram &Program, Function *Host) {
  IRBuilder<> Types(M.getContext());
  Type *Pointer = Types.getPtrTy();
  auto Native = [&](const std::string &Name, Type *Type) {
    return Program.Kind == ACCEL_PROGRAM_CUDA ? null()
                                              : nativeSymbol(Name, Type);
  };
  std::vector<Constant *> Kernels, Constants;
  for (const plan::Kernel &Kernel : Program.Plan->Kernels) {
    std::string Name = Program.symbol(Kernel.Name);
    append_values(
        Kernels,
        string(Program.Kind == ACCEL_PROGRAM_CUDA ? Name : Kernel.Name),
        number(Kernel.Where.Line), number(Kernel.Threads[0]),
        number(Kernel.Threads[1]), number(Kernel.Threads[2]),
        Native(Name, FunctionType::get(Types.getVoidTy(),
                                       {Pointer, Pointer, Pointer}, false)));
  }
  for (const plan::Buffer &Table : Program.Plan->Constants) {
    std::string Name = Program.symbol(Table.Name);
    append_values(Constants, string(Name), Native(Name, Types.getInt8Ty()));
  }
  append_range(
      Programs,
      ArrayRef<Constant *>{
          number(Program.Kind), number(Program.Level), number(Program.Results),
          string(Program.Ptx), number(Program.Plan->Kernels.size()),
          table(Kernels, "kernels"), number(Program.Plan->Constants.size()),
          table(Constants, "constants"), Host,
          describeImports(M, Program.Imports),
          number(hasDoubleMma(*Program.Plan) ? ACCEL_PROGRAM_WANTS_FAST_DOUBLES
                                             : 0),
          Program.Cubin.empty() ? null() : embedCubin(M, Program.Cubin)});
}

void Descriptors::addArray(StringRef Name, int64_t Flags, int64_t Rank,
                           int64_t ElementBytes, ScalarType Scalar) {
  Type *Number = typeOf(Scalar, M.getContext());
  accel_number_kind Kind = !Number            ? ACCEL_NUMBER_NONE
                           : isFloat(Scalar)  ? ACCEL_NUMBER_FLOAT
                           : isSigned(Scalar) ? ACCEL_NUMBER_SIGNED
                                              : ACCEL_NUMBER_UNSIGNED;
  append_range(Arrays,
               ArrayRef<Constant *>{
                   string(Name), number(Flags), number(Rank),
                   number(ElementBytes), number(Kind),
                   number(Number ? Number->getScalarSizeInBits() / 8 : 0)});
}

Constant *Descriptors::region(const Location &Where, int64_t Flags,
                              StringRef Refusal, StringRef GpuRefusal) {
  return table(
      {number(ACCEL_ABI_VERSION), string(Where.File), number(Where.Line),
       number(Flags), string(Refusal), string(GpuRefusal),
       number(Arrays.size() * 8 / sizeof(accel_array_info)),
       table(Arrays, "arrays"),
       number(Programs.size() * 8 / sizeof(accel_program)),
       table(Programs, "programs"), createGlobal(M, null(), false, "cache")},
      "region");
}

Constant *describeImports(Module &M, ArrayRef<std::string> Names) {
  Descriptors Records(M);
  if (Names.empty())
    return Records.null();
  SmallVector<Constant *> Words;
  for (const std::string &Name : Names) {
    Function *Callee = M.getFunction(Name);
    GlobalVariable *Record = M.getOrInsertGlobal(
        recordNameOf(Name), Type::getInt64Ty(M.getContext()));
    Record->setLinkage(GlobalValue::ExternalWeakLinkage);
    append_values(Words, Records.string(demangle(Name)),
                  Records.number(signatureOf(*Callee)), Callee, Record);
  }
  Words.append(sizeof(accel_import) / 8, Records.null());
  // Keep the list writable. In read-only data, an executable that is not
  // position-independent would get a PLT stub's address, and no record from a
  // shared library.
  auto *List = cast<GlobalVariable>(Records.table(Words, "imports"));
  List->setConstant(false);
  List->setExternallyInitialized(true);
  return List;
}

} // namespace accel
