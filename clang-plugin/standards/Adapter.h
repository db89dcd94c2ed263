// OpenACC and OpenMP, as adapters onto accel's own directives.
//
// Clang parses and checks both standards. An adapter replaces their nodes with
// plain code: data directives become calls of the runtime, and data-sharing
// clauses become local variables. What is to be a region is left in a block of
// its own, which Lower.cpp then treats like one under `#pragma accel`.

#ifndef ACCEL_CLANG_PLUGIN_STANDARDS_ADAPTER_H
#define ACCEL_CLANG_PLUGIN_STANDARDS_ADAPTER_H

#include "directives/Directive.h"

#include "clang/Frontend/CompilerInstance.h"
#include "llvm/ADT/DenseSet.h"

#include <string>
#include <utility>
#include <vector>

namespace accel::standards {

/// Thrown for what an adapter cannot translate. That is an error in OpenACC,
/// and in OpenMP leaves the construct to Clang.
struct Untranslatable {
  clang::SourceLocation Where;
  std::string Reason;
};

/// What the adapters leave of a file for Lower.cpp to finish.
struct Adapted {
  /// By the block whose only statement is the region's body.
  llvm::DenseMap<const clang::Stmt *, RegionDirective> Regions{0};
  /// The clauses of the loops in OpenACC's routines, which a region may inline.
  llvm::DenseMap<const clang::Stmt *, Clauses> RoutineLoops{0};
  /// OpenMP's own versions of its loops, each with its place. They are put
  /// there last, so that extraction does not take them for other code.
  std::vector<std::pair<clang::Stmt **, clang::Stmt *>> Fallbacks;
  /// The variables of `declare` directives outside functions.
  llvm::DenseSet<const clang::VarDecl *> Declared;
  bool MapsData = false;

  /// Returns the block that stands for \p Region.
  clang::Stmt *addRegion(clang::ASTContext &Context, RegionDirective Region);
};

/// Whether \p Node is a directive that one of the functions below replaces.
bool isOpenAcc(const clang::Stmt *Node);
bool isOpenMp(const clang::Stmt *Node);

void adaptOpenAcc(clang::CompilerInstance &Compiler,
                  clang::FunctionDecl &Function, Adapted &Result);
void adaptOpenMp(clang::CompilerInstance &Compiler,
                 clang::FunctionDecl &Function, Adapted &Result);

/// Maps the variables of a `declare` outside functions when the program starts.
void adaptGlobalDeclare(clang::CompilerInstance &Compiler,
                        const clang::OpenACCDeclareDecl &Declare,
                        Adapted &Result);

/// Makes a routine of what `acc routine` or `omp declare target` applies to, if
/// \p Declared is either. This must precede the function's code generation.
void markRoutine(clang::Decl &Declared, bool TakesOpenMp);

} // namespace accel::standards

#endif
