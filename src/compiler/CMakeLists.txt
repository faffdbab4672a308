include(${PROJECT_SOURCE_DIR}/cmake/LLVM.cmake)

foreach(part library lowering vectorizer cpu nvptx frontend tools)
  add_subdirectory(${part})
endforeach()

add_executable(claro-compiler command_line.cpp jobs.cpp main.cpp no_polly.cpp server.cpp)
target_link_libraries(claro-compiler PRIVATE claro_frontend claro_cpu_backend claro_nvptx_backend)
# Every build that misses the cache starts this program, so it must load without relocations or shared libraries.
# The build id tells the cache which compiler made an entry.
target_link_options(claro-compiler PRIVATE -static -Wl,--build-id)
set_target_properties(claro-compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CLARO_LIBEXEC_DIR}
                                                POSITION_INDEPENDENT_CODE OFF LINK_SEARCH_END_STATIC ON)
