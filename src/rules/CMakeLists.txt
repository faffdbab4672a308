claro_library(claro_rules DEPENDS claro_support)
# A check whose name or parameters differ from its call's has no declaration.
target_compile_options(claro_rules PRIVATE -Wmissing-declarations -Wmissing-prototypes)
