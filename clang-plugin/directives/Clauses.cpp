// Reads markers back out of the AST, and checks the types of their operands.

#include "directives/Clauses.h"

#include "directives/Diagnose.h"
#include "directives/Pragma.h"
#include "extract/ast/AstBuilder.h"
#include "extract/ast/AstQueries.h"

#include "clang/Basic/Builtins.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <algorithm>
#include <cstdint>

using namespace clang;

namespace accel {

using syntax::ClauseKind;

std::optional<Marker> Marker::from(Stmt *Statement) {
  auto *Holder = dyn_cast_or_null<IfStmt>(Statement);
  clang::Expr *Whole =
      Holder ? Holder->getCond() : dyn_cast_or_null<CStyleCastExpr>(Statement);
  if (auto *Full = dyn_cast_or_null<FullExpr>(Statement))
    Whole = Full;
  auto *Guard =
      Whole ? dyn_cast<BinaryOperator>(Whole->IgnoreParenCasts()) : nullptr;
  auto *Call =
      Guard ? dyn_cast<CallExpr>(Guard->getRHS()->IgnoreImpCasts()) : nullptr;
  if (!Call || Call->getBuiltinCallee() != Builtin::BI__builtin_annotation)
    return std::nullopt;
  auto *Literal = dyn_cast<StringLiteral>(Call->getArg(1)->IgnoreImpCasts());
  if (!Literal || !Literal->getBytes().starts_with(MarkerPrefix))
    return std::nullopt;

  Marker Found = {Call->getBeginLoc(), Holder};
  llvm::append_range(Found.Words, llvm::drop_begin(llvm::split(
                                      Literal->getBytes(), WordSeparator)));
  auto Parsed = syntax::parse(Found.Words);
  if (!std::holds_alternative<syntax::Directive>(Parsed))
    return std::nullopt;
  Found.Syntax = std::get<syntax::Directive>(std::move(Parsed));

  // `((a, b), 0)`: each comma's right operand but the last, then `a`.
  clang::Expr *Rest = Call->getArg(0)->IgnoreParenImpCasts();
  for (; auto *Comma = dyn_cast<BinaryOperator>(Rest); Rest = Comma->getLHS())
    if (auto *Cast = dyn_cast<CStyleCastExpr>(Comma->getRHS()))
      Found.Operands.push_back(Cast->getSubExpr());
  if (auto *Cast = dyn_cast<CStyleCastExpr>(Rest))
    Found.Operands.push_back(Cast->getSubExpr());
  std::ranges::reverse(Found.Operands);
  if (Found.Operands.size() != Found.Syntax.Operands.size())
    return std::nullopt;
  return Found;
}

QualType elementOf(ASTContext &Context, QualType Type) {
  if (const ArrayType *Array = Context.getAsArrayType(Type))
    return Array->getElementType();
  return Type->isPointerType() ? Type->getPointeeType() : QualType();
}

namespace {

/// Each method returns nothing, or false, once it has reported an error.
class Checker {
public:
  Checker(ASTContext &Context, const Marker &Found)
      : Context(Context), Found(Found) {}
  void check(const syntax::Clause &Clause, const syntax::Item &Item,
             CheckedClauses &Into);

private:
  bool reject(SourceLocation Where, const Twine &Message) {
    reportError(Context.getDiagnostics(), Where, Message);
    return false;
  }
  std::string quoted(QualType Type) const {
    return "'" + Type.getAsString(Context.getPrintingPolicy()) + "'";
  }
  clang::Expr *integer(size_t Operand);
  std::optional<int64_t> constant(const clang::Expr *Value) const;
  bool addSize(const syntax::Item &Item, std::vector<int64_t> &Sizes);
  bool checkRange(const Section &Item, Section::Range Range, QualType Indexed);
  bool readSection(const syntax::Item &Item, Section &Into);
  QualType scalarOf(const Section &Item) const;
  bool checkExtent(Section &Item);
  bool checkReduction(const Section &Item, Operator Op, StringRef Name);
  bool checkDevicePointer(const Section &Item);

  ASTContext &Context;
  const Marker &Found;
};

} // namespace

/// The operand of the marker's unary plus, which Clang has converted.
clang::Expr *Checker::integer(size_t Operand) {
  clang::Expr *Given = Found.Operands[Operand]->IgnoreImpCasts();
  auto *Plus = dyn_cast<UnaryOperator>(Given);
  if (Plus && Plus->getType()->isIntegerType())
    return Plus->getSubExpr();
  reject(Given->getBeginLoc(),
         "expected an integer, not " + quoted(Given->getType()));
  return nullptr;
}

/// Saturates at the limits of its type.
std::optional<int64_t> Checker::constant(const clang::Expr *Value) const {
  clang::Expr::EvalResult Result;
  if (!Value->EvaluateAsInt(Result, Context))
    return std::nullopt;
  const llvm::APSInt &Number = Result.Val.getInt();
  return Number.tryExtValue().value_or(Number.isNegative() ? INT64_MIN
                                                           : INT64_MAX);
}

bool Checker::addSize(const syntax::Item &Item, std::vector<int64_t> &Sizes) {
  clang::Expr *Given = integer(Item.FirstOperand);
  if (!Given)
    return false;
  std::optional<int64_t> Size = constant(Given);
  SourceLocation Where = Given->getBeginLoc();
  if (!Size)
    return reject(Where, "a size must be a constant");
  if (*Size <= 0)
    return reject(Where, "a size must be positive, not " + Twine(*Size));
  if (*Size > INT32_MAX)
    return reject(Where, "a size must be at most " + Twine(INT32_MAX));
  Sizes.push_back(*Size);
  return true;
}

bool Checker::checkRange(const Section &Item, Section::Range Range,
                         QualType Indexed) {
  std::optional<int64_t> Start = constant(Range.Start);
  std::optional<int64_t> Length = constant(Range.Length);
  if (Length && *Length < 0)
    return reject(Range.Length->getBeginLoc(),
                  "the length of a section cannot be negative");
  // A struct's last member may be longer than it is declared.
  const ConstantArrayType *Array = Context.getAsConstantArrayType(Indexed);
  if (!Array || isa<MemberExpr>(Item.Base))
    return true;
  int64_t Size = Array->getSExtSize();
  if (Start.value_or(0) < 0 || Length.value_or(0) > Size - Start.value_or(0))
    return reject(Item.Where, "section '" + Item.Spelling +
                                  "' reaches outside its array of type " +
                                  quoted(Indexed));
  return true;
}

bool Checker::readSection(const syntax::Item &Item, Section &Into) {
  Into.Base = Found.Operands[Item.FirstOperand]->IgnoreParenImpCasts();
  Into.Spelling = syntax::spell(Found.Words, Item.Words);
  Into.Where = Into.Base->getBeginLoc();
  QualType Type = Into.Base->getType();
  bool IsObject = Into.Base->isLValue() && !Type->isFunctionType();
  if (!IsObject && !(Item.Rank != 0 && Type->isPointerType()))
    return reject(Into.Where, "expected a variable or an array section");

  for (size_t Dimension = 0; Dimension != Item.Rank; ++Dimension) {
    QualType Element = elementOf(Context, Type);
    if (Element.isNull())
      return reject(Into.Where,
                    "a section needs an array or a pointer, not " +
                        quoted(Type) +
                        (Type->isRecordType() && Context.getLangOpts().CPlusPlus
                             ? "; for a container, write 'v.data()[0:n]'"
                             : ""));
    if (Dimension != 0 && Type->isPointerType())
      return reject(Into.Where, "section '" + Into.Spelling +
                                    "' goes through an array of pointers; "
                                    "name the storage that they point into");
    if (Element->isIncompleteType() || Element->isFunctionType())
      return reject(Into.Where, "a section cannot have elements of type " +
                                    quoted(Element));
    size_t Start = Item.FirstOperand + 1 + 2 * Dimension;
    Section::Range Range = {integer(Start), integer(Start + 1)};
    if (!Range.Start || !Range.Length || !checkRange(Into, Range, Type))
      return false;
    Into.Ranges.push_back(Range);
    Type = Element;
  }
  return true;
}

/// The type of the item's innermost elements.
QualType Checker::scalarOf(const Section &Item) const {
  QualType Type = Item.Base->getType();
  return Context.getBaseElementType(
      Item.Ranges.empty() ? Type : elementOf(Context, Type));
}

/// Checks that the item's bytes are known. A parameter that is declared as an
/// array of constant size is given the range that covers it.
bool Checker::checkExtent(Section &Item) {
  if (!Item.Ranges.empty())
    return true;
  if (Item.Base->getObjectKind() != OK_Ordinary)
    return reject(Item.Where, "'" + Item.Spelling + "' has no address");
  auto *Reference = dyn_cast<DeclRefExpr>(Item.Base);
  if (auto *Parameter = dyn_cast_or_null<ParmVarDecl>(
          Reference ? Reference->getDecl() : nullptr))
    if (const ConstantArrayType *Array =
            Context.getAsConstantArrayType(Parameter->getOriginalType());
        Array && Parameter->getType()->isPointerType()) {
      AstBuilder Build(Context, Item.Where);
      Item.Ranges.push_back(
          {Build.integer(0), Build.integer(Array->getSExtSize())});
      return true;
    }
  QualType Type = Item.Base->getType();
  if (Type->isPointerType() || Type->isIncompleteType())
    return reject(Item.Where, "the size of '" + Item.Spelling +
                                  "' is unknown; write a section, such as '" +
                                  Item.Spelling + "[0:n]'");
  return true;
}

bool Checker::checkReduction(const Section &Item, Operator Op, StringRef Name) {
  QualType Type = scalarOf(Item);
  bool Bitwise = llvm::is_contained(
      {Operator::BitAnd, Operator::BitOr, Operator::BitXor}, Op);
  bool Ordered = Op == Operator::Min || Op == Operator::Max;
  auto Suits = [&](QualType Number) {
    return Bitwise   ? Number->isIntegerType()
           : Ordered ? Number->isRealType()
                     : Number->isArithmeticType();
  };
  // A struct is reduced field by field. A whole one with a pointer is a view.
  if (!extract::holdsType(Type, Suits) ||
      (Item.Ranges.empty() && Item.Base->getType()->isRecordType() &&
       extract::holdsType(Type, extract::isAddress)))
    return reject(Item.Where, "cannot reduce values of type " + quoted(Type) +
                                  " with '" + Name + "'");
  if (Type.isConstQualified())
    return reject(Item.Where,
                  "cannot reduce into '" + Item.Spelling + "', which is const");
  return true;
}

bool Checker::checkDevicePointer(const Section &Item) {
  auto *Reference = dyn_cast<DeclRefExpr>(Item.Base);
  if (Reference && isa<VarDecl>(Reference->getDecl()) && Item.Ranges.empty() &&
      !elementOf(Context, Reference->getType()).isNull() &&
      !Reference->getType()->isFunctionPointerType())
    return true;
  return reject(Item.Where,
                "'use_device_ptr' takes the name of a pointer or an array");
}

static Operator operatorNamed(StringRef Name) {
  return llvm::StringSwitch<Operator>(Name)
      .Case("+", Operator::Add)
      .Case("*", Operator::Multiply)
      .Case("min", Operator::Min)
      .Case("max", Operator::Max)
      .Case("&", Operator::BitAnd)
      .Case("|", Operator::BitOr)
      .Case("^", Operator::BitXor)
      .Case("&&", Operator::LogicalAnd)
      .Case("||", Operator::LogicalOr);
}

static MapKind mapKindOf(const syntax::Clause &Clause) {
  if (Clause.Kind != ClauseKind::Map)
    return Clause.Kind == ClauseKind::To ? MapKind::To : MapKind::From;
  return llvm::StringSwitch<MapKind>(Clause.Modifier)
      .Case("to", MapKind::To)
      .Case("from", MapKind::From)
      .Case("tofrom", MapKind::ToFrom)
      .Case("alloc", MapKind::Alloc)
      .Case("release", MapKind::Release);
}

static Memory memoryNamed(StringRef Name) {
  return llvm::StringSwitch<Memory>(Name)
      .Case("global", Memory::Global)
      .Case("shared", Memory::Shared)
      .Case("private", Memory::Private)
      .Case("constant", Memory::Constant);
}

void Checker::check(const syntax::Clause &Clause, const syntax::Item &Item,
                    CheckedClauses &Into) {
  Section Named;
  switch (Clause.Kind) {
  case ClauseKind::Independent:
    break;
  case ClauseKind::If:
    Into.If = Found.Operands[Item.FirstOperand];
    break;
  case ClauseKind::Tile:
    addSize(Item, Into.TileSizes);
    break;
  case ClauseKind::Threads:
    addSize(Item, Into.ThreadCounts);
    break;
  case ClauseKind::Reduction:
    if (Operator Op = operatorNamed(Clause.Modifier);
        readSection(Item, Named) &&
        (Named.Base->refersToBitField() || checkExtent(Named)) &&
        checkReduction(Named, Op, Clause.Modifier))
      Into.Reductions.push_back({Op, Named});
    break;
  case ClauseKind::Private:
    if (readSection(Item, Named))
      Into.Privates.push_back(Named);
    break;
  case ClauseKind::Map:
  case ClauseKind::To:
  case ClauseKind::From:
    if (readSection(Item, Named) && checkExtent(Named))
      Into.Maps.push_back({mapKindOf(Clause), Named});
    break;
  case ClauseKind::Place:
    if (readSection(Item, Named))
      Into.Places.push_back({memoryNamed(Clause.Modifier), Named});
    break;
  case ClauseKind::UseDevicePointer:
    if (readSection(Item, Named) && checkDevicePointer(Named))
      Into.DevicePointers.push_back(Named);
    break;
  }
}

CheckedClauses checkClauses(ASTContext &Context, const Marker &Found) {
  CheckedClauses Checked;
  for (const syntax::Clause &Clause : Found.Syntax.Clauses) {
    Checked.Independent |= Clause.Kind == ClauseKind::Independent;
    for (const syntax::Item &Item : Clause.Items)
      Checker(Context, Found).check(Clause, Item, Checked);
  }
  return Checked;
}

} // namespace accel
