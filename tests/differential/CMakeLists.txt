file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "(/main|_test)\\.cpp$")
add_library(claro_differential STATIC ${sources})
target_include_directories(claro_differential PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(claro_differential PUBLIC claro_abi claro_support OpenCL)

add_executable(claro-differential main.cpp)
target_link_libraries(claro-differential PRIVATE claro_differential)
# Static, so that it can also be checked against drivers that bring a newer libstdc++.
target_link_options(claro-differential PRIVATE ${CLARO_OWN_LIBSTDCXX})
set_target_properties(claro-differential PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CLARO_TOOLS_DIR})

claro_test(differential_tests DEPENDS claro_differential)
foreach(first 0 40)
  add_test(NAME random_kernels_from_${first} COMMAND claro-differential --first ${first} --count 40)
  set_tests_properties(random_kernels_from_${first} PROPERTIES TIMEOUT 600 ENVIRONMENT "${CLARO_TEST_ENVIRONMENT}")
endforeach()
add_test(NAME random_kernels_on_gpu COMMAND ${PROJECT_SOURCE_DIR}/tests/common/with-gpu $<TARGET_FILE:claro_cli>
                                            $<TARGET_FILE:claro-differential> --count 80)
set_tests_properties(random_kernels_on_gpu PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77 RESOURCE_LOCK gpu
                                                      ENVIRONMENT "${CLARO_GPU_TEST_ENVIRONMENT}")
