# What is installed, and the packages made of it. Every file finds the others by
# a relative path, and the build tree has the same layout.

include(CMakePackageConfigHelpers)

# Puts a file in the build tree and in the installation. An .in is filled in.
function(accel_provide source destination)
  set(copy ${PROJECT_BINARY_DIR}/${destination})
  if(source MATCHES "\\.in$")
    configure_file(${source} ${copy} @ONLY)
  else()
    configure_file(${source} ${copy} COPYONLY)
  endif()
  cmake_path(GET destination PARENT_PATH directory)
  if(directory STREQUAL "bin")
    install(PROGRAMS ${copy} DESTINATION ${directory})
  else()
    install(FILES ${copy} DESTINATION ${directory})
  endif()
endfunction()

foreach(name compile openacc link-shared link-static)
  accel_provide(clang-plugin/driver/${name}.cfg lib/accel/${name}.cfg)
endforeach()
accel_provide(tools/accel_report.py bin/accel-report)
accel_provide(include/accel.h include/accel.h)
accel_provide(include/accel/abi.h include/accel/abi.h)
accel_provide(include/accel/inspection.h include/accel/inspection.h)
accel_provide(include/accel/routines.h include/accel/routines.h)
accel_provide(include/accel/openacc/openacc.h include/accel/openacc/openacc.h)
accel_provide(cmake/accel.pc.in lib/pkgconfig/accel.pc)
accel_provide(cmake/AccelConfig.cmake.in lib/cmake/Accel/AccelConfig.cmake)
accel_provide(cmake/toolchain.cmake share/accel/toolchain.cmake)

set(version_file ${PROJECT_BINARY_DIR}/lib/cmake/Accel/AccelConfigVersion.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY SameMinorVersion)
install(FILES ${version_file} DESTINATION lib/cmake/Accel)

install(TARGETS accel accel-cc accel-info accel-runtime accel-runtime-static
  RUNTIME DESTINATION bin LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
install(FILES ${PROJECT_BINARY_DIR}/bin/accel-c++ DESTINATION bin)
install(FILES LICENSE DESTINATION share/doc/accel)
install(DIRECTORY examples DESTINATION share/doc/accel)

set(CPACK_GENERATOR TGZ)
# The .deb depends on Debian's Clang.
if(LLVM_INSTALL_PREFIX MATCHES "^/usr/lib/llvm-")
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_NAME accel)
set(CPACK_PACKAGE_CONTACT "The accel project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${LLVM_VERSION_MAJOR}, libgmp10, libfmt${fmt_VERSION_MAJOR}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS python3)
include(CPack)
