// What an instruction of host code does to memory that could be mapped.

#include "coherence/Effects.h"

#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/GlobalStatus.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

using namespace llvm;

namespace accel::coherence {

/// Whether this is a symbol of the runtime, or one that the emitter has made.
static bool isOwn(StringRef Name) {
  return Name.starts_with("accel.") || Name.starts_with("accel_");
}

static bool couldBeNamed(const Value &Object) {
  if (const auto *Global = dyn_cast<GlobalVariable>(&Object)) {
    GlobalStatus Status;
    return !Global->isConstant() && !Global->hasPrivateLinkage() &&
           (!Global->hasLocalLinkage() ||
            GlobalStatus::analyzeGlobal(Global, Status));
  }
  if (!isa<AllocaInst>(Object))
    return !isa<ConstantData, Function>(Object);
  // An alloca that is passed directly to entry code is the region's frame.
  return PointerMayBeCaptured(&Object, /*ReturnCaptures=*/false) &&
         none_of(Object.users(), [](const User *U) {
           const auto *Call = dyn_cast<CallBase>(U);
           return Call && Call->getCalledFunction() &&
                  Call->getCalledFunction()->getName().starts_with("accel.");
         });
}

bool Mappable::contains(const Value *Pointer) {
  if (!Pointer->getType()->isPointerTy() ||
      Pointer->getType()->getPointerAddressSpace() != 0)
    return false;
  const Value *Object = getUnderlyingObject(Pointer, /*MaxLookup=*/0);
  auto [Entry, IsNew] = Known.try_emplace(Object);
  if (IsNew)
    Entry->second = couldBeNamed(*Object);
  return Entry->second;
}

static bool isInCLibrary(const Function *Callee) {
  static void *const Libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
  static void *const Libm = dlopen(LIBM_SO, RTLD_LAZY | RTLD_NOLOAD);
  if (!Callee || !Callee->isDeclaration())
    return false;
  std::string Name = Callee->getName().str();
  return dlsym(Libc, Name.c_str()) || dlsym(Libm, Name.c_str());
}

namespace {

/// In the table below, an operand is an argument's position or one of these.
enum Operand : int8_t {
  None = -1,
  Result = -2,
  /// Only as a size: the runtime finds the extent.
  HeapBlock = -3,
  RestOfMapping = -4,
  /// Only as a pointer: what posix_memalign has stored.
  Stored = -5,
};

/// What a function does to the memory at one of its arguments.
struct Extent {
  StringLiteral Function;
  accel_host_action Action;
  int8_t Pointer;
  int8_t Bytes;
  int8_t Count = None;
};

} // namespace

/// The functions whose extent is known. Any other function of the C library may
/// touch everything from a pointer to the end of its mapping.
static constexpr Extent Extents[] = {
    {"memcpy", ACCEL_HOST_READ, 1, 2},
    {"memcpy", ACCEL_HOST_WRITE, 0, 2},
    {"memmove", ACCEL_HOST_READ, 1, 2},
    {"memmove", ACCEL_HOST_WRITE, 0, 2},
    {"memset", ACCEL_HOST_WRITE, 0, 2},
    {"memcmp", ACCEL_HOST_READ, 0, 2},
    {"memcmp", ACCEL_HOST_READ, 1, 2},
    {"bcmp", ACCEL_HOST_READ, 0, 2},
    {"bcmp", ACCEL_HOST_READ, 1, 2},
    {"memchr", ACCEL_HOST_READ, 0, 2},
    {"qsort", ACCEL_HOST_MODIFY, 0, 2, 1},
    {"fwrite", ACCEL_HOST_READ, 0, 1, 2},
    {"write", ACCEL_HOST_READ, 1, 2},
    {"pwrite", ACCEL_HOST_READ, 1, 2},
    {"send", ACCEL_HOST_READ, 1, 2},
    {"fread", ACCEL_HOST_WROTE, 0, 1, Result},
    {"read", ACCEL_HOST_WROTE, 1, Result},
    {"pread", ACCEL_HOST_WROTE, 1, Result},
    {"recv", ACCEL_HOST_WROTE, 1, Result},
    // std::ostream::write and std::istream::read
    {"_ZNSo5writeEPKcl", ACCEL_HOST_READ, 1, 2},
    {"_ZNSi4readEPcl", ACCEL_HOST_MODIFY, 1, 2},

    {"free", ACCEL_HOST_RELEASE, 0, HeapBlock},
    {"munmap", ACCEL_HOST_RELEASE, 0, 1},
    {"realloc", ACCEL_HOST_READ, 0, HeapBlock},
    {"realloc", ACCEL_HOST_RELEASE, 0, HeapBlock},
    {"reallocarray", ACCEL_HOST_READ, 0, HeapBlock},
    {"reallocarray", ACCEL_HOST_RELEASE, 0, HeapBlock},
    {"mremap", ACCEL_HOST_READ, 0, 1},
    {"mremap", ACCEL_HOST_RELEASE, 0, 1},
    // Each operator delete, with a size or without.
    {"_ZdlPvm", ACCEL_HOST_RELEASE, 0, 1},
    {"_ZdlPv", ACCEL_HOST_RELEASE, 0, RestOfMapping},
    // Allocation ends any old mapping of the memory, which uninstrumented code
    // may have freed while it was mapped.
    {"malloc", ACCEL_HOST_RELEASE, Result, 0},
    {"calloc", ACCEL_HOST_RELEASE, Result, 1, 0},
    {"aligned_alloc", ACCEL_HOST_RELEASE, Result, 1},
    {"memalign", ACCEL_HOST_RELEASE, Result, 1},
    {"posix_memalign", ACCEL_HOST_RELEASE, Stored, 2},
    {"realloc", ACCEL_HOST_RELEASE, Result, 1},
    {"mmap", ACCEL_HOST_RELEASE, Result, 1},
    {"_Znwm", ACCEL_HOST_RELEASE, Result, 0}};

bool isAllocator(const Function &F) {
  StringRef Name = F.getName();
  return F.hasExternalLinkage() &&
         (is_contained({"_Znw", "_Zna", "_Zdl", "_Zda"}, Name.take_front(4)) ||
          is_contained({"malloc", "calloc", "realloc", "free", "memalign",
                        "aligned_alloc", "posix_memalign"},
                       Name));
}

/// The name under which \p Call is in the table, if it is.
static StringRef tableNameOf(const CallBase &Call) {
  if (isa<MemIntrinsic>(Call))
    return isa<MemSetInst>(Call) ? "memset" : "memmove";
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || (!Callee->isDeclaration() && !isAllocator(*Callee)))
    return "";
  StringRef Name = Callee->getName();
  if (Name.starts_with("_Znwm") || Name.starts_with("_Znam"))
    return Name.contains("Pv") ? "" : "_Znwm";
  if (Name.consume_front("_ZdlPv") || Name.consume_front("_ZdaPv"))
    return Name.starts_with("m") ? "_ZdlPvm" : "_ZdlPv";
  // The forms for _FORTIFY_SOURCE and for large files. __fread_chk has its
  // arguments in another order.
  if (Name.ends_with("_chk") && !Name.contains("fread"))
    Name = Name.drop_front(2).drop_back(4);
  Name.consume_back("64");
  Name.consume_back("_unlocked");
  return Name;
}

static SmallVector<Effect, 2> tabulatedEffectsOf(CallBase &Call) {
  auto Find = [&](int8_t Which) -> Value * {
    if (Which == HeapBlock || Which == RestOfMapping)
      return ConstantInt::getSigned(Type::getInt64Ty(Call.getContext()),
                                    Which == HeapBlock ? ACCEL_HEAP_BLOCK
                                                       : ACCEL_REST_OF_MAPPING);
    return Which == None     ? nullptr
           : Which == Result ? &Call
           : Which == Stored ? Call.getArgOperand(0)
                             : Call.getArgOperand(Which);
  };
  SmallVector<Effect, 2> Effects;
  StringRef Name = tableNameOf(Call);
  for (const auto &[Function, Action, Pointer, Bytes, Count] : Extents) {
    if (Function != Name)
      continue;
    // A program may declare a function of its own under such a name.
    if (std::max({Pointer, Bytes, Count}) >= int(Call.arg_size()) ||
        !Find(Pointer)->getType()->isPointerTy() ||
        !Find(Bytes)->getType()->isIntegerTy() ||
        (Count != None && !Find(Count)->getType()->isIntegerTy()))
      return {};
    Effects.push_back(
        {Action, Find(Pointer), Find(Bytes), Find(Count),
         Pointer == Stored || is_contained({Pointer, Bytes, Count}, Result),
         Pointer == Stored});
  }
  return Effects;
}

/// Whether \p Call is of a scanf whose argument at \p Position can only take
/// one number.
static bool scansNumber(const CallBase &Call, unsigned Position) {
  unsigned Fixed = Call.getFunctionType()->getNumParams();
  StringRef Format;
  return Position >= Fixed && Fixed > 0 &&
         tableNameOf(Call).ends_with("scanf") &&
         getConstantStringInfo(Call.getArgOperand(Fixed - 1), Format) &&
         Format.find_first_of("sScC[") == StringRef::npos;
}

static SmallVector<Effect, 2> effectsOf(CallBase &Call) {
  constexpr int64_t LargestNumber = 16;
  SmallVector<Effect, 2> Effects = tabulatedEffectsOf(Call);
  if (!Effects.empty())
    return Effects;
  const auto *Intrinsic = dyn_cast<IntrinsicInst>(&Call);
  bool UsesPointers =
      Intrinsic
          ? !Intrinsic->isAssumeLikeIntrinsic() &&
                !isa<VAStartInst, VAEndInst, VACopyInst>(Call) &&
                !is_contained({Intrinsic::prefetch, Intrinsic::stackrestore},
                              Call.getIntrinsicID())
          : Call.isInlineAsm() || isInCLibrary(Call.getCalledFunction());
  Type *Word = Type::getInt64Ty(Call.getContext());
  for (auto [Position, Argument] : enumerate(Call.args())) {
    if (Type *Copied = Call.getParamByValType(Position)) {
      Effects.push_back(
          {ACCEL_HOST_READ, Argument,
           ConstantInt::get(Word,
                            Call.getDataLayout().getTypeAllocSize(Copied))});
    } else if (UsesPointers && !Call.doesNotAccessMemory()) {
      int64_t Bytes = ACCEL_REST_OF_MAPPING;
      if (scansNumber(Call, Position))
        Bytes = LargestNumber;
      // If the object's size is known, use it: a mapping may start further on
      // in the object, where ACCEL_REST_OF_MAPPING would not find it.
      else if (uint64_t Left;
               Argument->getType()->isPointerTy() &&
               getObjectSize(Argument, Left, Call.getDataLayout(), nullptr))
        Bytes = int64_t(Left);
      Effects.push_back(
          {Call.onlyReadsMemory() || Call.onlyReadsMemory(Position)
               ? ACCEL_HOST_READ
               : ACCEL_HOST_MODIFY,
           Argument, ConstantInt::getSigned(Word, Bytes)});
    }
  }
  return Effects;
}

SmallVector<Effect, 2> effectsOf(Instruction &I, Mappable &Objects) {
  SmallVector<Effect, 2> Effects;
  auto Add = [&](accel_host_action Action, Value *Pointer, Type *Accessed) {
    TypeSize Bytes = I.getDataLayout().getTypeStoreSize(Accessed);
    Effects.push_back(
        {Bytes.isFixed() || Action == ACCEL_HOST_READ ? Action
                                                      : ACCEL_HOST_MODIFY,
         Pointer,
         ConstantInt::getSigned(Type::getInt64Ty(I.getContext()),
                                Bytes.isFixed() ? int64_t(Bytes.getFixedValue())
                                                : ACCEL_REST_OF_MAPPING)});
  };
  if (Value *Pointer = getLoadStorePointerOperand(&I))
    Add(isa<LoadInst>(I) ? ACCEL_HOST_READ : ACCEL_HOST_WRITE, Pointer,
        getLoadStoreType(&I));
  else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I))
    Add(ACCEL_HOST_MODIFY, I.getOperand(0), I.getOperand(1)->getType());
  else if (auto *Call = dyn_cast<CallBase>(&I))
    Effects = effectsOf(*Call);
  erase_if(Effects, [&](const Effect &Made) {
    return !Made.IsStored && !Objects.contains(Made.Pointer);
  });
  return Effects;
}

bool isUnseen(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  return Callee && Callee->isDeclaration() && !Callee->isIntrinsic() &&
         !isOwn(Callee->getName()) && !isInCLibrary(Callee) &&
         none_of(Extents, [Name = tableNameOf(Call)](const Extent &Known) {
           return Known.Function == Name;
         });
}

bool isSelfContained(const CallBase &Call) {
  return isInCLibrary(Call.getCalledFunction()) &&
         (Call.arg_empty() || any_of(Call.args(), [](const Value *Argument) {
            return Argument->getType()->isFloatingPointTy();
          }));
}

bool readsClock(const Function &Callee) {
  StringRef Name = Callee.getName();
  return is_contained(
             {"clock", "clock_gettime", "gettimeofday", "time", "timespec_get"},
             Name) ||
         (Name.starts_with("_ZNSt6chrono") && Name.ends_with("3nowEv"));
}

bool staysInThread(const CallBase &Call) {
  const Function &Callee = *Call.getCalledFunction();
  StringRef Name = tableNameOf(Call);
  // C++ code throws, and ends the program, through these.
  if (readsClock(Callee) ||
      (Name.starts_with("_ZSt") && Name.contains("__throw_")) ||
      is_contained({"_ZSt9terminatev", "__cxa_begin_catch", "__cxa_end_catch",
                    "__cxa_rethrow", "_Znwm", "_ZdlPv", "_ZdlPvm"},
                   Name))
    return true;
  if (!isInCLibrary(&Callee))
    return false;
  Name.consume_front("__isoc23_");
  return (isSelfContained(Call) && !Call.arg_empty()) ||
         Name.ends_with("printf") || Name.ends_with("alloc") ||
         Name.starts_with("mem") ||
         (Name.starts_with("strto") && !Name.starts_with("strtok")) ||
         is_contained(
             {"free",    "posix_memalign", "abs",           "labs",
              "atoi",    "atol",           "atof",          "strcmp",
              "strncmp", "strlen",         "rand",          "srand",
              "drand48", "puts",           "fputs",         "putchar",
              "fputc",   "perror",         "fflush",        "fwrite",
              "fread",   "fopen",          "fclose",        "getenv",
              "exit",    "abort",          "__assert_fail", "__errno_location"},
             Name);
}

bool mayRunRegion(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return I.isAtomic() || I.isVolatile();
  // A call that may write no global memory cannot reach the runtime.
  return !isa<IntrinsicInst>(Call) &&
         isModSet(Call->getMemoryEffects().getModRef(IRMemLocation::Other)) &&
         !isSelfContained(*Call);
}

} // namespace accel::coherence
