claro_test(support_tests DEPENDS claro_support)
