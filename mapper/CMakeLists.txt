file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)

add_library(accel-mapper STATIC ${sources})
target_include_directories(accel-mapper
  PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE .)
target_precompile_headers(accel-mapper PRIVATE <isl/cpp.h> <fmt/format.h>)
target_link_libraries(accel-mapper PUBLIC Isl::isl fmt::fmt ${CMAKE_DL_LIBS})
# Takes IslIntegers.cpp out of the archive, though only isl calls it.
target_link_options(accel-mapper INTERFACE LINKER:--undefined=__gmpz_mul)
