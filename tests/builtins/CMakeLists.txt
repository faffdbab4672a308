claro_test(builtin_tests DEVICES cpu gpu DEPENDS claro_test_common)
target_sources(builtin_tests PRIVATE math_reference.cpp)

# Which operations are calls, and which sums are fused, depends on the instruction set.
foreach(target x86-64 x86-64-v2 x86-64-v3)
  add_test(NAME builtin_tests_for_${target} COMMAND builtin_tests --gtest_filter=RuntimeCalls.*:Range.*)
  set_tests_properties(builtin_tests_for_${target} PROPERTIES TIMEOUT 300
                       ENVIRONMENT "${CLARO_TEST_ENVIRONMENT};CLARO_CPU_TARGET=${target}")
endforeach()

add_subdirectory(library)
