#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "abi/job.h"

namespace claro::cli::compile {

struct DependencyOptions {
  bool wanted = false, only = false, phony_targets = false;
  std::string file;
  std::vector<std::string> targets;
};

struct Options {
  std::string file, output, target, prefix;
  std::string build_options;  ///< as clBuildProgram takes them, without the folders and the version
  std::vector<std::string> include_folders;
  std::string language;  ///< "CL2.0"; empty if the user chose none
  std::optional<std::string> device;
  abi::Listing emit = abi::Listing::none;
  std::vector<abi::Listing> extra_listings;
  DependencyOptions dependencies;
  bool wrappers = false, scalar_listings = false, json = false, quiet = false, help = false;

  /// Some drivers take the first of two versions, and -clopts may hold one.
  [[nodiscard]] bool has_language_in_build_options() const {
    return (' ' + build_options).find(" -cl-std=") != std::string::npos;
  }
  [[nodiscard]] bool names_language() const { return !language.empty() || has_language_in_build_options(); }
  /// With a device to check and no output named, there is only the check.
  [[nodiscard]] bool writes_code() const {
    return !device || !output.empty() || wrappers || emit != abi::Listing::none || !extra_listings.empty();
  }
};

extern const char* const kUsage;

/// Reads a compiler's command line, which has long options with one dash. Throws UsageError.
Options parse_options(std::span<const std::string> words);

/// All the build options, for OpenCL C `language` unless the user chose a version. Empty leaves it to the driver.
std::string build_options(const Options& options, std::string_view language = "CL3.0");

}  // namespace claro::cli::compile
