#pragma once

// Sets the variables that bring the layer into a program and all its descendants.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace claro::cli {

struct Attachment {
  std::optional<std::string> device, check, other_type;
  std::vector<std::string> build_options;
  bool fix = false;
  bool layer_only = false;  ///< leave the dynamic linker alone
  bool waits_only = false;  ///< follow commands to explain a hang, and not for the host checks
  std::optional<double> timeout_seconds;
};

/// Adds to those of --options, or to those that they would replace.
void add_build_options(Attachment& attachment, std::string_view options);

/// Whether the program links a sanitizer that has too much thread-local data to start under LD_AUDIT.
bool defies_auditing(const std::string& program);

/// `folder` is the run's own.
void export_attachment(const Attachment& attachment, const std::filesystem::path& folder);

/// Adds Claro's driver if it is asked for and missing, or if there is no other. Returns what to tell the user if so.
/// Otherwise a wheel's driver is listed after the others.
std::optional<std::string> add_claro_if_needed(const std::filesystem::path& folder);

/// The path of one of the files in layer/libraries.h. Throws if it is missing.
std::filesystem::path layer_library(const char* name);

}  // namespace claro::cli
