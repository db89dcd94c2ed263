// Forms `dp4a`, which adds four products of bytes to a 32-bit sum.
//
//   s + a[0]*b[0] + a[1]*b[1] + a[2]*b[2] + a[3]*b[3]
//     =>  dp4a(a[0:4], b[0:4], s)
//
// The mapper unrolls the loop of a product and loads its operands as vectors,
// which leaves long chains of such terms. Where four bytes are adjacent in a
// vector they are already a word. Others are packed into one, once for all the
// sums of a register tile that use them.
//
// Both forms are exact modulo 2^32, so the terms may be regrouped at will.

#include "emit/gpu/DotProducts.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

#include <array>
#include <map>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace accel {

static constexpr unsigned BytesPerWord = 4;

namespace {
/// A byte that is extended to 32 bits.
struct Factor {
  Value *Byte;
  bool IsSigned;
};

struct Term {
  Instruction *Product;
  Factor Left, Right;
};

using Bytes = std::array<Value *, BytesPerWord>;
/// The words that have been packed so far in one basic block.
using PackedWords = std::map<Bytes, Value *>;
} // namespace

static std::optional<Factor> asFactor(Value *Operand) {
  Value *Byte = nullptr;
  if (!match(Operand, m_ZExtOrSExt(m_Value(Byte))) ||
      !Byte->getType()->isIntegerTy(8))
    return std::nullopt;
  return Factor{Byte, isa<SExtInst>(Operand)};
}

/// The buffer that \p Byte was loaded from, as far as that is easy to see.
static const Value *bufferOf(const Value *Byte) {
  if (const auto *Lane = dyn_cast<ExtractElementInst>(Byte))
    Byte = Lane->getVectorOperand();
  const auto *Load = dyn_cast<LoadInst>(Byte);
  return Load ? getUnderlyingObject(Load->getPointerOperand()) : nullptr;
}

static std::optional<Term> asTerm(Value *Addend, const BasicBlock *Block) {
  auto *Product = dyn_cast<BinaryOperator>(Addend);
  if (!Product || Product->getOpcode() != Instruction::Mul ||
      !Product->hasOneUse() || Product->getParent() != Block)
    return std::nullopt;
  std::optional<Factor> Left = asFactor(Product->getOperand(0)),
                        Right = asFactor(Product->getOperand(1));
  if (!Left || !Right)
    return std::nullopt;
  return Term{Product, *Left, *Right};
}

static bool isWordSum(const Value *Any) {
  return Any->getType()->isIntegerTy(32) &&
         match(Any, m_Add(m_Value(), m_Value()));
}

/// Whether \p Any is a sum that only a larger one in its own block uses.
static bool isPartialSum(const Value *Any) {
  const auto *Sum = dyn_cast<Instruction>(Any);
  return Sum && isWordSum(Sum) && Sum->hasOneUse() &&
         isWordSum(Sum->user_back()) &&
         Sum->user_back()->getParent() == Sum->getParent();
}

/// Undoes LLVM's commuting of \p Next, so that its left factor is from the same
/// array as that of \p First.
static void orient(Term &Next, const Term &First) {
  auto IsLike = [&](const Factor &Own) {
    return std::pair(Own.IsSigned == First.Left.IsSigned,
                     bufferOf(Own.Byte) == bufferOf(First.Left.Byte));
  };
  if (IsLike(Next.Right) > IsLike(Next.Left))
    std::swap(Next.Left, Next.Right);
}

/// The word of a vector that \p Parts are, or null.
static Value *asWordOfVector(IRBuilder<> &Builder, const Bytes &Parts) {
  Value *Vector = nullptr;
  uint64_t First = 0;
  if (!match(Parts[0], m_ExtractElt(m_Value(Vector), m_ConstantInt(First))))
    return nullptr;
  const unsigned Size =
      cast<FixedVectorType>(Vector->getType())->getNumElements();
  if (First % BytesPerWord != 0 || Size % BytesPerWord != 0)
    return nullptr;
  for (auto [Index, Part] : enumerate(Parts))
    if (!match(Part,
               m_ExtractElt(m_Specific(Vector), m_SpecificInt(First + Index))))
      return nullptr;
  Type *Words = FixedVectorType::get(Builder.getInt32Ty(), Size / BytesPerWord);
  return Builder.CreateExtractElement(Builder.CreateBitCast(Vector, Words),
                                      First / BytesPerWord);
}

/// The word that holds one \p Side of each of four terms.
static Value *pack(IRBuilder<> &Builder, ArrayRef<Term> Four,
                   Factor Term::*Side, PackedWords &Known) {
  Bytes Parts;
  for (auto [Part, Own] : zip_equal(Parts, Four))
    Part = (Own.*Side).Byte;
  Value *&Word = Known[Parts];
  if (!Word)
    Word = asWordOfVector(Builder, Parts);
  if (Word)
    return Word;
  Value *Vector =
      PoisonValue::get(FixedVectorType::get(Builder.getInt8Ty(), BytesPerWord));
  for (auto [Index, Part] : enumerate(Parts))
    Vector = Builder.CreateInsertElement(Vector, Part, Index);
  return Word = Builder.CreateBitCast(Vector, Builder.getInt32Ty());
}

static Intrinsic::ID dotProductFor(const Term &Like) {
  if (Like.Left.IsSigned)
    return Like.Right.IsSigned ? Intrinsic::nvvm_idp4a_s_s
                               : Intrinsic::nvvm_idp4a_s_u;
  return Like.Right.IsSigned ? Intrinsic::nvvm_idp4a_u_s
                             : Intrinsic::nvvm_idp4a_u_u;
}

/// Rebuilds the sum \p Root, if it has four terms of one kind. Returns whether
/// it did, which leaves Root unused.
static bool rewriteSum(Instruction &Root, PackedWords &Known) {
  SmallVector<Term> Terms;
  SmallVector<Value *> Others, Pending(Root.operand_values());
  while (!Pending.empty()) {
    Value *Addend = Pending.pop_back_val();
    if (isPartialSum(Addend))
      append_range(Pending, cast<Instruction>(Addend)->operand_values());
    else if (std::optional<Term> Found = asTerm(Addend, Root.getParent()))
      Terms.push_back(*Found);
    else
      Others.push_back(Addend);
  }
  // The order of the code is that of the loop, and so of the bytes in memory.
  sort(Terms, [](const Term &A, const Term &B) {
    return A.Product->comesBefore(B.Product);
  });
  std::map<Intrinsic::ID, SmallVector<Term>> ByKind;
  for (Term Next : Terms) {
    orient(Next, Terms.front());
    ByKind[dotProductFor(Next)].push_back(Next);
  }
  if (none_of(make_second_range(ByKind),
              [](const auto &Alike) { return Alike.size() >= BytesPerWord; }))
    return false;

  for (auto &[Kind, Alike] : ByKind)
    while (Alike.size() % BytesPerWord != 0)
      Others.push_back(Alike.pop_back_val().Product);
  IRBuilder<> Builder(&Root);
  Value *Sum = Others.empty() ? Builder.getInt32(0) : Others.pop_back_val();
  for (Value *Addend : Others)
    Sum = Builder.CreateAdd(Sum, Addend);
  for (const auto &[Kind, Alike] : ByKind)
    for (ArrayRef<Term> Rest = Alike; !Rest.empty();
         Rest = Rest.drop_front(BytesPerWord)) {
      const ArrayRef<Term> Four = Rest.take_front(BytesPerWord);
      Sum = Builder.CreateIntrinsic(Kind, {},
                                    {pack(Builder, Four, &Term::Left, Known),
                                     pack(Builder, Four, &Term::Right, Known),
                                     Sum});
    }
  Root.replaceAllUsesWith(Sum);
  return true;
}

void formDotProducts(Module &M) {
  SmallVector<WeakTrackingVH> Replaced;
  for (Function &F : M)
    for (BasicBlock &Block : F) {
      // Sums are rewritten in order, so each word is packed before its uses.
      PackedWords Known;
      for (Instruction &Any : Block)
        if (isWordSum(&Any) && !isPartialSum(&Any) && rewriteSum(Any, Known))
          Replaced.emplace_back(&Any);
    }
  RecursivelyDeleteTriviallyDeadInstructions(Replaced);
}

} // namespace accel
