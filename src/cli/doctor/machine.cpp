#include "cli/doctor/machine.h"

#include <fcntl.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <set>

#include "support/text.h"

namespace claro::cli::doctor {
namespace {

namespace fs = std::filesystem;

struct KnownDriver {
  const char *name, *library;
};

constexpr KnownDriver kKnownDrivers[] = {
    {"nvidia", "libnvidia-opencl.so.1"}, {"amdocl64", "libamdocl64.so"}, {"intel", "libigdrcl.so"},
    {"intel-cpu", "libintelocl.so"},     {"pocl", "libpocl.so.2"},       {"rusticl", "libRusticlOpenCL.so.1"},
    {"mesa", "libMesaOpenCL.so.1"},
};

constexpr const char* kLibraryFolders =
    "/usr/lib/x86_64-linux-gnu:/usr/lib/x86_64-linux-gnu/intel-opencl:/usr/lib64:/usr/lib64/intel-opencl:/usr/lib:"
    "/usr/lib/intel-opencl:/usr/local/lib:/usr/local/lib/intel-opencl:/usr/local/nvidia/lib64:/opt/rocm/lib:"
    "/opt/rocm/opencl/lib:/opt/amdgpu-pro/lib/x86_64-linux-gnu:/opt/intel/oneapi/compiler/latest/lib";

/// "libpocl" for any path and version of it.
std::string family_of(const std::string& library) {
  const std::string name = fs::path(library).filename();
  return name.substr(0, name.find(".so"));
}

bool has_family(const std::vector<Registration>& registrations, const std::string& library) {
  return std::ranges::any_of(registrations,
                             [&](const Registration& other) { return family_of(other.library) == family_of(library); });
}

std::set<fs::path> compute_nodes(const fs::path& folder) {
  std::set<fs::path> nodes;
  std::error_code ignored;
  for (const fs::path& place : {folder, folder / "dri"}) {
    for (const fs::directory_entry& entry : fs::directory_iterator(place, ignored)) {
      const std::string name = entry.path().filename();
      const std::string stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
      if (has_word("kfd renderD nvidia nvidiactl nvidia-uvm", stem)) nodes.insert(entry.path());
    }
  }
  return nodes;
}

std::string how_to_open(const fs::path& node) {
  struct stat status{};
  constexpr mode_t kGroupAccess = S_IRGRP | S_IWGRP;
  if (stat(node.c_str(), &status) != 0 || (status.st_mode & kGroupAccess) != kGroupAccess || status.st_gid == 0)
    return cat("sudo setfacl -m u:", geteuid(), ":rw ", shell_word(node));
  const group* owner = getgrgid(status.st_gid);
  if (!owner) return cat("start the container with --group-add ", status.st_gid);
  return cat("sudo usermod -aG ", shell_word(owner->gr_name), " \"$USER\", and log in again");
}

}  // namespace

std::string how_to_register(const Loader& loader, const std::string& library, const std::string& name) {
  std::error_code ignored;
  const fs::path folder = loader.vendors();
  if (folder != loader.standard_folder && !fs::is_directory(folder, ignored))
    return "export OCL_ICD_VENDORS=FOLDER, where FOLDER has an .icd file that holds " + library;
  const char* sudo = access(folder.c_str(), W_OK) == 0 || geteuid() == 0 ? "" : "sudo ";
  return cat(fs::exists(folder, ignored) ? "" : cat(sudo, "mkdir -p ", shell_word(folder), " && "), "echo ",
             shell_word(library), " | ", sudo, "tee ", shell_word(folder / (name + ".icd")));
}

void check_unregistered(const Loader& loader, const std::vector<Registration>& registered, Findings& findings) {
  // The loader's own folder can be moved by a variable, or by being built for another prefix.
  std::vector<Registration> known = registered;
  Findings unused;
  for (const fs::path& folder : {loader.standard_folder, fs::path(kUsualVendorsFolder)}) {
    for (const Registration& driver : registrations_in(folder, unused)) {
      if (has_family(known, driver.library)) continue;
      known.push_back(driver);
      findings.push_back(
          {Severity::note, "driver-hidden", driver.source,
           cat("the loader does not try ", driver.library, ", since it reads ", loader.vendors().native()),
           "if you want this driver: " + how_to_register(loader, driver.library, fs::path(driver.source).stem())});
    }
  }
  const std::vector<std::string> folders = split_paths(cat(environment("LD_LIBRARY_PATH"), ':', kLibraryFolders));
  for (const auto& [name, library] : kKnownDrivers) {
    if (has_family(known, library)) continue;
    for (const fs::path folder : folders) {
      std::error_code ignored;
      const std::string path = fs::absolute(folder / library, ignored);
      if (!fs::exists(path, ignored)) continue;
      findings.push_back({Severity::warning, "driver-unregistered", path,
                          "this driver is installed, but no .icd file names it, so programs do not see it",
                          how_to_register(loader, path, name)});
      break;
    }
  }
}

void check_device_nodes(const fs::path& folder, bool devices_missing, Findings& findings) {
  for (const fs::path& node : compute_nodes(folder))
    if (faccessat(AT_FDCWD, node.c_str(), R_OK | W_OK, AT_EACCESS) != 0 && (errno == EACCES || errno == EPERM))
      findings.push_back({devices_missing ? Severity::error : Severity::warning, "device-node-denied", node,
                          "this user may not open it, so drivers do not see the device behind it", how_to_open(node)});
}

void check_platform_order(const Loader& loader, std::span<const Platform> platforms, Findings& findings) {
  const auto gpu =
      std::ranges::find_if(platforms, [](const Platform& platform) { return platform.has(CL_DEVICE_TYPE_GPU); });
  if (gpu == platforms.end() || gpu == platforms.begin()) return;
  const Platform& first = platforms.front();
  findings.push_back({Severity::warning, "cpu-platform-first", first.name,
                      cat("it comes first and has no GPU, while platform ", gpu - platforms.begin(), " (", gpu->name,
                          ") has one; a program that asks the first platform for a GPU gets CL_DEVICE_NOT_FOUND"),
                      cat(loader.setting("OCL_ICD_PLATFORM_SORT") == "none" ? "unset OCL_ICD_PLATFORM_SORT, or " : "",
                          "run it with `claro run --device gpu -- PROGRAM`")});
}

}  // namespace claro::cli::doctor
