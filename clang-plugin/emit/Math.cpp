// What the emitter knows of libm.

#include "emit/Math.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace accel {

namespace {
struct MathFunction {
  StringRef Name;
  Intrinsic::ID ID = Intrinsic::not_intrinsic;
  bool Exact = false;
};
} // namespace

static constexpr MathFunction Functions[] = {
    {"sqrt", Intrinsic::sqrt, true},
    {"fabs", Intrinsic::fabs, true},
    {"fma", Intrinsic::fma, true},
    {"floor", Intrinsic::floor, true},
    {"ceil", Intrinsic::ceil, true},
    {"trunc", Intrinsic::trunc, true},
    {"rint", Intrinsic::rint, true},
    {"nearbyint", Intrinsic::nearbyint, true},
    {"round", Intrinsic::round, true},
    {"roundeven", Intrinsic::roundeven, true},
    {"copysign", Intrinsic::copysign, true},
    {"fmin", Intrinsic::minnum, true},
    {"fmax", Intrinsic::maxnum, true},
    {"exp", Intrinsic::exp},
    {"exp2", Intrinsic::exp2},
    {"exp10", Intrinsic::exp10},
    {"log", Intrinsic::log},
    {"log2", Intrinsic::log2},
    {"log10", Intrinsic::log10},
    {"pow", Intrinsic::pow},
    {"powi", Intrinsic::powi},
    {"sin", Intrinsic::sin},
    {"cos", Intrinsic::cos},
    {"tan", Intrinsic::tan},
    {"asin", Intrinsic::asin},
    {"acos", Intrinsic::acos},
    {"atan", Intrinsic::atan},
    {"atan2", Intrinsic::atan2},
    {"sinh", Intrinsic::sinh},
    {"cosh", Intrinsic::cosh},
    {"tanh", Intrinsic::tanh},
    {"ldexp", Intrinsic::ldexp},
    {"frexp", Intrinsic::frexp},
    {"modf", Intrinsic::modf},
    {"sincos", Intrinsic::sincos},
    {"lrint", Intrinsic::lrint},
    {"llrint", Intrinsic::llrint},
    {"lround", Intrinsic::lround},
    {"llround", Intrinsic::llround},
    {"asinh"},
    {"acosh"},
    {"atanh"},
    {"cbrt"},
    {"erf"},
    {"erfc"},
    {"expm1"},
    {"fdim"},
    {"fmod"},
    {"hypot"},
    {"ilogb"},
    {"log1p"},
    {"logb"},
    {"nextafter"},
    {"remainder"},
    {"scalbn"},
    {"tgamma"}};

static const MathFunction *lookUp(StringRef Name) {
  for (const MathFunction &Entry : Functions)
    if (StringRef Suffix = Name;
        Suffix.consume_front(Entry.Name) && (Suffix.empty() || Suffix == "f"))
      return &Entry;
  return nullptr;
}

static const MathFunction *lookUp(Intrinsic::ID ID) {
  for (const MathFunction &Entry : Functions)
    if (ID != Intrinsic::not_intrinsic && Entry.ID == ID)
      return &Entry;
  return nullptr;
}

bool isMathFunction(StringRef Name) { return lookUp(Name); }

bool isExactMath(Intrinsic::ID ID) {
  const MathFunction *Entry = lookUp(ID);
  return Entry && Entry->Exact;
}

StringRef mathFunctionOf(Intrinsic::ID ID) {
  const MathFunction *Entry = lookUp(ID);
  return Entry ? Entry->Name : "";
}

bool hasLibmvec(const Triple &Target) {
  return Target.getArch() == Triple::x86_64 && Target.isOSGlibc() &&
         Target.isGNUEnvironment();
}

/// Whether \p Name is complex multiplication, division or power.
static bool isComplexOperator(StringRef Name) {
  return (Name.starts_with("__") && Name.ends_with("c3")) || Name == "cpow" ||
         Name == "cpowf";
}

void purifyMath(Module &M) {
  for (Function &F : make_early_inc_range(M)) {
    const MathFunction *Entry = lookUp(F.getName());
    if ((!Entry && !isComplexOperator(F.getName())) || !F.isDeclaration())
      continue;
    SmallVector<Type *> Overloads;
    if (Entry && Entry->ID != Intrinsic::not_intrinsic &&
        Intrinsic::getIntrinsicSignature(Entry->ID, F.getFunctionType(),
                                         Overloads)) {
      Function *Pure =
          Intrinsic::getOrInsertDeclaration(&M, Entry->ID, Overloads);
      F.replaceUsesWithIf(Pure, [](Use &U) {
        auto *Call = dyn_cast<CallInst>(U.getUser());
        return Call && Call->isCallee(&U);
      });
      continue;
    }
    bool TakesPointer = any_of(
        F.args(), [](const Argument &A) { return A.getType()->isPointerTy(); });
    F.setMemoryEffects(TakesPointer ? MemoryEffects::argMemOnly()
                                    : MemoryEffects::none());
    F.setWillReturn();
  }
}

} // namespace accel
