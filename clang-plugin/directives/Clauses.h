// Finds markers in the AST, and checks their clauses.

#ifndef ACCEL_CLANG_PLUGIN_DIRECTIVES_CLAUSES_H
#define ACCEL_CLANG_PLUGIN_DIRECTIVES_CLAUSES_H

#include "directives/Directive.h"
#include "directives/Grammar.h"

#include "clang/AST/ASTContext.h"

#include <optional>
#include <vector>

namespace accel {

/// A directive in the AST, in either of the forms that Pragma.h describes.
struct Marker {
  clang::SourceLocation Where;
  /// The `if` whose `else` it applies to, or null if it stands alone.
  clang::IfStmt *Holder = nullptr;
  std::vector<llvm::StringRef> Words;
  syntax::Directive Syntax;
  std::vector<clang::Expr *> Operands;

  /// Nothing unless \p Statement itself is one.
  static std::optional<Marker> from(clang::Stmt *Statement);
};

/// The `to` and `from` of an `update` are among the Maps.
struct CheckedClauses : Clauses {
  std::vector<Section> DevicePointers;
};

/// Reports each item that its clause cannot take, and leaves it out.
CheckedClauses checkClauses(clang::ASTContext &Context, const Marker &Found);

/// What one step along the outermost dimension of an array or a pointer
/// reaches; null for any other type.
clang::QualType elementOf(clang::ASTContext &Context, clang::QualType Type);

} // namespace accel

#endif
