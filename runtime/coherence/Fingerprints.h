// Notices when code that the compiler cannot see writes to stale host memory.
//
// Such code may write where the device's copy is newer, as MPI_Recv does into a
// halo, and owes an `update to` afterwards. If visible code reads those bytes
// first, fetching them would destroy what was written. So the stale bytes of
// each page are hashed, and only those of unchanged pages are fetched unasked.

#ifndef ACCEL_RUNTIME_COHERENCE_FINGERPRINTS_H
#define ACCEL_RUNTIME_COHERENCE_FINGERPRINTS_H

#include "support/RangeSet.h"

namespace accel::runtime {

class Fingerprints {
public:
  /// Every byte that is given to it lies in Span.
  explicit Fingerprints(Range Span) : Span(Span) {}

  /// The bytes that were unchanged when they were last checked.
  const RangeSet &bytes() const { return Bytes; }
  /// Drops the bytes of each changed page that Part meets, and returns whether
  /// there was one. add and remove would take such a change as read.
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
