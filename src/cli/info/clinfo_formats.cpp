// The formats that scripts written for clinfo expect.

#include "cli/info/info.h"
#include "cli/inspect/json_text.h"
#include "support/text.h"

namespace claro::cli::info {
namespace {

constexpr size_t kNameWidth = 48, kTagMargin = 6;

std::string raw_line(const std::string& tag, const std::string& name, const std::string& value) {
  return cat(tag, padded(name, kNameWidth), "  ", value, '\n');
}

std::string raw_lines(const std::string& tag, const std::vector<Line>& lines) {
  std::string text;
  for (const Line& line : lines) text += raw_line(tag, "  " + line.name, line.value.raw);
  return text;
}

std::string suffix_of(const Platform& platform) {
  return platform.suffix.empty() ? cat('P', platform.index) : one_line(platform.suffix);
}

std::string json_object(const std::vector<Line>& lines) {
  json::Members members;
  for (const Line& line : lines) members.emplace_back(line.name, line.value.json);
  return json::object(members);
}

}  // namespace

std::string to_list(const Report& report, const Options& options) {
  std::string text;
  for (const Platform& platform : report.platforms) {
    text += cat(options.raw ? "" : "Platform #", platform.index, ": ", one_line(platform.name), '\n');
    for (const Device& device : platform.devices) {
      const char* branch = &device == &platform.devices.back() ? " `-- Device #" : " +-- Device #";
      text += cat(options.raw ? cat(platform.index, '.') : branch, device.facts.device_index, ": ",
                  one_line(device.facts.name), '\n');
    }
  }
  return text;
}

std::string to_raw(const Report& report, const Options& options) {
  const bool whole = options.properties.empty() && !options.device;
  const char* gap = whole ? "\n" : "";
  std::string text = whole ? raw_line("", "#PLATFORMS", cat(report.platforms.size())) : "";
  size_t tag_width = 0;
  for (const Platform& platform : report.platforms) {
    text += raw_lines("", platform.lines) + gap;
    tag_width = std::max(tag_width, suffix_of(platform).size() + kTagMargin);
  }
  for (const Platform& platform : report.platforms) {
    const auto tag = [&](auto index) { return padded(cat('[', suffix_of(platform), '/', index, ']'), tag_width); };
    if (options.properties.empty()) text += raw_line(tag('*'), "  CL_PLATFORM_NAME", one_line(platform.name));
    if (whole) text += raw_line(tag('*'), "#DEVICES", cat(platform.devices.size()));
    for (const Device& device : platform.devices) text += raw_lines(tag(device.facts.device_index), device.lines) + gap;
    if (platform.devices.empty()) text += gap;
  }
  if (report.platforms.size() > 1) text += gap;
  return text + raw_lines("[OCLICD/*] ", report.loader);
}

std::string to_json(const Report& report) {
  std::vector<std::string> platforms, devices;
  for (const Platform& platform : report.platforms) {
    platforms.push_back(json_object(platform.lines));
    std::vector<std::string> online;
    online.reserve(platform.devices.size());
    for (const Device& device : platform.devices) online.push_back(json_object(device.lines));
    devices.push_back(json::object({{"online", json::array(online)}}));
  }
  json::Members members{{"platforms", json::array(platforms)}, {"devices", json::array(devices)}};
  if (!report.loader.empty()) members.emplace_back("icd_loader", json_object(report.loader));
  return json::object(members) + '\n';
}

}  // namespace claro::cli::info
