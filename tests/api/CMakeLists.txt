claro_test(api_tests DEVICES cpu gpu DEPENDS claro_test_common claro_abi)
target_compile_options(api_tests PRIVATE -Wno-deprecated-declarations)
target_sources(api_tests PRIVATE rule_cases.cpp)

add_dependencies(api_tests mock_cuda)
add_test(NAME api_tests_on_mock COMMAND api_tests
         --gtest_filter=*NewMemory.*:SmallWrites.*:Addresses.*:UnifiedMemory.*:CommandBuffers.*-*Kernel*)
set_tests_properties(api_tests_on_mock PROPERTIES TIMEOUT 120
                     ENVIRONMENT "${CLARO_GPU_TEST_ENVIRONMENT};LD_LIBRARY_PATH=${CLARO_TOOLS_DIR}/mock_cuda")
