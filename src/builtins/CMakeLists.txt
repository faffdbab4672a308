# Compiles the built-in functions to SPIR bitcode, which src/compiler/library packs into the compiler.
include(${PROJECT_SOURCE_DIR}/cmake/LLVM.cmake)

find_program(CLARO_CLANG NAMES clang HINTS ${CLARO_LLVM_BIN_DIR} NO_DEFAULT_PATH REQUIRED)
find_program(CLARO_OPT NAMES opt HINTS ${CLARO_LLVM_BIN_DIR} NO_DEFAULT_PATH REQUIRED)

set(table ${PROJECT_SOURCE_DIR}/src/abi/features.def)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
file(STRINGS ${table} features REGEX "^CLARO_FEATURE.*, yes,")
list(TRANSFORM features REPLACE "^CLARO_FEATURE.([A-Za-z0-9_]+),.*" "\\1")
list(JOIN features ",+" features)
set(CLARO_BUILTIN_FEATURES -Xclang -cl-ext=-all,+${features} CACHE INTERNAL "")

set(flags --target=spir64 -cl-std=CL3.0 ${CLARO_BUILTIN_FEATURES} -cl-no-stdinc -include opencl-c.h
          -I${PROJECT_SOURCE_DIR}/src -Wall -Wshadow -Wno-parentheses -Wno-bitwise-instead-of-logical
          $<$<BOOL:${CLARO_WERROR}>:-Werror> -fwrapv -fno-strict-aliasing
          -ffp-contract=off -cl-fp32-correctly-rounded-divide-sqrt -fno-convergent-functions
          -Xclang -no-enable-noundef-analysis -fdiscard-value-names -O2 -Xclang -disable-llvm-passes -emit-llvm)

# Only helpers are inlined here: a vector overload stays a row of calls, which keeps the library small.
# The loops that unroll are those over coefficients.
set(tidy "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,simplifycfg")
set(passes "always-inline,function(lower-expect,sroa,simplifycfg,loop(loop-rotate,loop-unroll-full),${tidy})")

# opt has no target for SPIR and would warn of that; the compiler sets the triple again when it links a built-in.
function(compile_builtins source name)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.bc)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CLARO_CLANG} ${flags} ${ARGN} -MD -MF ${output}.d -MT ${output} -c ${source} -o ${output}
    COMMAND ${CLARO_OPT} -mtriple=unknown -enable-noalias-to-md-conversion=false -passes=${passes},globaldce
            ${output} -o ${output}
    DEPENDS ${source} DEPFILE ${output}.d COMMENT "Compiling built-ins: ${name}" VERBATIM COMMAND_EXPAND_LISTS)
  set(bitcode ${bitcode} ${output} PARENT_SCOPE)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.cl)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  compile_builtins(${source} ${name})
endforeach()

file(GLOB sources CONFIGURE_DEPENDS real/*.cl)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  foreach(bits 32 64)
    compile_builtins(${source} real${bits}_${name} -DREAL_BITS=${bits})
  endforeach()
endforeach()

add_custom_target(claro_builtin_bitcode DEPENDS ${bitcode})
set(CLARO_BUILTIN_BITCODE ${bitcode} CACHE INTERNAL "")
