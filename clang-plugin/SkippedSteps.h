// Finds a time loop whose steps are better left to the host.
//
//   for (t) if (!done) { for (i) ...; done = ...; }

#ifndef ACCEL_CLANG_PLUGIN_SKIPPEDSTEPS_H
#define ACCEL_CLANG_PLUGIN_SKIPPEDSTEPS_H

#include "accel/mapper/Region.h"

#include "llvm/ADT/STLExtras.h"

namespace accel {

/// Whether the deepest statements of \p Model are all under a condition that is
/// computed once in each step of the outermost loop. The model tests it in
/// every instance, so a step that is skipped costs as much as any other.
inline bool maySkipSteps(const Region &Model) {
  auto IsStepFlag = [&](const Reference &Ref) {
    const Array &Of = Model.Arrays[Ref.Array];
    return Of.isLocal() && Of.Type == ScalarType::Bool && Of.FreshDepth == 1 &&
           Of.rank() == 0 && !Ref.Writes;
  };
  size_t Deepest = 0;
  for (const Statement &Stmt : Model.Statements)
    Deepest = std::max(Deepest, Stmt.Loops.size());
  return Deepest > 1 &&
         llvm::all_of(Model.Statements, [&](const Statement &Stmt) {
           return Stmt.Loops.size() < Deepest ||
                  llvm::any_of(Stmt.References, IsStepFlag);
         });
}

} // namespace accel

#endif
