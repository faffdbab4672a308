# Other people's programs, unchanged, on Claro alone.
claro_python_test(clinfo)
claro_python_test(pyopencl XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache)
claro_python_test(fractal FRACTAL=$<TARGET_FILE:fractal>)
claro_python_test(integrate INTEGRATE=$<TARGET_FILE:integrate>)
