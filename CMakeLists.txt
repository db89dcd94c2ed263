cmake_minimum_required(VERSION 3.25)
project(Accel VERSION 0.2.0 LANGUAGES C CXX
  DESCRIPTION "Runs C loop nests on the GPU or on all CPU cores")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

find_package(fmt 9 REQUIRED)

# The compiler stays on this machine. Another one needs only the runtime.
if(CMAKE_CROSSCOMPILING)
  add_subdirectory(runtime)
  return()
endif()

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/llvm)
find_package(Clang REQUIRED CONFIG HINTS ${LLVM_LIBRARY_DIR}/cmake/clang)
find_package(CUDAToolkit QUIET)
include(cmake/Isl.cmake)
include(cmake/Sanitizers.cmake)
option(BUILD_TESTING "Build the tests" ON)

add_subdirectory(mapper)
add_subdirectory(runtime)
add_subdirectory(clang-plugin)
add_subdirectory(tools)
include(cmake/Install.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(test)
endif()
