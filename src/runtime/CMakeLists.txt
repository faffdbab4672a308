claro_library(claro_runtime DEPENDS claro_abi)
