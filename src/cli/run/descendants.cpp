#include "cli/run/descendants.h"

#include <csignal>
#include <fstream>
#include <set>

#include "support/files.h"
#include "support/text.h"

namespace claro::cli {
namespace {

pid_t parent_of(uint64_t process) {
  std::ifstream status(cat("/proc/", process, "/status"));
  constexpr std::string_view kLabel = "PPid:\t";
  for (std::string line; std::getline(status, line);)
    if (line.starts_with(kLabel)) return parse_number(line.substr(kLabel.size())).value_or(0);
  return 0;
}

}  // namespace

void kill_with_descendants(pid_t child) {
  // Each is stopped first, so that it starts no other, and reaps none whose id could then be reused.
  std::set<pid_t> family{child};
  kill(child, SIGSTOP);
  for (size_t known = 0; known != family.size();) {
    known = family.size();
    for (const std::string& name : names_in("/proc"))
      if (const auto process = parse_number(name);
          process && family.contains(parent_of(*process)) && family.insert(*process).second)
        kill(*process, SIGSTOP);
  }
  for (const pid_t member : family) kill(member, SIGKILL);
}

}  // namespace claro::cli
