// OpenACC's compute constructs, and the loops and atomics in them.
//
// A construct becomes the serial code that one gang of one worker would run,
// which the standard always allows. Its loops get `independent` where the
// standard's word carries over to that code.

#ifndef ACCEL_CLANG_PLUGIN_STANDARDS_OPENACCCOMPUTE_H
#define ACCEL_CLANG_PLUGIN_STANDARDS_OPENACCCOMPUTE_H

#include "standards/Adapter.h"
#include "standards/Items.h"

#include "clang/AST/StmtOpenACC.h"

namespace accel::standards {

/// Where a construct stands.
struct AccContext {
  clang::CompilerInstance &Compiler;
  clang::FunctionDecl &Function;
  Adapted &Result;
  /// The variables that the data clauses around it name whole, and those whose
  /// sections they name.
  Variables Mapped, Sectioned;
};

/// Each returns what takes the construct's place, or throws Untranslatable.
clang::Stmt *lowerCompute(clang::OpenACCConstructStmt &Construct,
                          const AccContext &Around);
/// For a `loop` or an `atomic` that is in no compute construct.
clang::Stmt *lowerOrphan(clang::OpenACCConstructStmt &Construct,
                         const AccContext &Around);

/// The statement that \p Construct applies to.
clang::Stmt *&statementOf(clang::OpenACCConstructStmt &Construct);

} // namespace accel::standards

#endif
