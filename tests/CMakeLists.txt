find_package(GTest REQUIRED)

# claro_test(NAME [DEPENDS targets...]): a GoogleTest program of every *_test.cpp file in this folder.
# It sees Claro as the only OpenCL platform and keeps its kernel cache in the build tree.
function(claro_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" DEPENDS)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name} ${sources})
  target_compile_options(${name} PRIVATE -O0)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE GTest::gmock GTest::gtest_main ${arg_DEPENDS})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CLARO_TOOLS_DIR})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT "${CLARO_TEST_ENVIRONMENT}")
endfunction()
set(CLARO_TEST_ENVIRONMENT OCL_ICD_VENDORS=${CLARO_VENDORS_DIR} CLARO_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)

# claro_python_test(NAME [VARIABLE=value...]): NAME_test.py in this folder, run by the Python that has Debian's modules.
function(claro_python_test name)
  add_test(NAME ${name} COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT "${CLARO_TEST_ENVIRONMENT};${ARGN}")
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
