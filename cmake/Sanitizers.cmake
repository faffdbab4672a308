# Builds with sanitizers; scripts/test-sanitized runs them.
set(CLARO_SANITIZE "" CACHE STRING "A value for -fsanitize=")
set(CLARO_PLAIN_TREE "" CACHE PATH "An ordinary build of the same sources, whose built-ins are taken as they are")

# A sanitizer must see every throw and every static's guard, so a sanitized part shares the process's C++ library.
if(NOT CLARO_SANITIZE)
  set(CLARO_OWN_LIBSTDCXX -static-libstdc++)
  return()
endif()

# The runtime is a shared library, so that it can be preloaded into hosts that were built without it.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} --print-file-name=libclang_rt.asan-x86_64.so
                OUTPUT_VARIABLE CLARO_ASAN_RUNTIME OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET CLARO_ASAN_RUNTIME PARENT_PATH runtimes)
set(sanitized $<NOT:$<BOOL:$<TARGET_PROPERTY:CLARO_UNSANITIZED>>>)
add_compile_options(-O1 -gline-tables-only -fno-omit-frame-pointer
                    "$<${sanitized}:-fsanitize=${CLARO_SANITIZE};-fno-sanitize-recover=all>")
add_link_options("$<${sanitized}:-fsanitize=${CLARO_SANITIZE};-shared-libsan;LINKER:-rpath=${runtimes}>")
