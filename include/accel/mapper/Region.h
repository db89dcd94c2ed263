// The mapper's input: what a region computes, with nothing of Clang left in it.
//
// Parameters, arrays and statements have names that are distinct, valid in
// isl's syntax, and start with a letter; names that start with `_` are the
// mapper's own. `Spelling` is what the user wrote, for messages.

#ifndef ACCEL_MAPPER_REGION_H
#define ACCEL_MAPPER_REGION_H

#include "accel/mapper/Expr.h"

#include <isl/cpp.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace accel {

struct Location {
  std::string File;
  unsigned Line = 0;
  unsigned Column = 0;
};

/// A function that Clang compiled for the region, by its position in the list
/// that the region's marker call carries.
using FunctionIndex = unsigned;

/// The type of an element or a field. Opaque is anything but a plain number.
enum class ScalarType : uint8_t {
  Opaque,
  Bool,
  I8,
  I16,
  I32,
  I64,
  U8,
  U16,
  U32,
  U64,
  F32,
  F64,
  /// `_Float16` and `__bf16`. They are copied and multiplied, never reduced.
  F16,
  BF16,
};

/// The size of a number, and 0 for an opaque type.
constexpr int64_t bytesOf(ScalarType Type) {
  constexpr int64_t Bytes[] = {0, 1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 2, 2};
  return Bytes[static_cast<size_t>(Type)];
}

enum class Memory : uint8_t { Global, Shared, Private, Constant };

/// An integer or an address that the host computes once, on entry. Parameters
/// are evaluated in order. Expressions and isl objects refer to them by name.
struct Parameter {
  std::string Name;
  std::string Spelling;
  /// `int64_t f(void *frame, void *source)`. It loads from a non-null source.
  FunctionIndex Function = 0;
  /// Where, in terms of earlier parameters, the function may be called; absent
  /// for everywhere. Elsewhere the value is 0.
  std::optional<isl::set> Guard;
  /// If the function loads memory that a region could write: the earlier
  /// parameter that holds the address, and the size. The load is made current
  /// first, and the region is tested not to write those bytes.
  std::string LoadAddress;
  int64_t LoadBytes = 0;
  /// Whether the original code might not make that load even under the guard.
  /// The original code then runs unless the address is readable.
  bool Speculative = false;
};

/// A condition that is tested on entry. If it fails, the original code runs.
struct Assumption {
  /// Both must hold. The mapper may rely on `Holds`.
  std::optional<isl::set> Holds;
  Expr Test = 1;
  /// What has happened if it fails, as in "j can leave a row of a".
  std::string Failure;
  /// Whether this is the user's `if` clause, whose failure is no fault.
  bool IsIfClause = false;
};

/// An array, or a scalar, which has no subscripts. Distinct arrays are tested
/// on entry not to overlap where one is written.
struct Array {
  std::string Name;
  std::string Spelling;
  ScalarType Type = ScalarType::Opaque;
  int64_t ElementBytes = 0;
  int64_t Alignment = 1;
  /// In bytes, outermost first. The assumptions make the strides positive
  /// wherever they matter, and distinct subscripts distinct elements.
  std::vector<Expr> Strides;
  /// The parameter that holds the address of element [0]...[0]. It is empty for
  /// a local: an array declared in the region or listed in `private`, through
  /// which no value enters or leaves.
  std::string Base;
  /// For a local: how many of the loops around every reference to it are known
  /// to start a fresh copy in each iteration.
  unsigned FreshDepth = 0;
  /// Whether anything may read it after the region.
  bool LiveOut = true;
  /// Whether all that the references may touch lies in a declared object or a
  /// named section, and so is readable.
  bool Readable = false;
  /// From a `map` clause: the device need not receive it (`from`, `alloc`).
  bool SkipUpload = false;
  /// From a `place` clause.
  std::optional<Memory> Requested;

  bool isLocal() const { return Base.empty(); }
  unsigned rank() const { return Strides.size(); }
};

enum class Operator : uint8_t {
  Add, ///< Also subtraction.
  Multiply,
  Min,
  Max,
  BitAnd,
  BitOr,
  BitXor,
  LogicalAnd,
  LogicalOr,
  /// `fmin` and `fmax`, which take any number over a NaN.
  MinNumber,
  MaxNumber,
};

/// Says that a statement uses a reference only as in `x = x op e`, perhaps
/// under a condition that does not read x. So the statement may be pointed at
/// a copy that starts from the identity and is combined into x later.
struct Update {
  Operator Op = Operator::Add;
  /// Whether updates may be reordered. If not, a clause would allow it.
  bool Reorderable = false;
  /// Only instances that agree in this many outer loops may be reordered.
  unsigned Depth = 0;
  /// For `if (e < x) { x = e; at = i; }`, with a strict comparison: the
  /// reference to `at`, an integer whose new value grows from each instance to
  /// the next. That reference is a may-write and has no Update of its own.
  std::optional<unsigned> Position;
  /// Whether floating-point updates give the same bits in every order.
  bool Exact = false;
};

struct Reference {
  /// An index into Region::Arrays.
  unsigned Array = 0;
  /// { S[i,j] -> A[...] }, bounded, within the statement's domain. An affine
  /// condition inside the statement narrows its domain.
  isl::map Access;
  /// Whether this is a view: a may-access range, such as that of `a[idx[i]]`.
  /// Its Access is every element that it might touch, and the statement gets a
  /// pointer to element [0]...[0] and applies the strides itself. Any other
  /// Access is single-valued, and the statement gets a pointer to its field.
  bool IsView = false;
  /// Whether the statement may see the value from before it ran.
  bool Reads = false;
  bool Writes = false;
  /// Whether all of Access is certainly written or, if the reference only
  /// reads, certainly read.
  bool Must = true;
  /// The field: bytes [Offset, Offset + Bytes) of each element.
  int64_t Offset = 0;
  int64_t Bytes = 0;
  ScalarType Type = ScalarType::Opaque;
  std::optional<Update> Reduction;
};

/// A source loop. Its dimension in a domain counts up by one, in the order of
/// execution, whatever the counter does: `i--` has the dimension -i.
struct Loop {
  std::string Spelling;
  Location Where;
  /// The user's word that iterations do not depend on each other, apart from
  /// reductions and through locals and scalars.
  bool Independent = false;
};

/// The statement is exactly `Sum += Left * Right`, computed in the type of Sum.
/// The factors have that floating-point type too, or are bytes for a 32-bit
/// integer, or halves for a float.
/// The members are indices into Statement::References.
struct Product {
  unsigned Sum = 0;
  unsigned Left = 0;
  unsigned Right = 0;
  /// Whether the product may be added without being rounded first. Found from
  /// the statement's IR.
  bool Fused = false;
};

struct Statement {
  std::string Name;
  Location Where;
  /// `void f(int64_t operand..., T *reference...)`. Pointers may be equal.
  FunctionIndex Function = 0;
  /// The same with each update of a reorderable view made atomically.
  std::optional<FunctionIndex> AtomicFunction;
  /// The same for one share of its work, if that is in SharedLoops nested loops
  /// whose bounds are data. For each of those, outermost first, two more
  /// operands say which iteration to run first, and how far apart the others
  /// are. Shares write distinct elements of views, and any other reference that
  /// writes is a reorderable update.
  std::optional<FunctionIndex> SharedFunction;
  unsigned SharedLoops = 0;
  /// { S[i,j] : ... }, bounded for all parameters that meet the assumptions.
  isl::set Domain;
  /// Indices into Region::Loops, one for each dimension of the domain.
  std::vector<unsigned> Loops;
  /// { S[i,j] -> [v] }: counters, parameters and other affine integers.
  std::vector<isl::pw_aff> Operands;
  std::vector<Reference> References;
  /// Roughly the scalar instructions of one instance: 1 for a load, a store or
  /// an addition, 10 for a division or a root, 40 for libm, and 16 iterations
  /// for a loop of unknown length.
  int64_t Cost = 1;
  /// Whether the function holds a loop whose length depends on data.
  bool HasLoop = false;
  /// The function may also reach memory through addresses that it reads, and
  /// whose dependences someone else rules out. This is how many such accesses,
  /// in the unit of Cost, are not to consecutive elements in its innermost
  /// loop.
  int64_t Scattered = 0;
  /// Whether some values of its references could make the function fault or
  /// hang. Found from its IR, so not part of the front end's text.
  bool MayTrap = false;
  /// Also from its IR: whether the function's one store follows all its loads,
  /// and whether it only copies one reference to another.
  bool StoresLast = false;
  bool IsCopy = false;
  std::optional<Product> Factors;

  /// Function, and those of its other versions that it has.
  std::vector<FunctionIndex> functions() const {
    std::vector<FunctionIndex> All{Function};
    for (std::optional<FunctionIndex> Other : {AtomicFunction, SharedFunction})
      if (Other)
        All.push_back(*Other);
    return All;
  }
};

/// The value that an affine variable, such as a counter, is left with.
struct FinalValue {
  /// The parameter that holds its address.
  std::string Address;
  int64_t Bytes = 0;
  /// Defined on the parameters for which the region assigns it.
  isl::pw_aff Value;
};

struct Region {
  Location Where;
  unsigned LastLine = 0;
  /// Why extraction gave up, if it did. There are then no statements, and the
  /// arrays have only a Base: they say what the original code may touch.
  std::string Refusal;
  /// Where the reason is, if that is not the region as a whole.
  Location Obstacle;
  /// With a refusal: it may also touch memory that no array names.
  bool TouchesAnything = false;
  /// Whether some view's elements are a guess, which its statement tests. Every
  /// statement's function then takes plan::AbandonFlag after its references.
  bool Speculates = false;

  std::vector<Parameter> Parameters;
  std::vector<Assumption> Assumptions;
  std::vector<Array> Arrays;
  std::vector<Loop> Loops;
  /// In source order, which with their loops gives the order of execution.
  std::vector<Statement> Statements;
  std::vector<FinalValue> FinalValues;

  /// From the `tile` and `threads` clauses, outermost first.
  std::vector<int64_t> TileSizes;
  std::vector<int64_t> ThreadCounts;
};

/// Whether any statement writes the array with this index.
inline bool isEverWritten(const Region &Model, unsigned Array) {
  for (const Statement &Stmt : Model.Statements)
    for (const Reference &Ref : Stmt.References)
      if (Ref.Array == Array && Ref.Writes)
        return true;
  return false;
}

} // namespace accel

#endif
