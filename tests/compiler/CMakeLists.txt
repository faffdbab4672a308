# Each .ll and .cl file below this folder is a test, and its RUN lines are the commands.
file(GLOB_RECURSE checked_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.ll *.cl)
foreach(file ${checked_files})
  add_test(NAME compiler/${file} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run-checks ${CMAKE_CURRENT_SOURCE_DIR}/${file}
                                         ${CLARO_TOOLS_DIR}:${CLARO_LIBEXEC_DIR}:${CLARO_LLVM_BIN_DIR})
  set_tests_properties(compiler/${file} PROPERTIES TIMEOUT 120)
endforeach()

claro_test(compiler_tests DEPENDS claro_abi)
target_sources(compiler_tests PRIVATE ask_compiler.cpp)
target_compile_definitions(compiler_tests PRIVATE CLARO_COMPILER="$<TARGET_FILE:claro-compiler>")
add_dependencies(compiler_tests claro-compiler)
