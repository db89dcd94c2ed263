// The inspector: tests on entry whether a loop that is not affine can run in
// parallel, and finds the memory that it touches.
//
// The compiler supplies a survey of the loop's accesses; see
// accel/inspection.h. The tests go from cheap to dear. Linear accesses are
// decided from the run's values alone (LinearFacts.h). For an access such as
// `a[index[i]]`, a scan reads the index array to find its bounds. Only if such
// bounds overlap is the loop traced iteration by iteration (Trace.h).

#ifndef ACCEL_RUNTIME_INSPECTION_INSPECTION_H
#define ACCEL_RUNTIME_INSPECTION_INSPECTION_H

#include "accel/abi.h"
#include "inspection/LinearFacts.h"

#include <memory>
#include <optional>
#include <span>

namespace accel::runtime {

/// Each step runs at most once, and only when its result is needed.
class Inspection {
public:
  explicit Inspection(const accel_request &Given);
  Inspection(const Inspection &) = delete;
  Inspection &operator=(const Inspection &) = delete;

  /// Why kernels cannot run the iterations in parallel; empty if they can. The
  /// iterations from the first that takes a rare path on are left to the
  /// original code, and are not tested.
  const std::string &failure();

  /// After a success, tries to give the arrays their boxes, which a device with
  /// memory of its own needs.
  bool findBoxes();

  /// Whether `independent` is the only ground for running the loop, and its
  /// footprint is unknown.
  bool isAssertedBeyondScan() const;

  /// The request for the kernels.
  const accel_request &request() const { return Derived; }
  /// Discards the boxes, unless the original code is certain to stay within
  /// them.
  void prepareForOriginal();

  /// Whether ACCEL_VERIFY can compare the boxes: the original code would leave
  /// the same bytes in all of them.
  bool isComparable() const;

private:
  bool is(accel_survey_flags Flag) const { return Survey.flags & Flag; }
  void learnFacts();
  std::string test();
  const accel_access *writerOf(size_t Read) const;
  std::string prepareToScan() const;
  bool scan();
  bool fetchStaleTables() const;
  bool mayWriteExclusive() const;
  bool needsNoScan() const;
  std::string testAccesses();
  void describeArrays();

  accel_inspection &Run;
  const accel_survey &Survey;
  std::span<const accel_access> Accesses;
  accel_request Derived;
  std::vector<int64_t> Parameters, Owners;
  std::vector<accel_array> Arrays;

  std::shared_ptr<const LinearFacts> Facts;
  /// The bytes that each access may touch.
  std::vector<Range> Hulls;
  /// What the parts of a scan find. A jump out of one would leak a local.
  std::vector<int64_t> Bounds;
  std::optional<std::string> Failure, Conflict;
};

/// Tells the kernels of a surveyed loop where its arrays are. Bases is what the
/// program's host function gets.
void shiftArrays(const accel_request &Request, void *const *Bases);

} // namespace accel::runtime

#endif
