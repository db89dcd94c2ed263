add_executable(accel-info accel-info.cpp)
target_link_libraries(accel-info PRIVATE accel-runtime-objects)
target_link_options(accel-info PRIVATE ${ACCEL_ASAN_LINK_OPTIONS})
target_compile_definitions(accel-info PRIVATE
  ACCEL_VERSION="${PROJECT_VERSION}"
  ACCEL_TOOLKIT_VERSION="${CUDAToolkit_VERSION}"
  ACCEL_TOOLKIT_ROOT="${CUDAToolkit_TARGET_DIR}")

add_executable(accel-map accel-map.cpp)
target_link_libraries(accel-map PRIVATE accel-mapper)

# Only the tests run this one.
if(BUILD_TESTING)
  add_executable(accel-widen accel-widen.cpp)
  target_include_directories(accel-widen
    PRIVATE ${PROJECT_SOURCE_DIR}/clang-plugin)
  target_include_directories(accel-widen SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  target_link_libraries(accel-widen PRIVATE accel-widening accel-bitcode LLVM)
endif()
