find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
# libarchive, and what its code for ZIP files refers to.
foreach(name archive bz2 lzma zstd)
  find_library(CLARO_STATIC_${name} lib${name}.a REQUIRED)
  list(APPEND libarchive ${CLARO_STATIC_${name}})
endforeach()
add_library(claro_no_nettle STATIC archive/no_nettle.cpp)
list(APPEND libarchive claro_no_nettle)

add_library(claro_capture STATIC launch.cpp snapshot.cpp transfer.cpp)
target_link_libraries(claro_capture PUBLIC claro_support)

# Apart, since the layer must not bring these libraries into a program.
add_library(claro_capture_archive STATIC archive/archive.cpp archive/manifest.cpp archive/validation.cpp archive/zip.cpp)
target_link_libraries(claro_capture_archive PUBLIC claro_capture
                                            PRIVATE nlohmann_json::nlohmann_json ${libarchive} ZLIB::ZLIB)
