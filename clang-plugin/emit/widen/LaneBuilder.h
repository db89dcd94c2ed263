// An IRBuilder that knows the active lanes and the wide form of each value.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_WIDEN_LANEBUILDER_H
#define ACCEL_CLANG_PLUGIN_EMIT_WIDEN_LANEBUILDER_H

#include "emit/widen/Uniformity.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/Target/TargetMachine.h"

namespace accel::widen {

/// "Old" values are those of the scalar code. A uniform one becomes a scalar, a
/// linear one a base and a stride, and a varying one a value of its wide type.
/// What an inactive lane holds is arbitrary, and may be poison.
class LaneBuilder : public llvm::IRBuilder<> {
public:
  using Value = llvm::Value;

  LaneBuilder(llvm::Function &F, unsigned Width, const LaneAnalysis &Analysis,
              const llvm::TargetMachine &Machine);

  const unsigned Width;
  const LaneAnalysis &Analysis;
  const llvm::TargetMachine &Machine;
  /// The active lanes, as a vector of i1.
  Value *Mask = nullptr;
  /// The address of room for one access whose bytes never matter.
  Value *Spare = nullptr;

  /// A vector for a scalar, and an aggregate of vectors for an aggregate. A
  /// short vector counts as an array.
  llvm::Type *wideType(llvm::Type *Scalar) const;
  /// The type of what `define` takes for Old.
  llvm::Type *typeFor(Value *Old);

  /// Records the new form of Old: its base, if it is linear.
  void define(Value *Old, Value *New) { Values[Old] = New; }
  void defineStride(Value *Old, Value *Stride) { Strides[Old] = Stride; }

  /// The new form of Old. Constants and uniform arguments map to themselves.
  Value *get(Value *Old) const;
  /// The base and stride of a value that is not varying; integers are i64.
  Value *base(Value *Old);
  Value *stride(Value *Old);
  /// Old in all lanes, and in one lane given as an i64.
  Value *wide(Value *Old);
  Value *lane(Value *Old, Value *Lane);

  /// `Base + lane * Stride`, for integers or pointers.
  Value *ramp(Value *Base, Value *Stride);
  /// A select between wide values, of any type.
  Value *blend(Value *Which, Value *Then, Value *Else);

  bool isFull() const;
  Value *any(Value *Lanes) { return CreateIsNotNull(bits(Lanes)); }
  Value *all(Value *Lanes);
  Value *lastActiveLane();

  /// Emits `Condition ? Then() : Else()` with a branch that expects true. Both
  /// sides may return null.
  Value *choose(Value *Condition, llvm::function_ref<Value *()> Then,
                llvm::function_ref<Value *()> Else);
  /// Runs Old in a loop over the active lanes. Returns its wide result, if any.
  Value *replicate(llvm::Instruction &Old);

  llvm::BasicBlock *addBlock(const llvm::Twine &Name);

private:
  Value *bits(Value *Lanes) { return CreateBitCast(Lanes, getIntNTy(Width)); }
  Value *splat(Value *Scalar);
  Value *extractLane(Value *Wide, Value *Lane, llvm::Type *Scalar);
  Value *insertLane(Value *Wide, Value *Scalar, Value *Lane);
  Value *member(Value *Scalar, unsigned Index);

  llvm::Function &Owner;
  llvm::DenseMap<Value *, Value *> Values;
  llvm::DenseMap<Value *, Value *> Strides;
};

} // namespace accel::widen

#endif
