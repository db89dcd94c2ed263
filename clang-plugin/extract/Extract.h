// The entry point of extraction, which turns a region's AST into a polyhedral
// model and a function for each statement.
//
// walk/ finds the loops, statements and byte offsets, with the integer
// arithmetic of symbolic/. arrays/ delinearizes the offsets into subscripts,
// and outline/ makes the Region and the functions. ast/ has the analyses and
// the builder of Clang's nodes that they share.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_EXTRACT_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_EXTRACT_H

#include "Options.h"
#include "directives/Directive.h"

#include "clang/Frontend/CompilerInstance.h"

namespace accel {

/// Models the region, hands its functions to Clang's code generator, and
/// returns the statement that takes its place, as Marker.h describes it. \p
/// Parent, whose body holds the region, is not a template and has not been
/// through code generation.
clang::Stmt *extractRegion(clang::CompilerInstance &Compiler,
                           const Options &Chosen, clang::FunctionDecl &Parent,
                           const RegionDirective &Directive);

} // namespace accel

#endif
