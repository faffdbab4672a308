#include "cli/doctor/report.h"

#include "cli/inspect/json_text.h"
#include "support/text.h"

namespace claro::cli::doctor {
namespace {

using inspect::Outcome, json::quote;

const char* name_of(Severity severity) {
  return severity == Severity::error ? "error" : severity == Severity::warning ? "warning" : "note";
}

const char* name_of(Outcome load) {
  if (load == Outcome::crash) return "crashed";
  if (load == Outcome::hang) return "hung";
  return load == Outcome::ok ? "loaded" : "failed";
}

std::string line(const auto&... parts) { return one_line(cat(parts...)) + '\n'; }
std::string describe_loader(const Report& report) {
  const Loader& loader = report.loader;
  std::string text = line("Loader", report.program.empty() ? "" : " of " + report.program.front(), ": ",
                          loader.path.empty() ? "none" : loader.path, " (", loader.kind,
                          loader.version.empty() ? "" : " ", loader.version, ')') +
                     line("  looks in ", loader.vendors().native());
  std::vector<std::string> ignored;
  for (const Variable& variable : loader.variables) {
    if (variable.is_read)
      text +=
          line("  reads ", variable.name, variable.value.empty() ? "" : "=", variable.value, ": ", variable.purpose);
    else
      ignored.push_back(variable.name);
  }
  return ignored.empty() ? text : text + line("  ignores ", join(ignored, ", "));
}

std::string json_array(const auto& elements, const auto& members_of) {
  std::vector<std::string> objects;
  objects.reserve(elements.size());
  for (const auto& element : elements) objects.push_back(json::object(members_of(element)));
  return json::array(objects);
}

std::string quote_or_null(const std::string& text) { return text.empty() ? "null" : quote(text); }

json::Members variable_members(const Variable& variable) {
  return {{"name", quote(variable.name)},
          {"value", quote_or_null(variable.value)},
          {"read", variable.is_read ? "true" : "false"}};
}

json::Members driver_members(const Examination& driver) {
  return {{"library", quote(driver.registration.library)},
          {"registered_by", quote_or_null(driver.registration.source)},
          {"status", quote(name_of(driver.load))}};
}

json::Members device_members(const Device& device) {
  return {{"position", quote(device.facts.position())},
          {"name", quote(device.facts.name)},
          {"type", quote(device.facts.type_name())},
          {"largest_group", device.largest_group ? cat(device.largest_group) : "null"}};
}

json::Members platform_members(const Platform& platform) {
  return {{"name", quote(platform.name)},
          {"library", quote(platform.registration.library)},
          {"devices", json_array(platform.devices, device_members)}};
}

json::Members finding_members(const Finding& finding) {
  return {{"id", quote(std::string(finding.id))},
          {"severity", quote(name_of(finding.severity))},
          {"subject", quote(finding.subject)},
          {"what", quote(finding.what)},
          {"fix", quote(finding.fix)}};
}

}  // namespace

std::string to_text(const Report& report) {
  std::string text = describe_loader(report) + "\nDrivers:\n";
  for (const auto& [registration, load, platforms, findings] : report.drivers)
    text += line("  ", registration.library, " (", registration.source.empty() ? "not registered" : registration.source,
                 "): ", name_of(load));
  text += "\nDevices:\n";
  for (const Platform& platform : report.platforms)
    for (const Device& device : platform.devices)
      text += line("  ", device.facts.position(), "  ", device.facts.label(), ": ",
                   device.largest_group ? cat("runs groups of up to ", device.largest_group) : "ran nothing");
  for (const Finding& finding : report.findings)
    text += '\n' + line(name_of(finding.severity), " [", finding.id, "] ", finding.subject) + line("  ", finding.what) +
            line("  fix: ", finding.fix);
  return text + '\n' +
         line(counted(report.count(Severity::error), "error"), ", ",
              counted(report.count(Severity::warning), "warning"));
}

std::string to_json(const Report& report) {
  const Loader& loader = report.loader;
  return json::object({{"claro_version", quote(CLARO_VERSION)},
                       {"program", report.program.empty() ? "null" : quote(report.program.front())},
                       {"loader", json::object({{"path", quote(loader.path)},
                                                {"kind", quote(loader.kind)},
                                                {"version", quote_or_null(loader.version)},
                                                {"vendors", quote(loader.vendors())},
                                                {"variables", json_array(loader.variables, variable_members)}})},
                       {"drivers", json_array(report.drivers, driver_members)},
                       {"platforms", json_array(report.platforms, platform_members)},
                       {"findings", json_array(report.findings, finding_members)}}) +
         '\n';
}

}  // namespace claro::cli::doctor
