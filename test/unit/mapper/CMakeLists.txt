accel_add_unit_test(mapper-tests InvariantsTest.cpp)
target_link_libraries(mapper-tests PRIVATE accel-mapper)
