# claro_add_kernels(TARGET FILE.cl... [PREFIX text] [OPTIONS option...])
#
# Gives TARGET a C function for each kernel, declared in "FILE.cl.h". OPTIONS go to `claro compile`.
# Another project includes this file, and finds `claro` on the PATH or sets CLARO_EXECUTABLE.
include_guard(GLOBAL)

function(claro_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" PREFIX OPTIONS)
  if(NOT arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "claro_add_kernels(${target}) names no .cl file")
  endif()
  if(TARGET claro_cli)
    set(claro claro_cli)
    set(tools claro_cli claro-compiler)
  else()
    # The hint is for the copy of this file in Claro's lib/cmake/Claro.
    find_program(CLARO_EXECUTABLE claro HINTS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../../bin REQUIRED)
    set(claro ${CLARO_EXECUTABLE})
    set(tools ${CLARO_EXECUTABLE})
  endif()
  if(DEFINED arg_PREFIX)
    list(APPEND arg_OPTIONS --prefix ${arg_PREFIX})
  endif()

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_kernels)
  file(MAKE_DIRECTORY ${folder})
  foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source FILENAME name)
    set(base ${folder}/${name})
    add_custom_command(OUTPUT ${base}.c ${base}.h
      COMMAND ${claro} compile --wrappers --quiet ${arg_OPTIONS} ${source} -o ${base} -MF ${base}.d
      DEPENDS ${source} ${tools} DEPFILE ${base}.d COMMENT "Compiling kernels: ${name}" VERBATIM COMMAND_EXPAND_LISTS)
    target_sources(${target} PRIVATE ${base}.c ${base}.h)
    if(NOT CMAKE_C_COMPILER_LOADED)
      set_source_files_properties(${base}.c TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE CXX)
    endif()
  endforeach()

  find_package(OpenCL REQUIRED)
  find_package(Threads REQUIRED)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${folder}>)
  # Set as a property, since a target cannot mix the two forms of target_link_libraries.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES OpenCL::OpenCL Threads::Threads)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES OpenCL::OpenCL Threads::Threads)
endfunction()
