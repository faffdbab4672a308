#include "cli/doctor/loader.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "cli/inspect/driver_process.h"
#include "support/files.h"
#include "support/text.h"

namespace claro::cli::doctor {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kUsualFolder = kUsualVendorsFolder;
constexpr const char* kWheelVariable = "PYOPENCL_HOME";

constexpr std::pair<const char*, const char*> kVariables[] = {
    {"OCL_ICD_VENDORS", "replaces the folder of .icd files"},
    {"OCL_ICD_FILENAMES", "adds drivers ahead of the rest"},
    {"OPENCL_VENDOR_PATH", "replaces the folder, unless OCL_ICD_VENDORS does"},
    {kWheelVariable, "adds the .icd files in its folder .libs"},
    {"OCL_ICD_PLATFORM_SORT", "'none' stops it from putting GPU platforms first"},
    {"OCL_ICD_DEFAULT_PLATFORM", "the platform that a null handle means"},
    {"OCL_ICD_ASSUME_ICD_EXTENSION", "accepts drivers that do not list cl_khr_icd"},
    {"OPENCL_LAYERS", "adds layers"},
    {"OPENCL_LAYER_PATH", "replaces the folder of .lay files"},
    {"OCL_ICD_LAYERS", "adds layers, in loaders of 2020"},
    {"OCL_ICD_DEBUG", "logs what the loader does"},
    {"OCL_ICD_ENABLE_TRACE", "logs what the loader does"},
};

/// Builds for another prefix, such as conda's, look in their own tree.
fs::path built_in_folder(const Bytes& image) {
  for (size_t at = image.find(kUsualFolder); at != Bytes::npos; at = image.find(kUsualFolder, at + 1)) {
    const size_t start = image.rfind('\0', at) + 1;
    if (image[start] == '/') return image.substr(start, at + kUsualFolder.size() - start);
  }
  return kUsualFolder;
}

std::string kind_of(const std::string& path, const Bytes& image) {
  const auto has = [&](const char* text) { return image.find(text) != Bytes::npos; };
  if (has("OCL Icd free software")) return "ocl-icd";
  if (!has("clIcdGetPlatformIDsKHR") || !has("/OpenCL/vendors")) return "unknown";
  // NVIDIA ships an unmarked build of Khronos's.
  const std::string place = lower_case(path);
  const bool in_toolkit = place.find("cuda") != std::string::npos || place.find("nvidia") != std::string::npos;
  return in_toolkit && !has("OPENCL_LAYERS") ? "cuda-toolkit" : "khronos";
}

void read_icd_file(const fs::path& file, std::vector<Registration>& registrations, Findings& findings) {
  std::optional<std::string> library = read_file(file, kLongestPath);
  std::error_code ignored;
  if (!library && fs::is_regular_file(file, ignored)) {
    findings.push_back({Severity::error, "icd-unreadable", file, "this user may not read it, so the loader skips it",
                        "chmod a+r " + shell_word(file)});
    return;
  }
  if (library && library->ends_with('\n')) library->pop_back();
  if (library.value_or("").empty()) {
    findings.push_back({Severity::error, "icd-stale", file, library ? "it is empty" : "it leads to no regular file",
                        "reinstall the driver, or remove the file: rm " + shell_word(file)});
    return;
  }
  registrations.push_back({*library, file});
}

/// The wheel's loader lies in this folder too, so that is where its dlopen takes $ORIGIN and bare names to be.
std::vector<Registration> registrations_in_wheel(const fs::path& folder, Findings& findings) {
  constexpr std::string_view kOrigin = "$ORIGIN/";
  std::vector<Registration> registrations = registrations_in(folder, findings);
  for (Registration& driver : registrations) {
    const bool has_origin = driver.library.starts_with(kOrigin);
    const fs::path path = folder / driver.library.substr(has_origin ? kOrigin.size() : 0);
    std::error_code ignored;
    if (has_origin || fs::exists(path, ignored)) driver.library = fs::weakly_canonical(path, ignored);
  }
  return registrations;
}

std::string substitute_for(const std::string& name, const Loader& loader) {
  if (name == "OCL_ICD_FILENAMES" || name == "OPENCL_VENDOR_PATH")
    return "put an .icd file for each driver in a folder, and name the folder in OCL_ICD_VENDORS";
  if (name == "OCL_ICD_LAYERS" || name == "OPENCL_LAYER_PATH" || name == "OPENCL_LAYERS") {
    const bool has_layers = std::ranges::find(loader.variables, "OPENCL_LAYERS", &Variable::name)->is_read;
    return has_layers ? "list the layers' libraries in OPENCL_LAYERS"
                      : "put a loader with layers, such as ocl-icd 2.3, first in LD_LIBRARY_PATH";
  }
  return "unset " + name;
}

}  // namespace

std::string Loader::setting(std::string_view name) const {
  const auto found = std::ranges::find(variables, name, &Variable::name);
  return found != variables.end() && found->is_read ? found->value : "";
}

fs::path Loader::vendors() const {
  for (const char* name : {"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"})
    if (!setting(name).empty()) return setting(name);
  return standard_folder;
}

Loader identify_loader(const std::string& path, std::chrono::seconds time_limit) {
  // Releases and build options differ in what they read, so look for each name in the file itself.
  const Bytes image = read_file(path).value_or("");
  std::error_code ignored;
  Loader loader{path, kind_of(fs::weakly_canonical(path, ignored), image), "", built_in_folder(image)};
  // PyOpenCL sets this after it has loaded its loader, which is when a program is stopped.
  if (const fs::path folder = fs::path(path).parent_path(); folder.native().ends_with("/pyopencl/.libs"))
    setenv(kWheelVariable, folder.parent_path().c_str(), 1);
  for (const auto& [name, purpose] : kVariables) {
    const bool is_read = image.find(cat(name, '\0')) != Bytes::npos;
    // PyOpenCL sets its own variable, whichever loader it has.
    if (is_read || std::string_view(name) != kWheelVariable)
      loader.variables.push_back({name, purpose, environment(name), is_read});
  }
  if (const auto identity = inspect::ask_loader({path, inspect::AskLoader::Topic::identity}, time_limit))
    loader.version = identity->at(2);
  return loader;
}

void check_variables(const Loader& loader, Findings& findings) {
  for (const Variable& variable : loader.variables)
    if (!variable.value.empty() && !variable.is_read)
      findings.push_back({Severity::warning, "variable-ignored", variable.name,
                          cat("it is set, but this loader (", loader.kind, ") does not read it"),
                          substitute_for(variable.name, loader)});
  std::error_code ignored;
  const bool names_folder = fs::is_directory(loader.setting("OCL_ICD_VENDORS"), ignored);
  if (names_folder && !loader.setting("OPENCL_VENDOR_PATH").empty())
    findings.push_back({Severity::warning, "variable-ignored", "OPENCL_VENDOR_PATH",
                        "it is set, but OCL_ICD_VENDORS overrides it", "unset one of the two"});
  for (const std::string& layer : split_paths(loader.setting("OPENCL_LAYERS")))
    if (layer.find('/') != std::string::npos && access(layer.c_str(), R_OK) != 0)
      findings.push_back({Severity::warning, "layer-missing", "OPENCL_LAYERS",
                          cat(layer, " cannot be read, and the loader skips it without a word"),
                          "correct the path, or take it out of OPENCL_LAYERS"});
}

std::vector<Registration> registrations_in(const fs::path& folder, Findings& findings) {
  std::vector<Registration> registrations;
  for (const fs::path& file : icd_files_in(folder)) read_icd_file(file, registrations, findings);
  return registrations;
}

std::vector<Registration> registrations_of(const Loader& loader, Findings& findings) {
  std::vector<Registration> registrations;
  for (const std::string& library : split_paths(loader.setting("OCL_ICD_FILENAMES")))
    registrations.push_back({library, "OCL_ICD_FILENAMES"});

  const fs::path vendors = loader.vendors();
  const std::string name = loader.setting("OCL_ICD_VENDORS").empty() ? "OPENCL_VENDOR_PATH" : "OCL_ICD_VENDORS";
  const std::string moved = loader.setting("OPENCL_VENDOR_PATH");
  const fs::path file = resolved_icd_file(vendors, moved.empty() ? loader.standard_folder : fs::path(moved));
  const bool takes_files = loader.is_ocl_icd() && name == "OCL_ICD_VENDORS";
  std::error_code ignored;
  if (fs::is_directory(vendors, ignored) || loader.setting(name).empty()) {
    std::ranges::move(registrations_in(vendors, findings), std::back_inserter(registrations));
  } else if (takes_files && vendors.extension() == ".icd" && fs::exists(file, ignored)) {
    read_icd_file(file, registrations, findings);
  } else if (takes_files && vendors.extension() != ".icd" &&
             (!vendors.has_parent_path() || fs::exists(vendors, ignored))) {
    registrations.push_back({vendors, name});
  } else {
    findings.push_back(
        {Severity::error, "vendors-missing", name,
         cat(vendors.native(),
             fs::exists(vendors, ignored) ? " is a file, but this loader takes only a folder" : " does not exist"),
         cat("name a folder of .icd files, or unset ", name)});
  }
  if (const fs::path wheel = loader.setting(kWheelVariable); !wheel.empty())
    std::ranges::move(registrations_in_wheel(wheel / ".libs", findings), std::back_inserter(registrations));
  return registrations;
}

}  // namespace claro::cli::doctor
