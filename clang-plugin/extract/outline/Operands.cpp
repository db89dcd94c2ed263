// What statements are given: the values of symbols, and the addresses of bases.

#include "extract/outline/Operands.h"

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

Symbol addressOf(Base &Object, Symbols &Names, const AstBuilder &Build,
                 DeclContext *Owner) {
  if (Object.Address)
    return *Object.Address;
  clang::Expr *Name = Object.Name;
  // Taking a scalar's own address would keep it in memory in the original code.
  if (!Object.Escapes && Object.Type->isScalarType()) {
    bool IsOffset = Object.holdsOffset();
    Object.Copy = Build.variable(Owner, "__accel_copy",
                                 IsOffset ? Build.int64Type()
                                          : Object.Type.getUnqualifiedType(),
                                 IsOffset ? Build.integer(0) : Name);
    Name = Build.reference(Object.Copy);
  }
  Object.Address = Names.parameter("&" + std::to_string(Object.Number),
                                   {.From = HostValue::Source::Frame,
                                    .Spelling = "&" + Object.Spelling,
                                    .Code = Build.addressOf(Name)});
  return *Object.Address;
}

} // namespace accel::extract
