include(${PROJECT_SOURCE_DIR}/cmake/LLVM.cmake)

if(CLARO_SANITIZE STREQUAL thread)
  # The compiler does one thing at a time, so it is taken as it is.
  file(MAKE_DIRECTORY ${CLARO_LIBEXEC_DIR})
  file(CREATE_LINK ${CLARO_PLAIN_TREE}/libexec/claro/claro-compiler ${CLARO_LIBEXEC_DIR}/claro-compiler SYMBOLIC)
  add_executable(claro-compiler IMPORTED GLOBAL)
  set_target_properties(claro-compiler PROPERTIES IMPORTED_LOCATION ${CLARO_LIBEXEC_DIR}/claro-compiler)
  return()
elseif(CLARO_SANITIZE)
  add_compile_options(-O0)  # optimising LLVM's instrumented templates takes longer than it saves
endif()

foreach(part library lowering vectorizer cpu nvptx frontend spirv tools)
  add_subdirectory(${part})
endforeach()

add_executable(claro-compiler command_line.cpp jobs.cpp main.cpp no_polly.cpp server.cpp symbolize.cpp)
target_link_libraries(claro-compiler PRIVATE claro_frontend claro_spirv claro_cpu_backend claro_nvptx_backend)
# Every build that misses the cache starts this program, so it has a fixed address and few shared libraries.
# The build id tells the cache which compiler made an entry.
target_link_options(claro-compiler PRIVATE -Wl,--build-id ${CLARO_OWN_LIBSTDCXX} ${CLARO_GLIBC_STAND_INS})
set_target_properties(claro-compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CLARO_LIBEXEC_DIR}
                                                POSITION_INDEPENDENT_CODE OFF)
if(NOT CLARO_SANITIZE)
  target_link_options(claro-compiler PRIVATE -no-pie)
endif()
