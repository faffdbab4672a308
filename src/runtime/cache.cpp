#include "runtime/cache.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <vector>

#include "support/arithmetic.h"
#include "support/checksum.h"
#include "support/files.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::runtime {
namespace {

constexpr std::string_view kSuffix = ".claro";
constexpr size_t kKeyDigits = 32;

/// The folder is measured about once for each such part of its size that is written, and is left that much room.
constexpr uint64_t kEvictionParts = 16;

/// True of entries and of their temporary files, and of nothing else that a user keeps in the folder.
bool is_ours(std::string_view name) {
  return name.find_first_not_of("0123456789abcdef") == kKeyDigits && name.substr(kKeyDigits).starts_with(kSuffix);
}

}  // namespace

std::optional<Cache> Cache::from_settings() {
  std::optional<std::string> folder = settings::cache_folder();
  const uint64_t max_bytes = settings::kCacheMib.get() * kMiB;
  if (!folder || max_bytes == 0) return std::nullopt;
  return Cache(std::move(*folder), max_bytes);
}

std::string Cache::path_of(const Digest& key) const { return cat(folder_, "/", key.hex(), kSuffix); }

std::optional<Bytes> Cache::load(const Digest& key) const {
  const std::string path = path_of(key);
  const Bytes stored = read_file(path, max_bytes_).value_or("");
  const Bytes header = encode(key);
  const std::optional<std::string_view> payload = verified_payload(stored);
  if (!payload || !payload->starts_with(header)) return std::nullopt;
  // Eviction goes by the time of last use. To note it writes to the disk, so once a minute will do.
  if (struct stat status{}; stat(path.c_str(), &status) == 0 && time(nullptr) - status.st_mtime >= 60)
    utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  return Bytes(payload->substr(header.size()));
}

void Cache::store(const Digest& key, std::string_view contents) const {
  const Bytes entry = with_checksum(encode(key).append(contents));
  if (entry.size() > max_bytes_ / 2) return;
  make_folders(folder_);
  // The key serves as a die, so that processes need share no counter.
  if (replace_file(path_of(key), entry) && key.low % divide_up(max_bytes_, kEvictionParts) < entry.size()) evict();
}

std::optional<Cache::Claim> Cache::try_to_claim(const Digest& key) const {
  make_folders(folder_);
  // A lock on the folder itself needs no file, and ends with its process. It can only be shared, so two that claim at
  // once may both see the other, and the one that finds itself alone on a later try goes ahead.
  FileDescriptor folder(open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  flock own{.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(key.low >> 2), .l_len = 1};
  flock rival = own;
  rival.l_type = F_WRLCK;
  if (!folder || fcntl(folder.get(), F_OFD_SETLK, &own) != 0) return Claim();
  const bool is_taken = fcntl(folder.get(), F_OFD_GETLK, &rival) == 0 && rival.l_type != F_UNLCK;
  Claim claim(std::move(folder));
  return is_taken ? std::nullopt : std::optional(std::move(claim));
}

Cache::Claim::~Claim() {
  // A forked child may have the descriptor too.
  flock all{.l_type = F_UNLCK, .l_whence = SEEK_SET};
  if (locked_) fcntl(locked_.get(), F_OFD_SETLK, &all);
}

void Cache::evict() const {
  struct Entry {
    std::pair<time_t, long> used;
    uint64_t bytes;
    std::string path;
  };
  std::vector<Entry> entries;
  for (const std::string& name : names_in(folder_)) {
    std::string path = cat(folder_, '/', name);
    struct stat status{};
    if (is_ours(name) && lstat(path.c_str(), &status) == 0)
      entries.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, uint64_t(status.st_size), std::move(path)});
  }

  std::ranges::sort(entries, std::greater{}, &Entry::used);
  uint64_t total = 0;
  for (const Entry& entry : entries) {
    total += entry.bytes;
    if (total > max_bytes_ - max_bytes_ / kEvictionParts) unlink(entry.path.c_str());
  }
}

}  // namespace claro::runtime
