file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(claro_driver SHARED ${sources})
set_target_properties(claro_driver PROPERTIES OUTPUT_NAME claro LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(claro_driver PRIVATE claro_devices claro_rules)
target_compile_definitions(claro_driver PRIVATE CLARO_VERSION="${PROJECT_VERSION}")

# The driver brings its own libstdc++, since the host may have loaded an older one. It is never unloaded, because its
# threads and fork handlers live as long as the process.
target_link_options(claro_driver PRIVATE ${CLARO_OWN_LIBSTDCXX}
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,-Bsymbolic,-z,defs,-z,nodelete")
if(CLARO_OWN_LIBSTDCXX)  # see support/static_guards.cpp
  target_link_options(claro_driver PRIVATE
                      "LINKER:--wrap=__cxa_guard_acquire,--wrap=__cxa_guard_release,--wrap=__cxa_guard_abort")
endif()
# Kernels call its routines for half, which the shared libgcc has only since GCC 12.
target_link_libraries(claro_driver PRIVATE gcc)

file(GENERATE OUTPUT ${CLARO_VENDORS_DIR}/claro.icd CONTENT "$<TARGET_FILE:claro_driver>\n")
