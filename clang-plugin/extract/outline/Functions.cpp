// Builds a region's functions, and the code that enters it.

#include "extract/outline/Functions.h"

#include "Marker.h"

#include "clang/AST/Attr.h"

using namespace clang;

namespace accel::extract {

FunctionDecl *Functions::add(StringRef Kind, QualType Result,
                             ArrayRef<QualType> Parameters) {
  ASTContext &Context = Build.context();
  FunctionDecl *Function =
      Build.internalFunction(Build.freshName(Kind), Result, Parameters);
  Function->addAttr(NoDebugAttr::CreateImplicit(Context));
  return All.emplace_back(Function);
}

FunctionIndex Functions::addStatement(const Code &Contents,
                                      ArrayRef<Binding> Bindings,
                                      unsigned References,
                                      ArrayRef<VarDecl *> Atomic,
                                      bool IsShared) {
  ASTContext &Context = Build.context();
  const Sharing &Shares = Contents.Shares;
  const size_t Operands =
      Contents.Operands.size() + (IsShared ? Shares.Operands.size() : 0);
  SmallVector<QualType> Types(Operands, Build.int64Type());
  Types.append(References, Build.pointerTo(Context.CharTy));
  FunctionDecl *Function = add("statement", Context.VoidTy, Types);
  auto Argument = [&](size_t Index) {
    return Build.reference(Function->getParamDecl(Index));
  };

  // The statement's other versions share these declarations, so they are
  // assigned rather than initialised.
  SmallVector<Stmt *> Body;
  auto Set = [&](VarDecl *Variable, clang::Expr *To) {
    Body.push_back(Build.assign(Build.reference(Variable), To));
  };
  for (VarDecl *Variable : Contents.Variables)
    Body.push_back(Build.declare(Variable));
  for (auto [Index, Operand] : llvm::enumerate(Contents.Operands)) {
    Body.push_back(Build.declare(Operand.second));
    Set(Operand.second, Argument(Index));
  }
  if (Shares.Flag)
    Set(Shares.Flag, Build.integer(IsShared));
  for (auto [Index, Operand] : llvm::enumerate(Shares.Operands))
    Set(Operand, IsShared ? Argument(Contents.Operands.size() + Index)
                          : Build.integer(0));
  for (const Access &Made : Contents.Accesses) {
    Body.push_back(Build.declare(Made.Pointer));
    if (Made.AtomicFlag)
      Set(Made.AtomicFlag,
          Build.integer(llvm::is_contained(Atomic, Made.AtomicFlag)));
  }
  for (const Binding &Bound : Bindings) {
    clang::Expr *Address = Argument(Operands + Bound.Reference);
    Set(Bound.Pointer,
        Bound.Shift ? Build.binary(BO_Add, Address, Bound.Shift) : Address);
  }
  Body.push_back(Contents.Body);
  Function->setBody(Build.block(Body));
  return All.size() - 1;
}

namespace {
/// Writes the body of a parameter's function. Nothing in it can trap, except
/// the hoisted load itself.
class Evaluator {
public:
  Evaluator(const AstBuilder &Build, FunctionDecl &Function,
            const llvm::StringMap<int64_t> &Slots)
      : Build(Build), Function(Function), Slots(Slots) {}

  clang::Expr *slot(StringRef Name) const;
  clang::Expr *compute(const HostValue &Host);

  SmallVector<Stmt *> Body;

private:
  clang::Expr *formula(const Expr &Formula);
  clang::Expr *combine(Expr::Kind Kind, ArrayRef<clang::Expr *> Operands) const;
  clang::Expr *wrapping(BinaryOperatorKind Opcode, clang::Expr *Left,
                        clang::Expr *Right) const;
  clang::Expr *operation(const HostValue &Host);

  const AstBuilder &Build;
  FunctionDecl &Function;
  const llvm::StringMap<int64_t> &Slots;
};
} // namespace

clang::Expr *Evaluator::slot(StringRef Name) const {
  return Build.subscript(
      Build.convert(Build.reference(Function.getParamDecl(0)),
                    Build.pointerTo(Build.int64Type())),
      Build.integer(Slots.at(Name)));
}

clang::Expr *Evaluator::wrapping(BinaryOperatorKind Opcode, clang::Expr *Left,
                                 clang::Expr *Right) const {
  return Build.binary(
      Opcode, Build.convert(Left, Build.context().UnsignedLongLongTy), Right);
}

clang::Expr *Evaluator::combine(Expr::Kind Kind,
                                ArrayRef<clang::Expr *> Operands) const {
  clang::Expr *A = Operands[0];
  clang::Expr *B = Operands[1];
  clang::Expr *Zero = Build.integer(0);
  clang::Expr *Divisor =
      Build.choice(Build.binary(BO_GT, B, Zero), B, Build.integer(1));
  clang::Expr *Remainder = Build.binary(BO_Rem, A, Divisor);
  switch (Kind) {
  case Expr::Kind::Add:
    return wrapping(BO_Add, A, B);
  case Expr::Kind::Sub:
    return wrapping(BO_Sub, A, B);
  case Expr::Kind::Mul:
    return wrapping(BO_Mul, A, B);
  case Expr::Kind::FloorDiv:
    return Build.binary(BO_Sub, Build.binary(BO_Div, A, Divisor),
                        Build.binary(BO_LT, Remainder, Zero));
  case Expr::Kind::Div:
    return Build.binary(BO_Div, A, Divisor);
  case Expr::Kind::Rem:
    return Remainder;
  case Expr::Kind::Min:
    return Build.choice(Build.binary(BO_LT, A, B), A, B);
  case Expr::Kind::Max:
    return Build.choice(Build.binary(BO_GT, A, B), A, B);
  case Expr::Kind::Equal:
    return Build.binary(BO_EQ, A, B);
  case Expr::Kind::Less:
    return Build.binary(BO_LT, A, B);
  case Expr::Kind::LessEqual:
    return Build.binary(BO_LE, A, B);
  case Expr::Kind::And:
  case Expr::Kind::Or:
    return Build.binary(
        Kind == Expr::Kind::And ? BO_And : BO_Or,
        Build.convert(Build.binary(BO_NE, A, Zero), Build.int64Type()),
        Build.binary(BO_NE, B, Zero));
  case Expr::Kind::Select:
    return Build.choice(A, B, Operands[2]);
  case Expr::Kind::Constant:
  case Expr::Kind::Variable:
    break;
  }
  llvm_unreachable("a leaf has no operands");
}

/// Returns an int64_t that may be evaluated more than once.
clang::Expr *Evaluator::formula(const Expr &Formula) {
  if (std::optional<int64_t> Constant = Formula.constant())
    return Build.integer(*Constant);
  if (Formula.kind() == Expr::Kind::Variable)
    return slot(Formula.name());
  SmallVector<clang::Expr *> Operands;
  for (const Expr &Operand : Formula.operands())
    Operands.push_back(formula(Operand));
  VarDecl *Result = Build.variable(&Function, "part", Build.int64Type(),
                                   combine(Formula.kind(), Operands));
  Body.push_back(Build.declare(Result));
  return Build.reference(Result);
}

clang::Expr *Evaluator::operation(const HostValue &Host) {
  QualType Type = Host.Type;
  clang::Expr *Left = Build.convert(formula(Host.Left), Type);
  clang::Expr *Count = formula(Host.Right);
  clang::Expr *Right = Build.convert(Count, Type);
  clang::Expr *Zero = Build.integer(0, Type);
  auto Wrapped = [&](BinaryOperatorKind Opcode, clang::Expr *A,
                     clang::Expr *B) {
    return Build.convert(wrapping(Opcode, A, B), Type);
  };
  clang::Expr *Plain = Build.binary(Host.Opcode, Left, Right);
  if (BinaryOperator::isShiftOp(Host.Opcode))
    return Build.choice(
        wrapping(BO_LT, Count,
                 Build.integer(Build.context().getIntWidth(Type))),
        Host.Opcode == BO_Shl ? Wrapped(BO_Shl, Left, Right) : Plain, Zero);
  if (Host.Opcode != BO_Div && Host.Opcode != BO_Rem)
    return Wrapped(Host.Opcode, Left, Right);
  if (Type->isSignedIntegerOrEnumerationType())
    Plain = Build.choice(
        Build.binary(BO_EQ, Right, Build.integer(-1)),
        Host.Opcode == BO_Div ? Wrapped(BO_Sub, Zero, Left) : Zero, Plain);
  return Build.choice(Right, Plain, Zero);
}

/// Null if the frame holds the value already.
clang::Expr *Evaluator::compute(const HostValue &Host) {
  ASTContext &Context = Build.context();
  switch (Host.From) {
  case HostValue::Source::Frame:
    return nullptr;
  case HostValue::Source::Formula:
    return formula(Host.Left);
  case HostValue::Source::Operation:
    return operation(Host);
  case HostValue::Source::Load: {
    clang::Expr *Given = Build.convert(
        Build.reference(Function.getParamDecl(1)), Build.int64Type());
    return Build.dereference(
        Build.convert(Build.choice(Given, Given, formula(Host.Left)),
                      Build.pointerTo(Host.Type)));
  }
  case HostValue::Source::Mapped:
    return Build.call(
        Build.externalFunction(
            "accel_mapped_bytes", Build.int64Type(),
            {Build.pointerTo(Context.VoidTy.withConst()), Context.IntTy}),
        {formula(Host.Left), formula(Host.Right)});
  }
  llvm_unreachable("unknown source");
}

FunctionIndex Functions::addParameter(const std::string &Name,
                                      const HostValue &Host) {
  Slots[Name] = static_cast<int64_t>(Frame.size());
  Frame.push_back(Host.From == HostValue::Source::Frame ? Host.Code
                                                        : Build.integer(0));
  QualType Pointer = Build.context().VoidPtrTy;
  FunctionDecl *Function =
      add("parameter", Build.int64Type(), {Pointer, Pointer});
  // UBSan's tests would hide which slot of the frame it returns, which the
  // emitter's constant propagation needs to see.
  StringRef Unwanted = "undefined";
  Function->addAttr(
      NoSanitizeAttr::CreateImplicit(Build.context(), &Unwanted, 1));
  Evaluator Writer(Build, *Function, Slots);
  if (clang::Expr *Computed = Writer.compute(Host))
    Writer.Body.push_back(Build.assign(Writer.slot(Name), Computed));
  Writer.Body.push_back(Build.returnValue(Build.rvalue(Writer.slot(Name))));
  Function->setBody(Build.block(Writer.Body));
  return All.size() - 1;
}

void Functions::addCopy(const Base &Variable, bool IsWritten) {
  if (!Variable.Copy)
    return;
  CopiesIn.push_back(Build.declare(Variable.Copy));
  if (!Variable.Copy->hasInit())
    CopiesIn.push_back(
        Build.assign(Build.reference(Variable.Copy), Variable.Name));
  if (!IsWritten || !Variable.LiveOut)
    return;
  clang::Expr *Final = Build.reference(Variable.Copy);
  clang::Expr *Expected = Variable.Name;
  if (Variable.holdsOffset()) {
    Final = Build.binary(
        BO_Add,
        Build.convert(Variable.Name, Build.pointerTo(Build.context().CharTy)),
        Final);
    BeforeOriginal.push_back(
        Build.assign(Build.reference(Variable.Copy), Variable.Name));
    Expected = Build.binary(BO_Sub, Build.convert(Expected, Build.int64Type()),
                            Build.reference(Variable.Copy));
  }
  CopiesOut.push_back(Build.assign(Variable.Name, Final));
  AfterOriginal.push_back(
      Build.assign(Build.reference(Variable.Copy), Expected));
}

void Functions::handTo(ASTConsumer &Generator) const {
  for (VarDecl *Table : Tables)
    Generator.HandleTopLevelDecl(DeclGroupRef(Table));
  for (FunctionDecl *Function : All)
    Generator.HandleTopLevelDecl(DeclGroupRef(Function));
}

VarDecl *declareState(const AstBuilder &Build, FunctionDecl &Parent) {
  ASTContext &Context = Build.context();
  QualType Address = Context.VoidPtrTy;
  VarDecl *State =
      Build.variable(&Parent, "__accel_state", Address, Build.null(Address));
  Build.setCleanup(State,
                   Build.externalFunction(marker::LeaveFunction, Context.VoidTy,
                                          {Build.pointerTo(Address)}));
  return State;
}

Stmt *Functions::entry(const RegionDirective &Directive, StringRef RegionText,
                       StringRef OptionsText, Stmt *Original) const {
  ASTContext &Context = Build.context();
  QualType Words =
      Build.arrayOf(Build.int64Type(), std::max<size_t>(Frame.size(), 1));
  VarDecl *Values =
      Build.variable(&Parent, "__accel_frame", Words, Build.list(Words, Frame));
  QualType Address = Context.VoidPtrTy;
  VarDecl *State =
      Directive.State ? Directive.State : declareState(Build, Parent);
  std::vector<clang::Expr *> Arguments = {
      Build.string(RegionText),
      Build.string(OptionsText),
      Build.reference(Values),
      Build.addressOf(Build.reference(State)),
      Build.integer(Directive.Flags),
      Directive.Declined ? Build.addressOf(Build.reference(Directive.Declined))
                         : Build.null(Address)};
  for (FunctionDecl *Function : All)
    Arguments.push_back(Build.reference(Function));
  QualType Text = Build.pointerTo(Context.CharTy.withConst());
  FunctionDecl *Marker =
      Build.externalFunction(marker::RegionFunction, Context.IntTy,
                             {Text, Text, Address, Build.pointerTo(Address),
                              Build.int64Type(), Address},
                             /*Variadic=*/true);

  std::vector<Stmt *> Otherwise = BeforeOriginal;
  Otherwise.push_back(Original);
  llvm::append_range(Otherwise, AfterOriginal);
  std::vector<Stmt *> Body = CopiesIn;
  Body.push_back(Build.declare(Values));
  if (!Directive.State)
    Body.push_back(Build.declare(State));
  Body.push_back(Build.ifElse(Build.call(Marker, Arguments),
                              Build.block(CopiesOut), Build.block(Otherwise)));
  return CompoundStmt::Create(Context, Body, {}, Body[0]->getBeginLoc(),
                              Original->getEndLoc());
}

} // namespace accel::extract
