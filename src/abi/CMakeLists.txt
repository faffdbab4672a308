claro_library(claro_abi DEPENDS claro_support)
