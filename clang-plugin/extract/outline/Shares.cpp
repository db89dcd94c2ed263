// Lets threads share a loop whose bounds are data, and which the mapper thus
// sees only as a part of one statement.
//
//   for (e = begin[r]; e < begin[r + 1]; e++) y[e] *= s;
//     =>  for (e = begin[r] + first; e < begin[r + 1]; e += step) y[e] *= s;
//
// Each share repeats all code around the loop, so the loop must hold every
// access to what the statement writes. Its iterations may run in any order if
// they write distinct elements, or only make updates that may be reordered. A
// scalar that each iteration sets before it reads it becomes a variable of the
// statement, so that each share has its own.

#include "extract/outline/Shares.h"

#include "extract/outline/Prune.h"

#include "llvm/ADT/MapVector.h"

using namespace clang;

namespace accel::extract {

using AccessList = SmallVector<const Access *, 4>;

namespace {
class LoopSharer {
public:
  LoopSharer(SymbolTable &Symbols, const AstBuilder &Build, DeclContext *Owner,
             Code &Contents, const llvm::DenseSet<const Base *> &Read);

  void run();

private:
  bool isInside(const Access &Made, unsigned Loop) const;
  bool isInvariant(const Polynomial &Poly, Symbol FirstVarying) const;
  int64_t stepOf(const Polynomial &Poly, Symbol Iteration,
                 Symbol FirstVarying) const;
  bool staysInRow(const Access &Made, size_t Level) const;
  bool areDistinct(const AccessList &All, Symbol Iteration,
                   Symbol FirstVarying) const;
  bool canShare(unsigned Loop, Symbol FirstVarying) const;

  clang::Expr *addVariable(StringRef Name, QualType Type) {
    return Build.reference(
        Contents.Variables.emplace_back(Build.variable(Owner, Name, Type)));
  }
  void share(const CopiedLoop &Loop, clang::Expr *Counter);

  SymbolTable &Symbols;
  const AstBuilder &Build;
  DeclContext *Owner;
  Code &Contents;
  /// The accesses to each base that is written: to the scalars whose values do
  /// not leave the statement, and to the others.
  llvm::MapVector<const Base *, AccessList> Scratch, Results;
};
} // namespace

LoopSharer::LoopSharer(SymbolTable &Symbols, const AstBuilder &Build,
                       DeclContext *Owner, Code &Contents,
                       const llvm::DenseSet<const Base *> &Read)
    : Symbols(Symbols), Build(Build), Owner(Owner), Contents(Contents) {
  for (const Access &Made : Contents.Accesses)
    Results[&Made.object()].push_back(&Made);
  Results.remove_if([&](const auto &Entry) {
    const auto &[Object, All] = Entry;
    if (llvm::none_of(All, std::mem_fn(&Access::Writes)))
      return true;
    const bool IsScratch =
        !Object->LiveOut && !Object->Escapes && !Read.contains(Object) &&
        llvm::all_of(All, [&](const Access *Made) {
          return Made->Address.Poly == 0 && Made->Type->isScalarType() &&
                 Made->Type == All.front()->Type;
        });
    if (IsScratch)
      Scratch.insert(Entry);
    return IsScratch;
  });
}

bool LoopSharer::isInside(const Access &Made, unsigned Loop) const {
  std::optional<unsigned> Around = Made.Loop;
  while (Around && Around != Loop)
    Around = Contents.Loops[*Around].Parent;
  return Around.has_value();
}

bool LoopSharer::isInvariant(const Polynomial &Poly,
                             Symbol FirstVarying) const {
  return llvm::none_of(Symbols.variables(Poly), [&](Symbol Which) {
    return Symbols[Which].IsData && Which >= FirstVarying;
  });
}

/// By how much each \p Iteration changes \p Poly, or 0 unless that is a
/// constant.
int64_t LoopSharer::stepOf(const Polynomial &Poly, Symbol Iteration,
                           Symbol FirstVarying) const {
  const int64_t Step = Poly.coefficientOf(Iteration).constant().value_or(0);
  return isInvariant(Poly - Polynomial({Iteration}, Step), FirstVarying) ? Step
                                                                         : 0;
}

static int64_t memberOffset(const Access &Made) {
  return Made.Address.Within ? Made.Address.Within->Offset : 0;
}

/// Whether the types of its arrays keep \p Made inside its \p Level-th Row.
bool LoopSharer::staysInRow(const Access &Made, size_t Level) const {
  const Value &Address = Made.Address;
  const isl::set Where =
      Made.Where.intersect(Address.InBounds.value_or(Symbols.all()));
  auto IsBelow = [&](const Polynomial &Index, const Polynomial &End) {
    return Symbols.isAffine(Index) &&
           Symbols.never(Where.intersect(
               Symbols.below(Index, 0).unite(Symbols.atLeast(Index, End))));
  };
  Polynomial InLastRow = Address.Poly - memberOffset(Made);
  for (auto [Depth, Own] : llvm::enumerate(Address.Rows)) {
    InLastRow = InLastRow - Own.Stride * Own.Index;
    if (Depth <= Level)
      continue;
    const std::optional<Polynomial> Length =
        Own.Stride == 0
            ? std::nullopt
            : Address.Rows[Depth - 1].Stride.exactQuotient(Own.Stride);
    if (!Length || !IsBelow(Own.Index, *Length))
      return false;
  }
  return IsBelow(InLastRow, Address.Rows.back().Stride - Made.Bytes + 1);
}

/// Whether \p All, to one base, reach no byte in two iterations.
bool LoopSharer::areDistinct(const AccessList &All, Symbol Iteration,
                             Symbol FirstVarying) const {
  const Value &First = All.front()->Address;
  // Either each iteration has a run of bytes of its own...
  int64_t Begin = 0, End = 0;
  if (llvm::all_of(All,
                   [&](const Access *Made) {
                     const auto Gap =
                         (Made->Address.Poly - First.Poly).constant();
                     Begin = std::min(Begin, Gap.value_or(0));
                     End = std::max(End, Gap.value_or(0) + Made->Bytes);
                     return Gap.has_value();
                   }) &&
      std::abs(stepOf(First.Poly, Iteration, FirstVarying)) >= End - Begin)
    return true;

  // ...or a row.
  const Row *Moving = llvm::find_if(ArrayRef(First.Rows), [&](const Row &Own) {
    return !isInvariant(Own.Index, FirstVarying);
  });
  const size_t Level = Moving - First.Rows.data();
  return Level < First.Rows.size() &&
         stepOf(Moving->Index, Iteration, FirstVarying) != 0 &&
         llvm::all_of(
             All,
             [&](const Access *Made) {
               const std::vector<Row> &Rows = Made->Address.Rows;
               return Level < Rows.size() &&
                      std::equal(
                          First.Rows.data(), Moving + 1, Rows.begin(),
                          [](const Row &A, const Row &B) {
                            return A.Stride == B.Stride && A.Index == B.Index;
                          }) &&
                      memberOffset(*Made) == memberOffset(*All.front()) &&
                      staysInRow(*Made, Level);
             });
}

/// Whether threads can share the \p Index-th loop. Data symbols before
/// \p FirstVarying have one value in all iterations that could then meet.
bool LoopSharer::canShare(unsigned Index, Symbol FirstVarying) const {
  const CopiedLoop &Loop = Contents.Loops[Index];
  auto IsInside = [&](const Access *Made) { return isInside(*Made, Index); };
  if (!Loop.Copy || (Loop.Counter->Is != Base::Kind::Inner &&
                     !Scratch.contains(Loop.Counter)))
    return false;
  for (const auto &[Object, All] : Scratch)
    if (llvm::any_of(All,
                     [&](const Access *Made) {
                       return Made->Writes && IsInside(Made);
                     }) &&
        !(IsInside(All.back()) &&
          (Object == Loop.Counter || IsInside(All.front()))))
      return false;

  auto IsUpdate = [](const Access *Made) {
    return Made->Reduction && Made->Reduction->Reorderable;
  };
  return llvm::all_of(llvm::make_second_range(Results), [&](const auto &All) {
    if (!llvm::all_of(All, IsInside))
      return false;
    if (llvm::none_of(All, std::mem_fn(&Access::ComputesOffset)))
      return llvm::all_of(All, [&](const Access *Made) {
        return IsUpdate(Made) && !Made->Position;
      });
    return (Loop.Independent && FirstVarying == Loop.FirstVarying &&
            All.front()->object().Is == Base::Kind::Host &&
            llvm::all_of(All, std::mem_fn(&Access::ComputesOffset)) &&
            llvm::none_of(All, IsUpdate)) ||
           (Loop.Iteration && areDistinct(All, *Loop.Iteration, FirstVarying));
  });
}

/// With the flag set, the loop's test sees the counter of the iteration before,
/// and advances it only if the end is far enough. So it cannot overflow.
void LoopSharer::share(const CopiedLoop &Loop, clang::Expr *Counter) {
  const ASTContext &Context = Build.context();
  const QualType Word = Context.UnsignedLongLongTy;
  auto AddOperand = [&] {
    clang::Expr *Operand = addVariable("share", Word);
    Contents.Shares.Operands.push_back(Contents.Variables.back());
    return Operand;
  };
  clang::Expr *First = AddOperand(), *Step = AddOperand();
  clang::Expr *Skip = addVariable("skip", Word);
  clang::Expr *Flag = Build.reference(Contents.Shares.Flag);

  auto *Test = cast<BinaryOperator>(Loop.Copy->getCond());
  clang::Expr *From = addVariable("from", Test->getLHS()->getType());
  clang::Expr *To = addVariable("to", Test->getRHS()->getType());
  Test->setLHS(Build.rvalue(Build.assign(From, Test->getLHS())));
  Test->setRHS(Build.rvalue(Build.assign(To, Test->getRHS())));
  clang::Expr *Yes = Build.integer(1), *No = Build.integer(0);
  clang::Expr *Advance = Build.choice(
      Build.binary(Test->getOpcode(), Skip,
                   Build.binary(BO_Sub, Build.convert(To, Word), From)),
      Build.sequence(Build.assign(Counter, Build.binary(BO_Add, Skip, Counter)),
                     Yes),
      No);
  Loop.Copy->setInit(Build.assign(Skip, First));
  Loop.Copy->setCond(Build.choice(Test, Build.choice(Flag, Advance, Yes), No));
  Loop.Copy->setInc(Build.choice(
      Flag, Build.convert(Build.assign(Skip, Step), Context.VoidTy),
      Build.convert(Loop.Copy->getInc(), Context.VoidTy)));
}

void LoopSharer::run() {
  if (Results.empty())
    return;
  // Iterations of an inner loop also meet those in other iterations of each
  // outer one that is not shared.
  SmallVector<const CopiedLoop *> Shared;
  std::optional<Symbol> FirstOfSerial;
  for (auto [Index, Loop] : llvm::enumerate(Contents.Loops)) {
    if (!isInside(*Results.front().second.front(), Index))
      continue;
    const Symbol FirstVarying = FirstOfSerial.value_or(Loop.FirstVarying);
    if (canShare(Index, FirstVarying))
      Shared.push_back(&Loop);
    else
      FirstOfSerial = FirstVarying;
  }
  if (Shared.empty())
    return;

  llvm::DenseMap<const Base *, clang::Expr *> Variables;
  SmallVector<Stmt *> Body;
  for (const auto &[Object, All] : Scratch) {
    clang::Expr *Own = Variables[Object] =
        addVariable("inner", All.front()->Type);
    for (const Access *Made : All) {
      Contents.Variables.push_back(Made->Pointer);
      Body.push_back(
          Build.assign(Build.reference(Made->Pointer), Build.addressOf(Own)));
    }
  }
  Body.push_back(Contents.Body);
  Contents.Body = Build.block(Body);
  std::erase_if(Contents.Accesses, [&](const Access &Made) {
    return Variables.contains(&Made.object());
  });

  addVariable("shared", Build.context().BoolTy);
  Contents.Shares.Flag = Contents.Variables.back();
  for (const CopiedLoop *Loop : Shared)
    share(*Loop, Variables.lookup_or(Loop->Counter, Loop->Counter->Name));
}

void findShares(RegionModel &Model, const AstBuilder &Build,
                DeclContext *Owner) {
  const llvm::DenseSet<const Base *> Read = basesRead(Model);
  for (ModelStatement &Stmt : Model.Statements)
    if (!Stmt.Contents.Loops.empty())
      LoopSharer(Model.Symbols, Build, Owner, Stmt.Contents, Read).run();
}

} // namespace accel::extract
