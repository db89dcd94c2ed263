// The translation of a plan's nodes to IR that all targets share.

#include "emit/translate/Translator.h"
#include "accel/mapper/Errors.h"
#include "emit/statements/Statements.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace accel {

void Translator::misplaced(const char *What) {
  throw InternalError(std::string("the plan has ") + What +
                      " where the target has none");
}

void Translator::bindBuffer(const std::string &Name, Value *Base) {
  Buffers.emplace_back(Name, Base);
}

void Translator::bindGlobal(const std::string &Name, Value *Base) {
  bindBuffer(Name, Base);
  Index.bind(Name, B.CreatePtrToInt(Base, Index.type()));
}

void Translator::bindArgument(const plan::Argument &Formal, Value *Actual) {
  Actual->setName(Formal.Name);
  if (Formal.Passed == plan::Argument::Kind::Integer)
    return Index.bind(Formal.Name, Actual);
  if (Formal.Passed == plan::Argument::Kind::Pointer)
    return bindGlobal(Formal.Name, Actual);
  // SROA turns this copy into registers, so the value is loaded only once.
  Align Alignment(Formal.Alignment);
  Value *Copy = B.temporary(Formal.Bytes, Formal.Alignment, Formal.Name);
  B.CreateMemCpy(Copy, Alignment, Actual, Alignment, Formal.Bytes);
  bindBuffer(Formal.Name, Copy);
}

Value *Translator::buffer(const std::string &Name) const {
  for (const auto &[Candidate, Base] : reverse(Buffers))
    if (Candidate == Name)
      return Base;
  throw InternalError("the plan has no buffer " + Name);
}

Value *Translator::address(const plan::Address &Place) {
  return Index.address(buffer(Place.Buffer), Place.Offset);
}

void Translator::emit(const plan::For &Node) {
  auto Iteration = [&](Value *Counter) {
    size_t Scope = Index.scope();
    Index.bind(Node.Variable, Counter, LoopDepth);
    translate(Node.Body);
    Index.leave(Scope);
  };
  Value *Begin = Index.value(Node.Begin);
  Value *End = Index.value(Node.End);
  Value *Step = Index.value(Node.Step);
  // Unrolling here makes every private address a constant from the start.
  if (Node.How == plan::For::Hint::Unroll && isa<ConstantInt>(Begin) &&
      isa<ConstantInt>(End) && isa<ConstantInt>(Step)) {
    for (Value *I = Begin; B.CreateICmpSLT(I, End) == B.getTrue();
         I = B.CreateAdd(I, Step))
      Iteration(I);
    return;
  }
  ++LoopDepth;
  // LLVM unrolls only a loop whose trip count is at hand, or cheap to compute.
  if (Node.How == plan::For::Hint::Optimize && Node.Step.is(1) &&
      !isa<Constant>(Begin))
    B.loop(Node.Variable, Constant::getNullValue(Begin->getType()),
           B.CreateNSWSub(B.CreateBinaryIntrinsic(Intrinsic::smax, Begin, End),
                          Begin),
           Step, Node.How,
           [&](Value *Trip) { Iteration(B.CreateNSWAdd(Begin, Trip)); });
  else
    B.loop(Node.Variable, Begin, End, Step, Node.How, Iteration);
  --LoopDepth;
}

void Translator::emit(const plan::If &Node) {
  Value *Condition = Index.condition(Node.Condition);
  if (auto *Known = dyn_cast<ConstantInt>(Condition))
    return translate(Known->isZero() ? Node.Else : Node.Then);
  BasicBlock *Then = B.newBlock("then");
  BasicBlock *After = B.newBlock("endif");
  BasicBlock *Else = Node.Else.empty() ? After : B.newBlock("else");
  B.CreateCondBr(Condition, Then, Else);
  auto Arm = [&](BasicBlock *Start, const plan::Block &Nodes) {
    Start->moveAfter(B.GetInsertBlock());
    B.SetInsertPoint(Start);
    translate(Nodes);
    B.CreateBr(After);
  };
  Arm(Then, Node.Then);
  if (Else != After)
    Arm(Else, Node.Else);
  After->moveAfter(B.GetInsertBlock());
  B.SetInsertPoint(After);
}

void Translator::emit(const plan::Let &Node) {
  Index.define(Node.Variable, Node.Value);
}

void Translator::emit(const plan::Allocate &Node) {
  const plan::Buffer &Storage = Node.Storage;
  auto *Bytes = dyn_cast<ConstantInt>(Index.value(Storage.Bytes));
  if (!Bytes)
    misplaced("a private buffer of variable size");
  bindBuffer(Storage.Name, B.temporary(Bytes->getSExtValue(), Storage.Alignment,
                                       Storage.Name));
}

void Translator::emit(const plan::Call &Node) {
  SmallVector<Value *> Arguments;
  for (const Expr &Operand : Node.Operands)
    Arguments.push_back(B.CreateSExt(Index.value(Operand), B.getInt64Ty()));
  for (const plan::Address &Reference : Node.References)
    Arguments.push_back(address(Reference));
  Function *Callee = B.GetInsertBlock()->getModule()->getFunction(
      statementName(Node.Function));
  if (!Callee || Callee->arg_size() != Arguments.size())
    throw InternalError("the plan's call of " + Node.Statement +
                        " does not match its function");
  B.CreateCall(Callee, Arguments);
}

/// The type that moves a copy's bytes in one access, if there is one.
static Type *accessType(const plan::Copy &Node, LLVMContext &Context) {
  if (!isPowerOf2_64(Node.Bytes) || Node.Bytes > 64)
    return nullptr;
  Type *Element = typeOf(Node.Type, Context);
  if (!Element || Element->getScalarSizeInBits() > Node.Bytes * 8)
    Element = Type::getIntNTy(Context, std::min<int64_t>(Node.Bytes, 8) * 8);
  unsigned Count = Node.Bytes * 8 / Element->getScalarSizeInBits();
  return Count == 1 ? Element : FixedVectorType::get(Element, Count);
}

void Translator::emit(const plan::Copy &Node) {
  Value *From = address(Node.From);
  Value *To = address(Node.To);
  Align Alignment(Node.Alignment);
  Type *Moved = accessType(Node, B.getContext());
  if (!Moved) {
    B.CreateMemCpy(To, Alignment, From, Alignment, Node.Bytes);
    return;
  }
  B.CreateAlignedStore(B.CreateAlignedLoad(Moved, From, Alignment), To,
                       Alignment);
}

Partial Translator::load(const plan::Reducer &How,
                         const plan::Accumulator &From) {
  LLVMContext &Context = B.getContext();
  return {B.CreateLoad(typeOf(How.Type, Context), address(From.Value)),
          From.Position ? B.CreateLoad(typeOf(How.PositionType, Context),
                                       address(*From.Position))
                        : nullptr};
}

void Translator::store(Partial Contents, const plan::Accumulator &To) {
  B.CreateStore(Contents.Value, address(To.Value));
  if (To.Position)
    B.CreateStore(Contents.Position, address(*To.Position));
}

void Translator::emit(const plan::Reset &Node) {
  store(identity(Node.How, B.getContext()), Node.To);
}

void Translator::emit(const plan::Combine &Node) {
  Partial From = load(Node.How, Node.From);
  auto Update = [&] {
    if (Node.Atomic)
      return combineAtomically(B, Node.How, address(Node.To.Value), From.Value);
    Partial To = load(Node.How, Node.To);
    store(combine(B, Node.How, To, From, Node.IntoOriginal), Node.To);
  };
  if (!Node.IntoOriginal)
    return Update();
  // Leave the original alone if the partial result is still the identity. Here
  // that is a NaN, whose bits a GPU does not preserve.
  if (Node.How.Op == Operator::MinNumber || Node.How.Op == Operator::MaxNumber)
    return B.when(B.CreateFCmpORD(From.Value, From.Value), Update);
  Type *Bits = B.getIntNTy(From.Value->getType()->getScalarSizeInBits());
  Value *Identity = identity(Node.How, B.getContext()).Value;
  B.when(B.CreateICmpNE(B.CreateBitCast(From.Value, Bits),
                        B.CreateBitCast(Identity, Bits)),
         Update);
}

void Translator::translate(const plan::Block &Nodes) {
  size_t Scope = Index.scope(), OuterBuffers = Buffers.size();
  for (const plan::Node &Node : Nodes)
    std::visit([&](const auto &Typed) { emit(Typed); }, Node);
  for (; Buffers.size() > OuterBuffers; Buffers.pop_back())
    release(Buffers.back().second);
  Index.leave(Scope);
}

} // namespace accel
