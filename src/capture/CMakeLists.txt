find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
find_library(CLARO_MINIZIP libminizip.a REQUIRED)

add_library(claro_capture STATIC launch.cpp snapshot.cpp transfer.cpp)
target_link_libraries(claro_capture PUBLIC claro_support)

# Apart, since the layer must not bring zlib into a program.
add_library(claro_capture_archive STATIC archive/archive.cpp archive/manifest.cpp archive/validation.cpp archive/zip.cpp)
target_link_libraries(claro_capture_archive PUBLIC claro_capture
                                            PRIVATE nlohmann_json::nlohmann_json ${CLARO_MINIZIP} ZLIB::ZLIB)
