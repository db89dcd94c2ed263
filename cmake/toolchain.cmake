# Builds an unchanged CMake project with accel: cmake --toolchain THIS_FILE

get_filename_component(_accel_bin "${CMAKE_CURRENT_LIST_DIR}/../../bin" ABSOLUTE)

function(_accel_use_compiler variable name)
  if(${variable} AND NOT ${variable} MATCHES "(^|/)accel-c[^/]*$")
    message(FATAL_ERROR
      "accel's toolchain file chooses the compiler, but ${variable} is already "
      "${${variable}}. Leave it unset, and configure again with: cmake --fresh")
  endif()
  set(${variable} "${_accel_bin}/${name}" PARENT_SCOPE)
  # For link-time optimisation. CMake would look beside the compiler.
  find_program(${variable}_AR NAMES llvm-ar-22 llvm-ar)
  find_program(${variable}_RANLIB NAMES llvm-ranlib-22 llvm-ranlib)
endfunction()

_accel_use_compiler(CMAKE_C_COMPILER accel-cc)
_accel_use_compiler(CMAKE_CXX_COMPILER accel-c++)

# FindOpenACC looks its flag up by the compiler's ID, and has none for Clang.
set(ACC_FLAG_Clang -fopenacc)
