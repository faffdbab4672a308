// The format for people: a few lines for each device, and with --all every property after them.

#include "cli/info/info.h"
#include "support/text.h"

namespace claro::cli::info {
namespace {

constexpr size_t kLabelWidth = 20, kNameWidth = 54;

std::string value_of(const std::vector<Line>& lines, const std::string& name, const char* absent = "unknown") {
  const auto line = std::ranges::find(lines, name, &Line::name);
  return line == lines.end() ? absent : line->value.readable;
}

std::string describe_groups(const inspect::GroupLimits& groups) {
  const inspect::Trial& trial = groups.trial;
  if (trial.holds == 0) return cat("none could be launched (", one_line(trial.failure.text), ')');
  return cat(trial.complete ? "" : "at least ", trial.holds, " work-items, launched",
             trial.holds == groups.device ? "" : cat("; the device reports ", groups.device));
}

std::string features_of(const Device& device) {
  std::vector<std::string> features;
  const auto add = [&](const char* feature, const char* property) {
    const std::string value = value_of(device.lines, cat("CL_DEVICE_", property), "");
    if (!value.empty() && value != "no" && value != "none" && value != "0" && !value.starts_with('<'))
      features.emplace_back(feature);
  };
  add("double", "DOUBLE_FP_CONFIG");
  add("half", "HALF_FP_CONFIG");
  add("images", "IMAGE_SUPPORT");
  add("shared virtual memory", "SVM_CAPABILITIES");
  add("sub-groups", "MAX_NUM_SUB_GROUPS");
  add("non-uniform groups", "NON_UNIFORM_WORK_GROUP_SUPPORT");
  add("pipes", "MAX_PIPE_ARGS");
  add("device-side enqueue", "MAX_ON_DEVICE_QUEUES");
  add("SPIR-V", "IL_VERSION");
  return features.empty() ? "none" : join(features, ", ");
}

std::string summarise(const Device& device) {
  const auto value = [&](const char* name) { return value_of(device.lines, cat("CL_DEVICE_", name)); };
  const auto row = [](const char* label, const auto&... parts) {
    return cat("    ", padded(label, kLabelWidth), parts..., '\n');
  };
  const DeviceFacts& facts = device.facts;
  return cat(
      "  Device ", facts.position(), ": ", one_line(facts.name), " (", facts.type_name(), ")\n",
      row("Vendor", value("VENDOR")), row("Version", value("VERSION")),
      row("Driver", value_of(device.lines, "CL_DRIVER_VERSION")),
      row("Compute units", value("MAX_COMPUTE_UNITS"), facts.clock_mhz ? cat(" at ", facts.clock_mhz, " MHz") : ""),
      row("Global memory", value("GLOBAL_MEM_SIZE"), ", up to ", value("MAX_MEM_ALLOC_SIZE"), " in one buffer"),
      row("Local memory", value("LOCAL_MEM_SIZE")), row("Largest group", describe_groups(device.groups.value())),
      row("Per dimension", value("MAX_WORK_ITEM_SIZES"), " as reported"),
      row("Optional features", features_of(device)));
}

std::string every_line(const std::vector<Line>& lines, std::string_view indent) {
  std::string text;
  for (const Line& line : lines) text += cat(indent, padded(line.name, kNameWidth), ' ', line.value.readable, '\n');
  return text;
}

}  // namespace

std::string to_summary(const Report& report, const Options& options) {
  std::vector<std::string> sections;
  for (const Platform& platform : report.platforms) {
    std::string text = cat("Platform ", platform.index, ": ", one_line(platform.name), " (", one_line(platform.library),
                           ")\n", options.all ? every_line(platform.lines, "  ") : "");
    if (platform.devices.empty()) text += "  No device; `claro doctor` says more\n";
    for (const Device& device : platform.devices)
      text += summarise(device) + (options.all ? '\n' + every_line(device.lines, "    ") : "");
    sections.push_back(text);
  }
  if (options.all && !report.loader.empty()) sections.push_back("Loader\n" + every_line(report.loader, "  "));
  return join(sections, "\n");
}

}  // namespace claro::cli::info
