claro_test(abi_tests DEPENDS claro_abi)
