// The walk over a region's AST. It evaluates integers and pointers symbolically
// and, in the same pass, copies each statement into code of its own.
//
//   for (i = 0; i < n; i++)       domain:  { S[i] : 1 <= i < n }
//     if (i > 0)             =>   reads:   a + 8*i - 8;  writes: b + 8*i
//       b[i] = a[i - 1];          code:    *p1 = *p0;
//
// Affine control flow restricts the domains of the statements inside it. Any
// other control flow is copied, with all that it holds, into one statement.
// Values that depend on data are symbols too, so one set, `PathCondition`,
// always says when the current code runs.
//
// In the copy every helper is inlined, and every pointer is an offset in bytes
// from a known base. Memory is reached only through one pointer for each
// access, which the mapper may then aim at any copy of the data.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_WALK_WALKER_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_WALK_WALKER_H

#include "extract/Model.h"
#include "extract/ast/AstBuilder.h"
#include "extract/ast/Updates.h"
#include "extract/ast/Uses.h"
#include "extract/outline/Operands.h"
#include "extract/symbolic/Arithmetic.h"

#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"

namespace accel::extract {

class Walker {
public:
  Walker(clang::FunctionDecl &Parent, const RegionDirective &Directive,
         const VariantLoads &Variant, RegionModel &Model);

  /// Fills the model, or throws a Refusal.
  void run();

private:
  /// The copy of an expression and, for an integer or a pointer, its value.
  struct Term {
    clang::Expr *Code = nullptr;
    Value Known;
    /// Whether the code does nothing but compute the value.
    bool IsPure = false;
  };
  struct Test {
    clang::Expr *Code = nullptr;
    Condition Known;
  };
  /// An lvalue. A bit-field's address is that of its struct.
  struct Place {
    Term Address;
    clang::QualType Type;
    const clang::Expr *Source = nullptr;
    clang::FieldDecl *BitField = nullptr;
  };
  /// The values of tracked variables, by their numbers. One that is missing has
  /// the value that it had on entry.
  using Values = std::map<unsigned, Value>;

  /// A function that is being inlined, or the region itself.
  struct Frame {
    const clang::FunctionDecl *Function = nullptr;
    Frame *Caller = nullptr;
    Uses Used;
    /// Where the region's own code makes the call that leads here.
    clang::SourceLocation Entered;
    llvm::DenseMap<const clang::VarDecl *, Base *> Variables{0};
    Base *This = nullptr;
    /// The object that the user's code calls it on, for messages.
    std::string Spelling;
    /// See Base::Accessor.
    std::string Accessor;
    /// The structs that it takes by value, but that are passed by reference
    /// here.
    std::vector<Base *> Borrowed;
    const clang::Stmt *Last = nullptr;
    /// The variable for the result, and each returned value with its path
    /// condition.
    Base *Result = nullptr;
    std::vector<std::pair<isl::set, Value>> Returned;
    clang::LabelDecl *End = nullptr;
    /// Whether the conditions of its returns exclude each other.
    bool ReturnsAreExact = true;
  };
  struct LoopParts {
    clang::Stmt *Whole = nullptr;
    llvm::SmallVector<clang::Stmt *, 4> Init;
    clang::Expr *Cond = nullptr;
    clang::Expr *Inc = nullptr;
    clang::Stmt *Body = nullptr;

    bool testsFirst() const { return !llvm::isa<clang::DoStmt>(Whole); }
  };
  struct Induction;
  /// Thrown at a data-dependent `continue`. The enclosing affine loop catches
  /// it, and makes its whole body one statement.
  struct DataContinue {};
  struct Mark {
    size_t Writes = 0;
    size_t Bases = 0;
  };
  /// A `reduction` clause that is in force.
  struct ReductionClause {
    Value Address;
    Operator Op = Operator::Add;
    unsigned Depth = 0;
    std::optional<Block> Section;
  };
  struct ActiveUpdate {
    UpdateForm Form;
    Redirection Atomic;
  };
  /// Counts one level of nesting, against the limits.
  class Nested {
  public:
    Nested(Walker &Walk, const clang::Stmt *Node);
    Nested(const Nested &) = delete;
    Nested &operator=(const Nested &) = delete;
    ~Nested();

  private:
    Walker &Walk;
    clang::SourceLocation Outer;
  };

  // Control.cpp. Inside a statement these return code, and otherwise null.
  clang::Stmt *walk(clang::Stmt *Node);
  clang::Stmt *walkAll(llvm::ArrayRef<clang::Stmt *> Sequence);
  clang::Stmt *perform(llvm::function_ref<clang::Stmt *()> Copy);
  void tryOut(llvm::function_ref<void()> Evaluate);
  clang::Stmt *opaque(clang::Stmt *Node,
                      llvm::function_ref<clang::Stmt *()> Copy);
  clang::Stmt *expressionStatement(clang::Expr *Node);
  clang::Stmt *ifStatement(clang::IfStmt *If);
  clang::Stmt *copyIf(clang::IfStmt *If);
  void predicate(clang::IfStmt *If);
  clang::Stmt *copySwitch(clang::SwitchStmt *Switch);
  clang::Stmt *jump(clang::Stmt *Node);
  isl::set settle(const Condition &Known);
  void branch(const isl::set &True, llvm::function_ref<void()> Then,
              llvm::function_ref<void()> Else);
  Value choose(const isl::set &True, const Value &Then, const Value &Else,
               clang::QualType Type);
  void require(const NoWrapConditions &Pending);

  // Loops.cpp
  clang::Stmt *loop(clang::Stmt *Node);
  LoopParts rangeParts(clang::CXXForRangeStmt *Range);
  std::optional<Refusal> affineLoop(const LoopParts &Parts);
  void iterate(const LoopParts &Parts, const Uses &Used);
  std::vector<Induction> loopBody(const LoopParts &Parts, const Uses &Used,
                                  const Values &Before,
                                  const Polynomial &Trips);
  void leaveLoop(const LoopParts &Parts, llvm::ArrayRef<Induction> Inductions,
                 llvm::function_ref<Polynomial()> Trips);

  // CopiedLoops.cpp
  clang::Stmt *copyLoop(const LoopParts &Parts);
  void applyClauses(const LoopParts &Parts, CopiedLoop &Copied);
  Base *counterOf(const LoopParts &Parts, const Uses &Used);

  // Inductions.cpp
  std::vector<Induction> findInductions(const LoopParts &Parts,
                                        const Uses &Used);
  std::optional<Term> stepAmount(const Step &By, const Uses &Used);
  Base *changedVariable(const Uses &Used, const Change &Made);
  bool mayBeAliased(const Base &Variable) const;
  void forget(const Uses &Used, const LoopParts *Around = nullptr);
  Value drifted(Base &Variable, llvm::ArrayRef<Change> Changes,
                const Uses &Used, const LoopParts *Around);

  // Expressions.cpp
  Term value(clang::Expr *Node);
  Term count(clang::Expr *Node);
  Term evaluate(clang::Expr *Node);
  std::optional<Term> constant(clang::Expr *Node);
  std::optional<Value> invariant(clang::Expr *Node);
  Term conversion(clang::CastExpr *Cast);
  Term unary(clang::Expr *Node, const Operation &Made);
  Term binary(clang::Expr *Node, const Operation &Made);
  Term block(clang::StmtExpr *Block);
  Term aggregate(clang::InitListExpr *List);
  clang::Expr *discard(clang::Expr *Node);
  Term afterEffectsOf(clang::Expr *Unused, llvm::function_ref<Term()> Then);
  Term size(clang::UnaryExprOrTypeTraitExpr *Size);
  void checkType(const clang::Expr *Node) const;
  static int64_t costOf(clang::BinaryOperatorKind Opcode);

  // Assignments.cpp
  Term assignment(const Operation &Made);
  Term copyAssignment(const Operation &Made);
  Term modification(clang::Expr *Node, const Operation &Made);

  // Comparisons.cpp
  Test test(clang::Expr *Node);
  Test comparison(clang::Expr *Node, const Operation &Made);
  Test logical(clang::Expr *Node, const Operation &Made);
  Term fromTest(const Test &Tested, clang::QualType Type);
  Term conditional(clang::ConditionalOperator *Choice, clang::QualType Type,
                   llvm::function_ref<Term(clang::Expr *)> Side);

  // Pointers.cpp
  Place place(clang::Expr *Node);
  Place locate(clang::Expr *Node);
  Term pointerTo(clang::Expr *Lvalue);
  Place member(clang::MemberExpr *Part);
  Place member(Place Whole, clang::FieldDecl *Field, const clang::Expr *Node);
  std::pair<Term, Term> pointerAndCount(clang::Expr *Left, clang::Expr *Right);
  Place element(clang::Expr *Pointer, clang::Expr *Index, clang::Expr *Node);
  Term advance(Term Pointer, clang::QualType Pointee, const Term &Count,
               clang::QualType CountType, bool Subtracts);
  Term shift(Term Pointer, int64_t Bytes);
  Term select(Term Whole, int64_t Offset, int64_t Bytes,
              const clang::Expr *Part);
  Term toBase(Term Pointer, clang::CastExpr *Cast);
  std::pair<Term, Term> comparable(Term Left, Term Right);
  Term difference(const Operation &Made, clang::QualType Type);
  Polynomial sizeOf(clang::QualType Type);
  Polynomial lengthOf(const clang::ArrayType *Array);
  bool isStable(clang::Expr *Node) const;
  void bindLengths(clang::QualType Type);

  // Variables.cpp
  Base &addBase(Base New);
  Base &nullBase();
  Base &table(const clang::VarDecl *Variable);
  Term thisPointer(clang::Expr *Name);
  std::optional<Place> captured(const clang::ValueDecl *Variable,
                                clang::Expr *Name);
  clang::Stmt *capture(clang::LambdaExpr *Lambda);
  Base &variable(clang::DeclRefExpr *Name);
  Base &outsideVariable(clang::VarDecl *Variable, clang::Expr *Name);
  Base &createVariable(llvm::StringRef Spelling, clang::QualType Type,
                       bool IsTracked);
  Base &createVariable(const clang::VarDecl *Variable, Frame &In);
  Base &pointee(Symbol Address, clang::QualType Type, llvm::StringRef Spelling);
  Symbol addressOf(Base &Object) {
    return extract::addressOf(Object, Symbols, Build, &Parent);
  }
  std::optional<Value> fixedValue(const Base &Variable);
  Value entryValue(Base &Variable);
  Value valueOf(Base &Variable, const Values &In);
  Value unknown(clang::QualType Type);
  Place whole(Base &Variable);
  Place named(clang::DeclRefExpr *Name);
  Place temporary(const Term &Initial, clang::QualType Type, bool IsConstant);
  clang::Stmt *declare(clang::Decl *Declaration);
  clang::Stmt *countTo(clang::Expr *Length, int64_t From,
                       llvm::function_ref<clang::Stmt *(clang::Expr *)> Body);
  clang::Stmt *initializeArray(clang::Expr *Array, clang::Expr *Initial);
  clang::Expr *initialize(Base &Variable, clang::Expr *Initial);

  // Accesses.cpp
  Term load(const Place &From);
  std::optional<Value> hoist(const Place &From);
  Value storedValue(const Place &From);
  void assign(Base &Variable, const Place &To, const Value &New);
  Term store(const Place &To, Term Stored);
  clang::Expr *access(const Place &Lvalue, bool Reads, bool Writes);
  clang::QualType heldAt(const Value &Address, clang::QualType Type) const;
  Base *trackedAt(const Place &Lvalue) const;
  bool isExact(const Value &Known) const;
  clang::Expr *codeOf(const Polynomial &Poly, clang::QualType Type);
  Mark mark() const { return {Written.size(), Model.Bases.size()}; }
  bool isPureSince(Mark Start) const;

  // Reductions.cpp
  clang::Stmt *update(clang::Stmt *Node,
                      llvm::function_ref<clang::Stmt *()> Copy);
  clang::Stmt *byParts(clang::Expr *Node);
  clang::Expr *redirect(Access &Made, clang::Expr *Pointer);
  const ReductionClause *clauseFor(const Access &Assigned, Operator Op);
  void describeUpdate(const UpdateForm &Form,
                      llvm::MutableArrayRef<Access> All);

  // Calls.cpp
  Term call(clang::CallExpr *Call);
  Term libraryCall(clang::CallExpr *Call, unsigned ID);
  Term routineCall(clang::CallExpr *Call);
  [[noreturn]] void refuseCall(const clang::FunctionDecl *Callee) const;
  Term extremum(clang::CallExpr *Call);
  Term construct(clang::CXXConstructExpr *Construct);
  std::pair<clang::Stmt *, Base *> inlineCall(clang::CallExpr *Call);
  std::pair<clang::Stmt *, Base *>
  inlineCall(clang::Expr *Node, const clang::FunctionDecl *Declared,
             llvm::function_ref<Term()> This,
             llvm::ArrayRef<clang::Expr *> Arguments);
  clang::Stmt *bindParameter(const clang::ParmVarDecl *Parameter,
                             clang::Expr *Argument, Frame &Callee);
  clang::Stmt *initializeMembers(const clang::CXXConstructorDecl *Constructor);
  clang::Stmt *returnStatement(clang::ReturnStmt *Return);
  void inlineLoops(clang::Expr *Node);

  // MemoryFunctions.cpp
  clang::Stmt *asLoop(clang::Expr *Node);

  // Sections.cpp
  void applyClauses(const Clauses &Given, unsigned Depth, unsigned FreshDepth);
  std::pair<Value, std::optional<Extent>>
  resolve(const Section &Item, bool MeansPointee, bool IsOnEntry);
  std::optional<Block> blockOf(const Section &Item, const Value &Address,
                               bool IsOnEntry);
  std::optional<Polynomial> exactValue(clang::Expr *Node);
  Polynomial clauseValue(clang::Expr *Node, bool IsOnEntry);

  [[noreturn]] void refuse(const std::string &Reason) const {
    throw Refusal{At, Reason};
  }
  std::string quote(const clang::Expr *Node) const {
    return "'" + spellingOf(Node) + "'";
  }
  bool isInLibrary(const clang::Expr *Node) const {
    return Active->Caller &&
           Context.getSourceManager().isInSystemHeader(Node->getExprLoc());
  }
  /// Inside a system header's function, an expression is named after the object
  /// that the user called it on.
  std::string spellingOf(const clang::Expr *Node) const {
    return isInLibrary(Node) ? Active->Spelling : spelled(Node, Context);
  }
  std::string accessorOf(const clang::Expr *Node) const {
    return isInLibrary(Node) ? Active->Accessor : "";
  }
  /// \p Set, restricted by a new unknown condition.
  isl::set sometimes(const isl::set &Set) {
    return Set.intersect(Arith.unknownCondition().True);
  }
  int64_t bytesOf(clang::QualType Type) const {
    return Context.getTypeSizeInChars(Type).getQuantity();
  }
  /// The type that stands for \p Type in the copy.
  clang::QualType copied(clang::QualType Type) const {
    return isAddress(Type) ? Build.int64Type() : Type.getUnqualifiedType();
  }
  clang::VarDecl *addVariable(llvm::StringRef Name, clang::QualType Type);
  void addCost(int64_t Cost) { Current->Cost += Cost * Weight; }

  clang::ASTContext &Context;
  clang::FunctionDecl &Parent;
  const RegionDirective &Directive;
  const VariantLoads &Variant;
  RegionModel &Model;
  SymbolTable &Symbols;
  AstBuilder Build;
  /// How the enclosing function uses its variables: outside the region, and
  /// anywhere.
  Uses UsedOutside;
  Uses UsedAnywhere;

  isl::set PathCondition;
  Values State;
  Arithmetic Arith;
  Frame Outermost;
  Frame *Active = &Outermost;
  /// The statement that is being copied, if any.
  Code *Current = nullptr;
  /// The innermost of its loops that is being copied, if any.
  std::optional<unsigned> CurrentLoop;
  /// The number of the first base that the current statement has declared.
  size_t FirstOwnBase = 0;
  /// The expression that the current statement consists of, if it is one.
  const clang::Stmt *Performed = nullptr;
  /// The enclosing affine loops.
  std::vector<unsigned> Nest;
  /// The flags of the enclosing if-converted branches, with their wanted
  /// values.
  std::vector<std::pair<Base *, bool>> Predicates;
  /// How often the current code is estimated to run in one statement instance.
  int64_t Weight = 1;
  clang::SourceLocation At;
  unsigned Depth = 0;
  unsigned Steps = 0;
  unsigned NextOrder = 0;

  llvm::DenseMap<const clang::VarDecl *, Base *> Outside;
  Base *Null = nullptr;
  std::map<Symbol, Base *> Pointees;
  std::map<const Base *, std::optional<Value>> FixedValues;
  llvm::DenseMap<Base *, Base *> Privatized;
  /// The lengths of the variable-length arrays that the region declares.
  llvm::DenseMap<const clang::Expr *, Polynomial> Lengths;
  /// What the region's own lambdas have captured; `this` is under null.
  llvm::DenseMap<
      std::pair<const clang::CXXRecordDecl *, const clang::ValueDecl *>, Base *>
      Captures;
  /// The results of calls that have been inlined as statements of their own.
  llvm::DenseMap<const clang::Expr *, Base *> Results;
  /// The counter that stands for each dereference of an iota's iterator.
  llvm::DenseMap<const clang::Stmt *, clang::Expr *> Counters;
  /// The integers that this statement has loaded and not overwritten.
  std::map<std::tuple<unsigned, Polynomial, ScalarType>, Value> Loaded;
  /// The base of each load so far, and of each write.
  std::vector<Base *> LoadedFrom;
  std::vector<Base *> Written;
  /// The no-wrap conditions of a loop's test, held until its domain is known.
  NoWrapConditions Deferred;
  std::vector<ReductionClause> ReductionClauses;
  ActiveUpdate *Updating = nullptr;
};

} // namespace accel::extract

#endif
