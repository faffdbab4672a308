find_package(GTest REQUIRED)

# claro_test(NAME [DEVICES cpu gpu] [DEPENDS targets...]): a GoogleTest program of every *_test.cpp file in this folder.
# It runs with each of the devices first in the platform's list, by default with the CPU.
# It sees Claro as the only OpenCL platform and keeps its kernel cache in the build tree.
function(claro_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "DEVICES;DEPENDS")
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name} ${sources})
  target_compile_options(${name} PRIVATE -O0)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE GTest::gmock GTest::gtest_main ${arg_DEPENDS})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CLARO_TOOLS_DIR})
  if(NOT arg_DEVICES OR cpu IN_LIST arg_DEVICES)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT "${CLARO_TEST_ENVIRONMENT}")
  endif()
  if(gpu IN_LIST arg_DEVICES)
    add_test(NAME ${name}_on_gpu COMMAND ${PROJECT_SOURCE_DIR}/tests/common/with-gpu $<TARGET_FILE:claro_cli>
                                         $<TARGET_FILE:${name}>)
    set_tests_properties(${name}_on_gpu PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77 RESOURCE_LOCK gpu
                                                   ENVIRONMENT "${CLARO_GPU_TEST_ENVIRONMENT}")
  endif()
endfunction()
set(CLARO_GPU_TEST_ENVIRONMENT OCL_ICD_VENDORS=${CLARO_VENDORS_DIR}/ OCL_ICD_FILENAMES=
                               CLARO_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)
set(CLARO_TEST_ENVIRONMENT ${CLARO_GPU_TEST_ENVIRONMENT} CUDA_VISIBLE_DEVICES=-1)

# claro_python_test(NAME [VARIABLE=value...]): NAME_test.py in this folder, run by the Python that has Debian's modules.
function(claro_python_test name)
  add_test(NAME ${name} COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT "${CLARO_TEST_ENVIRONMENT};${ARGN}")
  if(CLARO_SANITIZE)  # the programs that these start were built without the sanitizer
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT LD_PRELOAD=${CLARO_ASAN_RUNTIME} LSAN_OPTIONS=detect_leaks=0
                                                          SANITIZED=1)
  endif()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
