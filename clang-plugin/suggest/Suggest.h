// --accel-suggest: says of each outermost loop nest whether it would map, and
// offers its pragma as a fix-it.
//
// There is no second analysis that could disagree with the first. A copy of the
// file gets the fix-its and is compiled, and its report is the answer:
//
//   Nests    finds the loops, and where a pragma can go
//   Trial    compiles the copy, and reads the report
//   Suggest  tries each nest bare, then with the clauses that were advised
//
// The file's own compile is not touched.

#ifndef ACCEL_CLANG_PLUGIN_SUGGEST_SUGGEST_H
#define ACCEL_CLANG_PLUGIN_SUGGEST_SUGGEST_H

#include "Options.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/CompilerInstance.h"

#include <memory>

namespace accel {

/// It must see the file before the directives are lowered.
std::unique_ptr<clang::ASTConsumer>
makeSuggestingConsumer(clang::CompilerInstance &Compiler, Options Chosen);

} // namespace accel

#endif
