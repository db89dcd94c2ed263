// ACCEL_VERIFY: compares the kernels' results with the original code's.

#ifndef ACCEL_RUNTIME_DISPATCH_VERIFY_H
#define ACCEL_RUNTIME_DISPATCH_VERIFY_H

#include "cpu/BoxCopy.h"
#include "device/Device.h"

#include <memory>
#include <string_view>
#include <vector>

namespace accel::runtime {

/// Prints the first difference of each region, or under ACCEL_STRICT ends the
/// program with it.
void reportDifference(const accel_region &Region, std::string_view Text);

/// The kernels' results go to a separate buffer. Host memory therefore always
/// has the values that it would have without any directive.
class Verifier {
public:
  /// Call before the kernels run: fetches what they may overwrite. Returns null
  /// if an array is in the device's memory, where the original code cannot run.
  static std::unique_ptr<Verifier> create(const accel_request &Request,
                                          Device &Target);
  /// Call after the kernels have run: downloads their results for one array,
  /// which is at its host address plus Shift. Needs lockDevices(). Throws
  /// DeviceError.
  void collect(const accel_array_info *Array, Device &From, Address Shift);
  /// Call after the original code has run too.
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
