#pragma once

// Finds OpenCL drivers the way the loaders do, without loading any.

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace claro::cli {

inline constexpr const char *kLoaderName = "libOpenCL.so.1", *kUsualVendorsFolder = "/etc/OpenCL/vendors";
/// Of the library that an .icd file names.
inline constexpr size_t kLongestPath = 4096;

/// `fallback` if the variable is unset or empty.
std::string environment(const char* name, const std::string& fallback = "");

/// The elements of a colon-separated list, without the empty ones.
std::vector<std::string> split_paths(const std::string& list);

std::set<std::filesystem::path> icd_files_in(const std::filesystem::path& folder);

/// The file that ocl-icd reads for OCL_ICD_VENDORS=`file`: it looks for a bare name in its `folder` first.
std::filesystem::path resolved_icd_file(const std::filesystem::path& file, const std::filesystem::path& folder);

struct Driver {
  std::string library;  // as it would be passed to dlopen
  bool is_claro = false;
};

/// Everything that either ocl-icd or the Khronos loader would try.
std::vector<std::string> registered_libraries();

/// The environment's drivers and then Claro's own, installed or not. None appears twice.
std::vector<Driver> find_drivers();

/// Makes this process's loader see one driver alone, by way of a file in `folder`. Call it before any OpenCL function.
void expose_only(const std::string& library, const std::filesystem::path& folder);

}  // namespace claro::cli
