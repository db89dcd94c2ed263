// Synthesis of small pieces of well-typed AST, for C and C++ alike.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_AST_ASTBUILDER_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_AST_ASTBUILDER_H

#include "clang/AST/ASTContext.h"
#include "clang/AST/Decl.h"
#include "clang/AST/Expr.h"
#include "clang/AST/Stmt.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <cstdint>

namespace accel {

/// Creates nodes directly, without Sema, so nothing that it builds is ever
/// diagnosed. Operands may be lvalues or of another scalar type: they are
/// converted as in C.
class AstBuilder {
public:
  /// Every node is located at \p Where.
  AstBuilder(clang::ASTContext &Context, clang::SourceLocation Where)
      : Context(Context), Where(Where) {}

  clang::ASTContext &context() const { return Context; }
  clang::QualType int64Type() const;
  clang::QualType pointerTo(clang::QualType Pointee) const;
  clang::QualType arrayOf(clang::QualType Element, uint64_t Length) const;
  /// \p Type, for objects that have only this alignment.
  clang::QualType alignedTo(clang::QualType Type,
                            clang::CharUnits Alignment) const;

  /// A reserved name with \p Stem in it that nothing else in the file has.
  llvm::StringRef freshName(llvm::StringRef Stem) const;
  /// Declares a function with C linkage that does not throw. No lookup finds
  /// it, and declaring one name twice is harmless.
  clang::FunctionDecl *
  externalFunction(llvm::StringRef Name, clang::QualType Result,
                   llvm::ArrayRef<clang::QualType> Parameters,
                   bool Variadic = false) const;
  /// A static function, which the caller gives a body.
  clang::FunctionDecl *
  internalFunction(llvm::StringRef Name, clang::QualType Result,
                   llvm::ArrayRef<clang::QualType> Parameters) const;
  /// A local variable. \p Initial is an InitListExpr, a scalar or null.
  clang::VarDecl *variable(clang::DeclContext *Owner, llvm::StringRef Name,
                           clang::QualType Type,
                           clang::Expr *Initial = nullptr) const;
  /// Has \p Cleanup called with the variable's address when its scope is left.
  void setCleanup(clang::VarDecl *Variable, clang::FunctionDecl *Cleanup) const;

  /// A literal, by default an int64_t.
  clang::Expr *integer(int64_t Value, clang::QualType Type = {}) const;
  /// A string literal, as a `const char *`.
  clang::Expr *string(llvm::StringRef Text) const;
  clang::Expr *null(clang::QualType Pointer) const;
  /// Initialises the array type \p Type.
  clang::Expr *list(clang::QualType Type,
                    llvm::ArrayRef<clang::Expr *> Elements) const;
  clang::Expr *reference(clang::ValueDecl *Named) const;
  /// Loads an lvalue, or lets an array or a function decay.
  clang::Expr *rvalue(clang::Expr *Operand) const;
  /// Converts among integers, floats and pointers, any scalar to bool, or to
  /// void.
  clang::Expr *convert(clang::Expr *Operand, clang::QualType To) const;
  clang::Expr *addressOf(clang::Expr *Lvalue) const;
  clang::Expr *dereference(clang::Expr *Pointer) const;
  clang::Expr *subscript(clang::Expr *Base, clang::Expr *Index) const;
  /// Arithmetic in the type of \p Left, or an integer added to that pointer.
  clang::Expr *binary(clang::BinaryOperatorKind Operation, clang::Expr *Left,
                      clang::Expr *Right) const;
  clang::Expr *assign(clang::Expr *Lvalue, clang::Expr *Value) const;
  /// `First, Second`, `Condition ? Then : Else` and `({ First; Second; })`.
  clang::Expr *sequence(clang::Expr *First, clang::Expr *Second) const;
  clang::Expr *choice(clang::Expr *Condition, clang::Expr *Then,
                      clang::Expr *Else) const;
  clang::Expr *after(clang::Stmt *First, clang::Expr *Second) const;
  /// `(void)0`
  clang::Expr *nothing() const;
  /// `sizeof`, as an int64_t. \p Type may be variably modified.
  clang::Expr *sizeOf(clang::QualType Type) const;
  clang::Expr *call(clang::FunctionDecl *Callee,
                    llvm::ArrayRef<clang::Expr *> Arguments) const;
  /// Calls an externalFunction whose parameters have the arguments' types.
  clang::Expr *callExternal(llvm::StringRef Name, clang::QualType Result,
                            llvm::ArrayRef<clang::Expr *> Arguments) const;
  /// A scalar of at most 64 bits as an int64_t, which differs if the scalar
  /// does.
  clang::Expr *bitsOf(clang::Expr *Scalar) const;

  clang::Stmt *declare(clang::VarDecl *Variable) const;
  /// Null statements are left out.
  clang::CompoundStmt *block(llvm::ArrayRef<clang::Stmt *> Statements) const;
  clang::Stmt *ifElse(clang::Expr *Condition, clang::Stmt *Then,
                      clang::Stmt *Else = nullptr) const;
  clang::Stmt *returnValue(clang::Expr *Value) const;

private:
  clang::Expr *cast(clang::Expr *Operand, clang::QualType To,
                    clang::CastKind Kind) const;
  clang::FunctionDecl *function(clang::DeclContext *Owner, llvm::StringRef Name,
                                clang::QualType Result,
                                llvm::ArrayRef<clang::QualType> Parameters,
                                bool Variadic,
                                clang::StorageClass Storage) const;

  clang::ASTContext &Context;
  clang::SourceLocation Where;
};

} // namespace accel

#endif
