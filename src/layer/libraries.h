#pragma once

// The layer's libraries. They lie in a folder of their own, where no search for a loader comes across the shim.

namespace claro::layer {

inline constexpr const char* kLibraryFolder = "lib/claro";  ///< below the install prefix
inline constexpr const char* kLayerLibrary = "libclaro-layer.so";
inline constexpr const char* kShimLibrary = "libOpenCL.so.1";
/// The same under a name that nothing else in the program can ask for, to stand in for a renamed loader.
inline constexpr const char* kRenamedShimLibrary = "libclaro-shim.so";
inline constexpr const char* kAuditLibrary = "libclaro-audit.so";

/// In the run's folder, a link to Claro's driver if the layer is to list it after the loader's own.
inline constexpr const char* kAddedDriverLink = "added-driver";

/// In the run's folder, a link to a loader that came second in its process, and so is not watched.
inline constexpr const char* kSecondLoaderLink = "second-loader";

/// The shim opens this name, and the audit library turns it into the path of the loader that the shim displaced.
inline constexpr const char* kDisplacedLoader = "claro-displaced-loader";

}  // namespace claro::layer
