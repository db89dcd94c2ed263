// Lists the parameters that a region uses, and guards the hoisted loads.
//
//   if (n > 0) for (i < g->m) ...   =>   m = n > 0 ? g->m : 0;
//
// A load is made on entry only for parameters with which the region would reach
// it. If that also depends on data, the load is speculative: the runtime first
// tests that its address is readable.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_OUTLINE_PARAMETERS_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_OUTLINE_PARAMETERS_H

#include "extract/outline/Functions.h"

namespace accel::extract {

/// \p Result must be complete but for its parameters.
void addParameters(Region &Result, SymbolTable &Symbols,
                   const clang::ASTContext &Context, Functions &Compiled);

} // namespace accel::extract

#endif
