add_subdirectory(report)
add_subdirectory(explain)
add_subdirectory(order)
add_subdirectory(record)
add_subdirectory(capture)

add_library(claro_stages STATIC added_driver.cpp added_options.cpp attach.cpp pose.cpp select.cpp)
target_link_libraries(claro_stages PUBLIC claro_capture_stage claro_order claro_record claro_explain claro_findings)

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/claro)
add_library(claro_layer MODULE fronts/layer.cpp)
set_target_properties(claro_layer PROPERTIES OUTPUT_NAME claro-layer)
add_library(claro_shim_code OBJECT fronts/shim.cpp)
target_link_libraries(claro_shim_code PRIVATE claro_stages)
add_library(claro_shim SHARED $<TARGET_OBJECTS:claro_shim_code>)
set_target_properties(claro_shim PROPERTIES OUTPUT_NAME OpenCL SUFFIX .so.1)
add_library(claro_renamed_shim SHARED $<TARGET_OBJECTS:claro_shim_code>)
set_target_properties(claro_renamed_shim PROPERTIES OUTPUT_NAME claro-shim)

# Like the driver, a front brings its own libstdc++ and is never unloaded.
foreach(front layer shim renamed_shim)
  string(REPLACE renamed_ "" map ${front})
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/fronts/${map}.map)
  set_target_properties(claro_${front} PROPERTIES LINK_DEPENDS ${exports})
  target_link_libraries(claro_${front} PRIVATE claro_stages)
  target_link_options(claro_${front} PRIVATE ${CLARO_OWN_LIBSTDCXX}
                      "LINKER:--version-script=${exports},-Bsymbolic,-z,defs,-z,nodelete")
endforeach()

add_library(claro_audit MODULE fronts/audit.cpp fronts/loader_file.cpp)
set_target_properties(claro_audit PROPERTIES OUTPUT_NAME claro-audit LINKER_LANGUAGE C CLARO_UNSANITIZED ON)
target_include_directories(claro_audit PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(claro_audit PRIVATE -fno-exceptions)
target_link_options(claro_audit PRIVATE "LINKER:--as-needed,-z,defs")

add_custom_target(claro_fronts)
add_dependencies(claro_fronts claro_layer claro_shim claro_renamed_shim claro_audit)
