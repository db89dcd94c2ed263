// Lowers the data directives to calls of the runtime.

#ifndef ACCEL_CLANG_PLUGIN_DIRECTIVES_DATA_H
#define ACCEL_CLANG_PLUGIN_DIRECTIVES_DATA_H

#include "accel/abi.h"
#include "directives/Clauses.h"

#include "clang/Frontend/CompilerInstance.h"

#include <vector>

namespace accel {

/// A data directive, accel's own or a standard's.
struct DataDirective {
  /// With an accel_data_action for either end of a scope. A directive that is
  /// no scope has only the first.
  struct Item {
    Section Named;
    int64_t OnEntry = ACCEL_DATA_NOTHING;
    int64_t OnExit = ACCEL_DATA_NOTHING;
  };

  clang::SourceLocation Where;
  /// As in Clauses. If it is false, the items are not even evaluated.
  clang::Expr *If = nullptr;
  std::vector<Item> Items;
  std::vector<Section> DevicePointers;
  /// Whether it is expected that some of those point at no mapped data.
  bool MayBeUnmapped = false;

  static DataDirective of(const Marker &Found, const CheckedClauses &Checked);
};

/// The statement that carries out an `enter data`, `exit data` or `update`.
clang::Stmt *lowerTransfer(clang::CompilerInstance &Compiler,
                           clang::FunctionDecl &Parent,
                           const DataDirective &Directive);

/// What a `data` directive puts before its statement, in one block with it.
/// Leaving that block in any way undoes it.
/// Also makes \p Body use the device's address for each `use_device_ptr`.
std::vector<clang::Stmt *>
lowerDataScope(clang::CompilerInstance &Compiler, clang::FunctionDecl &Parent,
               const DataDirective &Directive,
               llvm::MutableArrayRef<clang::Stmt *> Body);

} // namespace accel

#endif
