// A stand-in for std::format, which Debian 12's C++ library lacks.

#ifndef ACCEL_MAPPER_SUPPORT_FORMAT_H
#define ACCEL_MAPPER_SUPPORT_FORMAT_H

#include <sstream>
#include <string>
#include <string_view>

namespace accel {

/// Replaces each `{}` in \p Pattern by the next of \p Values.
std::string format(std::string_view Pattern, const auto &...Values) {
  std::ostringstream Out;
  [[maybe_unused]] auto Next = [&](const auto &Value) {
    size_t Hole = Pattern.find("{}");
    Out << Pattern.substr(0, Hole) << Value;
    Pattern.remove_prefix(Hole + 2);
  };
  (Next(Values), ...);
  Out << Pattern;
  return Out.str();
}

} // namespace accel

#endif
