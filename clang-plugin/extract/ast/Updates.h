// Recognises reduction updates: `x += e`, `x = max(x, e)`, `if (e > x) x = e`.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_AST_UPDATES_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_AST_UPDATES_H

#include "accel/mapper/Region.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"

#include <optional>

namespace accel::extract {

struct UpdateForm {
  Operator Op = Operator::Add;
  /// Each occurrence of the accumulator; the first is the one assigned.
  llvm::SmallVector<clang::Expr *, 3> Targets;
  /// Whether the compiler's options allow its operations to be reordered.
  bool Reassociates = false;
  /// Whether it is a floating-point extremum that no order can change.
  bool IsExact = false;
  /// The lvalue that records where a minimum or a maximum was found.
  clang::Expr *Position = nullptr;
  /// The lvalues whose product it adds, if it does no more than that.
  clang::Expr *Left = nullptr;
  clang::Expr *Right = nullptr;
};

/// Matches \p Node, which is an `if` or an expression whose value is not used.
/// The caller must check that the other operands do not read the accumulator.
std::optional<UpdateForm> matchUpdate(clang::Stmt *Node,
                                      const clang::ASTContext &Context);

} // namespace accel::extract

#endif
