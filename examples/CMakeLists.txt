# Ordinary OpenCL programs: they link the system's loader and nothing of Claro.
find_package(PNG REQUIRED)

add_executable(fractal fractal.cpp)
target_link_libraries(fractal PRIVATE OpenCL PNG::PNG)
set_target_properties(fractal PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
