// Tests a surveyed loop on entry, and finds the memory that it touches.

#ifndef ACCEL_RUNTIME_INSPECTION_INSPECTION_H
#define ACCEL_RUNTIME_INSPECTION_INSPECTION_H

#include "accel/abi.h"
#include "inspection/LinearFacts.h"

#include <memory>
#include <optional>
#include <span>

namespace accel::runtime {

/// Each step is taken once, and only when something needs it.
class Inspection {
public:
  explicit Inspection(const accel_request &Given);
  Inspection(const Inspection &) = delete;
  Inspection &operator=(const Inspection &) = delete;

  /// Why kernels cannot run the iterations in parallel; empty if they can. This
  /// leaves out those from the first rare path on.
  const std::string &failure();

  /// After a success, tries to give the arrays their boxes, which a device with
  /// memory of its own needs.
  bool findBoxes();

  /// Whether the user vouches for addresses that only a scan would find.
  bool isAssertedBeyondScan() const;

  /// The request for the kernels.
  const accel_request &request() const { return Derived; }
  /// Takes its boxes away again, unless the original code stays within them.
  void prepareForOriginal();

  /// Whether the original code would leave the same bytes in all the boxes.
  bool isComparable() const;

private:
  bool is(accel_survey_flags Flag) const { return Survey.flags & Flag; }
  void learnFacts();
  std::string test();
  std::string prepareToScan() const;
  void scan();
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
  /// One for each access.
  std::vector<Range> Hulls;
  std::optional<std::string> Failure, Conflict;
};

/// Tells the kernels of a surveyed loop where its arrays are. Bases is what the
/// program's host function gets.
void shiftArrays(const accel_request &Request, void *const *Bases);

} // namespace accel::runtime

#endif
