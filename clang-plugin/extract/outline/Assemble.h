// Turns the walk's RegionModel into the mapper's Region.
//
// It drops dead statements, finds the arrays, merges each statement's accesses
// into references with isl access relations, and outlines the statements as
// functions.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_OUTLINE_ASSEMBLE_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_OUTLINE_ASSEMBLE_H

#include "extract/Model.h"
#include "extract/outline/Functions.h"

namespace accel::extract {

/// Adds the region's functions to \p Compiled. May throw a Refusal.
Region assemble(RegionModel &Model, const RegionDirective &Directive,
                clang::FunctionDecl &Parent, const AstBuilder &Build,
                Functions &Compiled);

} // namespace accel::extract

#endif
