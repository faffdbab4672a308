add_library(claro_parsers STATIC parsers.cpp ${PROJECT_SOURCE_DIR}/src/cli/replay/views.cpp)
target_include_directories(claro_parsers PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(claro_parsers PUBLIC CLARO_SAMPLE_TRACE="${PROJECT_SOURCE_DIR}/tests/stored/version-1.json")
target_link_libraries(claro_parsers PUBLIC claro_runtime claro_report claro_capture_archive)

claro_test(parser_tests DEPENDS claro_parsers)
if(TARGET claro_spirv)
  add_subdirectory(spirv)
endif()

# The parsers are compiled again for libFuzzer, whose counters would slow the other tests.
if(CLARO_SANITIZE MATCHES address)
  set(parsers abi/build_options abi/printf_buffer abi/printf_format abi/program_binary abi/spirv_module
              runtime/cache trace/json_reader trace/json_writer cli/report/event_reader cli/report/load
              cli/report/launches capture/launch capture/archive/archive capture/archive/manifest
              capture/archive/validation capture/archive/zip cli/replay/views)
  list(TRANSFORM parsers REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/\\0.cpp")
  file(GLOB reader CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/compiler/spirv/*.cpp)
  add_executable(claro-fuzz fuzzer.cpp parsers.cpp ${parsers} ${reader})
  target_include_directories(claro-fuzz PRIVATE $<TARGET_PROPERTY:claro_spirv,BINARY_DIR>)
  target_compile_options(claro-fuzz PRIVATE -fsanitize=fuzzer -D_GLIBCXX_ASSERTIONS)
  target_link_options(claro-fuzz PRIVATE -fsanitize=fuzzer -static-libsan)
  target_link_libraries(claro-fuzz PRIVATE claro_parsers claro_spirv_parser)
  set_target_properties(claro-fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CLARO_TOOLS_DIR})
endif()
