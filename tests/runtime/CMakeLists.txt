claro_test(runtime_tests DEPENDS claro_devices)
