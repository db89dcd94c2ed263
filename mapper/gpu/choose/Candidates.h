// The parts of chooseConfigs.

#ifndef ACCEL_MAPPER_GPU_CHOOSE_CANDIDATES_H
#define ACCEL_MAPPER_GPU_CHOOSE_CANDIDATES_H

#include "gpu/choose/Choose.h"

namespace accel::gpu {

/// The most iterations along one side of a tile that a clause can ask for.
inline constexpr int64_t LargestTile = 1 << 20;

/// Configurations in which each thread runs whole iterations, each of which
/// needs \p Registers. At least one is for ProblemClass::Any.
std::vector<Candidate> tileCandidates(const KernelFacts &Facts,
                                      std::optional<int64_t> Registers);

/// Configurations in which a team shares each iteration's inner loops.
std::vector<Candidate> teamCandidates(const KernelFacts &Facts);

/// The estimated time for one iteration of the site's band.
double estimateCost(const KernelFacts &Facts, const KernelConfig &Config);

/// Changes what the `tile` and `threads` clauses say of \p Config.
KernelConfig applyClauses(const KernelFacts &Facts, KernelConfig Config,
                          std::optional<int64_t> Registers,
                          std::vector<std::string> &Warnings);

/// Whether a clause asks for something that only Kind::Tiles has.
bool hasRequests(const Region &Model, const Nest &Tree);

/// The dimension that, with \p Adjacent, spans a product: some operands of an
/// inner loop are common to a row of the tile, and others to a column. Or null.
const Dimension *findProductAxis(const KernelFacts &Facts,
                                 const Dimension &Adjacent);

/// For each statement of \p Tree, the subscripts of the element of an array of
/// \p Rank that it writes, or that its locals lead to. None if one has no such.
std::vector<Dimension> writtenElement(const Region &Model, const Nest &Tree,
                                      unsigned Rank);

/// The iterations in the box around \p Band, for comparison with a threshold:
/// the count saturates.
Expr iterationsOf(const Scope &Here, const Dimensions &Band);

} // namespace accel::gpu

#endif
