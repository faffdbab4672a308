#include "runtime/source_paths.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <ctime>

#include "support/cancellation.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::runtime {
namespace {

/// Each copy has a folder to itself, named by a digest and this.
constexpr std::string_view kSuffix = ".claro-source";

void remove_old_copies(const std::string& parent) {
  constexpr time_t kWeek = 7 * 24 * 3600;
  for (const std::string& name : names_in(parent)) {
    const std::string folder = cat(parent, '/', name);
    struct stat status{};
    if (!name.ends_with(kSuffix) || lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) ||
        time(nullptr) - status.st_mtime < kWeek)
      continue;
    for (const std::string& file : names_in(folder)) unlink(cat(folder, '/', file).c_str());
    rmdir(folder.c_str());
  }
}

/// Empty if it cannot be written.
std::string copy_into(const std::string& base, const std::string& name, const std::string& text) {
  const std::string parent = base + "/sources";
  static constinit std::atomic_flag is_swept;
  if (!is_swept.test_and_set()) remove_old_copies(parent);
  const std::string folder = cat(parent, '/', digest_of(text).hex(), kSuffix), path = cat(folder, '/', name);
  make_folders(folder);
  utimensat(AT_FDCWD, folder.c_str(), nullptr, 0);
  return read_file(path) == text || replace_file(path, text) ? real_path(path) : "";
}

std::string path_of(const abi::SourceFile& file, std::string_view kernel) {
  std::string original = real_path(file.name);
  if (file.text.empty()) return original.empty() ? file.name : original;
  if (!original.empty() && read_file(original) == file.text) return original;
  std::string name = file.name.starts_with('<') ? cat(kernel, ".cl") : file.name.substr(file.name.rfind('/') + 1);
  for (const std::optional<std::string>& base :
       {settings::kCacheMib.get() != 0 ? settings::cache_folder() : std::nullopt, settings::kRunFolder.get()})
    if (std::string copy = base ? copy_into(*base, name, file.text) : ""; !copy.empty()) return copy;
  return name;
}

}  // namespace

std::vector<std::string> source_paths(std::span<const abi::SourceFile> files, std::string_view kernel) {
  const DeferCancellation deferred;
  std::vector<std::string> paths;
  paths.reserve(files.size());
  for (const abi::SourceFile& file : files) paths.push_back(path_of(file, kernel));
  return paths;
}

}  // namespace claro::runtime
