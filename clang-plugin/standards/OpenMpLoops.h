// OpenMP's parallel loops, as regions that OpenMP's own version stands behind.
//
//   {
//     void *State __attribute__((cleanup(accel_region_leave)));
//     int Declined = 1;
//     if (__accel_has_kernels(&State)) {
//       if (accel_openmp_begin(...))
//         <a region, of a serial copy of the loop; it sets Declined>
//       Declined = accel_openmp_end(Declined);
//     }
//     if (Declined)
//       <the directive, as it was>
//   }
//
// So a loop that gets no kernels, or fails a test on entry, costs next to
// nothing. In a team, one thread enters the region and the others work for it.
//
// The serial copy is what OpenMP may do by giving one thread all iterations. A
// loop is taken only if it has no state that belongs to a thread, so that no
// other schedule could have given another result.

#ifndef ACCEL_CLANG_PLUGIN_STANDARDS_OPENMPLOOPS_H
#define ACCEL_CLANG_PLUGIN_STANDARDS_OPENMPLOOPS_H

#include "standards/Adapter.h"
#include "standards/Items.h"

#include "clang/AST/StmtOpenMP.h"

namespace accel::standards {

/// Where a directive stands.
struct OmpContext {
  clang::CompilerInstance &Compiler;
  clang::FunctionDecl &Function;
  Adapted &Result;
  /// The innermost directive of the function that starts a team, or null.
  clang::OMPExecutableDirective *Team = nullptr;
  /// The variables of which the directives around give each thread a copy.
  Variables Private;
};

/// Whether \p Directive, or it and those that are all of its body, share out
/// the iterations of a loop.
bool startsLoop(clang::OMPExecutableDirective &Directive);

/// Returns what takes its place. Throws Untranslatable, with nothing changed.
clang::Stmt *takeLoop(clang::OMPExecutableDirective &Directive,
                      const OmpContext &Around);

} // namespace accel::standards

#endif
