// Detects writes to stale host memory by code that was not instrumented.
//
// Such code may write bytes whose device copy is newer, as MPI_Recv does into a
// halo, and is then followed by an `update to`. If instrumented code reads
// those bytes before that update, an automatic fetch would destroy what was
// written. So the stale bytes of each page are hashed, and only pages whose
// hash is unchanged are fetched automatically.

#ifndef ACCEL_RUNTIME_COHERENCE_FINGERPRINTS_H
#define ACCEL_RUNTIME_COHERENCE_FINGERPRINTS_H

#include "support/RangeSet.h"

namespace accel::runtime {

class Fingerprints {
public:
  /// Span must contain every byte that is later added.
  explicit Fingerprints(Range Span) : Span(Span) {}

  /// The bytes that were unchanged when they were last checked.
  const RangeSet &bytes() const { return Bytes; }
  /// Rehashes the pages that Part overlaps, and drops the bytes of those that
  /// have changed. Returns whether any had. Call this before add or remove,
  /// which would accept such a change as the page's new contents.
  bool check(const RangeSet &Part);
  /// The whole pages that Part meets.
  RangeSet pagesAround(const RangeSet &Part) const;
  void add(const RangeSet &Part);
  void remove(const RangeSet &Part);

private:
  static constexpr size_t PageBytes = 4096;

  /// The indices into Hashes of the pages that Part meets.
  std::vector<size_t> pagesOf(const RangeSet &Part) const;
  Range page(size_t Index) const;
  size_t hash(size_t Index) const;
  void rehash(const RangeSet &Part);

  Range Span;
  RangeSet Bytes;
  std::vector<size_t> Hashes;
};

} // namespace accel::runtime

#endif
