// Writes the two forms of an asynchronous copy, and tells them apart.

#include "emit/gpu/Twins.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;

namespace accel {

static constexpr StringLiteral NewMark = "//new", OldMark = "//old";

/// \p Type and \p Words are the operand of a load and a store of that size.
static std::string bothCopies(StringRef Cache, int Bytes, StringRef Type,
                              StringRef Words) {
  return formatv("{0}\tcp.async.{2}.shared.global [$0], [$1], {3};\n"
                 "{1}\t{{\n"
                 "{1}\t.reg .b32 w<4>;\n"
                 "{1}\tld.global.{4} {5}, [$1];\n"
                 "{1}\tst.shared.{4} [$0], {5};\n"
                 "{1}\t}",
                 NewMark, OldMark, Cache, Bytes, Type, Words);
}

/// Empty unless \p ID belongs to `cp.async`.
static std::string assemblyFor(Intrinsic::ID ID) {
  switch (ID) {
  case Intrinsic::nvvm_cp_async_cg_shared_global_16:
    return bothCopies("cg", 16, "v4.b32", "{w0, w1, w2, w3}");
  case Intrinsic::nvvm_cp_async_ca_shared_global_8:
    return bothCopies("ca", 8, "v2.b32", "{w0, w1}");
  case Intrinsic::nvvm_cp_async_ca_shared_global_4:
    return bothCopies("ca", 4, "b32", "w0");
  case Intrinsic::nvvm_cp_async_commit_group:
    return NewMark.str() + "\tcp.async.commit_group;";
  case Intrinsic::nvvm_cp_async_wait_group:
    return NewMark.str() + "\tcp.async.wait_group $0;";
  default:
    return "";
  }
}

void writeBothCopies(Module &M) {
  for (Function &F : make_early_inc_range(M)) {
    const std::string Text = assemblyFor(F.getIntrinsicID());
    if (Text.empty())
      continue;
    std::string Constraints;
    for (const Argument &Operand : F.args())
      Constraints += Operand.getType()->isPointerTy() ? "l," : "n,";
    InlineAsm *Both =
        InlineAsm::get(F.getFunctionType(), Text, Constraints + "~{memory}",
                       /*hasSideEffects=*/true);
    for (User *Call : make_early_inc_range(F.users()))
      cast<CallInst>(Call)->setCalledOperand(Both);
    F.eraseFromParent();
  }
}

void separateTwins(CompiledProgram &Program) {
  std::string New, Old;
  for (StringRef Line : split(Program.Ptx, '\n')) {
    StringRef Rest = Line.ltrim();
    if (Rest.starts_with(".version")) {
      New += ".version 7.0\n";
    } else if (Rest.starts_with(".target")) {
      New += ".target " + Program.Name + "\n";
    } else if (Rest.consume_front(NewMark)) {
      New += Rest.str() + "\n";
      continue;
    } else if (Rest.consume_front(OldMark)) {
      Line = Rest;
    } else {
      New += Line.str() + "\n";
    }
    Old += Line.str() + "\n";
  }
  Program.Ptx = std::move(New);
  Program.TwinPtx = std::move(Old);
}

} // namespace accel
