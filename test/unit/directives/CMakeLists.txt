accel_add_unit_test(directive-tests GrammarTest.cpp)
target_include_directories(directive-tests
  PRIVATE ${PROJECT_SOURCE_DIR}/clang-plugin)
target_include_directories(directive-tests SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(directive-tests PRIVATE accel-grammar LLVM)
