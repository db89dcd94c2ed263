// Turns a call of libm into a call of the math library's vector version.

#include "emit/support/MathCalls.h"
#include "emit/widen/LaneBuilder.h"
#include "emit/widen/Steps.h"

using namespace llvm;

namespace accel::widen {

Value *widenMathCall(LaneBuilder &B, CallInst &Call) {
  Function *Scalar = Call.getCalledFunction();
  if (!Scalar || !Scalar->isDeclaration() ||
      !isLibraryMath(Scalar->getName()) || !usesMathLibrary(B.Machine))
    return nullptr;
  SmallVector<Value *> Arguments;
  for (Value *Argument : Call.args()) {
    Value *Wide = B.wide(Argument);
    // The vector version has no mask. Idle lanes get a value that keeps it on
    // its ordinary path.
    Constant *Harmless = Argument->getType()->isIntegerTy()
                             ? Constant::getNullValue(Wide->getType())
                             : ConstantFP::get(Wide->getType(), 0.5);
    Arguments.push_back(B.Analysis.isUniform(Argument)
                            ? Wide
                            : B.CreateSelect(B.Mask, Wide, Harmless));
  }
  return B.CreateCall(declareVectorMath(*Scalar, B.Width), Arguments);
}

} // namespace accel::widen
