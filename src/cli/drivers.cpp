#include "cli/drivers.h"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "support/files.h"
#include "support/split.h"
#include "support/text.h"

namespace claro::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kClaroLibrary = "libclaro.so";

std::string library_named_in(const fs::path& icd_file) {
  const std::string text = read_file(icd_file, kLongestPath).value_or("");
  return text.substr(0, text.find_first_of("\r\n"));
}

}  // namespace

std::string environment(const char* name, const std::string& fallback) {
  const char* value = std::getenv(name);
  return value && *value ? value : fallback;
}

std::vector<std::string> split_paths(const std::string& list) {
  std::vector<std::string> paths;
  for (const std::string_view path : split_at(list, ':'))
    if (!path.empty()) paths.emplace_back(path);
  return paths;
}

std::set<fs::path> icd_files_in(const fs::path& folder) {
  std::set<fs::path> files;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored))
    if (entry.path().extension() == ".icd") files.insert(entry.path());
  return files;
}

fs::path resolved_icd_file(const fs::path& file, const fs::path& folder) {
  std::error_code ignored;
  return !file.has_parent_path() && fs::exists(folder / file, ignored) ? folder / file : file;
}

std::vector<std::string> registered_libraries() {
  std::vector<std::string> libraries = split_paths(environment("OCL_ICD_FILENAMES"));
  const fs::path standard = environment("OPENCL_VENDOR_PATH", kUsualVendorsFolder);
  const fs::path vendors = environment("OCL_ICD_VENDORS", standard);
  std::error_code ignored;
  if (fs::is_directory(vendors, ignored) || vendors == standard) {
    for (const fs::path& file : icd_files_in(vendors)) libraries.push_back(library_named_in(file));
  } else if (vendors.extension() == ".icd") {
    libraries.push_back(library_named_in(resolved_icd_file(vendors, standard)));
  } else {
    libraries.push_back(vendors);
  }
  std::erase(libraries, "");
  return libraries;
}

std::vector<Driver> find_drivers() {
  std::error_code ignored;
  const fs::path own = fs::path(install_prefix()) / "lib" / kClaroLibrary;
  const bool has_own = fs::exists(own, ignored);
  std::vector<Driver> drivers;
  for (const std::string& library : registered_libraries()) {
    const bool is_claro = fs::path(library).filename() == kClaroLibrary || fs::equivalent(library, own, ignored);
    const bool repeated = std::ranges::any_of(drivers, [&](const Driver& earlier) {
      return earlier.library == library || fs::equivalent(earlier.library, library, ignored) ||
             (earlier.is_claro && is_claro);
    });
    if (!repeated && !(is_claro && has_own)) drivers.push_back({library, is_claro});
  }
  if (has_own) drivers.push_back({own, true});
  return drivers;
}

void expose_only(const std::string& library, const fs::path& folder) {
  // A folder of .icd files is the one setting that every loader reads alike. Some need the final slash.
  make_folders(folder);
  if (!replace_file(folder / "driver.icd", library + '\n'))
    throw std::runtime_error(cat("cannot write to ", folder.native()));
  setenv("OCL_ICD_VENDORS", (folder / "").c_str(), 1);
  unsetenv("OCL_ICD_FILENAMES");
}

}  // namespace claro::cli
