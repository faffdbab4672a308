# What scikit-build-core runs. It builds Claro in the checkout's own build folder, as scripts/build does, so the wheel
# holds the very files of the other packages.
cmake_minimum_required(VERSION 3.25)
project(ClaroWheel LANGUAGES NONE)

cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)

function(build_step)
  execute_process(COMMAND ${CMAKE_COMMAND} ${ARGN} WORKING_DIRECTORY ${root} RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    file(STRINGS ${root}/packaging/debian-packages.txt packages)
    list(JOIN packages " " packages)
    message(FATAL_ERROR "Claro cannot be built here. On Debian 12 with its security updates, this installs all that it "
                        "needs:\n  sudo apt-get install ${packages}")
  endif()
endfunction()

build_step(--preset default)
build_step(--build build --target claro_package_contents)

set(tree ${SKBUILD_DATA_DIR}/lib/claro-opencl)
install(CODE "execute_process(COMMAND [[${CMAKE_COMMAND}]] --install [[${root}/build]] --strip --prefix [[${tree}]]
                              OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ../movable.icd DESTINATION ${tree}/etc/OpenCL/vendors RENAME claro.icd)
install(PROGRAMS ${root}/build/tools/claro-launcher DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME claro)

# The loader in PyOpenCL's wheel reads the .icd files of its own folder as well as the system's. It hands this one's
# path to dlopen, for which $ORIGIN is that folder: PREFIX/lib/pythonX.Y/site-packages/pyopencl/.libs.
install(FILES pyopencl.icd DESTINATION pyopencl/.libs RENAME claro.icd)
install(FILES pyopencl.py DESTINATION .)

# pip removes a folder only if one of the package's files lies directly in it.
install(FILES wheel.txt DESTINATION ${tree})
install(FILES claro.txt DESTINATION pyopencl)
