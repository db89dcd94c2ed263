// ACCEL_VERIFY: compares the kernels' results with the original code's.

#ifndef ACCEL_RUNTIME_DISPATCH_VERIFY_H
#define ACCEL_RUNTIME_DISPATCH_VERIFY_H

#include "cpu/Packing.h"
#include "device/Device.h"

#include <memory>
#include <string_view>
#include <vector>

namespace accel::runtime {

/// Prints the first difference of each region, or under ACCEL_STRICT ends the
/// program with it.
void reportDifference(const accel_region &Region, std::string_view Text);

/// The kernels' results never reach the host's memory, which always has the
/// values that it would have without any directive.
class Verifier {
public:
  /// Before the kernels run: fetches what they may overwrite. Null if an array
  /// is in the device's memory, where the original code cannot follow.
  static std::unique_ptr<Verifier> create(const accel_request &Request,
                                          Device &Target);
  /// After they have: downloads their results for one of the request's arrays,
  /// which lies Shift further on. Needs lockDevices(). Throws DeviceError.
  void collect(const accel_array_info *Array, Device &From, Address Shift);
  /// After the original code has run too.
  void compare(const char *DeviceName) const;

private:
  struct Output {
    const accel_array_info *Info;
    Address Base;
    std::vector<int64_t> Strides;
    Box Shape;
    Packed Computed;
  };

  explicit Verifier(const accel_region &Region) : Region(Region) {}

  const accel_region &Region;
  std::vector<Output> Outputs;
};

} // namespace accel::runtime

#endif
