# The driver shows its host the three ICD symbols, and asks it for no C++ library.
execute_process(COMMAND ${NM} --dynamic --defined-only --format=just-symbols ${LIBRARY} OUTPUT_VARIABLE exported
                COMMAND_ERROR_IS_FATAL ANY)
if(NOT exported STREQUAL "clGetExtensionFunctionAddress\nclGetPlatformInfo\nclIcdGetPlatformIDsKHR\n")
  message(FATAL_ERROR "${LIBRARY} exports:\n${exported}")
endif()

execute_process(COMMAND ${OBJDUMP} -p ${LIBRARY} OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
if(headers MATCHES "NEEDED +(libstdc|libLLVM|libclang|libOpenCL)[^\n]*")
  message(FATAL_ERROR "${LIBRARY} has ${CMAKE_MATCH_0}")
endif()
