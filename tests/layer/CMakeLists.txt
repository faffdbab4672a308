claro_test(layer_test DEPENDS claro_order)
target_compile_definitions(layer_test PRIVATE CLARO_LAYER="$<TARGET_FILE:claro_layer>")
add_dependencies(layer_test claro_layer)

add_subdirectory(explain)
