file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)

add_library(accel-mapper STATIC ${sources})
target_include_directories(accel-mapper
  PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE .)
target_precompile_headers(accel-mapper PRIVATE <isl/cpp.h> <fmt/format.h>)
# The archive, since libLLVM exports Polly's copy of isl under the same names.
target_link_libraries(accel-mapper PUBLIC -l:libisl.a gmp fmt::fmt)
# For IslBudget.cpp.
target_link_options(accel-mapper INTERFACE LINKER:--wrap=__gmpz_mul)
