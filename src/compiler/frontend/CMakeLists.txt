claro_library(claro_frontend DEPENDS claro_lowering claro_clang)

# Clang's header of OpenCL C types and macros becomes a string literal, so that no file is needed at run time.
set(base_header_path ${CLARO_LLVM_LIB_DIR}/clang/22/include/opencl-c-base.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${base_header_path})
file(READ ${base_header_path} base_header)
file(CONFIGURE OUTPUT opencl_c_base.inc CONTENT "R\"header(@base_header@)header\"\n" @ONLY)
target_include_directories(claro_frontend PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
