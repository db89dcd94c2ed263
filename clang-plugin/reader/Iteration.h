// One iteration of a loop, as a function that the reader's stages rewrite.
//
// The function starts as a copy of the loop's blocks. Its first argument is the
// iteration's number, and the others are inputs. Whatever is invariant becomes
// another input, which the loop's entry function computes. Calls of
// placeholders stand for the rest:
//
//   accel.finish(values...)   the iteration ends, with these in its cells
//   accel.leave(fails, ends)  it takes a path that only the original code has;
//                             `fails` if the loop's condition is false, and
//                             `ends` if the program may go on after the loop
//   accel.item(at, bytes, i)  the address and size of a clause's item
//   accel.record(values...)   values that a slice is to compute

#ifndef ACCEL_CLANG_PLUGIN_READER_ITERATION_H
#define ACCEL_CLANG_PLUGIN_READER_ITERATION_H

#include "emit/statements/Constants.h"
#include "emit/support/BodyBuilder.h"
#include "emit/support/Unsupported.h"
#include "reader/Notes.h"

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
/// Whether \p Block starts with accel.leave.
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
  /// Its value in the entry function. For a cell, the value before the loop.
  llvm::Value *OnHost;
  /// The name of the user's variable that it comes from.
  std::string Name;
  /// Whether each iteration gets it from the one before.
  bool IsCarried = false;
  /// The local or global variable whose address it is, or null.
  llvm::Value *Variable = nullptr;
  /// Whether other inputs have been computed from it, and so may alias it.
  bool HasDerivedInputs = false;
};

class Iteration {
public:
  /// \p Entry takes the region's state, and then the loop's liveIns.
  Iteration(const OriginalLoop &Original, llvm::Function &Entry);
  Iteration(const Iteration &) = delete;
  Iteration &operator=(const Iteration &) = delete;
  ~Iteration();

  /// The values of the enclosing function that the loop uses.
  static llvm::SetVector<llvm::Value *> liveIns(const OriginalLoop &Original);

  llvm::Function &body() const { return *Body; }
  llvm::Argument *number() const { return Arguments.front(); }
  llvm::Argument *argument(unsigned Index) const { return Arguments[Index]; }
  /// Like Argument::getArgNo, but also for one that belongs to no function yet.
  unsigned indexOf(const llvm::Argument &Argument) const;
  Input &input(const llvm::Value *Argument) {
    return Inputs[indexOf(*llvm::cast<llvm::Argument>(Argument))];
  }

  /// Returns the argument that stands for it. Until the next `simplify`, that
  /// belongs to no function.
  llvm::Argument *addInput(Input New);
  /// The input that holds the address of \p Global.
  llvm::Argument *inputFor(llvm::GlobalValue &Global);
  /// Privatizes a variable: replaces its address with that of a copy for each
  /// iteration. \p Bytes is invariant.
  llvm::Instruction *makePrivate(llvm::Argument &Base, llvm::Value *Bytes);
  /// Whether \p V is a constant, or an input that is not carried.
  bool isInvariant(const llvm::Value *V);
  /// Computes \p V, which depends only on invariants, in the entry function.
  llvm::Value *onHost(llvm::Value *V);
  /// Hoists invariant integers and addresses as inputs, and returns whether
  /// there were any. If \p MayBeScratch, it skips addresses within a variable
  /// that is written, which may yet be privatized.
  bool hoistInvariants(bool MayBeScratch);
  /// Whether the function may still reach memory through this input.
  bool usesMemoryAt(const llvm::Argument &Base) {
    return !Base.use_empty() || input(&Base).HasDerivedInputs;
  }
  /// The input for \p Origin, if that is an invariant address, or null.
  llvm::Argument *baseOf(llvm::Value *Origin);
  /// The inputs that are the base of some store.
  llvm::SmallPtrSet<const llvm::Argument *, 8> writtenBases();

  /// The call of accel.finish. Null if no iteration reaches its end.
  llvm::CallInst *finish() const;
  /// Adds an operand to that call, and returns its position.
  unsigned addResult(llvm::Value *Result);

  /// Runs LLVM's passes. The arguments are new objects afterwards.
  void simplify();

  const OriginalLoop &Original;
  /// Inserts at the end of the entry function.
  BodyBuilder Host;
  /// Whether the original loop may resume after the kernels, on a path that
  /// they lack.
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
