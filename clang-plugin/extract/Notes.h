// Leaves notes in a region's original code for reader/, with what only the AST
// knows; see Marker.h.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_NOTES_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_NOTES_H

#include "directives/Directive.h"
#include "extract/ast/AstBuilder.h"

namespace accel::extract {

/// Starts the body of \p Loop with a note of \p Given, and has each variable of
/// \p Parent that the loop names annotated. \p If may be null.
void noteLoop(clang::Stmt &Loop, const Clauses &Given, clang::VarDecl *If,
              bool IsRefused, const clang::FunctionDecl &Parent,
              const AstBuilder &Build);

} // namespace accel::extract

#endif
