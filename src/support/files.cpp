#include "support/files.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "support/cancellation.h"

namespace claro {
namespace {

std::string find_prefix() {
  Dl_info symbol{};
  link_map* module = nullptr;
  dladdr1(reinterpret_cast<void*>(&find_prefix), &symbol, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP);
  const bool in_library = module && module->l_name[0] != '\0';
  std::string path = real_path(in_library ? module->l_name : "/proc/self/exe");
  for (int level = 0; level < 2; ++level) path = path.substr(0, path.rfind('/'));
  return path;
}

}  // namespace

FileDescriptor::~FileDescriptor() {
  if (number_ < 0) return;
  const DeferCancellation deferred;
  close(number_);
}

std::optional<Bytes> read_file(const std::string& path, size_t limit) {
  const DeferCancellation deferred;
  return read_file(FileDescriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)), limit);
}

std::optional<Bytes> read_file(const FileDescriptor& file, size_t limit) {
  const DeferCancellation deferred;
  struct stat status{};
  if (fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  constexpr size_t kSlack = 4096;  // files under /proc claim to be empty
  Bytes contents;
  size_t filled = 0;
  while (filled < limit) {
    if (filled == contents.size())
      contents.resize(std::min(limit, std::max<size_t>(status.st_size, 2 * filled) + kSlack));
    const ssize_t got = pread(file.get(), contents.data() + filled, contents.size() - filled, filled);
    if (got == 0) break;
    if (got < 0 && errno != EINTR) return std::nullopt;
    filled += std::max<ssize_t>(got, 0);
  }
  contents.resize(filled);
  return contents;
}

bool fill_file(const FileDescriptor& file, std::string_view contents) {
  const DeferCancellation deferred;
  // Writing past this limit raises SIGXFSZ, which would end the process.
  if (rlimit size{}; getrlimit(RLIMIT_FSIZE, &size) == 0 && contents.size() > size.rlim_cur) return false;
  while (!contents.empty()) {
    const ssize_t written = write(file.get(), contents.data(), contents.size());
    if (written < 0 && errno != EINTR) return false;
    contents.remove_prefix(std::max<ssize_t>(written, 0));
  }
  return true;
}

FileDescriptor open_unnamed_file(const char* label, const std::function<bool(const FileDescriptor&)>& suits) {
  const DeferCancellation deferred;
  const auto serves = [&](const FileDescriptor& file) { return file && (!suits || suits(file)); };
  if (FileDescriptor file(memfd_create(label, MFD_CLOEXEC)); serves(file)) return file;
  for (const char* folder : std::array<const char*, 4>{std::getenv("TMPDIR"), "/dev/shm", "/tmp", "/var/tmp"})
    if (FileDescriptor file(folder ? open(folder, O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, S_IRWXU) : -1); serves(file))
      return file;
  return FileDescriptor();
}

bool replace_file(const std::string& path, std::string_view contents) {
  const DeferCancellation deferred;
  std::string temporary = path + ".XXXXXX";
  const FileDescriptor file(mkostemp(temporary.data(), O_CLOEXEC));
  if (!file) return false;
  if (fill_file(file, contents) && std::rename(temporary.c_str(), path.c_str()) == 0) return true;
  unlink(temporary.c_str());
  return false;
}

void make_folders(const std::string& path) {
  for (size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    mkdir(path.substr(0, end).c_str(), S_IRWXU);
  }
}

std::string real_path(const std::string& path) {
  std::array<char, PATH_MAX> resolved{};
  return realpath(path.c_str(), resolved.data()) ? resolved.data() : "";
}

std::vector<std::string> names_in(const std::string& folder) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
  std::vector<std::string> names;
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) names.emplace_back(entry->d_name);
  return names;
}

const std::string& install_prefix() {
  static const auto& prefix = *new std::string(find_prefix());  // never destroyed: exit handlers may still ask
  return prefix;
}

}  // namespace claro
