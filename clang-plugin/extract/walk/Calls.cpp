// Walks calls. Those of the math library are kept, and all others are inlined.

#include "RoutineMarker.h"
#include "directives/Clauses.h"
#include "extract/walk/Walker.h"

#include "clang/AST/Attr.h"
#include "clang/Basic/Builtins.h"
#include "clang/Basic/TargetInfo.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace accel::extract {

constexpr int64_t RootCost = 10;
constexpr int64_t LibraryCost = 40;

/// The built-in function that \p Callee is or, with -fno-builtin, would be.
static unsigned builtinOf(const FunctionDecl *Callee, ASTContext &Context) {
  if (!Callee->getIdentifier() || Callee->hasBody())
    return 0;
  if (Callee->getName().starts_with("__builtin_"))
    return Callee->getBuiltinID();
  unsigned Prefixed =
      Callee->isExternC()
          ? Context.Idents.get(("__builtin_" + Callee->getName()).str())
                .getBuiltinID()
          : 0;
  // Other names, such as `prefetch` and `expect`, are the user's to define.
  return Prefixed && Context.BuiltinInfo.isLibFunction(Prefixed)
             ? Prefixed
             : Callee->getBuiltinID();
}

Walker::Term Walker::libraryCall(CallExpr *Call, unsigned ID) {
  QualType Type = Call->getType();
  if (std::optional<Term> Folded = constant(Call))
    return *Folded;
  switch (ID) {
  case Builtin::BI__builtin_expect:
  case Builtin::BI__builtin_expect_with_probability:
  case Builtin::BI__builtin_assume_aligned:
    // Only `expect`'s second argument and `assume_aligned`'s third may vary.
    return afterEffectsOf(Call->getArg(ID == Builtin::BI__builtin_assume_aligned
                                           ? Call->getNumArgs() - 1
                                           : 1),
                          [&] { return value(Call->getArg(0)); });
  case Builtin::BI__builtin_assume:
  case Builtin::BI__builtin_unreachable:
    return {Build.nothing()};
  case Builtin::BI__builtin_prefetch:
    return afterEffectsOf(Call->getArg(0),
                          [&] { return Term{Build.nothing()}; });
  case Builtin::BI__builtin_is_constant_evaluated:
    return {Build.integer(0, Type)};
  default:
    break;
  }

  const Builtin::Context &Info = Context.BuiltinInfo;
  std::string Name = Info.getName(ID);
  StringRef Stem = Name;
  Stem.consume_front("__builtin_");
  bool HasOutputs = llvm::is_contained(
      {"sincos", "sincosf", "frexp", "frexpf", "modf", "modff"}, Stem);
  if (isAddress(Type) || (!HasOutputs && !Info.isConst(ID) &&
                          !Info.isConstWithoutErrnoAndExceptions(ID) &&
                          !Info.isConstWithoutExceptions(ID)))
    refuseCall(Call->getDirectCallee());
  // A `target` attribute may enable the feature in the user's function, but
  // kernels do not inherit it.
  if (StringRef Needed = Info.getRequiredFeatures(ID);
      !Needed.empty() &&
      !Builtin::evaluateRequiredTargetFeatures(
          Needed, Context.getTargetInfo().getTargetOpts().FeatureMap))
    refuse("'" + Name + "' needs the processor feature '" + Needed.str() +
           "'; enable that for the whole file");

  // An output argument is written to a variable of the statement, and stored
  // from there.
  SmallVector<clang::Expr *> Arguments;
  SmallVector<std::pair<Place, VarDecl *>, 2> Outputs;
  Value First;
  for (clang::Expr *Argument : Call->arguments()) {
    Term Given = value(Argument);
    if (Arguments.empty())
      First = Given.Known;
    if (isAddress(Argument->getType())) {
      if (!HasOutputs)
        refuseCall(Call->getDirectCallee());
      QualType Output = pointeeOf(Argument->getType());
      Outputs.emplace_back(Place{Given, Output, Argument},
                           addVariable("output", Output));
      Given.Code = Build.addressOf(Build.reference(Outputs.back().second));
    }
    Arguments.push_back(Given.Code);
  }
  bool IsSimple = Info.isConst(ID) || Stem.starts_with("fm");
  addCost(IsSimple ? 1 : Stem.starts_with("sqrt") ? RootCost : LibraryCost);
  Term Result{CallExpr::Create(Context, Call->getCallee(), Arguments, Type,
                               VK_PRValue, At, Call->getFPFeatures())};
  if (Stem == "abs" || Stem == "labs" || Stem == "llabs")
    Result.Known =
        Arith.select(Arith.compare(BO_LT, First, {}, Type),
                     Arith.binary(BO_Sub, {}, First, Type), First, Type);
  else
    Result.Known = unknown(Type);
  if (Outputs.empty())
    return Result;

  clang::Expr *Returned = Build.nothing();
  if (!Type->isVoidType()) {
    Returned = Build.reference(addVariable("result", Type));
    Result.Code = Build.assign(Returned, Result.Code);
  }
  for (auto &[To, Output] : Outputs)
    Result.Code = Build.sequence(
        Result.Code,
        store(To, {Build.rvalue(Build.reference(Output)), unknown(To.Type)})
            .Code);
  Result.Code = Build.sequence(Result.Code, Returned);
  return Result;
}

/// Whether \p Callee is a routine of another file, from numbers to a number.
/// The runtime checks that its definition touches nothing else.
static bool isNumericRoutine(const FunctionDecl *Callee) {
  auto IsNumber = [](QualType Type) {
    return isInteger(Type) || Type->isSpecificBuiltinType(BuiltinType::Float) ||
           Type->isSpecificBuiltinType(BuiltinType::Double);
  };
  const auto *Type =
      Callee ? Callee->getType()->getAs<FunctionProtoType>() : nullptr;
  return Type && !Callee->hasBody() && !Callee->isCXXInstanceMember() &&
         !Type->isVariadic() && Type->getCallConv() == CC_C &&
         IsNumber(Type->getReturnType()) &&
         llvm::all_of(Type->param_types(), IsNumber) &&
         llvm::any_of(Callee->specific_attrs<AnnotateAttr>(), [](auto *Mark) {
           return Mark->getAnnotation() == marker::Routine ||
                  Mark->getAnnotation() == marker::RoutineIfPossible;
         });
}

Walker::Term Walker::routineCall(CallExpr *Call) {
  SmallVector<clang::Expr *> Arguments;
  for (clang::Expr *Argument : Call->arguments())
    Arguments.push_back(value(Argument).Code);
  addCost(LibraryCost);
  return {Build.call(Call->getDirectCallee(), Arguments),
          unknown(Call->getType())};
}

void Walker::refuseCall(const FunctionDecl *Callee) const {
  std::string Name = Callee->getNameAsString();
  if (StringRef(Name).starts_with("__assert"))
    refuse("an assertion may end the program; define NDEBUG, or move it out "
           "of the region");
  if (StringRef(Name).starts_with("__throw_"))
    refuse("this may throw an exception; use a form that checks nothing, such "
           "as '[]' for 'at'");
  // For a call inside a system header, name the function that the user called.
  const SourceManager &Sources = Context.getSourceManager();
  if (Callee->isImplicit() || Sources.isInSystemHeader(Callee->getLocation())) {
    if (Callee->isExternC() && StringRef(Name).starts_with("__"))
      Name = Lexer::getSourceText(
          CharSourceRange::getTokenRange(Sources.getSpellingLoc(At)), Sources,
          Context.getLangOpts());
    for (Frame *Inlined = Active;
         Inlined->Caller &&
         Sources.isInSystemHeader(Inlined->Function->getLocation());
         Inlined = Inlined->Caller)
      Name = Inlined->Function->getNameAsString();
  }
  if (Callee->hasAttr<PureAttr>() || Callee->hasAttr<ConstAttr>())
    refuse("it calls '" + Name +
           "', which kernels do not have; compute it before the region, or "
           "write your own in this file");
  refuse("it calls '" + Name +
         "', which may have side effects; define it in this file, or call it "
         "outside the region");
}

/// std::min and std::max as a value, though they return a reference.
Walker::Term Walker::extremum(CallExpr *Call) {
  QualType Type = Call->getType().getUnqualifiedType();
  BinaryOperatorKind Beats =
      Call->getDirectCallee()->getName() == "min" ? BO_LT : BO_GT;
  ArrayRef<clang::Expr *> Operands = comparedBy(Call);
  // An argument that is bound by reference is read only after the other has
  // been evaluated.
  bool IsReadLate = Operands[0]->isGLValue() &&
                    !isa<MaterializeTemporaryExpr>(bare(Operands[0]));
  size_t FirstLoad = LoadedFrom.size();
  Term Result = value(Operands.consume_front());
  SmallVector<Base *> Read(llvm::drop_begin(LoadedFrom, FirstLoad));
  for (clang::Expr *Operand : Operands) {
    Mark Start = mark();
    Term Next = value(Operand);
    for (Base *Changed : llvm::drop_begin(Written, Start.Writes))
      if (IsReadLate && llvm::is_contained(Read, Changed))
        refuse(quote(Operand) + " changes what it is compared with; compute "
                                "it in a statement of its own");
    clang::Expr *A = Build.reference(addVariable("first", Type));
    clang::Expr *B = Build.reference(addVariable("second", Type));
    addCost(2);
    Result.Code = Build.sequence(Build.sequence(Build.assign(A, Result.Code),
                                                Build.assign(B, Next.Code)),
                                 Build.choice(Build.binary(Beats, B, A), B, A));
    if (isInteger(Type))
      Result.Known =
          Arith.select(Arith.compare(Beats, Next.Known, Result.Known, Type),
                       Next.Known, Result.Known, Type);
  }
  return Result;
}

static bool holdsPointer(QualType Type) {
  return holdsType(Type, [](QualType Part) {
    return isAddress(Part) || Part->isReferenceType();
  });
}

/// Whether \p Function returns a lambda of its own with captures. Captures are
/// stored once for each lambda in the source, so the next call would overwrite
/// them.
static bool returnsOwnClosure(const FunctionDecl &Function) {
  return holdsType(Function.getReturnType(), [&](QualType Part) {
    const CXXRecordDecl *Class = Part->getAsCXXRecordDecl();
    return Class && Class->isLambda() && Class->capture_size() > 0 &&
           Function.Encloses(Class);
  });
}

/// Whether \p Helper has a product that Clang may fuse with a sum, on a
/// processor that can, while \p Caller has none that can.
static bool mayFuseDifferently(const FunctionDecl &Helper,
                               const FunctionDecl &Caller) {
  const ASTContext &Context = Helper.getASTContext();
  auto HasFma = [&](const FunctionDecl &Function) {
    llvm::StringMap<bool> Features;
    Context.getFunctionFeatureMap(Features, &Function);
    return Features.lookup("fma");
  };
  return (Helper.hasAttr<TargetClonesAttr>() ||
          (Helper.hasAttr<TargetAttr>() && HasFma(Helper))) &&
         !HasFma(Caller) && holds(Helper.getBody(), [&](Stmt *Node) {
           auto *Product = dyn_cast<BinaryOperator>(Node);
           return Product && Product->getOpcode() == BO_Mul &&
                  Product->getType()->isFloatingType() &&
                  Product->isFPContractableWithinStatement(
                      Context.getLangOpts());
         });
}

/// Evaluates \p Argument in the caller's frame, and binds it in \p Callee.
Stmt *Walker::bindParameter(const ParmVarDecl *Parameter, clang::Expr *Argument,
                            Frame &Callee) {
  QualType Type = Parameter->getType();
  if (!Parameter->isReferenced())
    return perform([&] { return discard(Argument); });
  // Pass a struct that describes an array by reference. Its pointer and its
  // sizes can be hoisted only from the original, not from a copy.
  auto IsFixed = [&](clang::Expr *Original) {
    const VarDecl *Variable = variableOf(Original);
    return Variable && !Active->Used.mayChange(Variable);
  };
  if (clang::Expr *Original = loadedBy(Argument);
      Original && !isAddress(Type) && Type->isRecordType() &&
      (holdsPointer(Type) || IsFixed(Original)) &&
      !Callee.Used.mayChange(Parameter)) {
    Base &Alias = createVariable(Parameter->getName(),
                                 Context.getLValueReferenceType(Type),
                                 /*IsTracked=*/true);
    Callee.Variables[Parameter] = &Alias;
    Stmt *Binding = perform([&] { return initialize(Alias, Original); });
    Callee.Borrowed.push_back(State[Alias.Number].Object);
    return Binding;
  }
  Base &Variable = createVariable(Parameter, Callee);
  Stmt *Binding = perform([&] {
    // A function without a prototype is given promoted arguments.
    return initialize(Variable, Type->isRealType()
                                    ? Build.convert(Argument, Type)
                                    : Argument);
  });
  if (Base *Object =
          Variable.IsReference ? State[Variable.Number].Object : nullptr;
      Object && Object->IsSnapshot)
    Callee.Borrowed.push_back(Object);
  return Binding;
}

Stmt *Walker::initializeMembers(const CXXConstructorDecl *Constructor) {
  SmallVector<Stmt *> Copies;
  for (const CXXCtorInitializer *Initializer : Constructor->inits()) {
    clang::Expr *Initial = Initializer->getInit();
    if (auto *Construct = dyn_cast<CXXConstructExpr>(Initial);
        Construct && Initializer->isBaseInitializer() &&
        Construct->getConstructor()->isTrivial() &&
        Construct->getConstructor()->getParent()->isEmpty())
      continue;
    Term This = load(whole(*Active->This));
    if (!Initializer->isMemberInitializer() &&
        !Initializer->isDelegatingInitializer())
      refuse("'" + Constructor->getNameAsString() +
             "' constructs a base class; use a plain struct in the region");
    Place Target = Initializer->isMemberInitializer()
                       ? member({This}, Initializer->getMember(), Initial)
                       : Place{This, Initial->getType()};
    if (Target.Type->isArrayType())
      Copies.push_back(walk(initializeArray(
          MemberExpr::CreateImplicit(
              Context,
              CXXThisExpr::Create(Context, At, Constructor->getThisType(),
                                  true),
              /*IsArrow=*/true, Initializer->getMember(), Target.Type,
              VK_LValue, OK_Ordinary),
          Initial)));
    else
      Copies.push_back(store(Target, value(Initial)).Code);
  }
  return Build.block(Copies);
}

Stmt *Walker::returnStatement(ReturnStmt *Return) {
  Frame &Callee = *Active;
  Stmt *Copy = nullptr;
  clang::Expr *Result = Return->getRetValue();
  // With NRVO, Clang builds this variable in the result's place, and calls no
  // constructor.
  if (const VarDecl *Named = Return->getNRVOCandidate();
      Named && Named->isNRVOVariable() &&
      Context.getLangOpts().ElideConstructors)
    Result = Build.reference(const_cast<VarDecl *>(Named));
  if (Result)
    Copy = perform([&] {
      return Callee.Result ? initialize(*Callee.Result, Result)
                           : discard(Result);
    });
  if (Callee.Result && Callee.Result->IsTracked)
    Callee.Returned.emplace_back(PathCondition, State[Callee.Result->Number]);
  if (Return == Callee.Last)
    return Copy;
  PathCondition = Symbols.none();
  if (!Callee.End)
    Callee.End =
        LabelDecl::Create(Context, &Parent, At, &Context.Idents.get("done"));
  return Build.block({Copy, new (Context) GotoStmt(Callee.End, At, At)});
}

/// Whether \p Node is a data directive that has not been lowered yet. Its
/// marker does nothing, so a copy of that would drop the directive.
static bool isDataMarker(Stmt *Node) {
  using enum syntax::DirectiveKind;
  const std::optional<Marker> Found = Marker::from(Node);
  return Found && llvm::is_contained({Data, EnterData, ExitData, Update},
                                     Found->Syntax.Kind);
}

/// Walks a call's arguments and the callee's body. Returns their code, and the
/// variable that has the result.
std::pair<Stmt *, Base *>
Walker::inlineCall(clang::Expr *Node, const FunctionDecl *Declared,
                   llvm::function_ref<Term()> This,
                   ArrayRef<clang::Expr *> Arguments) {
  const FunctionDecl *Function = nullptr;
  auto *Body = dyn_cast_or_null<CompoundStmt>(Declared->getBody(Function));
  if (!Body || Function->isVariadic() ||
      Function->getNumParams() != Arguments.size())
    refuseCall(Declared);
  std::string Name = Function->getNameAsString();
  if (Function->isWeak())
    refuse("'" + Name +
           "' is weak, so the linker may replace it; call one that is not");
  if (Function->isMultiVersion() && !Function->isTargetClonesMultiVersion())
    refuse("'" + Name +
           "' has a definition for each processor; call one that has a "
           "single definition");
  if (mayFuseDifferently(*Function, Parent))
    refuse("'" + Name +
           "' is compiled for another processor, and may round its products "
           "differently; drop its 'target' attribute");
  for (Frame *Inlined = Active; Inlined; Inlined = Inlined->Caller)
    if (Inlined->Function == Function)
      refuse("'" + Name + "' is recursive; write it as a loop");
  if (holds(Body, isDataMarker))
    refuse("'" + Name + "' has a data directive; call it outside the region");
  if (returnsOwnClosure(*Function))
    refuse("'" + Name +
           "' returns a lambda that has captures; write the lambda where it "
           "is used");

  size_t Older = Model.Bases.size();
  Frame Callee{Function, Active, Uses::in(partsOf(*Function)),
               Active->Caller ? Active->Entered : At};
  auto *Method = dyn_cast<CXXMemberCallExpr>(Node);
  const clang::Expr *Object = Method ? Method->getImplicitObjectArgument()
                              : isa<CXXOperatorCallExpr>(Node)
                                  ? cast<CallExpr>(Node)->getArg(0)
                                  : Node;
  Callee.Spelling = spellingOf(Object);
  Callee.Accessor =
      isInLibrary(Object) ? Active->Accessor : accessorFor(Object->getType());
  Callee.Last = Body->body_back();
  QualType Type = Function->getReturnType();
  if (!Type->isVoidType())
    Callee.Result = &createVariable(Name, Type, /*IsTracked=*/true);
  size_t FirstWrite = Written.size();
  SmallVector<Stmt *> Copies;
  auto BindThis = [&] {
    if (!This)
      return;
    Callee.This = &createVariable("this", Context.VoidPtrTy, true);
    Copies.push_back(
        perform([&] { return store(whole(*Callee.This), This()).Code; }));
  };
  auto Bind = [&](size_t Index) {
    Copies.push_back(
        bindParameter(Function->getParamDecl(Index), Arguments[Index], Callee));
  };
  auto Indices = llvm::seq(Arguments.size());
  // An overloaded assignment evaluates its right operand first.
  if (auto *Overloaded = dyn_cast<CXXOperatorCallExpr>(Node);
      Overloaded && Overloaded->isAssignmentOp()) {
    llvm::for_each(llvm::reverse(Indices), Bind);
    BindThis();
  } else {
    BindThis();
    llvm::for_each(Indices, Bind);
  }

  isl::set Entry = PathCondition;
  {
    llvm::SaveAndRestore Enter(Active, &Callee);
    // Bind these last: an argument may call the same function with other
    // lengths.
    for (const ParmVarDecl *Parameter : Function->parameters())
      if (Parameter->isReferenced())
        bindLengths(Parameter->getType());
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
      Copies.push_back(initializeMembers(Constructor));
    Values Before = State;
    Copies.push_back(walk(Body));
    if (Callee.End) {
      Copies.push_back(new (Context)
                           LabelStmt(At, Callee.End, Build.block({})));
      Callee.End->setStmt(cast<LabelStmt>(Copies.back()));
      PathCondition = Entry;
      State = std::move(Before);
      Uses Globals = Callee.Used;
      Globals.Changed.remove_if(
          [](const auto &Entry) { return Entry.first->hasLocalStorage(); });
      // The steps of these changes may use the locals that were just removed,
      // so treat them as unknown.
      for (auto &[Global, Changes] : Globals.Changed)
        for (Change &Made : Changes)
          Made.InHelper = true;
      forget(Globals);
    }
  }
  bool HasSnapshot =
      llvm::any_of(Callee.Borrowed, std::mem_fn(&Base::IsSnapshot));
  for (Base *Changed : llvm::drop_begin(Written, FirstWrite))
    if ((Changed->Number < Older || Changed->Is == Base::Kind::Host) &&
        (HasSnapshot || llvm::is_contained(Callee.Borrowed, Changed)))
      refuse("'" + Name + "' changes '" + Changed->Spelling +
             "', which it is also given a copy of; pass it by pointer");
  for (auto [Declaration, Variable] : Callee.Variables)
    State.erase(Variable->Number);
  if (Callee.This)
    State.erase(Callee.This->Number);

  if (!Callee.Returned.empty()) {
    Value Joined = Callee.Returned.back().second;
    for (const auto &[When, Known] :
         llvm::drop_begin(llvm::reverse(Callee.Returned)))
      Joined = choose(When.gist(Entry), Known, Joined, Callee.Result->Type);
    State[Callee.Result->Number] =
        Callee.ReturnsAreExact ? Joined : unknown(Callee.Result->Type);
  }
  return {Current ? Build.block(Copies) : nullptr, Callee.Result};
}

std::pair<Stmt *, Base *> Walker::inlineCall(CallExpr *Call) {
  const FunctionDecl *Callee = Call->getDirectCallee();
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  if (!Callee ||
      (Method && Method->isVirtual() && !Method->hasAttr<FinalAttr>() &&
       !Method->getParent()->isEffectivelyFinal()))
    refuse(quote(Call->getCallee()) +
           " is not known until the program runs; call a function by its name");
  ArrayRef<clang::Expr *> Arguments(Call->getArgs(), Call->getNumArgs());
  if (!Method || !Method->isImplicitObjectMemberFunction()) {
    // `object.f()` evaluates the object even if f is static.
    auto *Named =
        dyn_cast<MemberExpr>(Call->getCallee()->IgnoreParenImpCasts());
    Stmt *Effects = Named && Named->getBase()->HasSideEffects(Context)
                        ? perform([&] { return discard(Named->getBase()); })
                        : nullptr;
    auto [Body, Result] = inlineCall(Call, Callee, {}, Arguments);
    return {Effects ? Build.block({Effects, Body}) : Body, Result};
  }
  auto *Member = dyn_cast<CXXMemberCallExpr>(Call);
  clang::Expr *Object =
      Member ? Member->getImplicitObjectArgument() : Arguments.consume_front();
  auto This = [&] {
    return Object->getType()->isPointerType() ? value(Object)
                                              : place(Object).Address;
  };
  return inlineCall(Call, Callee, This, Arguments);
}

/// For a function that returns a reference, the result is its address.
Walker::Term Walker::call(CallExpr *Call) {
  const FunctionDecl *Callee = Call->getDirectCallee();
  if (auto *Arrow = dyn_cast<CXXOperatorCallExpr>(Call);
      Arrow && Arrow->getOperator() == OO_Arrow &&
      isIterator(Call->getArg(0)->getType()))
    return value(Call->getArg(0));
  if (Callee && llvm::is_contained({Builtin::BImove, Builtin::BIforward,
                                    Builtin::BIas_const, Builtin::BIaddressof,
                                    Builtin::BI__addressof,
                                    Builtin::BI__builtin_addressof},
                                   Callee->getBuiltinID()))
    return Call->isGLValue() ? place(Call->getArg(0)).Address
                             : pointerTo(Call->getArg(0));
  if (unsigned ID = Callee ? builtinOf(Callee, Context) : 0)
    return libraryCall(Call, ID);
  if (isNumericRoutine(Callee))
    return routineCall(Call);
  auto [Body, Result] = inlineCall(Call);
  Term Returned{Build.nothing()};
  if (Result) {
    Place From = whole(*Result);
    From.Source = Call;
    Returned = load(From);
    State.erase(Result->Number);
  }
  Returned.Code = Build.after(Body, Returned.Code);
  return Returned;
}

Walker::Term Walker::construct(CXXConstructExpr *Construct) {
  QualType Type = Construct->getType().getUnqualifiedType();
  const CXXConstructorDecl *Constructor = Construct->getConstructor();
  bool IsElided =
      Construct->isElidable() && Context.getLangOpts().ElideConstructors;
  if (IsElided || loadedBy(Construct) ||
      (isIterator(Type) && Construct->getNumArgs() == 1))
    return value(Construct->getArg(0));
  Term Zero{new (Context) ImplicitValueInitExpr(Type)};
  if (Constructor->isTrivial())
    return Zero;
  if (holdsPointer(Type) && !Type->getAsRecordDecl()->isUnion())
    throw Refusal{
        Active->Caller ? Active->Entered : At,
        "this makes a '" + Type.getAsString(Context.getPrintingPolicy()) +
            "', which holds a pointer; use a plain pointer or an index"};
  Place Object = temporary(Zero, Type, false);
  auto This = [&] { return Object.Address; };
  Stmt *Body = inlineCall(Construct, Constructor, This,
                          {Construct->getArgs(), Construct->getNumArgs()})
                   .first;
  return {Build.after(Body, load(whole(*Object.Address.Known.Object)).Code)};
}

/// If \p Node is just a call of a helper with loops, inlines it as statements,
/// so that its loops join the model.
void Walker::inlineLoops(clang::Expr *Node) {
  auto *Call = dyn_cast<CallExpr>(bare(bare(Node)->IgnoreImpCasts()));
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  auto *Body =
      dyn_cast_or_null<CompoundStmt>(Callee ? Callee->getBody() : nullptr);
  if (Current || !Body || Call->isGLValue() || isMinOrMax(Call) ||
      loopDepthOf(Body) == 0)
    return;
  for (Stmt *Child : Body->body())
    if (Exits::of(Child).Return &&
        (Child != Body->body_back() || !isa<ReturnStmt>(Child)))
      return;
  // A temporary that an argument refers to would not outlive its statement.
  if (llvm::any_of(Call->arguments(), [](clang::Expr *Argument) {
        return isa<MaterializeTemporaryExpr>(bare(Argument));
      }))
    return;
  Base *Result = inlineCall(Call).second;
  Results[Call] = Result;
}

} // namespace accel::extract
