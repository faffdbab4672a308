#include "cli/compile/device_check.h"

#include <filesystem>
#include <set>

#include "cli/command.h"
#include "cli/info/info.h"
#include "cli/inspect/facts.h"
#include "support/arithmetic.h"
#include "support/excerpt.h"
#include "support/files.h"
#include "support/text.h"

namespace claro::cli::compile {
namespace {

using inspect::Address, inspect::DriverProcess;

constexpr std::chrono::seconds kTimeLimit{3 * inspect::kDefaultTimeoutSeconds};

/// OpenCL 2 has these without listing them.
constexpr const char* kFeaturesOfVersion2[] = {"__opencl_c_atomic_order_acq_rel",
                                               "__opencl_c_atomic_order_seq_cst",
                                               "__opencl_c_atomic_scope_device",
                                               "__opencl_c_atomic_scope_all_devices",
                                               "__opencl_c_device_enqueue",
                                               "__opencl_c_generic_address_space",
                                               "__opencl_c_pipes",
                                               "__opencl_c_program_scope_global_variables",
                                               "__opencl_c_work_group_collective_functions"};

std::set<std::string> read_features(DriverProcess& driver, const Address& address, const std::string& version) {
  std::set<std::string> features = inspect::read_advertised(driver, address);
  if (version.starts_with("2.")) features.insert(std::begin(kFeaturesOfVersion2), std::end(kFeaturesOfVersion2));
  if (driver.number(address, CL_DEVICE_IMAGE_SUPPORT).value_or(0) != 0) features.insert("__opencl_c_images");
  if (features.contains("__opencl_c_images") && version.starts_with("2."))
    features.insert("__opencl_c_read_write_images");
  if (features.contains("cl_khr_subgroups")) features.insert("__opencl_c_subgroups");
  // Clang wants both of each pair or neither.
  for (const char* name : {"fp64", "3d_image_writes"}) {
    const std::string extension = cat("cl_khr_", name), feature = cat("__opencl_c_", name);
    if (features.contains(extension) || features.contains(feature)) features.insert({extension, feature});
  }
  return features;
}

std::string describe(const abi::FeatureUse& use, const std::string& device) {
  return cat(use.file, ':', use.line, ':', use.column, ": error: ", use.what, " needs ", use.feature, ", which ",
             device, " lacks\n", excerpt(use.source_line, use.line, use.column));
}

/// An error for each line that `counts` and that uses what is not among `features`.
std::string missing_features(const abi::Interface& interface, const std::set<std::string>& features,
                             const std::string& device, const auto& counts) {
  std::string errors;
  std::set<std::pair<std::string, uint32_t>> reported;
  for (const abi::KernelSignature& kernel : interface.kernels)
    for (const abi::FeatureUse& use : kernel.uses)
      if (!features.contains(use.feature) && counts(use) && reported.emplace(use.file, use.line).second)
        errors += describe(use, device);
  return errors;
}

std::string exceeded_limits(const Program& program, DriverProcess& driver, const Address& address,
                            const std::string& device) {
  std::string errors;
  for (const abi::KernelSignature& kernel : program.interface->kernels) {
    const abi::KernelInfo* info = program.find_kernel(kernel.name);
    if (!info) continue;
    const auto check = [&](uint64_t needed, const char* unit, cl_uint property) {
      if (const uint64_t limit = driver.number(address, property).value_or(UINT64_MAX); needed > limit)
        errors += cat(kernel.place, ": error: kernel '", kernel.name, "' needs ", needed, ' ', unit, ", and ", device,
                      " allows ", limit, '\n');
    };
    check(info->local_bytes, "bytes of local memory", CL_DEVICE_LOCAL_MEM_SIZE);
    check(volume(info->required_group_size), "work-items per group", CL_DEVICE_MAX_WORK_GROUP_SIZE);
    check(info->argument_bytes, "bytes of arguments", CL_DEVICE_MAX_PARAMETER_SIZE);
  }
  return errors;
}

/// The device's own compiler has the last word: it may know built-ins that Clang does not, or lack some that it has.
std::string build_on_device(Options options, const Program& program, std::string_view language, DriverProcess& driver,
                            const Address& address, const std::string& device) {
  if (program.interface)
    options.include_folders.clear();
  else
    options.include_folders.insert(options.include_folders.begin(),
                                   std::filesystem::absolute(options.file).parent_path());
  const std::string source = program.interface ? program.interface->whole_source : read_file(options.file).value_or("");
  const inspect::Reply built = driver.ask(inspect::Build{address, source, build_options(options, language)});
  if (built) return "";
  return cat(program.interface ? "" : program.answer.log, options.file, ": error: ", device,
             " cannot build this file: ", built.text, built.text.ends_with('\n') ? "" : "\n");
}

struct Device {
  DriverProcess& driver;
  Address address;
  std::string description;
  std::set<std::string> features;
};

struct Verdict : DeviceCheck {
  bool is_the_compilers = false;  ///< the errors are those of the device's own compiler
};

/// An empty `language` leaves the version to the driver.
Verdict judge(const Options& options, const Program& on_claro, const Device& device, const std::string& language) {
  abi::Target target{options.target, {device.features.begin(), device.features.end()}};
  const Program program =
      run_front_end(options.file, target, build_options(options, language), abi::ProgramKind::object);
  Verdict verdict{{.interface = program.interface}};
  if (program.interface) {
    verdict.errors = missing_features(*program.interface, device.features, device.description,
                                      [](const abi::FeatureUse&) { return true; });
  } else if (!language.empty() || options.names_language()) {
    std::ranges::copy(claro_target(options.target).features, std::back_inserter(target.features));
    const Program with_more = run_front_end(options.file, target, build_options(options), abi::ProgramKind::object);
    // Clang only says that a name is undeclared. A line that it did not object to may be behind an #ifdef.
    verdict.errors =
        missing_features(with_more.interface.value_or(abi::Interface()), device.features, device.description,
                         [&](const abi::FeatureUse& use) {
                           return program.answer.log.find(cat(use.file, ':', use.line, ':')) != std::string::npos;
                         });
  }
  if (on_claro.interface)
    verdict.errors += exceeded_limits(on_claro, device.driver, device.address, device.description);
  verdict.is_the_compilers = verdict.errors.empty();
  if (verdict.is_the_compilers)
    verdict.errors = build_on_device(options, program, language, device.driver, device.address, device.description);
  return verdict;
}

}  // namespace

DeviceCheck check_for_device(const Options& options, const Program& on_claro) {
  const std::vector<info::Platform> platforms = info::list_platforms(kTimeLimit);
  const DeviceFacts chosen = info::find_selected(platforms, *options.device).front();
  const info::Platform& platform = platforms.at(chosen.platform_index);
  DriverProcess driver(inspect::Load{platform.library}, kTimeLimit);
  const Address address{platform.address.platform, chosen.device_index};
  const std::string version = inspect::read_version(driver, address);
  const std::string newest = cat("CL", version.starts_with('2') ? "2.0" : std::min<std::string>(version, "3.0"));
  const Device device{driver, address, cat("the device '", chosen.name, "' of ", chosen.platform_name),
                      read_features(driver, address, version)};

  const std::string language = options.writes_code() && !options.names_language() ? newest : "";
  Verdict verdict = judge(options, on_claro, device, language);
  if (!verdict.errors.empty() && language.empty() && !options.names_language() && version >= "2.0") {
    const Verdict newer = judge(options, on_claro, device, newest);
    if (newer.errors.empty())
      verdict.errors += cat(options.file, ": note: it builds with -cl-std=", newest,
                            "; pass that to clBuildProgram, which otherwise takes OpenCL C 1.2, and to this check\n");
    else if (!newer.is_the_compilers)
      verdict.errors = newer.errors;  // they name what the device lacks in any version
  }
  return {chosen.label(), language, verdict.errors, verdict.interface};
}

}  // namespace claro::cli::compile
