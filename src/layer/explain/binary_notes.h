#pragma once

// A binary has no source to read. So what the layer has read in a program's source is stored in Claro's cache when the
// application takes the binary, for the run that loads it.

#include <optional>
#include <string>
#include <string_view>

#include "layer/call.h"

namespace claro::layer {

/// `binaries` is the answer to CL_PROGRAM_BINARIES. Each `topic` has a folder.
void store_binary_note(std::string_view topic, cl_program program, const unsigned char* const* binaries,
                       std::string_view note);

std::optional<std::string> find_binary_note(std::string_view topic, const unsigned char* binary, size_t bytes);

}  // namespace claro::layer
