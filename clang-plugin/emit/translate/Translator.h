// Translates the plan nodes that all targets share to IR. The CPU, GPU and host
// translators derive from this one.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_TRANSLATE_TRANSLATOR_H
#define ACCEL_CLANG_PLUGIN_EMIT_TRANSLATE_TRANSLATOR_H

#include "accel/mapper/Plan.h"
#include "accel/mapper/PlanVisitor.h"
#include "emit/support/BodyBuilder.h"
#include "emit/support/Reductions.h"
#include "emit/translate/Expressions.h"

#include <string>
#include <vector>

namespace accel {

/// Fills one function. A target overrides the nodes that are its own; by
/// default they are an InternalError.
class Translator {
public:
  Translator(llvm::Function &F, unsigned IndexBits)
      : B(F), Index(B, IndexBits) {}
  virtual ~Translator() = default;

  void translate(const plan::Block &Nodes);

protected:
  virtual void emit(const plan::Allocate &Node);
  virtual void emit(const plan::Copy &Node);
  virtual void emit(const plan::Lanes &) { misplaced("a lane loop"); }
  virtual void emit(const plan::Prefetch &) { misplaced("a prefetch"); }
  virtual void emit(const plan::AwaitCopies &) { misplaced("a wait"); }
  virtual void emit(const plan::Barrier &) { misplaced("a barrier"); }
  virtual void emit(const plan::WarpReduce &) { misplaced("a shuffle"); }
  virtual void emit(const plan::Mma &) { misplaced("an mma"); }
  virtual void emit(const plan::Launch &) { misplaced("a launch"); }
  virtual void emit(const plan::Choice &Node) { translate(byPreference(Node)); }
  /// Called at the end of a plan::Block for each buffer that it allocated.
  virtual void release(llvm::Value *) {}

  void bindBuffer(const std::string &Name, llvm::Value *Base);
  /// Binds a buffer, and also the integer variable that holds its address.
  void bindGlobal(const std::string &Name, llvm::Value *Base);
  /// Binds a kernel's argument: an i64, a pointer, or a pointer to a Value.
  void bindArgument(const plan::Argument &Formal, llvm::Value *Actual);
  llvm::Value *buffer(const std::string &Name) const;
  llvm::Value *address(const plan::Address &Place);
  Partial load(const plan::Reducer &How, const plan::Accumulator &From);
  void store(Partial Contents, const plan::Accumulator &To);

  BodyBuilder B;
  IndexEmitter Index;
  /// Those in scope, outermost first.
  std::vector<std::pair<std::string, llvm::Value *>> Buffers;

private:
  void emit(const plan::For &Node);
  void emit(const plan::If &Node);
  void emit(const plan::Let &Node);
  void emit(const plan::Call &Node);
  void emit(const plan::Reset &Node);
  void emit(const plan::Combine &Node);
  [[noreturn]] static void misplaced(const char *What);

  unsigned LoopDepth = 0;
};

} // namespace accel

#endif
