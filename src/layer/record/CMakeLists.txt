claro_library(claro_record DEPENDS claro_explain claro_trace)
target_compile_options(claro_record PRIVATE -Wno-deprecated-declarations -Wno-ignored-attributes)
