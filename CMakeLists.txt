cmake_minimum_required(VERSION 3.25)
project(Claro VERSION 0.1.0 LANGUAGES C CXX)

option(CLARO_TESTS "Build the tests" ON)
option(CLARO_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/Conventions.cmake)

foreach(part support abi rules runtime devices api builtins compiler layer cli)
  if(EXISTS ${PROJECT_SOURCE_DIR}/src/${part}/CMakeLists.txt)
    add_subdirectory(src/${part})
  endif()
endforeach()
foreach(part bench examples)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()

if(CLARO_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
