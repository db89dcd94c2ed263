accel_add_unit_test(mapper-tests InvariantsTest.cpp RewritesTest.cpp)
target_include_directories(mapper-tests PRIVATE ${PROJECT_SOURCE_DIR}/mapper)
target_link_libraries(mapper-tests PRIVATE accel-mapper)
