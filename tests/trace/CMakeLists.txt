claro_test(models_test DEPENDS claro_trace)
# NVIDIA's calculator is a header that needs no GPU. Without it, one test is skipped.
find_path(CLARO_CUDA_HEADERS cuda_occupancy.h PATHS /usr/local/cuda/include)
if(CLARO_CUDA_HEADERS)
  target_compile_definitions(models_test PRIVATE CUDA_OCCUPANCY="${CLARO_CUDA_HEADERS}/cuda_occupancy.h")
endif()

add_executable(trace_subject subject.cpp)
target_compile_options(trace_subject PRIVATE -O0 -g -Wno-deprecated-declarations)
target_include_directories(trace_subject PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(trace_subject PRIVATE OpenCL Threads::Threads)
add_library(posing_layer MODULE posing_layer.cpp)
set_target_properties(trace_subject posing_layer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CLARO_TOOLS_DIR}
                                                            RUNTIME_OUTPUT_DIRECTORY ${CLARO_TOOLS_DIR})
foreach(name trace report page)
  claro_python_test(${name} CLARO=$<TARGET_FILE:claro_cli> SUBJECT=$<TARGET_FILE:trace_subject>
                    POSING_LAYER=$<TARGET_FILE:posing_layer> QUIRK_DRIVER=$<TARGET_FILE:quirk_driver>
                    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli PYTHONDONTWRITEBYTECODE=1)
endforeach()
