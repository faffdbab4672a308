find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /doctor/sighting/)
add_executable(claro_cli ${sources})
set_target_properties(claro_cli PROPERTIES OUTPUT_NAME claro)
target_compile_definitions(claro_cli PRIVATE CLARO_VERSION="${PROJECT_VERSION}")
target_link_libraries(claro_cli PRIVATE claro_rules claro_workloads CLI11::CLI11 fmt::fmt-header-only
                                        nlohmann_json::nlohmann_json OpenCL)
# A driver that brings a newer libstdc++, as Intel's does, cannot load once the system's is in the process.
target_link_options(claro_cli PRIVATE -static-libstdc++)
add_dependencies(claro_cli claro_fronts)

add_library(claro_loader_sighting MODULE doctor/sighting/module.cpp)
set_target_properties(claro_loader_sighting PROPERTIES PREFIX "" OUTPUT_NAME loader-sighting
                                                       LIBRARY_OUTPUT_DIRECTORY ${CLARO_LIBEXEC_DIR})
target_link_options(claro_loader_sighting PRIVATE -Wl,--as-needed)
add_dependencies(claro_cli claro_loader_sighting)
