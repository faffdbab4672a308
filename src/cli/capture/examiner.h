#pragma once

#include <string>

namespace claro::cli::capturing {

/// The examiner's end of capture/protocol.h: answers on standard input's socket until that closes.
[[noreturn]] void serve_as_examiner(const std::string& run_folder);

}  // namespace claro::cli::capturing
