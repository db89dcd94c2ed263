# Built only on request: each has its own instrumented copy of a parser.
function(add_fuzzer name)
  add_executable(${name} EXCLUDE_FROM_ALL ${ARGN})
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(${name} PRIVATE -O1 ${sanitizers})
  target_link_options(${name} PRIVATE ${sanitizers})
endfunction()

set(plugin ${PROJECT_SOURCE_DIR}/clang-plugin)
add_fuzzer(fuzz-directive Directive.cpp ${plugin}/directives/Grammar.cpp)
target_include_directories(fuzz-directive PRIVATE ${plugin})
target_include_directories(fuzz-directive SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(fuzz-directive PRIVATE LLVM)

set(mapper ${PROJECT_SOURCE_DIR}/mapper)
file(GLOB text_sources CONFIGURE_DEPENDS ${mapper}/text/*.cpp)
add_fuzzer(fuzz-region Region.cpp ${text_sources} ${mapper}/support/Expr.cpp
  ${mapper}/support/IslBudget.cpp)
target_include_directories(fuzz-region PRIVATE ${mapper})
target_link_libraries(fuzz-region PRIVATE accel-mapper)

add_fuzzer(fuzz-options Options.cpp ${plugin}/Options.cpp ${mapper}/Tuning.cpp)
target_include_directories(fuzz-options PRIVATE ${plugin} ${mapper})
target_include_directories(fuzz-options SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(fuzz-options PRIVATE accel-mapper LLVM)

set(runtime ${PROJECT_SOURCE_DIR}/runtime)
add_fuzzer(fuzz-environment Environment.cpp ${runtime}/support/Cgroups.cpp
  ${runtime}/support/Machine.cpp ${runtime}/support/Settings.cpp)
target_include_directories(fuzz-environment PRIVATE ${runtime})
target_link_libraries(fuzz-environment
  PRIVATE accel-runtime-static fmt::fmt-header-only)
target_link_options(fuzz-environment PRIVATE LINKER:--wrap=open)
