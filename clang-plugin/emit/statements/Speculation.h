// Lowers speculation: lets a region's statements abandon a run.
//
// The front end may map a subscript on a guess of its range, and have the
// statement test the guess:
//
//   y[i] += x[col[i]];   =>   if (col[i] outside [0, n)) {
//                               *flag = 1;
//                               return;
//                             }
//                             y[i] += x[col[i]];
//
// The runtime undoes an abandoned run, and runs the original code. Until then
// other instances go on, and may read what this one failed to write. So a
// statement in which such a value could decide an address, a divisor or a
// branch starts by testing the flag. The synchronisation that orders the failed
// write before that read orders the flag's store too.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_STATEMENTS_SPECULATION_H
#define ACCEL_CLANG_PLUGIN_EMIT_STATEMENTS_SPECULATION_H

#include "accel/mapper/Region.h"

#include "llvm/IR/Module.h"

namespace accel {

/// Replaces \p Body, a function of \p Stmt whose helpers have been inlined, by
/// one that takes the flag's address last.
void lowerSpeculation(llvm::Function &Body, const Statement &Stmt,
                      const Region &Input);

/// Makes the accesses to the flag safe for a GPU's threads to race on.
void shareAbandonFlag(llvm::Module &Statements);

} // namespace accel

#endif
