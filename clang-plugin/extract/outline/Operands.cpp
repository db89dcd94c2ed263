// Code for the values of symbols, and parameters for the addresses of bases.

#include "extract/outline/Operands.h"

#include "clang/AST/Attr.h"

using namespace clang;

namespace accel::extract {

clang::Expr *polynomialCode(const AstBuilder &Build, DeclContext *Owner,
                            Code &Into, const Polynomial &Poly) {
  QualType Word = Build.context().UnsignedLongLongTy;
  clang::Expr *Sum = nullptr;
  for (const auto &[Product, Coefficient] : Poly.terms()) {
    clang::Expr *Term = Coefficient == 1 && !Product.empty()
                            ? nullptr
                            : Build.integer(Coefficient, Word);
    for (Symbol Factor : Product) {
      VarDecl *&Operand = Into.Operands[Factor];
      if (!Operand)
        Operand = Build.variable(Owner, "operand", Build.int64Type());
      clang::Expr *Name = Build.convert(Build.reference(Operand), Word);
      Term = Term ? Build.binary(BO_Mul, Term, Name) : Name;
    }
    Sum = Sum ? Build.binary(BO_Add, Sum, Term) : Term;
  }
  return Build.convert(Sum ? Sum : Build.integer(0), Build.int64Type());
}

/// Whether \p Object is a struct or an array that the optimiser could keep in
/// registers, and that no constructor has seen the address of.
static bool isSmallAggregate(const Base &Object, const ASTContext &Context) {
  constexpr int64_t MostBytes = 256;
  const QualType Type = Object.Type;
  auto IsSpecial = [](QualType Part) {
    const CXXRecordDecl *Class = Part->getAsCXXRecordDecl();
    return Part.isVolatileQualified() || (Class && !Class->isAggregate());
  };
  return Object.Is == Base::Kind::Host && Object.Declaration &&
         !Object.Declaration->hasAttr<AlignedAttr>() &&
         !Type->isVariablyModifiedType() && Type.isTrivialType(Context) &&
         !holdsType(Type, IsSpecial) &&
         Context.getTypeSizeInChars(Type).getQuantity() <= MostBytes;
}

Symbol addressOf(Base &Object, SymbolTable &Symbols, const AstBuilder &Build,
                 DeclContext *Owner) {
  if (Object.Address)
    return *Object.Address;
  clang::Expr *Name = Object.Name;
  // Taking a variable's own address would keep it in memory in the original
  // code.
  if (!Object.Escapes && Object.Type->isScalarType()) {
    bool IsOffset = Object.holdsOffset();
    Object.Copy = Build.variable(Owner, "__accel_copy",
                                 IsOffset ? Build.int64Type()
                                          : Object.Type.getUnqualifiedType(),
                                 IsOffset ? Build.integer(0) : Name);
  } else if (!Object.Escapes && isSmallAggregate(Object, Build.context())) {
    Qualifiers Dropped;
    Object.Copy = Build.variable(
        Owner, "__accel_copy",
        Build.context().getUnqualifiedArrayType(Object.Type, Dropped));
  }
  if (Object.Copy)
    Name = Build.reference(Object.Copy);
  Object.Address = Symbols.parameter("&" + std::to_string(Object.Number),
                                     {.From = HostValue::Source::Frame,
                                      .Spelling = "&" + Object.Spelling,
                                      .Code = Build.addressOf(Name)});
  return *Object.Address;
}

} // namespace accel::extract
