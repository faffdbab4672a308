#pragma once

#include <span>
#include <string_view>

#include "abi/debug_tables.h"

namespace claro::runtime {

/// Where a debugger or profiler can read each of a kernel's files: the file itself if it still has the text that was
/// compiled, and otherwise a copy in the cache's folder. A source that came as a string is called KERNEL.cl.
std::vector<std::string> source_paths(std::span<const abi::SourceFile> files, std::string_view kernel);

}  // namespace claro::runtime
