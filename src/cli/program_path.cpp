#include "cli/program_path.h"

#include <unistd.h>

#include "cli/drivers.h"

namespace claro::cli {

std::string path_of_program(const std::string& name) {
  if (name.find('/') == std::string::npos)
    for (const std::filesystem::path folder : split_paths(environment("PATH", "/bin:/usr/bin")))
      if (access((folder / name).c_str(), X_OK) == 0) return folder / name;
  return name;
}

}  // namespace claro::cli
