claro_library(claro_devices DEPENDS claro_runtime)

add_library(claro_debugger_interface MODULE cpu/debug/debugger_interface.c)
set_target_properties(claro_debugger_interface PROPERTIES PREFIX "" OUTPUT_NAME debugger-interface CLARO_UNSANITIZED ON
                                                          LIBRARY_OUTPUT_DIRECTORY ${CLARO_LIBEXEC_DIR})
add_dependencies(claro_devices claro_debugger_interface)
