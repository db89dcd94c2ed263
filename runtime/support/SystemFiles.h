// Reads the kernel's text files, in /proc and /sys.
//
// A process's first iostream sets up every facet of the C++ locale, which takes
// longer than many a region. So these use none.

#ifndef ACCEL_RUNTIME_SUPPORT_SYSTEMFILES_H
#define ACCEL_RUNTIME_SUPPORT_SYSTEMFILES_H

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <fcntl.h>
#include <string>
#include <string_view>
#include <unistd.h>

namespace accel::runtime {

/// Empty if it cannot be read.
inline std::string readFile(const std::string &Path) {
  std::string Text;
  int File = open(Path.c_str(), O_RDONLY | O_CLOEXEC);
  if (File < 0)
    return Text;
  std::array<char, 2048> Chunk;
  for (ssize_t Bytes; (Bytes = read(File, Chunk.data(), Chunk.size())) > 0;)
    Text.append(Chunk.data(), Bytes);
  close(File);
  return Text;
}

/// Returns Text up to the first Separator, and leaves in it what follows that.
inline std::string_view takeField(std::string_view &Text, char Separator) {
  std::string_view Field = Text.substr(0, Text.find(Separator));
  Text.remove_prefix(std::min(Field.size() + 1, Text.size()));
  return Field;
}

/// The decimal number that starts Text, or 0.
inline int64_t leadingNumber(std::string_view Text) {
  int64_t Value = 0;
  std::from_chars(Text.begin(), Text.end(), Value);
  return Value;
}

} // namespace accel::runtime

#endif
