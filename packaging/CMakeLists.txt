# What `cmake --install` puts where. The folders are fixed, since each part finds the others relative to itself.
include(CMakePackageConfigHelpers)

install(TARGETS claro_cli RUNTIME DESTINATION bin)
install(TARGETS claro_driver LIBRARY DESTINATION lib)
install(TARGETS claro_layer claro_shim claro_renamed_shim claro_audit LIBRARY DESTINATION lib/claro)
install(TARGETS claro_loader_sighting claro_debugger_interface LIBRARY DESTINATION libexec/claro)
if(NOT CLARO_SANITIZE STREQUAL thread)
  install(TARGETS claro-compiler RUNTIME DESTINATION libexec/claro)
endif()
install(TARGETS claro-assembler RUNTIME DESTINATION libexec/claro)
install(FILES ${PROJECT_BINARY_DIR}/share/claro/suppressions.txt DESTINATION share/claro)
install(SCRIPT register.cmake)

# The host library. The build tree is a prefix for find_package too.
set(package ${PROJECT_BINARY_DIR}/lib/cmake/Claro)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/claro DESTINATION include)
install(TARGETS claro_host EXPORT ClaroTargets)
install(EXPORT ClaroTargets NAMESPACE Claro:: DESTINATION lib/cmake/Claro)
export(EXPORT ClaroTargets NAMESPACE Claro:: FILE ${package}/ClaroTargets.cmake)
configure_file(ClaroConfig.cmake ${package}/ClaroConfig.cmake COPYONLY)
configure_file(${PROJECT_SOURCE_DIR}/cmake/ClaroKernels.cmake ${package}/ClaroKernels.cmake COPYONLY)
write_basic_package_version_file(${package}/ClaroConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${package}/ClaroConfig.cmake ${package}/ClaroConfigVersion.cmake ${package}/ClaroKernels.cmake
        DESTINATION lib/cmake/Claro)
configure_file(claro.pc.in claro.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/claro.pc DESTINATION lib/pkgconfig)

if(NOT CLARO_SANITIZE)
  add_executable(claro-launcher wheel/launcher.c)
  set_target_properties(claro-launcher PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CLARO_TOOLS_DIR})
  add_custom_command(OUTPUT claro.1 COMMAND claro_cli --manual > claro.1 DEPENDS claro_cli COMMENT "Writing the manual page")
  add_custom_target(claro_package_contents ALL DEPENDS claro.1)
  add_dependencies(claro_package_contents claro_driver claro-compiler claro-launcher)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/claro.1 DESTINATION share/man/man1)
endif()
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME claro)
install(FILES completion.zsh DESTINATION share/zsh/vendor-completions RENAME _claro)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md ${PROJECT_SOURCE_DIR}/LICENSE NOTICES.md
        DESTINATION share/doc/claro)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/claro)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/examples DESTINATION share/doc/claro PATTERN CMakeLists.txt EXCLUDE)

# The notices are those of the very packages that were linked. NOTICES.md has a row for each.
file(STRINGS NOTICES.md rows REGEX "\\| `[a-z0-9+-]+` \\|$")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS NOTICES.md)
list(TRANSFORM rows REPLACE ".*`(.+)` \\|$" "\\1")
foreach(name ${rows})
  install(FILES /usr/share/doc/${name}/copyright DESTINATION share/doc/claro/notices RENAME ${name} OPTIONAL)
endforeach()
set(licences Apache-2.0 GPL-3 LGPL-2.1)
foreach(name ${licences})
  install(FILES /usr/share/common-licenses/${name} DESTINATION share/doc/claro/notices OPTIONAL)
endforeach()
# An install may lack them, but a package may not.
string(JOIN "\n" names ${rows} ${licences})
file(CONFIGURE OUTPUT notices.txt CONTENT "${names}\n")

configure_file(control.in control @ONLY)
