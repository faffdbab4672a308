claro_test(host_tests DEPENDS Claro::host claro_test_common)
claro_python_test(portable_sum EXAMPLE=$<TARGET_FILE:portable_sum> QUIRK_DRIVER=$<TARGET_FILE:quirk_driver>)
