// An iteration's integers and addresses, as linear functions of the counters of
// the loops around them; see accel/inspection.h.

#ifndef ACCEL_CLANG_PLUGIN_READER_FORMS_H
#define ACCEL_CLANG_PLUGIN_READER_FORMS_H

#include "accel/inspection.h"
#include "reader/Iteration.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"

namespace accel::reader {

/// LLVM's analyses of a function, which hold until its blocks change.
struct FunctionAnalyses {
  explicit FunctionAnalyses(llvm::Function &F);

  llvm::DominatorTree Dominators;
  llvm::PostDominatorTree PostDominators;
  llvm::LoopInfo Loops;
  llvm::AssumptionCache Assumptions;
  llvm::TargetLibraryInfoImpl LibraryFunctions;
  llvm::TargetLibraryInfo Library;
  llvm::ScalarEvolution Evolution;
};

/// A linear form: the constant, and then a factor for each counter. All are
/// 64-bit invariants. It stands for a narrower value modulo that value's range.
using Form = std::array<const llvm::SCEV *, 1 + ACCEL_MOST_COUNTERS>;

struct Limit {
  Form Value;
  int64_t Least, Greatest;
};
using Limits = llvm::SmallVector<Limit, 2>;

/// A comparison of two forms.
struct Comparison {
  llvm::CmpInst::Predicate Predicate;
  Form Left, Right;
  unsigned Bits;
  Limits Required;
};

class Forms {
public:
  Forms(Iteration &Loop, FunctionAnalyses &Known) : Loop(Loop), Known(Known) {}

  bool isInvariant(const llvm::SCEV *Value) const;
  /// Computes an invariant in the entry function.
  llvm::Value *onHost(const llvm::SCEV *Invariant);
  /// Computes \p Value before \p Where.
  llvm::Value *expand(const llvm::SCEV *Value, llvm::Instruction *Where);

  /// The linear form of \p Value in \p Block. Appends to \p Required the limits
  /// within which the form equals the value.
  std::optional<Form> linear(const llvm::SCEV *Value,
                             const llvm::BasicBlock &Block, Limits &Required);
  /// The comparison that holds if \p Test is \p Outcome, as `<`, `<=`, `==` or
  /// `!=`.
  std::optional<Comparison> compare(llvm::Value *Test, bool Outcome,
                                    const llvm::BasicBlock &Block);

  Form constant(const llvm::SCEV *Invariant) const;
  Form constant(int64_t Number) const;
  Form sum(const Form &Left, const Form &Right, int64_t Sign = 1) const;
  /// A bit for each counter that \p Value uses.
  static unsigned countersOf(const Form &Value);
  /// The limit that keeps \p Value within an integer type.
  static Limit rangeOf(const Form &Value, unsigned Bits, bool IsSigned);

private:
  Form scaled(const Form &Value, const llvm::SCEV *Factor) const;

  Iteration &Loop;
  FunctionAnalyses &Known;
};

/// The tests, with their outcomes, that \p Condition being \p Outcome implies.
llvm::SmallVector<std::pair<llvm::Value *, bool>, 2>
conjunctsOf(llvm::Value *Condition, bool Outcome);

} // namespace accel::reader

#endif
