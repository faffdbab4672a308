#pragma once

// Tells from a library's file whether it is an OpenCL loader that the shim can stand in for. It needs the C library
// alone.

namespace claro::layer {

/// A loader has its usual name, or is known by what it exports. The shim must have all that a program could take from
/// it. False too for a file that the dynamic linker would pass over.
bool is_replaceable_loader(const char* path, bool has_usual_name);

}  // namespace claro::layer
