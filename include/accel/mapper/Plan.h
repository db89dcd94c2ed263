// The mapper's output: the tests on entry, and for each target a small
// imperative program, which the emitter translates node by node.

#ifndef ACCEL_MAPPER_PLAN_H
#define ACCEL_MAPPER_PLAN_H

#include "accel/mapper/Expr.h"
#include "accel/mapper/Region.h"
#include "accel/mapper/Target.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace accel::plan {

/// Variables that every kernel has. On a CPU a block is one worker's task; it
/// has one thread, and the grid has one dimension.
inline constexpr std::array<const char *, 3> BlockIndex = {"_bx", "_by", "_bz"};
inline constexpr std::array<const char *, 3> GridSize = {"_gx", "_gy", "_gz"};
inline constexpr std::array<const char *, 3> ThreadIndex = {"_tx", "_ty",
                                                            "_tz"};
/// A variable of CPU kernels: whether this launch's arrays are so large that
/// aligned vectors are stored around the caches.
inline constexpr const char *Bypasses = "_bypasses";
/// A variable of host code: a CPU's workers, or a GPU's multiprocessors.
inline constexpr const char *Workers = "_workers";

/// A global buffer that host code has if the region speculates. A statement
/// sets it when a guess turns out wrong.
inline constexpr const char *AbandonFlag = "_abandoned";

/// Storage that the mapper adds. Each of the region's arrays that is not a
/// local is also a buffer, in global memory, under its own name; offset 0 is
/// its element [0]...[0]. The variable that has a global
/// buffer's name is its address on the device, for tests of alignment.
struct Buffer {
  std::string Name;
  Memory Space = Memory::Global;
  Expr Bytes;
  int64_t Alignment = 1;
};

struct Address {
  std::string Buffer;
  /// In bytes. It may lie outside the buffer if nothing is accessed there.
  Expr Offset;
};

struct Node;
using Block = std::vector<Node>;

/// `for (Variable = Begin; Variable < End; Variable += Step)`, with Step > 0.
struct For {
  enum class Hint : uint8_t {
    Plain,    ///< Not worth unrolling or vectorising.
    Optimize, ///< Left to LLVM's own unroller and vectoriser.
    Unroll,   ///< Has constant bounds, and must be unrolled completely.
    Reorder,  ///< As Optimize, and the vectoriser may reorder its reductions.
  };
  std::string Variable;
  Expr Begin;
  Expr End;
  Expr Step = 1;
  Hint How = Hint::Plain;
  Block Body;
};

/// Runs Body for Variable = 0 ... Width - 1 at once, in SIMD lanes. The lanes
/// are independent, and each has its own copy of the buffers allocated inside.
/// Conditions and loop bounds inside may differ between lanes. CPU only.
struct Lanes {
  std::string Variable;
  int64_t Width = 1;
  Block Body;
};

struct If {
  Expr Condition;
  Block Then;
  Block Else;
};

/// Defines a variable for the rest of the enclosing block. Here and in loops,
/// an inner definition hides an outer one.
struct Let {
  std::string Variable;
  Expr Value;
};

/// Defines an uninitialised buffer for the rest of the enclosing block: in a
/// kernel, a private one of constant size; in host code, a global one.
struct Allocate {
  Buffer Storage;
};

/// One instance of a statement.
struct Call {
  std::string Statement;
  FunctionIndex Function = 0;
  std::vector<Expr> Operands;
  std::vector<Address> References;
};

/// Copies a constant number of bytes, as one access of that width where Type
/// and the target allow. In host code: global memory to a constant buffer.
struct Copy {
  enum class Mode : uint8_t {
    Plain,
    Async, ///< Global to shared, 4, 8 or 16 bytes; see AwaitCopies.
  };
  Address To;
  Address From;
  int64_t Bytes = 0;
  int64_t Alignment = 1;
  ScalarType Type = ScalarType::Opaque;
  Mode How = Mode::Plain;
};

/// Waits until all of this thread's asynchronous copies are finished.
struct AwaitCopies {};

/// Starts to load a cache line, and never faults. CPU only.
struct Prefetch {
  Address Line;
};

/// All threads of the block meet here.
struct Barrier {};

/// A reduction's running value, perhaps with the position of an extremum.
struct Accumulator {
  Address Value;
  std::optional<Address> Position;
};

/// How accumulators merge. A NaN never replaces a minimum or a maximum.
struct Reducer {
  Operator Op = Operator::Add;
  ScalarType Type = ScalarType::Opaque;
  ScalarType PositionType = ScalarType::Opaque;
};

/// Stores the identity: -0.0 for a floating-point sum, and the type's greatest
/// value as a position.
struct Reset {
  Reducer How;
  Accumulator To;
};

/// `To = To op From`. Of two equal extrema, the lesser position stays.
struct Combine {
  Reducer How;
  Accumulator To;
  Accumulator From;
  /// Never together with a position.
  bool Atomic = false;
  /// Whether To is the user's own element, which then wins every tie. It is not
  /// touched if From is the identity: the original code may never access it.
  bool IntoOriginal = false;
};

/// Combines the accumulators of a whole warp, by shuffles, and leaves the
/// result with all of its threads.
struct WarpReduce {
  Reducer How;
  Accumulator Own;
};

/// A factor of an Mma, in shared memory and the same for the whole warp. Its
/// lines are the rows of the left factor, or the columns of the right one.
struct Matrix {
  Address First;
  ScalarType Type = ScalarType::Opaque;
  /// The bytes from one line to the next, and from one element of a line to the
  /// next.
  int64_t LineStride = 0;
  int64_t DepthStride = 0;
  /// Of First, in bytes.
  int64_t Alignment = 1;
};

/// `Sum += Left * Right` by a whole warp, in as many of one instruction as
/// cover Rows × Columns sums. Lane 4r + c owns the rows 8i + r and the columns
/// 8j + 2c and 8j + 2c + 1, which it keeps at Sum in row-major order.
struct Mma {
  MatrixInstruction Instruction;
  int64_t Rows = 0;
  int64_t Columns = 0;
  Address Sum;
  Matrix Left;
  Matrix Right;
};

/// Runs a kernel, unless the grid is empty. Its arguments are the variables and
/// buffers of the same names at this point of the host code.
struct Launch {
  /// An index into Program::Kernels.
  unsigned Kernel = 0;
  std::array<Expr, 3> Grid = {1, 1, 1};
  /// In the unit of Statement::Cost. Small work wakes no CPU worker.
  Expr Work;
};

/// One way to run a part of the region.
struct Candidate {
  /// Where Body may run. Elsewhere it could give a wrong result, or need more
  /// of some resource than it may have.
  Expr Legal = 1;
  /// Where the mapper expects it to beat the later candidates. This is only an
  /// estimate, which a measurement may overrule.
  Expr Preferred = 1;
  Block Body;
  /// Rivals differ only in their tiles, so none is far slower than another.
  /// Where the default is one, the runtime may time the others.
  bool IsRival = false;
};

/// Runs one legal candidate: by default, the first that is also preferred. The
/// last one is always both. Host code only.
struct Choice {
  std::vector<Candidate> Candidates;
  /// Whether all update each element in the same order. If not they may round
  /// differently, and timing must not choose among them.
  bool SameOrder = false;
};

struct Node : std::variant<For, Lanes, If, Let, Allocate, Call, Copy,
                           AwaitCopies, Prefetch, Barrier, Reset, Combine,
                           WarpReduce, Mma, Launch, Choice> {
  using variant::variant;
};

struct Argument {
  enum class Kind : uint8_t {
    Integer, ///< A variable.
    Pointer, ///< A global buffer. It aliases no other that is written.
    Value,   ///< The Bytes of a scalar, which the kernel sees as a buffer.
  };
  std::string Name;
  Kind Passed = Kind::Integer;
  bool Written = false;
  int64_t Bytes = 0;
  int64_t Alignment = 1;
};

/// Where a kernel keeps an array, as in "b: shared, 16×128 floats, read by 16
/// threads each". An array that chains through memories has several.
struct Placement {
  std::string Array;
  Memory Space = Memory::Global;
  std::string Reason;
};

struct Kernel {
  std::string Name;
  Location Where;
  /// What is parallel and how it is tiled, for people.
  std::string Summary;
  std::vector<int64_t> TileSizes;
  std::vector<Placement> Placements;

  std::array<int64_t, 3> Threads = {1, 1, 1};
  /// 32 if every value of every expression in the body is known to fit.
  unsigned IndexBits = 64;
  std::vector<Argument> Arguments;
  /// One copy for each block. Sizes may depend on integer arguments.
  std::vector<Buffer> Shared;
  Block Body;
};

struct Program {
  Target Machine;
  /// Filled by the host code, and visible to every kernel.
  std::vector<Buffer> Constants;
  std::vector<Kernel> Kernels;
  Block Host;
};

/// A box of an array's bytes: runs of Bytes, the first at Offset from element
/// [0]...[0], repeated Counts[d] times at the array's Strides[d]. It is empty
/// where Present is false, and the other members then mean nothing.
struct Box {
  Expr Present = 0;
  Expr Offset;
  Expr Bytes;
  std::vector<Expr> Counts;
};

/// What a region does to one array that is not a local.
struct Transfer {
  /// An index into Region::Arrays.
  unsigned Array = 0;
  /// Every byte that may be accessed. It holds the other two boxes.
  Box Touched;
  /// Every byte whose value on entry may be read.
  Box LiveIn;
  /// Every byte that may be written.
  Box Written;
  /// Whether every byte of Written is certainly written.
  Expr WritesAll = 0;
  /// Whether each run of Touched is known to be readable.
  Expr Readable = 0;
  /// Whether it is a read-only scalar, which kernels get as a Value.
  bool ByValue = false;
};

struct Test {
  Expr Holds;
  std::string Failure;
  bool IsIfClause = false;
};

/// Stores the low Bytes of Value if When holds, after the region has run.
struct FinalStore {
  std::string Address;
  int64_t Bytes = 0;
  Expr When;
  Expr Value;
};

/// What happens on every entry, whatever the device. These expressions are
/// evaluated with overflow checks, and an overflow counts as a failed test.
/// Select, And and Or do not evaluate the operand that they skip.
struct Entry {
  /// When each of Region::Parameters may be evaluated.
  std::vector<Expr> Guards;
  std::vector<Test> Tests;
  std::vector<Transfer> Transfers;
  std::vector<FinalStore> FinalStores;
  /// Estimates for the choice of device, which saturate instead of failing:
  /// the work in the unit of Statement::Cost, and how many steps it takes with
  /// unlimited parallelism, and in how many launches on a GPU.
  Expr Work;
  Expr Span;
  Expr Launches;
  /// The span on a GPU, where scans are parallel too.
  Expr GpuSpan;
};

struct Remark {
  enum class Kind : uint8_t {
    Passed,
    Missed,
    Warning,
    CheaperStrategy, ///< A phase had to do without some of its analyses.
    InternalError,   ///< The text is an InternalError's.
  };
  Kind Severity = Kind::Passed;
  Location Where;
  std::string Text;
};

} // namespace accel::plan

namespace accel {

struct Plan {
  /// Why the region stays as the original code, if it does. Of the rest, only
  /// OnEntry.Guards then has a meaning.
  std::string Refusal;
  /// Whether one thread runs all of the busiest statement.
  bool IsSerial = false;
  plan::Entry OnEntry;
  /// One for each target, in order.
  std::vector<plan::Program> Programs;
  std::vector<plan::Remark> Remarks;
  /// The schedule that the programs were built from, as text.
  std::string Schedule;
};

} // namespace accel

#endif
