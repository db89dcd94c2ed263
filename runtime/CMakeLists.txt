# The runtime, as libaccelrt.so and libaccelrt.a. It needs no LLVM, isl or CUDA.

find_package(Threads REQUIRED)
find_package(nlohmann_json 3 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
set(personality ${CMAKE_CURRENT_SOURCE_DIR}/support/Personality.cpp)
list(REMOVE_ITEM sources ${personality})

add_library(accel-runtime-objects OBJECT ${sources})
target_include_directories(accel-runtime-objects
  PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(accel-runtime-objects PRIVATE -fno-semantic-interposition)
if(ACCEL_SANITIZE MATCHES "address")
  # The records of Unwind.h must be on the real stack.
  target_compile_options(accel-runtime-objects
    PRIVATE -fsanitize-address-use-after-return=never)
endif()
# These two are used as headers only, so programs link nothing more.
target_link_libraries(accel-runtime-objects
  PUBLIC Threads::Threads ${CMAKE_DL_LIBS}
  PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json)

add_library(accel-runtime SHARED $<TARGET_OBJECTS:accel-runtime-objects>)
add_library(accel-runtime-static STATIC $<TARGET_OBJECTS:accel-runtime-objects>)
foreach(library accel-runtime accel-runtime-static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME accelrt)
  target_include_directories(${library}
    INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endforeach()

# The workers outlive a dlclose of the library that started them.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(accel-runtime
  PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
set_target_properties(accel-runtime PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 2 LINK_DEPENDS ${exports})

# See Personality.cpp. The archive is changed itself, so that the functions of
# the program that it is linked into keep the usual routine.
set(routine __gxx_personality_v0)
target_sources(accel-runtime PRIVATE ${personality})
target_link_options(accel-runtime PRIVATE LINKER:--wrap=${routine})
target_sources(accel-runtime-static PRIVATE ${personality})
add_custom_command(TARGET accel-runtime-static POST_BUILD VERBATIM
  COMMAND ${CMAKE_OBJCOPY} $<TARGET_FILE:accel-runtime-static>
    --redefine-sym=${routine}=__wrap_${routine}
    --redefine-sym=DW.ref.${routine}=DW.ref.__wrap_${routine}
    --redefine-sym=__real_${routine}=${routine})
