# find_package(Claro) gives the target Claro::host and the function claro_add_kernels.
include(CMakeFindDependencyMacro)
find_dependency(OpenCL)
include(${CMAKE_CURRENT_LIST_DIR}/ClaroTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/ClaroKernels.cmake)
