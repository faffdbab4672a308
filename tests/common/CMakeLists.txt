find_package(OpenCL REQUIRED)

claro_library(claro_test_common DEPENDS OpenCL::OpenCL)
target_include_directories(claro_test_common PUBLIC ${PROJECT_SOURCE_DIR}/tests)
# Building a test also builds the driver that it loads.
foreach(product claro_driver claro-compiler)
  if(TARGET ${product})
    add_dependencies(claro_test_common ${product})
  endif()
endforeach()
