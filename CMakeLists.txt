cmake_minimum_required(VERSION 3.25)
project(Claro VERSION 0.2.0 LANGUAGES C CXX)

include(cmake/ClaroKernels.cmake)
if(NOT PROJECT_IS_TOP_LEVEL)
  # Another project gets the host library, which needs no build and no LLVM.
  add_subdirectory(include)
  return()
endif()

option(CLARO_TESTS "Build the tests" ON)
option(CLARO_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/Conventions.cmake)
include(cmake/Sanitizers.cmake)

add_subdirectory(include)
foreach(part support abi rules runtime devices api assembler builtins compiler trace capture layer cli)
  add_subdirectory(src/${part})
endforeach()
add_subdirectory(bench)
add_subdirectory(examples)
add_subdirectory(packaging)

if(CLARO_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
