add_executable(debug_subject subject.cpp)
target_compile_options(debug_subject PRIVATE -O0 -g)
target_link_libraries(debug_subject PRIVATE OpenCL)
set_target_properties(debug_subject PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CLARO_TOOLS_DIR})

set(variables CLARO=$<TARGET_FILE:claro_cli> SUBJECT=$<TARGET_FILE:debug_subject> PYTHONDONTWRITEBYTECODE=1
              PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/trace)
claro_python_test(lines ${variables} MOCK_CUDA=${CLARO_TOOLS_DIR}/mock_cuda)
if(NOT CLARO_SANITIZE)  # gdb would get the sanitizer's library too
  claro_python_test(stepping ${variables})
endif()
