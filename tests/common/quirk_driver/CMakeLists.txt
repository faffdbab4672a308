add_library(quirk_driver MODULE quirk_driver.cpp)
set_target_properties(quirk_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CLARO_TOOLS_DIR})
target_link_libraries(quirk_driver PRIVATE ${CMAKE_DL_LIBS})

# A value for OCL_ICD_VENDORS that makes it the only driver.
file(GENERATE OUTPUT ${CLARO_TOOLS_DIR}/quirk_vendors/quirk.icd CONTENT "$<TARGET_FILE:quirk_driver>\n")
