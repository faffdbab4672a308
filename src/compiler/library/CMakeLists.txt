find_file(CLARO_LIBCLC nvptx64--.bc PATHS /usr/lib/clc /usr/share/clc REQUIRED)

add_executable(claro-pack-builtins packer/main.cpp packer/call_graph.cpp packer/libclc.cpp packer/split.cpp)
target_include_directories(claro-pack-builtins PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(claro-pack-builtins PRIVATE -O0)
target_link_libraries(claro-pack-builtins PRIVATE claro_llvm)
set_target_properties(claro-pack-builtins PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CLARO_TOOLS_DIR})

set(archive ${CMAKE_CURRENT_BINARY_DIR}/builtins.archive)
add_custom_command(OUTPUT ${archive}
  COMMAND claro-pack-builtins ${archive} ${CLARO_LIBCLC} ${CLARO_BUILTIN_BITCODE}
  DEPENDS claro-pack-builtins claro_builtin_bitcode ${CLARO_LIBCLC} ${CLARO_BUILTIN_BITCODE}
  COMMENT "Packing the built-ins" VERBATIM)
if(CLARO_PLAIN_TREE)
  string(REPLACE ${PROJECT_BINARY_DIR} ${CLARO_PLAIN_TREE} archive ${archive})
  set_target_properties(claro-pack-builtins PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

add_library(claro_builtin_library STATIC builtin_library.cpp embedded_archive.cpp)
target_include_directories(claro_builtin_library PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(claro_builtin_library PUBLIC claro_llvm)
set_source_files_properties(embedded_archive.cpp PROPERTIES OBJECT_DEPENDS ${archive}
                            COMPILE_DEFINITIONS CLARO_BUILTIN_ARCHIVE="${archive}")
