add_library(faulty_layer MODULE faulty_layer.cpp)
set_target_properties(faulty_layer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CLARO_TOOLS_DIR})

claro_python_test(bench CLARO=$<TARGET_FILE:claro_cli> FAULTY_LAYER=$<TARGET_FILE:faulty_layer>)
