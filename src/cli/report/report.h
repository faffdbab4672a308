#pragma once

#include <optional>
#include <string>
#include <vector>

namespace claro::cli::report {

struct Options {
  std::vector<std::string> files;
  bool json = false, csv = false;
  bool diff = false;  ///< what changed from the first file to the second
  std::optional<std::string> table, html_file, atp_file;
};

/// Returns the exit status.
int run(const Options& options);

/// What `claro report FILE` prints.
std::string summary_of(const std::string& file);

}  // namespace claro::cli::report
