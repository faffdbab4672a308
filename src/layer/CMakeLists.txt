add_subdirectory(report)
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/explain/CMakeLists.txt)
  add_subdirectory(explain)
endif()
