// Collects a region's statements, and all that they use, in a module of their
// own. Every back end starts from it.
//
// The statements are cloned from the user's module, stripped of what host flags
// have added, and simplified. Their floating-point operations are fixed here,
// once, so that all targets round as the original code does.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_STATEMENTS_STATEMENTS_H
#define ACCEL_CLANG_PLUGIN_EMIT_STATEMENTS_STATEMENTS_H

#include "accel/mapper/Region.h"
#include "emit/statements/FloatingPoint.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Module.h"

#include <map>
#include <set>
#include <string>

namespace accel {

/// It is the same whatever the host's optimisation level, sanitizers and
/// instrumentation.
struct StatementLibrary {
  /// Bitcode, so that each back end can read it into its own context.
  std::string Bitcode;
  /// The source location of each statement, by its function's name.
  llvm::StringMap<Location> Locations;
  /// The statements that could fault or hang if their references held arbitrary
  /// values.
  std::set<FunctionIndex> MayTrap;
  /// Those whose one store follows all their loads, and those among them that
  /// store what they loaded.
  std::set<FunctionIndex> StoresLast, Copies;
  std::map<FunctionIndex, FloatUse> Floats;
  /// The routines of other files that they call.
  std::vector<std::string> Imports;
};

/// A function's name in the library.
std::string statementName(FunctionIndex Index);

/// Removes the sanitizers' tests and the profile's counters.
void dropInstrumentation(llvm::Function &F);

/// Defines the operations on complex numbers that \p M calls: libm's functions,
/// and if \p Arithmetic also those of the compiler's support library.
void defineComplex(llvm::Module &M, bool Arithmetic);

/// A module with a copy of \p F named \p Name, prepared like a region's
/// statements.
std::unique_ptr<llvm::Module> isolateFunction(const llvm::Function &F,
                                              const std::string &Name,
                                              llvm::LLVMContext &Context);

/// \p Functions are those that the region's marker call in \p Parent lists.
/// Throws Unsupported if no target can run the statements.
StatementLibrary collectStatements(const Region &Input,
                                   const llvm::Function &Parent,
                                   llvm::ArrayRef<llvm::Function *> Functions);

} // namespace accel

#endif
