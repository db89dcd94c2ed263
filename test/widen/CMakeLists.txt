add_executable(accel-widen Inputs/accel-widen.cpp)
target_include_directories(accel-widen PRIVATE ${PROJECT_SOURCE_DIR}/clang-plugin)
target_include_directories(accel-widen SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(accel-widen PRIVATE accel-widening accel-bitcode LLVM)
