add_executable(capture_subject subject.cpp)
target_compile_options(capture_subject PRIVATE -O0 -g)
target_link_libraries(capture_subject PRIVATE OpenCL)
set_target_properties(capture_subject PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CLARO_TOOLS_DIR})

foreach(name capture compare replay report_diff)
  claro_python_test(${name} CLARO=$<TARGET_FILE:claro_cli> SUBJECT=$<TARGET_FILE:capture_subject>
                    QUIRK_DRIVER=$<TARGET_FILE:quirk_driver> CC=${CMAKE_C_COMPILER}
                    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli PYTHONDONTWRITEBYTECODE=1)
endforeach()
