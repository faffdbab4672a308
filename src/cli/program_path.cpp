#include "cli/program_path.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "support/split.h"
#include "support/text.h"

namespace claro::cli {

std::string path_of_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return name;
  const char* search_path = std::getenv("PATH");
  std::string found = name;
  for (const std::string_view folder : split_at(search_path ? search_path : "/bin:/usr/bin", ':')) {
    std::string path = cat(folder.empty() ? "." : folder, '/', name);
    if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) continue;
    if (access(path.c_str(), X_OK) == 0) return path;
    if (found == name) found = path;
  }
  return found;
}

}  // namespace claro::cli
