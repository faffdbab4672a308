find_package(OpenCL REQUIRED GLOBAL)

add_library(claro_host INTERFACE)
add_library(Claro::host ALIAS claro_host)
set_target_properties(claro_host PROPERTIES EXPORT_NAME host)
target_include_directories(claro_host INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:include>)
target_compile_features(claro_host INTERFACE cxx_std_17)
target_link_libraries(claro_host INTERFACE OpenCL::OpenCL)
