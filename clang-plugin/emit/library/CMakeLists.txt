# The bitcode that the plugin links into kernels.

set(complex ${CMAKE_CURRENT_BINARY_DIR}/complex.bc)
add_custom_command(OUTPUT ${complex}
  COMMAND clang -c -emit-llvm -O1 -Xclang -disable-llvm-passes -fno-math-errno
    -Wall -Wextra -o ${complex} complex.c
  DEPENDS complex.c
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  VERBATIM)

# Clang needs some target. This one passes scalars as they are, and has no
# vectors or passes of its own, so the bitcode suits any other.
set(math ${CMAKE_CURRENT_BINARY_DIR}/math.bc)
file(GLOB math_headers CONFIGURE_DEPENDS math/*.h)
add_custom_command(OUTPUT ${math}
  COMMAND clang -c -emit-llvm --target=wasm64 -std=c++20 -ffreestanding
    -fno-exceptions -O2 -mllvm -inline-threshold=100000 -ffp-contract=off
    -fno-math-errno -Wall -Wextra -o ${math} math/Exports.cpp
  DEPENDS math/Exports.cpp ${math_headers}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  VERBATIM)

add_library(accel-bitcode OBJECT Embed.c)
set_source_files_properties(Embed.c PROPERTIES OBJECT_DEPENDS "${complex};${math}")
target_compile_definitions(accel-bitcode PRIVATE
  COMPLEX_BITCODE="${complex}" MATH_BITCODE="${math}")
