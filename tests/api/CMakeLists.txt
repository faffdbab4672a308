claro_test(api_tests DEVICES cpu gpu DEPENDS claro_test_common claro_abi)
target_compile_options(api_tests PRIVATE -Wno-deprecated-declarations)
target_sources(api_tests PRIVATE rule_cases.cpp)
