# LLVM and Clang as static archives, so that claro-compiler runs where neither is installed.
include_guard(GLOBAL)

find_program(CLARO_LLVM_CONFIG NAMES llvm-config-22 REQUIRED)

function(claro_llvm_config result)
  execute_process(COMMAND ${CLARO_LLVM_CONFIG} --link-static ${ARGN} OUTPUT_VARIABLE output
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(output)
  set(${result} ${output} CACHE INTERNAL "")
endfunction()

claro_llvm_config(CLARO_LLVM_VERSION --version)
claro_llvm_config(CLARO_LLVM_BIN_DIR --bindir)
claro_llvm_config(CLARO_LLVM_INCLUDE_DIR --includedir)
claro_llvm_config(CLARO_LLVM_LIB_DIR --libdir)
claro_llvm_config(CLARO_LLVM_ARCHIVES --libfiles x86codegen x86asmparser nvptxcodegen passes irreader linker bitwriter option
                  coverage objcarcopts plugins frontenddriver frontendhlsl frontendopenmp windowsdriver symbolize)

add_library(claro_llvm INTERFACE)
target_include_directories(claro_llvm SYSTEM INTERFACE ${CLARO_LLVM_INCLUDE_DIR})
target_link_libraries(claro_llvm INTERFACE ${CLARO_LLVM_ARCHIVES} libz.a libzstd.a Threads::Threads ${CMAKE_DL_LIBS})

set(clang_parts CodeGen Frontend Driver Options Parse Serialization Sema AnalysisLifetimeSafety Analysis APINotes Edit
                ASTMatchers AST Lex Support Basic)
list(TRANSFORM clang_parts REPLACE ".+" "${CLARO_LLVM_LIB_DIR}/libclang\\0.a")
add_library(claro_clang INTERFACE)
# The LTO archive is named here because llvm-config would demand Polly along with it.
target_link_libraries(claro_clang INTERFACE ${clang_parts} ${CLARO_LLVM_LIB_DIR}/libLLVMLTO.a claro_llvm)
