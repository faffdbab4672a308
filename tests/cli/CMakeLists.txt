add_library(faulty_layer MODULE faulty_layer.cpp)
set_target_properties(faulty_layer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CLARO_TOOLS_DIR})

claro_python_test(bench CLARO=$<TARGET_FILE:claro_cli> FAULTY_LAYER=$<TARGET_FILE:faulty_layer>)

foreach(command doctor info)
  claro_python_test(${command} CLARO=$<TARGET_FILE:claro_cli> QUIRK_DRIVER=$<TARGET_FILE:quirk_driver>
                    CXX=${CMAKE_CXX_COMPILER} PYTHONDONTWRITEBYTECODE=1)
endforeach()
