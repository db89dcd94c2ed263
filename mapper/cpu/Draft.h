// A CPU kernel under construction: its names, buffers and explanations.

#ifndef ACCEL_MAPPER_CPU_DRAFT_H
#define ACCEL_MAPPER_CPU_DRAFT_H

#include "analysis/Storage.h"
#include "cpu/Strategy.h"
#include "host/Kernels.h"

namespace accel::cpu {

inline constexpr int64_t CacheLine = 64;
/// What one private buffer may take of a worker's stack.
inline constexpr int64_t MostPrivateBytes = 16384;
/// What a worker's copies of an array may take of memory.
inline constexpr int64_t MostWorkerBytes = 1 << 30;

/// Where references point.
struct Places {
  StorageMap Arrays;
  /// The references that use a copy instead. One without strides is to a single
  /// element. Each has the reference's field alone.
  std::map<ReferenceId, Storage> Staged;

  void stage(ReferenceId Id, const plan::Address &Element) {
    Staged[Id] = {{Element.Buffer}, Element.Offset};
  }
};

/// Which of Count copies of a private buffer the current point uses, and which
/// of Width lanes it is in.
struct Slot {
  Expr Index = 0;
  int64_t Count = 1;
  Expr Lane = 0;
  int64_t Width = 1;
};

class Draft : public Facts {
public:
  explicit Draft(const KernelSite &Site);

  /// A name that nothing else in the program has.
  std::string fresh(const std::string &Stem);
  /// Defines a fresh variable at the end of \p Code.
  Expr define(plan::Block &Code, const std::string &Stem, const Expr &Value);
  /// Adds a buffer of which each worker has one, and returns its name.
  std::string addWorkerBuffer(const std::string &Stem, const Expr &Bytes);
  /// Finds room for the locals that span \p Tree, as seen from \p Here.
  void placeLocals(const Scope &Here, const Nest &Tree, const Slot &Own,
                   StorageMap &Placed, plan::Block &Code);
  /// Room for all that \p Id reads from \p Point, with the lanes interleaved.
  std::optional<Storage> roomToGather(const Scope &Point, ReferenceId Id,
                                      const Slot &Own);

  /// The bytes of those worker buffers that have a copy for each point of a
  /// bundle, and a size that only the run decides.
  const Expr &bundledBytes() const { return BundledBytes; }

  /// Records the first reason given for keeping \p Array in \p Space.
  void explain(unsigned Array, Memory Space, const std::string &Reason);
  /// Adds the kernel to the program, and returns its launch.
  plan::Launch finish(plan::Block Body, std::string Summary, const Expr &Tasks,
                      const Expr &Work, std::vector<int64_t> TileSizes = {});

private:
  /// Adds a worker buffer with \p Each bytes for each point of a bundle.
  std::string addCopies(const std::string &Stem, const Expr &Each,
                        const Slot &Own);

  const KernelSite &Site;
  plan::Kernel Built;
  unsigned Named = 0;
  Expr BundledBytes;
};

/// As in ", j in 3×8 lanes, i unrolled by 8".
std::string describe(const Shape &Bundle);

/// The work of all that is left \p Here, run as \p Bundle, in scalar units.
Expr workOf(const Scope &Here, const Shape &Bundle);

} // namespace accel::cpu

#endif
