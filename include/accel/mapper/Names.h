// The spellings of enumerators in text.

#ifndef ACCEL_MAPPER_NAMES_H
#define ACCEL_MAPPER_NAMES_H

#include "accel/mapper/Region.h"

#include <array>
#include <string>
#include <string_view>

namespace accel {

/// The spellings of an enumeration, in the order of its values.
constexpr auto namesOf(ScalarType) {
  return std::to_array<std::string_view>({"opaque", "bool", "i8", "i16", "i32",
                                          "i64", "u8", "u16", "u32", "u64",
                                          "f32", "f64", "f16", "bf16"});
}
constexpr auto namesOf(Memory) {
  return std::to_array<std::string_view>(
      {"global", "shared", "private", "constant"});
}
constexpr auto namesOf(Operator) {
  return std::to_array<std::string_view>({"add", "multiply", "min", "max",
                                          "bit-and", "bit-or", "bit-xor", "and",
                                          "or", "min-number", "max-number"});
}

template <typename Enum> std::string nameOf(Enum Value) {
  return std::string(namesOf(Value)[static_cast<size_t>(Value)]);
}

} // namespace accel

#endif
