find_package(OpenCL REQUIRED)

add_subdirectory(quirk_driver)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(claro_test_common STATIC ${sources})
target_link_libraries(claro_test_common PUBLIC OpenCL::OpenCL)
target_include_directories(claro_test_common PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include
                                                    ${PROJECT_SOURCE_DIR}/tests)
# Building a test also builds the driver that it loads.
foreach(product claro_driver claro-compiler)
  if(TARGET ${product})
    add_dependencies(claro_test_common ${product})
  endif()
endforeach()
