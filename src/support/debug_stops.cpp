#include "support/debug_stops.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/debug_settings.h"
#include "support/files.h"

namespace claro {
namespace {

/// It has a byte for each.
std::string path_of_count() { return settings::kRunFolder.get().value_or("") + "/shown"; }

}  // namespace

bool stops_at_findings() {
  static const bool is_asked = settings::kDebug.get() == kStopAtFindings && settings::kRunFolder.get();
  return is_asked;
}

bool has_debugger() {
  const Bytes status = read_file("/proc/self/status").value_or("");
  return status.find("\nTracerPid:") != Bytes::npos && status.find("\nTracerPid:\t0\n") == Bytes::npos;
}

void note_shown_finding() {
  if (!settings::kRunFolder.get()) return;
  fill_file(FileDescriptor(open(path_of_count().c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600)), ".");
}

uint64_t shown_findings() {
  struct stat status{};
  return stat(path_of_count().c_str(), &status) == 0 ? status.st_size : 0;
}

uint64_t ShownFindings::count() { return stops_at_findings() ? shown_findings() : 0; }

}  // namespace claro
