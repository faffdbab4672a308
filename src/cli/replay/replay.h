#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace claro::cli::replay {

struct Options {
  std::string file;
  std::optional<std::string> device, source, build_options, global, tolerance, c_file;
  std::vector<std::string> macros;  ///< NAME or NAME=VALUE; with `tune`, NAME=VALUE,VALUE...
  std::vector<std::string> locals;  ///< such as "16x16"; several only with `tune`
  std::optional<uint32_t> runs, timeout_seconds;
  std::optional<std::string> check;
  bool all = false, tune = false, debug = false, json = false;
};

/// Returns the exit status.
int run(const Options& options);

}  // namespace claro::cli::replay
