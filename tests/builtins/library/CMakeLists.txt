claro_test(builtin_library_tests DEPENDS claro_builtin_library)
target_compile_definitions(builtin_library_tests PRIVATE CLARO_EVERY_CALL_DIR="${CMAKE_CURRENT_BINARY_DIR}")

set(script ${CMAKE_CURRENT_SOURCE_DIR}/call_every_builtin.sh)
foreach(version CL1.2 CL3.0)
  add_custom_command(OUTPUT ${version}.bc
    COMMAND ${script} ${version}.bc ${CLARO_CLANG} --target=spir64 -cl-std=${version} ${CLARO_BUILTIN_FEATURES}
    DEPENDS ${script} ${PROJECT_SOURCE_DIR}/src/builtins/CMakeLists.txt VERBATIM)
  target_sources(builtin_library_tests PRIVATE ${version}.bc)
endforeach()
