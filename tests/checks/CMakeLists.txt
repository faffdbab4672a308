claro_python_test(check CLARO=$<TARGET_FILE:claro_cli> PYOPENCL_NO_CACHE=1)

add_test(NAME random_kernels_checked COMMAND claro_cli run --check --device cpu --
                                             $<TARGET_FILE:claro-differential> --first 100 --count 20)
set_tests_properties(random_kernels_checked PROPERTIES TIMEOUT 600 ENVIRONMENT "${CLARO_TEST_ENVIRONMENT}")
