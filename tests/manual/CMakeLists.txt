if(NOT CLARO_SANITIZE)  # compilers, gdb and mpirun would get the sanitizer's library too
  foreach(name blocks references)
    claro_python_test(manual_${name} BUILD=${PROJECT_BINARY_DIR} CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER}
                      PYTHONDONTWRITEBYTECODE=1)
  endforeach()
endif()
