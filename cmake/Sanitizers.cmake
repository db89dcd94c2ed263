# ACCEL_SANITIZE instruments accel itself. Sets ACCEL_CLANG to a Clang that can
# load the plugin and link the runtime. Sets ACCEL_ASAN_LINK_OPTIONS for a program
# that loads libraries which that Clang has linked.

set(ACCEL_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize")
set(ACCEL_CLANG ${LLVM_TOOLS_BINARY_DIR}/clang)

if(ACCEL_SANITIZE)
  add_compile_options(-fsanitize=${ACCEL_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${ACCEL_SANITIZE})
endif()

if(ACCEL_SANITIZE MATCHES "address")
  execute_process(
    COMMAND ${CMAKE_CXX_COMPILER}
            -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
    OUTPUT_VARIABLE asan_runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  cmake_path(GET asan_runtime PARENT_PATH asan_directory)
  set(ACCEL_ASAN_LINK_OPTIONS -shared-libasan LINKER:-rpath,${asan_directory})
  foreach(name clang clang++ clang-${LLVM_VERSION_MAJOR} clang++-${LLVM_VERSION_MAJOR})
    string(REGEX REPLACE "-.*" "" driver ${name})
    configure_file(cmake/asan-clang.sh.in bin/${name} @ONLY)
  endforeach()
  set(ACCEL_CLANG ${PROJECT_BINARY_DIR}/bin/clang)
endif()
