// How kernels receive their arguments and their shared memory.

#include "emit/translate/Layout.h"
#include "emit/translate/Translator.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace accel {

using Passing = plan::Argument::Kind;

static constexpr int64_t StaticSharedLimit = int64_t{48} * 1024;
/// A buffer this small holds a team's scalars, and goes in dynamic shared
/// memory. If LLVM knew its size it would speculate the leader's loads in all
/// threads. The values would be unused, but a race checker would report them.
static constexpr int64_t LargestScalars = 64;

SharedLayout layOutShared(const plan::Kernel &Kernel, const Target &Machine) {
  SharedLayout Layout;
  int64_t Static = 0;
  for (const plan::Buffer &Buffer : Kernel.Shared) {
    if (std::optional<int64_t> Bytes = Buffer.Bytes.constant();
        Bytes && *Bytes > LargestScalars && Machine.IsGpu) {
      int64_t End = alignTo(Static, Buffer.Alignment) + *Bytes;
      if (End <= StaticSharedLimit) {
        Static = End;
        Layout.Offsets.emplace_back();
        continue;
      }
    }
    Expr Offset = ceilDiv(Layout.Bytes, Buffer.Alignment) * Buffer.Alignment;
    Layout.Offsets.emplace_back(Offset);
    Layout.Bytes = Offset + max(Buffer.Bytes, 0);
  }
  return Layout;
}

ArgumentLayout layOutArguments(const plan::Kernel &Kernel) {
  ArgumentLayout Layout;
  for (const plan::Argument &Formal : Kernel.Arguments) {
    bool IsValue = Formal.Passed == Passing::Value;
    // The NVPTX back end aligns every aggregate to at least four bytes.
    Layout.Offsets.push_back(alignTo(
        Layout.Bytes, IsValue ? std::max<int64_t>(Formal.Alignment, 4) : 8));
    Layout.Bytes = Layout.Offsets.back() + (IsValue ? Formal.Bytes : 8);
  }
  return Layout;
}

SmallVector<Type *> parameterTypes(const plan::Kernel &Kernel,
                                   LLVMContext &Context) {
  SmallVector<Type *> Types;
  for (const plan::Argument &Formal : Kernel.Arguments)
    if (Formal.Passed == Passing::Integer)
      Types.push_back(Type::getInt64Ty(Context));
    else
      Types.push_back(PointerType::getUnqual(Context));
  return Types;
}

void describeParameters(Function &F, const plan::Kernel &Kernel) {
  // Across a barrier, another thread's writes would break `noalias`.
  bool Synchronizes = plan::contains<plan::Barrier>(Kernel.Body);
  for (auto [Formal, Parameter] : zip_first(Kernel.Arguments, F.args())) {
    AttrBuilder Known(F.getContext());
    if (Formal.Passed == Passing::Value) {
      Known.addByValAttr(
          ArrayType::get(Type::getInt8Ty(F.getContext()), Formal.Bytes));
      Known.addAlignmentAttr(Formal.Alignment);
    } else if (Formal.Passed == Passing::Pointer) {
      if (!Formal.Written)
        Known.addAttribute(Attribute::ReadOnly);
      if (!Formal.Written || !Synchronizes)
        Known.addAttribute(Attribute::NoAlias);
    }
    Parameter.addAttrs(Known);
  }
}

void createBlockFunction(
    const Twine &Name, Function &Body, unsigned Count,
    function_ref<void(BodyBuilder &, SmallVectorImpl<Value *> &, Value *,
                      Value *)>
        Rest) {
  Type *Pointer = PointerType::getUnqual(Body.getContext());
  Function *F = createFunction(*Body.getParent(), Name,
                               Type::getVoidTy(Body.getContext()),
                               {Pointer, Pointer, Pointer});
  F->setLinkage(GlobalValue::ExternalLinkage);
  BodyBuilder B(*F);
  SmallVector<Value *> Arguments;
  for (unsigned I = 0; I < Count; ++I) {
    Value *Address = B.CreateLoad(Pointer, B.word(F->getArg(0), I));
    const Argument &Parameter = *Body.getArg(I);
    Arguments.push_back(Parameter.hasByValAttr()
                            ? Address
                            : B.CreateLoad(Parameter.getType(), Address));
    Body.removeParamAttr(I, Attribute::ByVal);
  }
  Rest(B, Arguments, F->getArg(1), F->getArg(2));
  // Inlining would keep only part of what `noalias` says.
  Body.addFnAttr(Attribute::NoInline);
  B.CreateCall(&Body, Arguments);
  B.CreateRetVoid();
}

} // namespace accel
