// The loop nests of the main file that could be given a pragma.

#ifndef ACCEL_CLANG_PLUGIN_SUGGEST_NESTS_H
#define ACCEL_CLANG_PLUGIN_SUGGEST_NESTS_H

#include "Options.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Stmt.h"

#include <string>
#include <vector>

namespace accel::suggest {

struct Nest {
  clang::Stmt *Loop;
  /// Why no pragma can stand before it, or empty.
  std::string Obstacle;
};

/// In the order of the source. A template's count once. Functions that have
/// directives are left out, and so are loops under OpenMP's.
std::vector<Nest> findNests(clang::ASTContext &Context, const Options &Chosen);

/// Where the text of a pragma for \p Loop goes: before any other pragmas that
/// it has. Invalid if that is not in the main file's own text.
clang::SourceLocation placeBefore(const clang::Stmt &Loop,
                                  const clang::ASTContext &Context);

/// Whether \p Loop uses a variable or a member called \p Name that a clause
/// before it can name.
bool canName(llvm::StringRef Name, clang::Stmt *Loop);

} // namespace accel::suggest

#endif
