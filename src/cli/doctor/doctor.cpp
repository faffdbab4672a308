#include "cli/doctor/doctor.h"

#include <iostream>

#include "cli/command.h"
#include "cli/doctor/machine.h"
#include "cli/doctor/program.h"
#include "cli/doctor/report.h"
#include "cli/doctor/sycl.h"
#include "cli/drivers.h"
#include "cli/inspect/parallel.h"
#include "cli/inspect/platform_order.h"
#include "cli/progress.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::cli::doctor {
namespace {

using namespace inspect;

bool same_library(const std::string& left, const std::string& right) {
  std::error_code ignored;
  return left == right || std::filesystem::equivalent(left, right, ignored);
}

/// The loader's drivers, each once, and then Claro's own.
std::vector<Registration> drivers_to_examine(const Loader& loader, Findings& findings) {
  std::vector<Registration> drivers;
  const auto add = [&](const Registration& driver) {
    const auto same = [&](const Registration& earlier) { return same_library(earlier.library, driver.library); };
    const bool is_new = std::ranges::none_of(drivers, same);
    if (is_new) drivers.push_back(driver);
    return is_new;
  };
  for (const Registration& driver : registrations_of(loader, findings)) add(driver);
  check_unregistered(loader, drivers, findings);
  for (const Driver& driver : find_drivers())
    if (driver.is_claro && add({driver.library}))
      findings.push_back(
          {Severity::note, "claro-unregistered", driver.library,
           "this loader does not list Claro's own driver; `claro run --device claro` gives it to a program",
           "to show it to all: " + how_to_register(loader, driver.library, "claro")});
  return drivers;
}

/// Numbers the platforms as the loader does, and checks what a program would get from it.
void consult_loader(Report& report, std::chrono::seconds time_limit) {
  const bool drivers_survive = std::ranges::none_of(report.drivers, [](const Examination& driver) {
    return !driver.registration.source.empty() && Reply{driver.load}.is_fault();
  });
  if (report.loader.path.empty()) {
    report.findings.push_back({Severity::error, "loader-missing", kLoaderName,
                               "it is missing or does not load, so no OpenCL program can start", kHowToGetLoader});
  } else if (drivers_survive) {
    const Reply reply =
        DriverProcess(std::nullopt, time_limit).ask(AskLoader{report.loader.path, AskLoader::Topic::platforms});
    if (reply) {
      const auto keys = decode<std::vector<std::string>>(reply.text).value();
      const std::span<const Platform> all(report.platforms);
      const size_t listed = sort_as_listed(report.platforms, keys);
      check_platform_order(report.loader, all.first(listed), report.findings);
      for (const Platform& platform : all.subspan(listed))
        if (!platform.registration.source.empty() && !platform.devices.empty() &&
            !std::ranges::count(keys, platform.key))
          report.findings.push_back({Severity::error, "platform-not-listed", platform.name,
                                     "its driver works alone, but the loader does not list it",
                                     cat("run programs with OCL_ICD_VENDORS set to a folder that registers only ",
                                         platform.registration.library, ", or update the loader")});
      if (keys.empty())
        report.findings.push_back(
            {Severity::error, "no-platform", report.loader.path,
             "the loader finds no platform, so programs get CL_PLATFORM_NOT_FOUND_KHR",
             "mend or register a driver as the other findings say, or use `claro run -- PROGRAM`"});
    } else {
      report.findings.push_back(
          {Severity::error, "loader-fails", report.loader.path,
           "no driver crashes or hangs alone, but with all drivers and layers together " + reply.text,
           "unset OPENCL_LAYERS, or name a folder with fewer drivers in OCL_ICD_VENDORS"});
    }
  }
  for (unsigned index = 0; Platform& platform : report.platforms) {
    for (Device& device : platform.devices) device.facts.platform_index = index;
    ++index;
  }
}

Findings gravest_first(const Findings& findings) {
  Findings sorted;
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note})
    for (const Finding& finding : findings)
      if (finding.severity == severity) sorted.push_back(finding);
  return sorted;
}

Report examine(const Options& options) {
  const std::chrono::seconds time_limit(options.timeout_seconds);
  const std::filesystem::path device_folder = std::filesystem::absolute(options.device_folder);
  const Progress shown("examining each driver and device");
  Report report;
  Host host{path_of_loader(), kCxxRuntime};
  if (!options.program.empty()) {
    if (const auto seen = observe_program(options.program, time_limit, report.findings)) {
      host = *seen;
      report.program = options.program;
    }
  }
  report.loader = identify_loader(host.loader, time_limit);
  if (!report.loader.path.empty()) check_variables(report.loader, report.findings);
  for (const std::string& complaint : settings::problems())
    report.findings.push_back(
        {Severity::warning, "setting-ignored", "Claro", complaint, "correct the value, or unset it"});

  report.drivers = map_in_parallel(drivers_to_examine(report.loader, report.findings), [&](const Registration& driver) {
    return examine_driver(driver, host.cxx_runtime, time_limit);
  });
  bool devices_missing = false;
  for (const Examination& driver : report.drivers) {
    std::ranges::copy(driver.platforms, std::back_inserter(report.platforms));
    std::ranges::copy(driver.findings, std::back_inserter(report.findings));
    const auto has_device = [](const Platform& platform) { return !platform.devices.empty(); };
    devices_missing =
        devices_missing || (driver.load == Outcome::ok && std::ranges::none_of(driver.platforms, has_device));
  }
  consult_loader(report, time_limit);
  if (report.program.empty() || !host.sycl_runtime.empty())
    check_sycl_allow_list(host.sycl_runtime, report.platforms, report.findings);
  check_device_nodes(device_folder, devices_missing, report.findings);
  report.findings = gravest_first(report.findings);
  return report;
}

}  // namespace

int run(const Options& options) {
  const Report report = examine(options);
  std::cout << (options.json ? to_json(report) : to_text(report));
  return report.count(Severity::error) > 0 ? kProblemFound : kFine;
}

}  // namespace claro::cli::doctor
