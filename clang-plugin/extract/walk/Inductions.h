// Induction variables: those that a loop changes by the same amount in each
// iteration.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_WALK_INDUCTIONS_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_WALK_INDUCTIONS_H

#include "extract/walk/Walker.h"

namespace accel::extract {

struct Walker::Induction {
  Base *Variable = nullptr;
  Value Start;
  Polynomial Step;
  /// Whether the loop's condition reads it, and whether it also steps it.
  bool IsCounter = false;
  bool StepsInCondition = false;
  /// Whether the condition steps it after reading it, as `n--` does, so that
  /// the last step may wrap.
  bool StepsAfterTest = false;
  /// Whether the loop keeps its storage up to date.
  bool IsStored = false;
  bool MayWrap = false;

  Value after(const Polynomial &Trips) const {
    Value Result = Start;
    Result.Poly = Start.Poly + Step * Trips;
    return Result;
  }
};

/// Whether \p Node names \p Variable anywhere but at \p Except.
bool mentions(clang::Stmt *Node, const clang::VarDecl *Variable,
              const clang::Stmt *Except = nullptr);

/// Whether \p Changes may take an integer past the end of its type.
bool mayWrap(const Arithmetic &Arith, clang::QualType Type,
             llvm::ArrayRef<Change> Changes);

} // namespace accel::extract

#endif
