add_executable(claro-opt claro_opt.cpp)
target_link_libraries(claro-opt PRIVATE claro_cpu_backend claro_nvptx_backend)
set_target_properties(claro-opt PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CLARO_TOOLS_DIR})
