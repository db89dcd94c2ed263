// A program's host code: the loops around its launches.

#include "emit/host/Host.h"
#include "accel/mapper/Errors.h"
#include "emit/translate/Layout.h"
#include "emit/translate/Translator.h"

using namespace llvm;

namespace accel {

namespace {
class HostTranslator : public Translator {
public:
  HostTranslator(Function &F, const CompiledProgram &Program)
      : Translator(F, 64), F(F), Run(F.getArg(0)), Program(Program) {}

  void translateProgram(const Region &Input,
                        ArrayRef<plan::Transfer> Transfers);

private:
  void emit(const plan::Allocate &Node) override;
  void emit(const plan::Copy &Node) override;
  void emit(const plan::Launch &Node) override;
  void emit(const plan::Choice &Node) override;
  void release(Value *Buffer) override {
    B.call("accel_release", B.getVoidTy(), {Run, Buffer});
  }

  Value *allocate(Value *Bytes) {
    return B.call("accel_allocate", B.getPtrTy(), {Run, Bytes});
  }
  Value *word(const plan::Argument &Formal);
  bool mayTime(const plan::Choice &Node) const;
  Value *hashSizes(const plan::Choice &Node);
  Value *uploadArguments(const plan::Kernel &Kernel);

  Function &F;
  Value *Run;
  const CompiledProgram &Program;
  int64_t TimedChoices = 0;
};
} // namespace

void HostTranslator::emit(const plan::Allocate &Node) {
  bindGlobal(Node.Storage.Name, allocate(Index.saturated(Node.Storage.Bytes)));
}

void HostTranslator::emit(const plan::Copy &Node) {
  const std::vector<plan::Buffer> &Constants = Program.Plan->Constants;
  auto Table = find_if(Constants, [&](const plan::Buffer &Candidate) {
    return Candidate.Name == Node.To.Buffer;
  });
  if (Table == Constants.end())
    throw InternalError("the host copies to " + Node.To.Buffer);
  B.call("accel_set_constant", B.getVoidTy(),
         {Run, B.getInt64(Table - Constants.begin()),
          Index.value(Node.To.Offset), address(Node.From),
          B.getInt64(Node.Bytes)});
}

/// The integer or the pointer; for a Value, its address.
Value *HostTranslator::word(const plan::Argument &Formal) {
  return Formal.Passed == plan::Argument::Kind::Integer
             ? Index.value(Expr::variable(Formal.Name))
             : buffer(Formal.Name);
}

/// Packs the arguments in a new device buffer.
Value *HostTranslator::uploadArguments(const plan::Kernel &Kernel) {
  ArgumentLayout Layout = layOutArguments(Kernel);
  Value *Packed = B.temporary(Layout.Bytes, 8);
  for (auto [Formal, Offset] : zip(Kernel.Arguments, Layout.Offsets)) {
    Value *To = B.CreatePtrAdd(Packed, B.getInt64(Offset));
    if (Formal.Passed == plan::Argument::Kind::Value)
      B.CreateMemCpy(To, Align(1), word(Formal), Align(1), Formal.Bytes);
    else
      B.CreateStore(word(Formal), To);
  }
  Value *OnDevice = allocate(B.getInt64(Layout.Bytes));
  B.call("accel_upload", B.getVoidTy(),
         {Run, OnDevice, Packed, B.getInt64(Layout.Bytes)});
  return OnDevice;
}

void HostTranslator::emit(const plan::Launch &Node) {
  const plan::Kernel &Kernel = Program.Plan->Kernels.at(Node.Kernel);
  const Target &Machine = Program.Plan->Machine;
  SmallVector<Value *> Addresses;
  Value *Packed = nullptr;
  if (Machine.IsGpu && !layOutArguments(Kernel).fitsInLaunch()) {
    Packed = uploadArguments(Kernel);
    Addresses.push_back(B.spill(Packed));
  } else {
    for (const plan::Argument &Formal : Kernel.Arguments)
      Addresses.push_back(Formal.Passed == plan::Argument::Kind::Value
                              ? word(Formal)
                              : B.spill(word(Formal)));
  }
  Expr SharedBytes = layOutShared(Kernel, Machine).Bytes;
  if (Program.Kind != ACCEL_PROGRAM_CUDA)
    SharedBytes = SharedBytes + Program.ExtraSharedBytes[Node.Kernel];
  B.call("accel_launch", B.getVoidTy(),
         {Run, B.getInt64(Node.Kernel),
          B.spill({Index.value(Node.Grid[0]), Index.value(Node.Grid[1]),
                   Index.value(Node.Grid[2])}),
          Index.saturated(SharedBytes), B.spill(Addresses),
          Index.saturated(Node.Work)});
  if (Packed)
    release(Packed);
}

/// Whether the clock may choose among \p Node's rivals, since it cannot change
/// a bit of the results. A routine may be inlined in one and not in another.
bool HostTranslator::mayTime(const plan::Choice &Node) const {
  return Program.Kind == ACCEL_PROGRAM_CUDA && Program.Imports.empty() &&
         count_if(Node.Candidates, std::mem_fn(&plan::Candidate::IsRival)) >
             1 &&
         (Program.Results != ACCEL_RESULTS_OWN ||
          (Node.SameOrder && !Program.IsLoose));
}

/// A hash of the variables on which the rivals' grids depend.
Value *HostTranslator::hashSizes(const plan::Choice &Node) {
  std::set<std::string> Used;
  for (const plan::Candidate &Option : Node.Candidates)
    if (Option.IsRival)
      walk(Option.Body, [&](const plan::Node &Any) {
        if (const auto *Definition = std::get_if<plan::Let>(&Any))
          Definition->Value.collectVariables(Used);
        if (const auto *Launch = std::get_if<plan::Launch>(&Any))
          for (const Expr &Size : Launch->Grid)
            Size.collectVariables(Used);
      });
  constexpr uint64_t GoldenRatio = 0x9e3779b97f4a7c15;
  Value *Hash = B.getInt64(0);
  for (const auto &[Name, Size] : Index.variables())
    if (Used.contains(Name))
      Hash = B.CreateMul(B.CreateAdd(Hash, Size), B.getInt64(GoldenRatio));
  return Hash;
}

void HostTranslator::emit(const plan::Choice &Node) {
  if (!mayTime(Node))
    return Translator::emit(Node);
  const Expr Chosen = Expr::variable("_variant");
  const int64_t Last = std::ssize(Node.Candidates) - 1;
  Expr Usual = Last, Rivals;
  plan::Block Code = Node.Candidates.back().Body;
  for (int64_t C = Last; C >= 0; --C) {
    const plan::Candidate &Option = Node.Candidates[C];
    if (Option.IsRival)
      Rivals = Rivals + select(C == Last ? 1 : Option.Legal, 1 << C, 0);
    if (C == Last)
      continue;
    Usual = select(Option.Preferred && Option.Legal, C, Usual);
    Code = {plan::If{equal(Chosen, C), Option.Body, std::move(Code)}};
  }
  Index.bind(Chosen.name(),
             B.call("accel_begin_variant", B.getInt64Ty(),
                    {Run, B.getInt64(TimedChoices++), hashSizes(Node),
                     Index.value(Usual), Index.value(Rivals)}));
  translate(Code);
  B.call("accel_end_variant", B.getVoidTy(), {Run});
}

void HostTranslator::translateProgram(const Region &Input,
                                      ArrayRef<plan::Transfer> Transfers) {
  for (auto [I, Param] : enumerate(Input.Parameters))
    Index.bind(Param.Name, B.CreateLoad(B.getInt64Ty(), B.word(F.getArg(1), I),
                                        Param.Name));
  for (auto [I, Transfer] : enumerate(Transfers)) {
    const std::string &Name = Input.Arrays[Transfer.Array].Name;
    bindGlobal(Name, B.CreateLoad(B.getPtrTy(), B.word(F.getArg(2), I), Name));
  }
  if (Input.Speculates)
    bindGlobal(plan::AbandonFlag,
               B.call("accel_abandon_flag", B.getPtrTy(), {Run}));
  Index.bind(plan::Workers, F.getArg(3));
  translate(Program.Plan->Host);
  B.CreateRetVoid();
}

Function *emitHostCode(Module &M, const Region &Input,
                       ArrayRef<plan::Transfer> Transfers,
                       const CompiledProgram &Program) {
  IRBuilder<> Types(M.getContext());
  Function *F = createFunction(M, Program.symbol("host"), Types.getVoidTy(),
                               {Types.getPtrTy(), Types.getPtrTy(),
                                Types.getPtrTy(), Types.getInt64Ty()});
  // The time goes to the kernels, so do not spend compile time on this. Beside
  // a GPU's launches, even unoptimised code does not show.
  F->addFnAttr(Attribute::NoInline);
  F->addFnAttr(Program.Kind == ACCEL_PROGRAM_CPU ? Attribute::OptimizeForSize
                                                 : Attribute::OptimizeNone);
  HostTranslator(*F, Program).translateProgram(Input, Transfers);
  return F;
}

} // namespace accel
