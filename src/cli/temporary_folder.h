#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

namespace claro::cli {

/// A new private folder, removed with all it holds.
class TemporaryFolder {
 public:
  TemporaryFolder() {
    const char* configured = std::getenv("TMPDIR");
    const std::string parent = configured && *configured ? configured : "/tmp";
    std::string name = parent + "/claro-XXXXXX";
    if (!mkdtemp(name.data()))
      throw std::system_error(errno, std::generic_category(), "cannot make a folder in " + parent);
    path_ = std::filesystem::absolute(name);
  }
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace claro::cli
