#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace claro::cpu {

/// The folders of the process's cgroup and of those above it, deepest first, for one controller in either version of
/// cgroups. `root` stands before every path.
std::vector<std::string> cgroup_folders(std::string_view controller, const std::string& root = "");

}  // namespace claro::cpu
