claro_test(case_tests DEVICES cpu gpu DEPENDS claro_test_common claro_support)
target_compile_definitions(case_tests PRIVATE CLARO_DRIVER="$<TARGET_FILE:claro_driver>")

add_test(NAME driver_exports COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DOBJDUMP=${CMAKE_OBJDUMP}
                                     -DLIBRARY=$<TARGET_FILE:claro_driver> -P ${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake)
