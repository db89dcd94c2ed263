// Messages on stderr. Each is one write, so that threads do not interleave.

#ifndef ACCEL_RUNTIME_SUPPORT_DIAGNOSTICS_H
#define ACCEL_RUNTIME_SUPPORT_DIAGNOSTICS_H

#include "accel/abi.h"

#include <cerrno>
#include <exception>
#include <string>
#include <string_view>

namespace accel::runtime {

/// The site of a message that has no source line, such as one about a call of
/// accel.h or an environment variable.
inline constexpr accel_site NoSite = {ACCEL_ABI_VERSION, nullptr, 0};

/// Prints "accel: FILE:LINE: Text".
void note(const accel_site &Site, std::string_view Text);
void warn(const accel_site &Site, std::string_view Text);

/// Prints an error and ends the program with status 1. Streams are flushed, but
/// no exit handler runs, since the caller may hold the runtime's locks.
[[noreturn]] void fatal(const accel_site &Site, std::string_view Text);

[[noreturn]] void refuseVersion(const accel_site &Site);

/// Ends the program if the directive was compiled for another runtime.
inline void checkVersion(const accel_site &Site) {
  if (Site.abi_version != ACCEL_ABI_VERSION) [[unlikely]]
    refuseVersion(Site);
}

/// Runs the body of an entry point. An exception becomes a fatal error, since
/// the callers are C, and errno is preserved.
template <typename Body> auto orFatal(const accel_site &Site, Body Run) {
  struct ErrnoKeeper {
    int Saved = errno;
    ~ErrnoKeeper() { errno = Saved; }
  } Keeper;
  try {
    return Run();
  } catch (const std::exception &Error) {
    fatal(Site, Error.what());
  }
}

} // namespace accel::runtime

#endif
