# Ordinary OpenCL programs: they link the system's loader and no library of Claro's.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
find_package(PNG REQUIRED)

add_executable(fractal fractal.cpp)
target_link_libraries(fractal PRIVATE OpenCL PNG::PNG)

foreach(name blur integrate)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE OpenCL)
endforeach()

add_executable(mirror mirror.c)
target_link_libraries(mirror PRIVATE OpenCL)

add_executable(portable_sum portable_sum.cpp)
target_link_libraries(portable_sum PRIVATE Claro::host)
set_target_properties(portable_sum PROPERTIES CXX_STANDARD 17)

add_executable(bounce bounce.c)
claro_add_kernels(bounce bounce.cl)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_FOUND)
  add_executable(heat heat.cpp)
  target_link_libraries(heat PRIVATE Claro::host MPI::MPI_CXX)
  set_target_properties(heat PROPERTIES CXX_STANDARD 17)
endif()
