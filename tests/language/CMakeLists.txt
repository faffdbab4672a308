claro_test(language_tests DEVICES cpu gpu DEPENDS claro_test_common)
