// Rewrites memcpy and memset as loops, which the model can describe:
//
//   memcpy(a, b, n * sizeof *a);   =>   for (k < n) a[k] = b[k];
//
// It copies by elements only if that moves exactly the same bits, and otherwise
// by bytes.

#include "extract/walk/Walker.h"

#include "clang/Basic/Builtins.h"

using namespace clang;

namespace accel::extract {

/// Whether assigning a \p Type copies all its bits unchanged, and its zero
/// value has no bit set.
static bool isAssignedBitwise(QualType Type, const ASTContext &Context) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  return !isAddress(Type) && !Context.getTypeSizeInChars(Type).isZero() &&
         !sharesPadding(Type, Context) && !(Class && Class->isEmpty()) &&
         !holdsType(Type,
                    [](QualType Part) { return Part->isMemberPointerType(); });
}

/// If \p Node is a memcpy or a memset, an AST loop that does the same;
/// otherwise null.
Stmt *Walker::asLoop(clang::Expr *Node) {
  auto *Call = dyn_cast<CallExpr>(Node);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  unsigned Kind = Callee ? Callee->getMemoryFunctionKind() : 0;
  if ((Kind != Builtin::BImemset && Kind != Builtin::BImemcpy) ||
      Call->getNumArgs() != 3 ||
      llvm::any_of(Call->arguments(), [&](clang::Expr *Argument) {
        return Argument->HasSideEffects(Context);
      }))
    return nullptr;
  auto Elements = [&](clang::Expr *Argument) {
    clang::Expr *Typed = Build.rvalue(Argument->IgnoreParenImpCasts());
    if (!Typed->getType()->isPointerType())
      Typed = Argument;
    QualType Element = Context.getBaseElementType(pointeeOf(Typed->getType()));
    return Build.convert(Typed, Build.pointerTo(Element->isIncompleteType()
                                                    ? Context.CharTy
                                                    : Element));
  };
  clang::Expr *To = Elements(Call->getArg(0));
  QualType Type = pointeeOf(To->getType());
  Value Bytes;
  Value Filler;
  tryOut([&] {
    Bytes = value(Call->getArg(2)).Known;
    Filler = value(Call->getArg(1)).Known;
  });
  bool IsCopy = Kind == Builtin::BImemcpy;
  // Loading one of these keeps only the bits that make up its value.
  bool HasSpareBits = Type->hasBooleanRepresentation() || Type->isBitIntType();
  if (!isAssignedBitwise(Type, Context) ||
      !Bytes.Poly.exactQuotient(bytesOf(Type)) || (IsCopy && HasSpareBits) ||
      (!IsCopy && Filler.Poly != 0)) {
    Type = Context.UnsignedCharTy;
    To = Build.convert(To, Build.pointerTo(Type));
  }
  // The arguments are evaluated once, before anything is written.
  SmallVector<Stmt *> Parts;
  auto Saved = [&](clang::Expr *Argument) {
    VarDecl *Copy =
        Build.variable(&Parent, "argument",
                       Argument->getType().getUnqualifiedType(), Argument);
    Parts.push_back(Build.declare(Copy));
    return Build.reference(Copy);
  };
  clang::Expr *From = Call->getArg(1);
  if (IsCopy) {
    // A word may be copied out of a buffer of bytes, from any address.
    CharUnits Given =
        Context.getTypeAlignInChars(pointeeOf(Elements(From)->getType()));
    bool IsAligned = Given >= Context.getTypeAlignInChars(Type);
    From = Build.convert(
        From, Build.pointerTo(IsAligned ? Type : Build.alignedTo(Type, Given)));
  }
  From = Saved(From);
  To = Saved(To);
  clang::Expr *Length = Saved(
      Build.binary(BO_Div, Build.convert(Call->getArg(2), Build.int64Type()),
                   Build.sizeOf(Type)));
  Parts.push_back(countTo(Length, 0, [&](clang::Expr *Index) {
    clang::Expr *Element = IsCopy             ? Build.subscript(From, Index)
                           : Filler.Poly == 0 ? new (Context)
                                                    ImplicitValueInitExpr(Type)
                                              : From;
    return Build.assign(Build.subscript(To, Index), Element);
  }));
  return Build.block(Parts);
}

} // namespace accel::extract
