find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/src/cli/(doctor/sighting|files|report)/")
list(FILTER sources EXCLUDE REGEX "/src/cli/progress")
file(GLOB report_sources CONFIGURE_DEPENDS files/*.cpp report/*.cpp progress.cpp)
add_library(claro_report STATIC ${report_sources})
target_compile_definitions(claro_report PRIVATE CLARO_VERSION="${PROJECT_VERSION}")
target_include_directories(claro_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(claro_report PUBLIC claro_rules claro_trace fmt::fmt-header-only nlohmann_json::nlohmann_json ZLIB::ZLIB)

add_executable(claro_cli ${sources})
set_target_properties(claro_cli PROPERTIES OUTPUT_NAME claro)
target_compile_definitions(claro_cli PRIVATE CLARO_VERSION="${PROJECT_VERSION}")
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS CLARO_LLVM_VERSION="${CLARO_LLVM_VERSION}")
target_link_libraries(claro_cli PRIVATE claro_report claro_capture_archive claro_abi claro_workloads CLI11::CLI11)
# A driver that brings a newer libstdc++, as Intel's does, cannot load once the system's is in the process.
target_link_options(claro_cli PRIVATE ${CLARO_OWN_LIBSTDCXX} ${CLARO_GLIBC_STAND_INS})
add_dependencies(claro_cli claro_fronts)

configure_file(run/suppressions.txt ${PROJECT_BINARY_DIR}/share/claro/suppressions.txt COPYONLY)

# The C code in every generated wrapper and replay becomes string literals. Its files are pasted together, not included.
file(GLOB embedded CONFIGURE_DEPENDS compile/wrappers/embedded/* replay/embedded/*)
foreach(path ${embedded})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  cmake_path(GET path FILENAME name)
  file(READ ${path} code)
  string(REGEX REPLACE "^#include \"[a-z.]+\"\n\n" "" code "${code}")
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"code(@code@)code\"\n" @ONLY)
endforeach()

# So does the page of `claro report`, with its style and scripts put where page.html names them.
file(GLOB parts CONFIGURE_DEPENDS report/page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${parts})
foreach(part ${parts})
  cmake_path(GET part FILENAME name)
  file(READ ${part} ${name})
endforeach()
string(CONFIGURE "${page.html}" page @ONLY)
file(CONFIGURE OUTPUT page.inc CONTENT "R\"page(@page@)page\"\n" @ONLY)
target_include_directories(claro_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_library(claro_loader_sighting MODULE doctor/sighting/module.cpp)
set_target_properties(claro_loader_sighting PROPERTIES PREFIX "" OUTPUT_NAME loader-sighting CLARO_UNSANITIZED ON
                                                       LIBRARY_OUTPUT_DIRECTORY ${CLARO_LIBEXEC_DIR})
target_include_directories(claro_loader_sighting PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_options(claro_loader_sighting PRIVATE -Wl,--as-needed)
add_dependencies(claro_cli claro_loader_sighting)
