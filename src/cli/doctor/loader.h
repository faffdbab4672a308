#pragma once

// Which loader a file is, which variables it obeys, and which drivers it will try.

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#include "cli/doctor/finding.h"

namespace claro::cli::doctor {

inline constexpr const char* kHowToGetLoader =
    "install a loader (on Debian, ocl-icd-libopencl1), and keep broken ones out of LD_LIBRARY_PATH";

struct Variable {
  std::string name, purpose;
  std::string value;  ///< empty if it is not set
  bool is_read = false;
};

struct Loader {
  std::string path, kind, version;
  std::filesystem::path standard_folder;
  std::vector<Variable> variables;

  /// Empty if it is not set, or if this loader does not read it.
  [[nodiscard]] std::string setting(std::string_view name) const;
  [[nodiscard]] bool is_ocl_icd() const { return kind == "ocl-icd"; }
  /// The folder of .icd files; for ocl-icd it may also be one such file, or a library.
  [[nodiscard]] std::filesystem::path vendors() const;
};

Loader identify_loader(const std::string& path, std::chrono::seconds time_limit);

/// Variables that are set in vain, or that name nothing.
void check_variables(const Loader& loader, Findings& findings);

struct Registration {
  std::string library;
  std::string source;  ///< an .icd file or a variable; empty for a driver that the loader does not know of

  [[nodiscard]] bool is_in_file() const { return source.ends_with(".icd"); }
};

std::vector<Registration> registrations_in(const std::filesystem::path& folder, Findings& findings);
std::vector<Registration> registrations_of(const Loader& loader, Findings& findings);

}  // namespace claro::cli::doctor
