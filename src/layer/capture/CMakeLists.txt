claro_library(claro_capture_stage DEPENDS claro_explain claro_capture)
target_compile_options(claro_capture_stage PRIVATE -Wno-deprecated-declarations -Wno-ignored-attributes)
