#include "devices/cpu/cgroups.h"

#include <unistd.h>

#include <optional>

#include "support/files.h"
#include "support/text.h"

namespace claro::cpu {
namespace {

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

/// Version 1 may mount several controllers together, and lists them in any order. Version 2's list is empty.
bool lists(std::string_view controllers, std::string_view wanted) {
  return cat(',', controllers, ',').find(cat(',', wanted, ',')) != std::string::npos;
}

/// `groups` has a line "number:controllers:path" for each hierarchy.
std::optional<std::string_view> path_in(std::string_view groups, std::string_view controller) {
  while (!groups.empty()) {
    std::string_view line = take_until(groups, '\n');
    take_until(line, ':');
    if (lists(take_until(line, ':'), controller)) return line;
  }
  return std::nullopt;
}

Bytes groups_under(const std::string& root) { return read_file(root + "/proc/self/cgroup").value_or(""); }

std::string mount_of(std::string_view controller, const std::string& mounts) {
  std::string own = cat(mounts, '/', controller);
  if (access(own.c_str(), F_OK) == 0) return own;
  for (const std::string& name : names_in(mounts))
    if (lists(name, controller)) return cat(mounts, '/', name);
  return own;
}

}  // namespace

std::vector<std::string> cgroup_folders(std::string_view controller, const std::string& root) {
  static const auto& own_groups = *new Bytes(groups_under(""));
  const Bytes groups = root.empty() ? own_groups : groups_under(root);
  const std::optional<std::string_view> in_version_1 = path_in(groups, controller);
  const std::string mounts = root + "/sys/fs/cgroup", mount = in_version_1 ? mount_of(controller, mounts) : mounts;
  std::vector<std::string> folders;
  for (std::string_view path = in_version_1 ? *in_version_1 : path_in(groups, "").value_or("");
       path.size() > 1 && path.starts_with('/'); path = path.substr(0, path.rfind('/')))
    folders.push_back(cat(mount, path));
  folders.push_back(mount);
  return folders;
}

}  // namespace claro::cpu
