// The constant records through which the runtime knows a region.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_HOST_DESCRIPTORS_H
#define ACCEL_CLANG_PLUGIN_EMIT_HOST_DESCRIPTORS_H

#include "emit/translate/Backends.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Module.h"

namespace accel {

/// Lays out the structures of abi.h in the user's module.
class Descriptors {
public:
  explicit Descriptors(llvm::Module &M) : M(M) {}

  llvm::Constant *null();
  llvm::Constant *number(int64_t Value);
  /// A C string; null if \p Text is empty.
  llvm::Constant *string(llvm::StringRef Text);
  /// Null if there are no words.
  llvm::Constant *table(llvm::ArrayRef<llvm::Constant *> Words,
                        const llvm::Twine &Name);

  /// Appends the words of an accel_program.
  void addProgram(const CompiledProgram &Program, llvm::Function *Host);
  /// Appends the words of an accel_array_info.
  void addArray(llvm::StringRef Name, int64_t Flags, int64_t Rank,
                int64_t ElementBytes, ScalarType Type);
  /// An accel_region with the arrays and programs that were added.
  llvm::Constant *region(const Location &Where, int64_t Flags,
                         llvm::StringRef Refusal, llvm::StringRef GpuRefusal);

private:
  llvm::Constant *nativeSymbol(const std::string &Name, llvm::Type *Type);

  llvm::Module &M;
  llvm::StringMap<llvm::Constant *> Strings;
  std::vector<llvm::Constant *> Arrays, Programs;
};

/// A list of accel_import, for these functions of \p M.
llvm::Constant *describeImports(llvm::Module &M,
                                llvm::ArrayRef<std::string> Names);

} // namespace accel

#endif
