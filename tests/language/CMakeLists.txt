claro_test(language_tests DEVICES cpu gpu DEPENDS claro_test_common claro_support)

# This one only builds, so the GPU's extensions are covered where there is no GPU.
add_dependencies(language_tests mock_cuda)
add_test(NAME language_tests_on_mock COMMAND language_tests --gtest_filter=Features.WhereAMacro*)
set_tests_properties(language_tests_on_mock PROPERTIES TIMEOUT 120
                     ENVIRONMENT "${CLARO_GPU_TEST_ENVIRONMENT};LD_LIBRARY_PATH=${CLARO_TOOLS_DIR}/mock_cuda")
