#include "cli/doctor/sycl.h"

#include <regex>
#include <sstream>

#include "cli/drivers.h"
#include "support/files.h"
#include "support/text.h"

namespace claro::cli::doctor {
namespace {

namespace fs = std::filesystem;

constexpr const char* kVariable = "SYCL_DEVICE_ALLOWLIST";

struct AllowList {
  std::string source, text;
};

fs::path configuration_file(const std::string& sycl_runtime) {
  if (const char* named = std::getenv("SYCL_CONFIG_FILE_NAME")) return named;
  if (!sycl_runtime.empty()) return fs::path(sycl_runtime).replace_filename("sycl.conf");
  for (const fs::path folder : split_paths(environment("LD_LIBRARY_PATH")))
    if (std::error_code ignored; fs::exists(folder / "sycl.conf", ignored)) return folder / "sycl.conf";
  return {};
}

/// The variable overrides the file, even if it is empty.
AllowList find_allow_list(const std::string& sycl_runtime) {
  if (const char* value = std::getenv(kVariable)) return {kVariable, value};
  const fs::path file = configuration_file(sycl_runtime);
  const std::string start = cat(kVariable, '=');
  std::istringstream lines(read_file(file).value_or(""));
  for (std::string line; std::getline(lines, line);)
    if (line.starts_with(start))
      return {file, line.substr(start.size(), line.find_last_not_of(" \r") + 1 - start.size())};
  return {};
}

/// Cuts at each `separator` that is not in a pattern, which stands between {{ and }}.
std::vector<std::string> split_outside_patterns(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  while (!text.empty()) {
    const size_t length = text.starts_with("{{") ? std::min(text.find("}}"), text.size()) : 1;
    if (text.front() == separator)
      parts.emplace_back();
    else
      parts.back() += text.substr(0, length);
    text.remove_prefix(length);
  }
  return parts;
}

/// `condition` is "KEY:VALUE". One that cannot be judged holds, so that no device is wrongly said to be hidden.
bool holds(const std::string& condition, const Platform& platform, const Device& device) try {
  const std::string key = condition.substr(0, condition.find(':')), value = condition.substr(condition.find(':') + 1);
  const std::string_view type = device.facts.type_name();
  if (key == "BackendName") return value == "opencl" || value == "*";
  if (key == "DeviceType")
    return value == type || value == "*" || (type == "accelerator" && has_word("acc fpga", value));
  const std::pair<std::string_view, std::string> texts[] = {{"DeviceVendorId", hex(device.vendor_id)},
                                                            {"DriverVersion", device.driver_version},
                                                            {"DeviceName", device.facts.name},
                                                            {"PlatformName", platform.name},
                                                            {"PlatformVersion", platform.version}};
  const bool is_braced = value.starts_with("{{") && value.ends_with("}}");
  for (const auto& [name, text] : texts)
    if (key == name) return std::regex_match(text, std::regex(is_braced ? value.substr(2, value.size() - 4) : value));
  return true;
} catch (const std::regex_error&) {
  return true;
}

bool allows(const AllowList& list, const Platform& platform, const Device& device) {
  return std::ranges::any_of(split_outside_patterns(list.text, '|'), [&](const std::string& entry) {
    return std::ranges::all_of(split_outside_patterns(entry, ','),
                               [&](const std::string& condition) { return holds(condition, platform, device); });
  });
}

}  // namespace

void check_sycl_allow_list(const std::string& sycl_runtime, std::span<const Platform> platforms, Findings& findings) {
  const AllowList list = find_allow_list(sycl_runtime);
  std::vector<std::string> hidden;
  for (const Platform& platform : platforms)
    for (const Device& device : platform.devices)
      if (!allows(list, platform, device)) hidden.push_back(device.facts.label());
  if (hidden.empty()) return;
  findings.push_back({Severity::warning, "sycl-device-hidden", list.source,
                      cat("this allow-list of DPC++ keeps SYCL programs from seeing ", join(hidden, ", ")),
                      cat("run them with ", kVariable, "=BackendName:opencl")});
}

}  // namespace claro::cli::doctor
