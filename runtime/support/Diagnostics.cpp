// Messages on stderr.

#include "support/Diagnostics.h"

#include <cstdio>
#include <cstdlib>
#include <fmt/format.h>

namespace accel::runtime {

void note(const accel_site &Site, std::string_view Text) {
  std::string Line = "accel: ";
  if (Site.file)
    Line += fmt::format("{}:{}: ", Site.file, Site.line);
  Line.append(Text).push_back('\n');
  std::fwrite(Line.data(), 1, Line.size(), stderr);
}

void warn(const accel_site &Site, std::string_view Text) {
  note(Site, std::string("warning: ").append(Text));
}

void fatal(const accel_site &Site, std::string_view Text) {
  std::fflush(stdout);
  note(Site, std::string("error: ").append(Text));
  // fflush(nullptr) would wait for a thread that is reading a stream.
  fcloseall();
  std::_Exit(EXIT_FAILURE);
}

void refuseVersion(const accel_site &Site) {
  fatal(Site,
        fmt::format("this code needs version {} of the runtime's interface, "
                    "but the libaccelrt in use has version {}; {}",
                    Site.abi_version, ACCEL_ABI_VERSION,
                    Site.abi_version < ACCEL_ABI_VERSION
                        ? "recompile it"
                        : "use the runtime that came with the compiler"));
}

} // namespace accel::runtime
