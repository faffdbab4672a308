# A libcuda.so.1 that has memory, streams and faults, but runs no kernel. It lets a machine without a GPU test the rest.
add_library(mock_cuda SHARED mock_cuda.cpp)
target_include_directories(mock_cuda PRIVATE ${PROJECT_SOURCE_DIR}/src)
set_target_properties(mock_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CLARO_TOOLS_DIR}/mock_cuda)
if(CLARO_SANITIZE)  # its parameters have the types that suit it, which are passed like the driver's
  target_compile_options(mock_cuda PRIVATE -fno-sanitize=function)
endif()
add_library(mock_assembler SHARED mock_assembler.cpp)
set_target_properties(mock_assembler PROPERTIES OUTPUT_NAME nvidia-ptxjitcompiler SOVERSION 1
                                                LIBRARY_OUTPUT_DIRECTORY ${CLARO_TOOLS_DIR}/mock_cuda)
add_dependencies(mock_cuda mock_assembler)

claro_test(gpu_tests DEVICES gpu DEPENDS claro_test_common claro_devices)
add_dependencies(gpu_tests mock_cuda)
add_test(NAME gpu_tests_on_mock COMMAND gpu_tests --gtest_filter=-GpuKernels.*)
set_tests_properties(gpu_tests_on_mock PROPERTIES TIMEOUT 120
                     ENVIRONMENT "${CLARO_GPU_TEST_ENVIRONMENT};LD_LIBRARY_PATH=${CLARO_TOOLS_DIR}/mock_cuda")

claro_python_test(ptx CLARO=$<TARGET_FILE:claro_cli> COMPILER=$<TARGET_FILE:claro-compiler> CXX=${CMAKE_CXX_COMPILER}
                  SOURCE=${PROJECT_SOURCE_DIR})
