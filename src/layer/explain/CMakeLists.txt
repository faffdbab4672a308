claro_library(claro_explain DEPENDS claro_findings claro_rules)
target_compile_options(claro_explain PRIVATE -Wno-deprecated-declarations -Wno-ignored-attributes)
