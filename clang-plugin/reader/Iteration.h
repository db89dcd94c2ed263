// One iteration of a loop, as a function that the reader's stages rewrite.
//
// The function starts as a copy of the loop's blocks. Its first argument
// numbers the iteration, and the others are inputs. Whatever is the same in all
// iterations becomes another input, which the loop's entry function computes.
// Placeholders, which are calls, stand for the rest:
//
//   accel.finish(values...)   the iteration ends, and leaves these in its cells
//   accel.leave(fails, ends)  it takes a path that only the original code has;
//                             the loop's condition `fails`, or it `ends`
//                             somehow
//   accel.item(at, bytes, i)  where a clause's item is
//   accel.record(values...)   what a slice is to compute

#ifndef ACCEL_CLANG_PLUGIN_READER_ITERATION_H
#define ACCEL_CLANG_PLUGIN_READER_ITERATION_H

#include "emit/support/BodyBuilder.h"
#include "emit/support/Unsupported.h"
#include "reader/Notes.h"

#include "emit/statements/Constants.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

namespace accel::reader {

/// The refusal of a loop that is meant to run in order, such as one over time.
struct Sequential : Unsupported {
  using Unsupported::Unsupported;
};

enum class Placeholder : uint8_t { Finish, Leave, Item, Record };

llvm::CallInst *createPlaceholder(llvm::IRBuilderBase &B, Placeholder Kind,
                                  llvm::ArrayRef<llvm::Value *> Operands = {});
bool isPlaceholder(const llvm::Value *V, Placeholder Kind);
llvm::SmallVector<llvm::CallInst *> placeholders(llvm::Function &F,
                                                 Placeholder Kind);
/// Whether \p Block does nothing but leave.
bool leaves(const llvm::BasicBlock &Block);

/// The loop in the user's function.
struct OriginalLoop {
  llvm::Loop &Blocks;
  const llvm::DominatorTree &Dominators;
  const LoopNote &Note;
  const Declarations &Declared;
  const ConstantLoads &Constants;
};

struct Input {
  /// In the entry function. For a cell, it is what the first iteration finds.
  llvm::Value *OnHost;
  /// Of the user's variable that it comes from.
  std::string Name;
  /// Whether each iteration gets it from the one before.
  bool IsCarried = false;
  /// The local or global variable whose address it is, or null.
  llvm::Value *Variable = nullptr;
  /// Whether other inputs are computed from it.
  bool HasOffshoots = false;
};

class Iteration {
public:
  /// \p Entry takes the region's state, and then the loop's liveIns.
  Iteration(const OriginalLoop &Original, llvm::Function &Entry);
  Iteration(const Iteration &) = delete;
  Iteration &operator=(const Iteration &) = delete;
  ~Iteration();

  /// What the loop uses of the function around it.
  static llvm::SetVector<llvm::Value *> liveIns(const OriginalLoop &Original);

  llvm::Function &body() const { return *Body; }
  llvm::Argument *number() const { return Arguments.front(); }
  llvm::Argument *argument(unsigned Index) const { return Arguments[Index]; }
  Input &input(const llvm::Value *Argument) {
    return Inputs[llvm::cast<llvm::Argument>(Argument)->getArgNo()];
  }

  /// Returns the argument that stands for it. Until the next `simplify`, that
  /// belongs to no function.
  llvm::Argument *addInput(Input New);
  /// The input that holds the address of \p Global.
  llvm::Argument *inputFor(llvm::GlobalValue &Global);
  /// Replaces the address of a variable with that of a copy for each iteration.
  /// \p Bytes is invariant.
  llvm::Instruction *makePrivate(llvm::Argument &Base, llvm::Value *Bytes);
  /// Whether \p V is a constant, or an input that is not carried.
  bool isInvariant(const llvm::Value *V);
  /// Has the entry function compute \p V, which only invariants determine.
  llvm::Value *onHost(llvm::Value *V);
  /// Turns the integers and addresses that only invariants determine into
  /// inputs, and says whether there were any. The addresses in a variable that
  /// is written stay if that \p MayBeScratch.
  bool hoistInvariants(bool MayBeScratch);
  /// Whether the function may still reach memory through this input.
  bool usesMemoryAt(const llvm::Argument &Base) {
    return !Base.use_empty() || input(&Base).HasOffshoots;
  }
  /// The input for \p Origin, if that is an invariant address, or null.
  llvm::Argument *baseOf(llvm::Value *Origin);
  /// The inputs that stores are counted from.
  llvm::SmallPtrSet<const llvm::Argument *, 8> writtenBases();

  /// Null if no iteration can end.
  llvm::CallInst *finish() const;
  /// Adds an operand to that call, and returns its position.
  unsigned addResult(llvm::Value *Result);

  /// Runs LLVM's passes. The arguments are new objects afterwards.
  void simplify();

  const OriginalLoop &Original;
  /// At the end of the entry function.
  BodyBuilder Host;
  /// Whether the original code may go on to paths that the function lacks.
  bool MayResume = false;

private:
  void copyBlocks(llvm::Function &Entry);
  void adoptInputs();

  llvm::Function *Body;
  std::vector<llvm::Argument *> Arguments;
  std::vector<Input> Inputs;
  std::vector<llvm::Instruction *> Hoisted;
};

/// A pointer, as another and a constant number of bytes.
struct Place {
  llvm::Value *Base;
  int64_t Offset;
};
Place placeOf(llvm::Value *Pointer, const llvm::DataLayout &Layout);

/// Creates a function that is compiled for the same processor as \p Parent.
llvm::Function *createFunctionLike(const llvm::Function &Parent,
                                   const llvm::Twine &Name, llvm::Type *Result,
                                   llvm::ArrayRef<llvm::Type *> Parameters);

/// Runs function passes, in the syntax of `opt -passes`.
void runOn(llvm::Function &F, llvm::StringRef Pipeline);

} // namespace accel::reader

#endif
