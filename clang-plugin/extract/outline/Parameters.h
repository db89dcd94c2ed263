// Lists the parameters that a region uses, and says when each may be loaded.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_OUTLINE_PARAMETERS_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_OUTLINE_PARAMETERS_H

#include "extract/outline/Functions.h"

namespace accel::extract {

/// \p Result must be complete but for its parameters.
void addParameters(Region &Result, SymbolTable &Symbols,
                   const clang::ASTContext &Context, Functions &Compiled);

} // namespace accel::extract

#endif
