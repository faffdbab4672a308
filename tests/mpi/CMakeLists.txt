# Without MPI the example is missing, and the test says so by failing.
claro_python_test(mpi CLARO=$<TARGET_FILE:claro_cli> HEAT=${PROJECT_BINARY_DIR}/examples/heat)
