claro_library(claro_workloads)
target_include_directories(claro_workloads PUBLIC ${PROJECT_SOURCE_DIR} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# A table row for each kernel's source, so that `claro` needs no files to run them.
file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cl)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernels})
set(rows "")
foreach(kernel ${kernels})
  cmake_path(GET kernel STEM name)
  file(READ ${kernel} source)
  string(APPEND rows "{\"${name}\", R\"opencl(${source})opencl\"},\n")
endforeach()
file(CONFIGURE OUTPUT kernel_sources.inc CONTENT "@rows@" @ONLY)
