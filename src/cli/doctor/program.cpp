#include "cli/doctor/program.h"

#include <elf.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <sstream>

#include "cli/command.h"
#include "cli/doctor/loader.h"
#include "cli/inspect/driver_process.h"
#include "cli/program_path.h"
#include "cli/temporary_folder.h"
#include "support/arithmetic.h"
#include "support/channel.h"
#include "support/text.h"

namespace claro::cli::doctor {
namespace {

namespace fs = std::filesystem;

constexpr int kCannotExecute = 126, kNotFound = 127;
constexpr const char* kAboutSystem = "this report is for the system's loader";

// The shell leads a process group, which ends as a whole: when the command does, or when our socket closes.
constexpr const char* kSupervisor = R"(
folder=$1 module=$2 preload=$3
shift 3
exec 9<&0
(read -r _ <&9; kill -s KILL 0) &
([ -z "$preload" ] || export LD_PRELOAD="$preload"
 LD_AUDIT=$module CLARO_SIGHTING=$folder/sighting CLARO_SIGHTING_GROUP=$$ exec "$@") </dev/null 9<&-
printf %s $? >"$folder/status"
kill -s KILL 0
)";

/// Why the dynamic linker would not bring the module into this program; null if it would.
const char* why_unwatchable(const std::string& path) {
  struct stat status{};
  const Bytes start = read_file(path, 64 * kKiB).value_or("");
  Elf64_Ehdr header{};
  if (stat(path.c_str(), &status) != 0 || !start.starts_with(ELFMAG) || start.size() < sizeof header) return nullptr;
  if (((status.st_mode & S_ISUID) != 0 && status.st_uid != getuid()) ||
      ((status.st_mode & S_ISGID) != 0 && status.st_gid != getgid()))
    return "it runs with another user's or group's rights";
  std::memcpy(&header, start.data(), sizeof header);
  if (header.e_ident[EI_CLASS] != ELFCLASS64) return "it is a 32-bit program";
  for (uint64_t index = 0, at = header.e_phoff; index < header.e_phnum; ++index, at += sizeof(Elf64_Phdr)) {
    Elf64_Phdr segment{};
    if (at >= start.size()) return nullptr;
    start.copy(reinterpret_cast<char*>(&segment), sizeof segment, at);
    if (segment.p_type == PT_INTERP) return nullptr;
  }
  return "it is linked statically";
}

Host adopt(const Bytes& sighting) {
  std::istringstream fields(sighting);
  Host host;
  std::string folder;
  for (std::string* field : {&host.loader, &host.cxx_runtime, &host.sycl_runtime, &folder})
    std::getline(fields, *field, '\0');
  std::error_code ignored;
  fs::current_path(folder, ignored);
  clearenv();
  for (std::string entry; std::getline(fields, entry, '\0');)
    if (const size_t equals = entry.find('='); equals != std::string::npos)
      setenv(entry.substr(0, equals).c_str(), entry.c_str() + equals + 1, 1);
  return host;
}

}  // namespace

std::optional<Host> observe_program(const std::vector<std::string>& command, std::chrono::seconds time_limit,
                                    Findings& findings) {
  const std::string module = install_prefix() + "/libexec/claro/loader-sighting.so";
  if (access(module.c_str(), R_OK) != 0) throw std::runtime_error(module + " is missing; reinstall Claro");
  if (const char* reason = why_unwatchable(path_of_program(command.front()))) {
    findings.push_back({Severity::warning, "program-no-loader", command.front(),
                        cat(reason, ", so it could not be stopped at OpenCL and was not run; ", kAboutSystem),
                        "if it starts another program that uses OpenCL, name that one"});
    return std::nullopt;
  }
  const TemporaryFolder folder;
  std::vector<std::string> arguments{"-c", kSupervisor, "sh", folder.path(), module, environment("LD_PRELOAD")};
  arguments.insert(arguments.end(), command.begin(), command.end());
  const ChildProcess supervisor("/bin/sh", arguments);
  receive_message(supervisor.socket(), std::chrono::steady_clock::now() + time_limit);
  if (const auto sighting = read_file(folder.path() / "sighting")) {
    Host host = adopt(*sighting);
    if (!host.loader.empty()) return host;
    findings.push_back({Severity::note, "program-own-loader", command.front(),
                        cat("it has a loader built in, or goes straight to a driver; ", kAboutSystem),
                        "link it to libOpenCL.so.1 if it should see the drivers listed here"});
    host.loader = inspect::path_of_loader();
    return host;
  }

  const std::optional<uint64_t> status = parse_number(read_file(folder.path() / "status").value_or(""));
  const std::string output = one_line(supervisor.output().substr(0, 400));
  if (output.find("libOpenCL") != std::string::npos && status.value_or(0) != 0) {
    const std::string loader = inspect::path_of_loader();
    findings.push_back({Severity::error, "loader-missing", command.front(), output,
                        loader.empty() ? kHowToGetLoader
                                       : cat("it needs a loader that it cannot find; the one here is ", loader,
                                             ", so link to that, or name it in LD_LIBRARY_PATH")});
    return std::nullopt;
  }
  if (status == kCannotExecute || status == kNotFound)
    throw UsageError(cat("cannot run ", command.front(), ": ", output));
  findings.push_back({Severity::warning, "program-no-loader", command.front(),
                      cat(status ? cat("it ended with status ", *status) : cat("it ran for ", time_limit.count(), " s"),
                          " without loading an OpenCL loader; ", kAboutSystem),
                      status ? "give it the arguments with which it uses OpenCL, and let it keep LD_AUDIT"
                             : "allow it longer with --timeout"});
  return std::nullopt;
}

}  // namespace claro::cli::doctor
