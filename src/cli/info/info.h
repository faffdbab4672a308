#pragma once

#include <claro/selector.hpp>
#include <optional>
#include <string>
#include <vector>

#include "cli/info/properties.h"
#include "cli/inspect/limits.h"

namespace claro::cli::info {

struct Options {
  bool all = false, list = false, raw = false, json = false, try_all = false, show_all = false;
  std::optional<std::string> device;
  std::vector<std::string> properties;
  int timeout_seconds = inspect::kDefaultTimeoutSeconds;

  [[nodiscard]] bool readable() const { return !list && !raw && !json && properties.empty(); }
};

struct Line {
  std::string name;
  Value value;
};

struct Device {
  DeviceFacts facts;
  std::vector<Line> lines;
  std::optional<inspect::GroupLimits> groups;
};

struct Platform {
  std::string key, name, suffix, library;
  unsigned index = 0;
  inspect::Address address;
  std::vector<Line> lines;
  std::vector<Device> devices;
};

struct Report {
  std::vector<Platform> platforms;
  std::vector<Line> loader;
};

std::string to_summary(const Report& report, const Options& options);
std::string to_list(const Report& report, const Options& options);
std::string to_raw(const Report& report, const Options& options);
std::string to_json(const Report& report);

/// `text`, and spaces up to `width`.
inline std::string padded(std::string text, size_t width) {
  text.resize(std::max(width, text.size()), ' ');
  return text;
}

/// Numbered as the loader numbers them, so that P:D means here what it means to a program.
std::vector<Platform> list_platforms(std::chrono::seconds time_limit);

/// The devices that match, best first. Throws UsageError if there is none.
std::vector<DeviceFacts> find_selected(const std::vector<Platform>& platforms, const std::string& selector);

int run(const Options& options);

}  // namespace claro::cli::info
