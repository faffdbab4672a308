claro_test(robust_tests DEVICES cpu gpu DEPENDS claro_test_common ${CMAKE_DL_LIBS})
set_target_properties(robust_tests PROPERTIES ENABLE_EXPORTS ON)  # it stands in for parts of the C library
if(CLARO_SANITIZE)
  target_compile_definitions(robust_tests PRIVATE CLARO_SANITIZED)
endif()

add_dependencies(robust_tests mock_cuda)
add_test(NAME robust_tests_on_mock COMMAND robust_tests --gtest_filter=Threads.*:*Allocation*)
set_tests_properties(robust_tests_on_mock PROPERTIES TIMEOUT 300
                     ENVIRONMENT "${CLARO_GPU_TEST_ENVIRONMENT};LD_LIBRARY_PATH=${CLARO_TOOLS_DIR}/mock_cuda")
