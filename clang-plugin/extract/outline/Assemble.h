// Turns what the walk has found into a Region.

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
