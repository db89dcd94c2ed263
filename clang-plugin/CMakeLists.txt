file(GLOB common_sources CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE frontend_sources CONFIGURE_DEPENDS
  directives/*.cpp extract/*.cpp standards/*.cpp suggest/*.cpp)
file(GLOB_RECURSE emit_sources CONFIGURE_DEPENDS
  emit/*.cpp coherence/*.cpp reader/*.cpp)
list(FILTER emit_sources EXCLUDE REGEX "/emit/library/")
# All that the accel-widen tool links.
file(GLOB widening_sources CONFIGURE_DEPENDS emit/widen/*.cpp emit/math/*.cpp
  emit/support/Frame.cpp emit/support/MathCalls.cpp emit/support/Pipeline.cpp)
list(REMOVE_ITEM emit_sources ${widening_sources})
list(FILTER frontend_sources EXCLUDE REGEX "/directives/Grammar\\.cpp$")

add_library(accel-grammar OBJECT directives/Grammar.cpp)

add_library(accel-frontend OBJECT ${common_sources} ${frontend_sources})
target_precompile_headers(accel-frontend PRIVATE
  <isl/cpp.h>
  <clang/AST/ASTContext.h>
  <clang/AST/Attr.h>
  <clang/AST/DynamicRecursiveASTVisitor.h>
  <clang/AST/ExprCXX.h>
  <clang/AST/StmtCXX.h>
  <clang/AST/StmtVisitor.h>
  <clang/Frontend/CompilerInstance.h>
  <clang/Lex/Preprocessor.h>
  <clang/Sema/Sema.h>)

add_library(accel-emit OBJECT ${emit_sources})
target_precompile_headers(accel-emit PRIVATE
  <isl/cpp.h>
  <llvm/Analysis/LoopInfo.h>
  <llvm/Analysis/TargetTransformInfo.h>
  <llvm/IR/IRBuilder.h>
  <llvm/IR/IntrinsicInst.h>
  <llvm/IR/Module.h>
  <llvm/Support/FormatVariadic.h>
  <llvm/Target/TargetMachine.h>
  <llvm/Transforms/Utils/Cloning.h>)
if(CUDAToolkit_FOUND)
  cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH toolkit)
endif()
target_compile_definitions(accel-emit PRIVATE ACCEL_CUDA_TOOLKIT="${toolkit}")

add_library(accel-widening OBJECT ${widening_sources})
target_precompile_headers(accel-widening PRIVATE
  <llvm/Analysis/LoopInfo.h>
  <llvm/IR/IRBuilder.h>
  <llvm/IR/IntrinsicInst.h>
  <llvm/IR/Module.h>)

foreach(part accel-grammar accel-frontend accel-emit accel-widening)
  target_include_directories(${part} PRIVATE . ${PROJECT_SOURCE_DIR}/include)
  target_include_directories(${part} SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  target_link_libraries(${part} PRIVATE Isl::isl)
endforeach()

add_subdirectory(emit/library)

add_library(accel MODULE IslStderr.c)
# isl must come before LLVM, which exports Polly's copy under the same names.
target_link_libraries(accel PRIVATE
  accel-grammar accel-frontend accel-emit accel-widening accel-bitcode accel-mapper
  ${ISL_LIBRARY} clang-cpp LLVM)
# Clang loads the plugin for every file, so it should have little to relocate.
target_link_options(accel PRIVATE
  LINKER:--wrap=stderr LINKER:-Bsymbolic-functions
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)

add_subdirectory(driver)
