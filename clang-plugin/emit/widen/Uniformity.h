// How each value of a lane function depends on the lane.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_WIDEN_UNIFORMITY_H
#define ACCEL_CLANG_PLUGIN_EMIT_WIDEN_UNIFORMITY_H

#include "emit/widen/Schedule.h"

#include "llvm/IR/Instructions.h"

#include <cstdint>
#include <optional>

namespace accel::widen {

struct LaneUniformity {
  enum Kind : uint8_t {
    Uniform, ///< The same in all active lanes.
    Linear,  ///< A pointer or the low bits of `base + lane * stride`, in i64.
    Varying,
  };
  Kind Is = Uniform;
  /// The stride, if it is a constant. That of a pointer is in bytes.
  std::optional<int64_t> Stride = 0;
  /// Whether sign extension gives back all 64 bits, in each active lane.
  bool Exact = true;

  bool operator==(const LaneUniformity &) const = default;
};

/// `Scale * Factor * Operand`, with integers sign-extended to 64 bits.
struct Term {
  llvm::Value *Operand;
  int64_t Scale = 1;
  /// A uniform integer, or null for 1.
  llvm::Value *Factor = nullptr;
};

class LaneAnalysis {
public:
  /// Analyses F, and leaves Order up to date with its divergent branches.
  LaneAnalysis(llvm::Function &F, Schedule &Order);

  LaneUniformity operator[](const llvm::Value *V) const {
    return Known.lookup(V);
  }
  bool isUniform(const llvm::Value *V) const {
    return (*this)[V].Is == LaneUniformity::Uniform;
  }
  bool diverges(llvm::BasicBlock *B) const;

  /// I as a sum, correct in the bits that I has; empty if it is not one.
  llvm::SmallVector<Term, 2> terms(llvm::Instruction &I) const;

  /// The stride that V has wherever no clamp, modulus or wrap-around takes
  /// effect. It is a guess, to be tested at run time.
  std::optional<int64_t> likelyStride(llvm::Value *V, unsigned Depth = 0) const;

private:
  LaneUniformity ofSum(llvm::Instruction &I) const;
  LaneUniformity ofPhi(llvm::PHINode &Phi) const;
  LaneUniformity infer(llvm::Instruction &I, const Schedule &Order) const;

  llvm::DenseMap<const llvm::Value *, LaneUniformity> Known;
};

} // namespace accel::widen

#endif
