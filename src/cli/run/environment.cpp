#include "cli/run/environment.h"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "cli/drivers.h"
#include "cli/program_path.h"
#include "layer/libraries.h"
#include "layer/protocol.h"
#include "support/arithmetic.h"
#include "support/debug_settings.h"
#include "support/files.h"
#include "support/imposed_limits.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::cli {
namespace {

namespace fs = std::filesystem;

/// Under LD_AUDIT glibc sizes the static thread-local block before it has seen the program's libraries, so that one
/// with much of such data, as jemalloc has, would not load. The room comes out of every thread's stack.
constexpr std::string_view kStaticTlsTunable = "glibc.rtld.optional_static_tls=", kStaticTlsBytes = "8192";

/// Below the install prefix of the wheel, which cannot register its driver with the system's loader.
constexpr const char* kWheelMark = "wheel.txt";

/// Adds to the end of a colon-separated list, unless an outer `claro run` already has.
void append_to(const char* name, const std::string& element) {
  const std::string list = environment(name);
  if (cat(':', list, ':').find(cat(':', element, ':')) != std::string::npos) return;
  setenv(name, (list.empty() ? element : cat(list, ':', element)).c_str(), 1);
}

/// A list has no way to hold a colon.
std::string listable(const fs::path& library) {
  if (library.native().find(':') == std::string::npos) return library;
  throw std::runtime_error(cat("cannot attach from a path with a colon in it: ", library.native()));
}

}  // namespace

fs::path layer_library(const char* name) {
  fs::path path = fs::path(install_prefix()) / layer::kLibraryFolder / name;
  if (!fs::exists(path)) throw std::runtime_error(cat(path.native(), " is missing"));
  return path;
}

void add_build_options(Attachment& attachment, std::string_view options) {
  const std::optional<std::string> inherited = settings::kBuildOptions.get();
  if (inherited && attachment.build_options.empty()) attachment.build_options.push_back(*inherited);
  attachment.build_options.emplace_back(options);
}

bool defies_auditing(const std::string& program) {
  // The names of the libraries that a program needs come before its code.
  const Bytes start = read_file(path_of_program(program), 4 * kMiB).value_or("");
  const auto needs = [&](std::string_view library) { return start.find(cat('\0', library, ".so.")) != Bytes::npos; };
  return needs("libtsan") || needs("liblsan");
}

void export_attachment(const Attachment& attachment, const fs::path& folder) {
  setenv(settings::kRunFolder.name, folder.c_str(), 1);
  if (attachment.device) setenv(settings::kDevice.name, attachment.device->c_str(), 1);
  if (attachment.other_type) setenv(settings::kAs.name, attachment.other_type->c_str(), 1);
  if (attachment.check) setenv(settings::kCheck.name, attachment.check->c_str(), 1);
  if (!attachment.build_options.empty())
    setenv(settings::kBuildOptions.name, join(attachment.build_options, " ").c_str(), 1);
  if (attachment.fix) setenv(settings::kFix.name, "1", 1);
  append_to("OPENCL_LAYERS", listable(layer_library(layer::kLayerLibrary)));  // the last is nearest the program
  if (attachment.layer_only) return;
  append_to("LD_AUDIT", listable(layer_library(layer::kAuditLibrary)));
  if (environment("GLIBC_TUNABLES").find(kStaticTlsTunable) == std::string::npos)
    append_to("GLIBC_TUNABLES", cat(kStaticTlsTunable, kStaticTlsBytes));
}

std::optional<std::string> add_claro_if_needed(const fs::path& folder) {
  const std::vector<std::string> registered = registered_libraries();
  const bool asked = settings::kCheck.get() || settings::kDebug.get() || imposed_limits() || settings::kAs.get() ||
                     lower_case(settings::kDevice.get().value_or("")) == "claro";
  const bool keeps_others = !asked && !registered.empty();
  if (keeps_others && !fs::exists(fs::path(install_prefix()) / kWheelMark)) return std::nullopt;
  const std::vector<Driver> drivers = find_drivers();
  const auto own = std::ranges::find_if(drivers, &Driver::is_claro);
  if (own == drivers.end()) return std::nullopt;
  if (keeps_others) {
    fs::create_symlink(own->library, folder / layer::kAddedDriverLink);
    return std::nullopt;
  }
  // DPC++ comes with a list that hides every device but Intel's.
  setenv("SYCL_DEVICE_ALLOWLIST", "BackendName:opencl", /*replace=*/0);
  // Even one that is registered may be so by a variable that the program's loader ignores.
  expose_only(own->library, folder / layer::kAddedVendorsFolder);
  if (std::ranges::count(registered, own->library) != 0) return std::nullopt;
  return cat(asked ? "" : "no OpenCL driver is registered; ", "adding Claro's driver, ", own->library);
}

}  // namespace claro::cli
