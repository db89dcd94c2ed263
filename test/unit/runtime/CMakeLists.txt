accel_add_unit_test(runtime-tests
  BytesTest.cpp
  MachineTest.cpp
  MemoryTest.cpp
  RegionTest.cpp
  SharingTest.cpp
  VariantsTest.cpp
  WorkerPoolTest.cpp)
target_link_libraries(runtime-tests PRIVATE accel-runtime-objects)
set_tests_properties(runtime-tests PROPERTIES ENVIRONMENT ACCEL_NUM_THREADS=4)
