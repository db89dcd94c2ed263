# Defines Isl::isl, which is isl with GMP's integers.

find_path(ISL_INCLUDE_DIR isl/cpp.h REQUIRED)
find_path(GMP_INCLUDE_DIR gmp.h REQUIRED)
find_library(ISL_LIBRARY NAMES libisl.a isl REQUIRED)
find_library(GMP_LIBRARY libgmp.so REQUIRED)

# Where libLLVM has Polly, it exports a copy of isl, to which the dynamic linker
# would bind the plugin's calls.
if(NOT ISL_LIBRARY MATCHES "\\.a$")
  include(CheckLibraryExists)
  check_library_exists(LLVM isl_ctx_alloc ${LLVM_LIBRARY_DIR} LLVM_EXPORTS_ISL)
  if(LLVM_EXPORTS_ISL)
    message(FATAL_ERROR "This LLVM exports its own isl, so accel needs libisl.a. "
      "Name one with -DISL_LIBRARY=FILE.")
  endif()
endif()

add_library(Isl::isl INTERFACE IMPORTED)
target_include_directories(Isl::isl INTERFACE ${ISL_INCLUDE_DIR} ${GMP_INCLUDE_DIR})
target_link_libraries(Isl::isl INTERFACE ${ISL_LIBRARY} ${GMP_LIBRARY})
