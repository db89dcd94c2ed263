// Finds which variables some code declares, changes and takes the address of.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_AST_USES_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_AST_USES_H

#include "clang/AST/Expr.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"

#include <optional>

namespace accel::extract {

/// `x++`, `x -= e` or `x = x + e`.
struct Step {
  /// Null for 1.
  clang::Expr *Amount = nullptr;
  bool Subtracts = false;
  /// Whether it is computed in another type, so that the result may wrap.
  bool IsConverted = false;
};

/// An assignment to a variable, or to a part of it.
struct Change {
  clang::Expr *Whole = nullptr;
  clang::DeclRefExpr *Name = nullptr;
  std::optional<Step> By;
  /// Whether it is not made exactly once each time that the code runs.
  bool IsConditional = false;
  bool InHelper = false;
};

/// How some code, with the functions that it calls, uses variables.
struct Uses {
  llvm::MapVector<const clang::VarDecl *, llvm::SmallVector<Change, 1>> Changed;
  llvm::DenseSet<const clang::VarDecl *> Declared;
  /// Addressed: its address is taken. Exposed: it may be written through that
  /// address.
  llvm::DenseSet<const clang::VarDecl *> Addressed;
  llvm::DenseSet<const clang::VarDecl *> Exposed;
  /// Whether a part of the code is compiled as a function of its own.
  bool HasCaptures = false;

  static Uses in(llvm::ArrayRef<clang::Stmt *> Code,
                 const clang::Stmt *Skipped = nullptr);
  bool mayChange(const clang::VarDecl *Variable) const {
    return Changed.contains(Variable) || Exposed.contains(Variable);
  }
};

} // namespace accel::extract

#endif
