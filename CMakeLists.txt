cmake_minimum_required(VERSION 3.25)
project(Claro VERSION 0.1.0 LANGUAGES C CXX)

option(CLARO_TESTS "Build the tests" ON)
option(CLARO_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/Conventions.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/ClaroKernels.cmake)
configure_file(cmake/ClaroKernels.cmake lib/cmake/Claro/ClaroConfig.cmake COPYONLY)

add_subdirectory(include)
foreach(part support abi rules runtime devices api builtins compiler trace layer cli)
  add_subdirectory(src/${part})
endforeach()
add_subdirectory(bench)
add_subdirectory(examples)

if(CLARO_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
