// Fuzzes the plugin's options: what parses must survive its trip through IR.

#include "Options.h"

#include <cstdlib>

using namespace accel;
using namespace llvm;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  const StringRef Text(reinterpret_cast<const char *>(Data), Size);
  // A command line can hold anything else.
  if (Text.contains('\0'))
    return -1;
  SmallVector<StringRef> Lines;
  Text.split(Lines, '\n');
  const std::optional<Options> Parsed = expectedToOptional(
      Options::parse(std::vector<std::string>(Lines.begin(), Lines.end())));
  if (!Parsed)
    return 0;
  const std::optional<Options> Again =
      expectedToOptional(Options::fromString(Parsed->str()));
  if (!Again || Again->str() != Parsed->str() ||
      Again->ReportFile != Parsed->ReportFile)
    std::abort();
  return 0;
}
