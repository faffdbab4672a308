claro_test(builtin_tests DEVICES cpu gpu DEPENDS claro_test_common)
target_sources(builtin_tests PRIVATE math_reference.cpp)

add_subdirectory(library)
