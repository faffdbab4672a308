add_library(faulty_layer MODULE faulty_layer.cpp)
set_target_properties(faulty_layer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CLARO_TOOLS_DIR})

claro_test(workloads_tests DEPENDS claro_workloads)
claro_python_test(bench CLARO=$<TARGET_FILE:claro_cli> FAULTY_LAYER=$<TARGET_FILE:faulty_layer>)

foreach(command doctor info)
  claro_python_test(${command} CLARO=$<TARGET_FILE:claro_cli> QUIRK_DRIVER=$<TARGET_FILE:quirk_driver>
                    CXX=${CMAKE_CXX_COMPILER} PYTHONDONTWRITEBYTECODE=1)
endforeach()

foreach(loader plain_loader later_loader)
  add_library(${loader} MODULE ${loader}.cpp)
  set_target_properties(${loader} PROPERTIES OUTPUT_NAME OpenCL SUFFIX .so.1
                                             LIBRARY_OUTPUT_DIRECTORY ${CLARO_TOOLS_DIR}/${loader})
endforeach()
add_library(static_tls SHARED static_tls.cpp)
add_executable(run_subject run_subject.cpp)
target_compile_options(run_subject PRIVATE -O0 -g)
target_link_libraries(run_subject PRIVATE OpenCL static_tls)
set_target_properties(static_tls run_subject PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CLARO_TOOLS_DIR}
                                                        RUNTIME_OUTPUT_DIRECTORY ${CLARO_TOOLS_DIR})
claro_python_test(run CLARO=$<TARGET_FILE:claro_cli> SUBJECT=$<TARGET_FILE:run_subject>
                  FAULTY_LAYER=$<TARGET_FILE:faulty_layer> PLAIN_LOADER=$<TARGET_FILE:plain_loader>
                  LATER_LOADER=$<TARGET_FILE:later_loader>
                  QUIRK_DRIVER=$<TARGET_FILE:quirk_driver> CXX=${CMAKE_CXX_COMPILER} PYTHONDONTWRITEBYTECODE=1)
add_executable(host_subject host_subject.cpp)
target_compile_options(host_subject PRIVATE -O0 -g)
target_link_libraries(host_subject PRIVATE OpenCL)
set_target_properties(host_subject PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CLARO_TOOLS_DIR})
add_library(locking_library MODULE locking_library.cpp)
target_link_libraries(locking_library PRIVATE OpenCL)
claro_python_test(host_checks CLARO=$<TARGET_FILE:claro_cli> SUBJECT=$<TARGET_FILE:host_subject>
                  LOCKING_LIBRARY=$<TARGET_FILE:locking_library>
                  POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl_cache PYTHONDONTWRITEBYTECODE=1)
claro_python_test(run_signals CLARO=$<TARGET_FILE:claro_cli>)

foreach(name compile wrappers)
  claro_python_test(${name} CLARO=$<TARGET_FILE:claro_cli> QUIRK_DRIVER=$<TARGET_FILE:quirk_driver>
                    CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER} CMAKE=${CMAKE_COMMAND}
                    BOUNCE=$<TARGET_FILE:bounce> MOCK_CUDA=${CLARO_TOOLS_DIR}/mock_cuda
                    PYTHONDONTWRITEBYTECODE=1)
endforeach()

claro_python_test(usage CLARO=$<TARGET_FILE:claro_cli> QUIRK_DRIVER=$<TARGET_FILE:quirk_driver>)
