#pragma once

// `claro` is not linked to the OpenCL loader. Its calls find the loader's functions on first use, so that the commands
// which make none work on a machine whose loader is missing or incomplete.

namespace claro::cli {

/// The loader's handle for dlsym. Throws std::runtime_error if there is none that loads.
void* open_loader();

}  // namespace claro::cli
