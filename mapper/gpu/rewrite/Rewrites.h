// Rewrites of a kernel's code. Each takes plan nodes and gives plan nodes, and
// knows nothing of schedules or placement, so that it can be tested alone. Its
// own file has an example, and says why it is legal.

#ifndef ACCEL_MAPPER_GPU_REWRITE_REWRITES_H
#define ACCEL_MAPPER_GPU_REWRITE_REWRITES_H

#include "gpu/Buffers.h"
#include "gpu/Config.h"

namespace accel::gpu {

//===-- Unroll.cpp --------------------------------------------------------===//

/// Turns the code of one iteration of \p Tile into that of all the iterations
/// that a thread runs together, inside the loops and branches that they share.
plan::Block unrollAndJam(plan::Block Code, const Axes &Tile);

struct UnrollLimits {
  int64_t NodesPerLoop;
  /// For all loops together, in the unit of Statement::Cost.
  int64_t Growth;
};

/// Fully unrolls the loops with a constant trip count that \p IsWanted accepts.
/// If all would be too much code, it leaves the larger ones.
plan::Block unroll(plan::Block Code, const Region &Model, UnrollLimits Limits,
                   const std::function<bool(const plan::For &)> &IsWanted);

/// Unrolls the loops that index private buffers, so that those can be in
/// registers.
plan::Block unrollPrivateIndices(plan::Block Code, const Region &Model,
                                 const BufferTable &Buffers,
                                 UnrollLimits Limits);

//===-- Pipeline.cpp ------------------------------------------------------===//

/// In each loop that starts by copying to double-buffered tiles, fetches the
/// next iteration's tiles while this one's are used.
plan::Block pipelineCopies(plan::Block Code, const BufferTable &Buffers);

//===-- Tensorize.cpp -----------------------------------------------------===//

/// Matrix instructions for all iterations of \p Tile and all steps of \p Strip,
/// if \p Step, the code for one of each, is a product whose operands are in the
/// right memories. Its sum must be one that may be reordered.
std::optional<plan::Block> tensorize(const plan::Block &Step,
                                     const Region &Model, const Target &Machine,
                                     const BufferTable &Buffers,
                                     const Axes &Tile, const Axis &Strip);

//===-- Vectorize.cpp -----------------------------------------------------===//

/// Collects what must be true at run time for wide accesses to be aligned.
class AlignmentTest {
public:
  AlignmentTest(const Region &Model, const BufferTable &Buffers);

  /// Asks that \p Place be a multiple of \p Bytes for all values of the loops'
  /// variables. Fails if no values of the region's parameters make that so.
  bool require(const plan::Address &Place, int64_t Bytes);
  Expr condition() const;

private:
  const BufferTable &Buffers;
  NameSet Parameters;
  /// By their text.
  std::map<std::string, Expr> Conditions;
};

/// Joins accesses to neighbouring bytes into ones of up to MaxBytes.
struct Vectorizer {
  enum class Kind : uint8_t {
    Loads,
    /// For code that only copies values to distinct elements.
    Stores,
  };

  const Region &Model;
  const Accesses &Uses;
  /// It gets a private buffer for each wide access.
  BufferTable &Buffers;
  int64_t MaxBytes;
  /// The results of `run` are right only where this holds.
  AlignmentTest Aligned{Model, Buffers};

  plan::Block run(plan::Block Code, Kind Which = Kind::Loads);
};

//===-- IndexWidth.cpp ----------------------------------------------------===//

/// A test for the host that implies that every expression of \p Built fits in
/// 32 bits, when it is launched with at most \p Grid blocks. Variables that
/// name one of the kernel's buffers are addresses, and are left out.
Expr fitsIn32Bits(const plan::Kernel &Built, const std::array<Expr, 3> &Grid);

} // namespace accel::gpu

#endif
