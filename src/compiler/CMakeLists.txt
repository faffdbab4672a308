include(${PROJECT_SOURCE_DIR}/cmake/LLVM.cmake)

foreach(part library lowering vectorizer cpu frontend tools)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()
