find_program(CLARO_SPIRV_AS spirv-as REQUIRED)

add_library(claro_spirv_samples STATIC instruction_cases.cpp modules.cpp)
target_compile_options(claro_spirv_samples PRIVATE -O0)
target_include_directories(claro_spirv_samples PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(claro_spirv_samples PUBLIC claro_support)
target_compile_definitions(claro_spirv_samples PRIVATE CLARO_SPIRV_AS="${CLARO_SPIRV_AS}" CLARO_CLANG="${CLARO_CLANG}"
                                                       CLARO_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}")

claro_test(spirv_tests DEVICES cpu gpu DEPENDS claro_test_common claro_spirv_samples)
