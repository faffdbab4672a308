# What a release wrote, which every later one must open. Add to these files, and never make them again.
claro_test(stored_tests DEVICES cpu gpu DEPENDS claro_test_common claro_support)
target_compile_definitions(stored_tests PRIVATE CLARO_STORED="${CMAKE_CURRENT_SOURCE_DIR}")
