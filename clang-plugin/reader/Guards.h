// The linear conditions under which each block of an iteration runs.

#ifndef ACCEL_CLANG_PLUGIN_READER_GUARDS_H
#define ACCEL_CLANG_PLUGIN_READER_GUARDS_H

#include "reader/Forms.h"

namespace accel::reader {

class Guards {
public:
  Guards(Forms &Linear, FunctionAnalyses &Known)
      : Linear(Linear), Known(Known) {}

  /// As accel_guard.
  struct Guard {
    int64_t Outer;
    accel_guard_kind Kind;
    int64_t Depth;
    Form Value;
    Limits Required;
  };

  struct Context {
    /// The innermost guard, or -1.
    int64_t Innermost = -1;
    /// A bit for each counter whose range the guards bound.
    unsigned Bounded = 1;
    /// Whether the block runs wherever the guards hold, rare paths aside.
    bool IsCertain = true;
  };
  Context of(const llvm::BasicBlock &Block);

  /// The same for a jump between these blocks.
  Context onEdge(const llvm::BasicBlock &From, const llvm::BasicBlock &To);

  std::vector<Guard> All;

private:
  Context compute(const llvm::BasicBlock &Block);
  bool narrow(Context &Where, const Comparison &Test, const llvm::Loop *Ends);

  Forms &Linear;
  FunctionAnalyses &Known;
  llvm::DenseMap<const llvm::BasicBlock *, Context> Contexts;
};

} // namespace accel::reader

#endif
