#include "cli/doctor/driver.h"

#include "abi/features.h"

#include "cli/inspect/facts.h"
#include "support/text.h"

namespace claro::cli::doctor {
namespace {

using namespace inspect;

std::string subject_of(const Registration& driver) { return driver.is_in_file() ? driver.source : driver.library; }

std::string how_to_remove(const Registration& driver) {
  if (driver.is_in_file()) return cat("mv ", shell_word(driver.source), ' ', shell_word(driver.source + ".off"));
  return driver.source.empty() ? "remove " + driver.library : "take it out of " + driver.source;
}

/// Sorts the dynamic linker's messages.
Finding explain_dlopen(const Registration& driver, const std::string& message) {
  const auto finding = [&](std::string_view id, std::string what, std::string fix) {
    return Finding{Severity::error, id, subject_of(driver), std::move(what), std::move(fix)};
  };
  const auto says = [&](const char* words) { return message.find(words) != std::string::npos; };
  const std::string& library = driver.library;
  if (const size_t end = message.find(": cannot open shared object file: No such file"); end != std::string::npos) {
    const std::string missing = message.substr(0, end);
    if (missing != library)
      return finding("library-missing", cat(library, " needs ", missing, ", which is not found"),
                     cat("install the package that holds ", missing, ", or add its folder to LD_LIBRARY_PATH"));
    const size_t space = library.find_first_of("\r\n");
    const std::string line = library.substr(0, space), name = line.substr(0, line.find_last_not_of(" \t") + 1);
    if (name != library && driver.is_in_file())
      return finding(
          "icd-stale",
          cat("white space or a second line follows ", name, ", and the loader takes it as part of the name"),
          cat("printf '%s\\n' ", shell_word(name), " > ", shell_word(driver.source)));
    return finding("icd-stale",
                   cat(driver.is_in_file() ? "it" : driver.source, " names ", library, ", which is not found"),
                   "reinstall the driver, or unregister it: " + how_to_remove(driver));
  }
  if (says(": version `") || says("undefined symbol"))
    return finding(
        "symbol-missing", cat(library, " was built for other libraries than these: ", message),
        "install a build of the driver for this system, or put the libraries that it was built with first in "
        "LD_LIBRARY_PATH");
  return finding("driver-unloadable", message, "reinstall the driver, or unregister it: " + how_to_remove(driver));
}

Finding explain_load(const Registration& driver, const Reply& failure) {
  if (failure.outcome == Outcome::unloadable) return explain_dlopen(driver, failure.text);
  if (!failure.is_fault())
    return {Severity::error, "driver-not-icd", subject_of(driver),
            cat(driver.library, " is not a driver that a loader can use: ", failure.text),
            "name the driver's own library, or unregister this one: " + how_to_remove(driver)};
  const bool hang = failure.outcome == Outcome::hang;
  return {Severity::error, hang ? "driver-hang" : "driver-crash", subject_of(driver),
          cat(driver.library, ": ", failure.text,
              driver.source.empty() ? "" : "; every OpenCL program will do the same, whichever device it wants"),
          cat(hang ? "if it is only slow, raise --timeout; otherwise " : "",
              "reinstall the driver, or unregister it: ", how_to_remove(driver))};
}

/// A process holds one libstdc++. A driver that brings a newer one loads in C programs and vanishes from C++ ones.
void check_in_cxx_host(const Registration& driver, const std::string& own_runtime, const std::string& host_runtime,
                       std::chrono::seconds time_limit, Findings& findings) {
  if (own_runtime.empty() || host_runtime.empty()) return;
  const Reply reply = DriverProcess(Load{driver.library, host_runtime}, time_limit).start();
  if (reply.outcome != Outcome::unloadable) return;
  findings.push_back(
      {Severity::error, "cxx-runtime-too-old", subject_of(driver),
       cat("the driver loads in C programs, but not in C++ programs, which have loaded an older libstdc++ by then: ",
           reply.text),
       cat("run them with LD_PRELOAD=", shell_word(std::filesystem::path(own_runtime).lexically_normal()))});
}

}  // namespace

Examination examine_driver(const Registration& registration, const std::string& cxx_runtime,
                           std::chrono::seconds time_limit) {
  DriverProcess driver(Load{registration.library}, time_limit);
  const Reply load = driver.start();
  Examination result{registration, load.outcome};
  Findings& findings = result.findings;
  if (!load) {
    findings.push_back(explain_load(registration, load));
    return result;
  }
  const Loaded loaded = decode<Loaded>(load.text).value();
  check_in_cxx_host(registration, loaded.cxx_runtime, cxx_runtime, time_limit, findings);

  const std::string remedy =
      cat("if this machine has the hardware, load its kernel module and make its device nodes "
          "available; if not, unregister the driver: ",
          how_to_remove(registration));
  if (loaded.device_counts.empty())
    findings.push_back({Severity::warning, "driver-no-platform", subject_of(registration),
                        cat(registration.library, " loads, but offers no platform"), remedy});
  for (uint32_t p = 0; p < loaded.device_counts.size(); ++p) {
    Platform platform{read_platform_key(driver, {p}), driver.text({p}, CL_PLATFORM_NAME),
                      driver.text({p}, CL_PLATFORM_VERSION), registration};
    if (loaded.device_counts[p] == 0)
      findings.push_back({Severity::warning, "platform-no-device", platform.name,
                          "it has no device, so a program that picks it gets CL_DEVICE_NOT_FOUND", remedy});
    if (platform.name == "Claro")
      if (const std::string why = driver.text({p}, abi::CL_PLATFORM_GPU_ABSENCE_CLARO); !why.empty())
        findings.push_back({Severity::note, "claro-no-gpu", platform.name, "it has no GPU device, because " + why,
                            "if this machine has an NVIDIA GPU, make `nvidia-smi` show it"});
    for (uint32_t d = 0; d < loaded.device_counts[p]; ++d) {
      const DeviceFacts facts = read_facts(driver, {p, d});
      Device device{.facts = facts,
                    .driver_version = driver.text({p, d}, CL_DRIVER_VERSION),
                    .vendor_id = driver.number({p, d}, CL_DEVICE_VENDOR_ID).value_or(0)};
      device.largest_group = check_claims(driver, {p, d}, facts.label(), findings);
      platform.devices.push_back(std::move(device));
    }
    result.platforms.push_back(std::move(platform));
  }
  // A search for a limit can meet the same fault many times.
  for (const Outcome outcome : {Outcome::crash, Outcome::hang})
    if (const auto fault = std::ranges::find(driver.faults(), outcome, &Reply::outcome); fault != driver.faults().end())
      findings.push_back({Severity::error, outcome == Outcome::crash ? "probe-crash" : "probe-hang",
                          subject_of(registration), cat(registration.library, ": ", fault->text),
                          "update the driver, or run programs on another device with `claro run --device SELECTOR`"});
  return result;
}

}  // namespace claro::cli::doctor
