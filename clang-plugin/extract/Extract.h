// The entry point of extraction.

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
