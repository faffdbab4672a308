claro_library(claro_order DEPENDS claro_explain claro_findings)
target_compile_options(claro_order PRIVATE -Wno-deprecated-declarations -Wno-ignored-attributes)
