add_library(explain_rig SHARED rig.cpp)
set_target_properties(explain_rig PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CLARO_TOOLS_DIR})
target_include_directories(explain_rig PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(explain_rig PRIVATE -O0 -Wno-deprecated-declarations)
target_link_libraries(explain_rig PRIVATE claro_explain)

claro_test(explain_tests DEPENDS claro_test_common claro_explain explain_rig)
target_sources(explain_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests/api/rule_cases.cpp)
target_compile_options(explain_tests PRIVATE -Wno-deprecated-declarations)
target_compile_definitions(explain_tests PRIVATE RULES_PAGE="${PROJECT_SOURCE_DIR}/docs/rules.md")
add_dependencies(explain_tests quirk_driver)

# A process has one set of drivers, so the suites that need another run apart.
set(rig OPENCL_LAYERS=$<TARGET_FILE:explain_rig> POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl_cache
        OCL_ICD_PLATFORM_SORT=none ${CLARO_TEST_ENVIRONMENT})
set_tests_properties(explain_tests PROPERTIES ENVIRONMENT "${rig};OCL_ICD_VENDORS=libpocl.so.2;GTEST_FILTER=-OnClaro*:OnQuirks*:Unaided*")
function(explain_suite name suite vendors)
  add_test(NAME ${name} COMMAND explain_tests --gtest_filter=${suite}*)
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT "${rig};OCL_ICD_VENDORS=${vendors}")
endfunction()
explain_suite(explain_on_claro OnClaro ${CLARO_VENDORS_DIR})
explain_suite(explain_unaided Unaided "${CLARO_VENDORS_DIR};RIG_HIDES_LISTENER=1")

set(both ${CMAKE_CURRENT_BINARY_DIR}/vendors)
file(GENERATE OUTPUT ${both}/claro.icd CONTENT "$<TARGET_FILE:claro_driver>\n")
file(GENERATE OUTPUT ${both}/quirk.icd CONTENT "$<TARGET_FILE:quirk_driver>\n")
explain_suite(explain_on_quirks OnQuirks ${both})
