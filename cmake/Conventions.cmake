# Settings that every target shares.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree is laid out like an install, because the driver finds its files relative to itself.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CLARO_LIBEXEC_DIR ${PROJECT_BINARY_DIR}/libexec/claro)
set(CLARO_VENDORS_DIR ${PROJECT_BINARY_DIR}/etc/OpenCL/vendors)
set(CLARO_TOOLS_DIR ${PROJECT_BINARY_DIR}/tools)  # used to build and test; never installed

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffunction-sections -fdata-sections
                    $<$<BOOL:${CLARO_WERROR}>:-Werror>)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=300)
add_link_options(-Wl,--gc-sections)
set(CLARO_GLIBC_STAND_INS "LINKER:--wrap=arc4random,--wrap=arc4random_buf,--wrap=hypot")  # see support/glibc_stand_ins.cpp

find_package(Threads REQUIRED)

# claro_library(NAME [DEPENDS targets...]): a static library of every .cpp file in and below this folder.
function(claro_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" DEPENDS)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${name} PUBLIC ${arg_DEPENDS})
endfunction()
