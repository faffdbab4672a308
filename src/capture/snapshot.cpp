#include "capture/snapshot.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

namespace claro::capture {
namespace {

[[noreturn]] void fail(int error) {
  throw std::system_error(error, std::generic_category(), "cannot keep the launch's memory in the temporary folder");
}

void move_all(uint64_t bytes, const auto& step) {
  for (uint64_t done = 0; done < bytes;) {
    const ssize_t moved = step(done);
    if (moved > 0)
      done += moved;
    else if (moved == 0 || errno != EINTR)
      fail(moved == 0 ? EIO : errno);
  }
}

}  // namespace

uint64_t start_in_snapshot(const Launch& launch, size_t memory) {
  uint64_t start = 0;
  for (const Memory& earlier : std::span(launch.memories).first(memory))
    if (earlier.has_contents) start += earlier.bytes;
  return start;
}

Snapshot::Snapshot(const std::string& path, int flags) : file_(open(path.c_str(), flags | O_CLOEXEC, 0600)) {
  if (!file_) fail(errno);
}

Snapshot Snapshot::to_read(const std::string& path) { return {path, O_RDONLY}; }
Snapshot Snapshot::to_write(const std::string& path) { return {path, O_RDWR | O_CREAT}; }

std::span<char> Snapshot::read(uint64_t offset, uint64_t bytes) {
  block_.resize(bytes);
  move_all(bytes, [&](uint64_t done) { return pread(file_.get(), &block_[done], bytes - done, offset + done); });
  return block_;
}

void Snapshot::write(uint64_t offset, std::span<const char> bytes) {
  // Writing past this limit raises SIGXFSZ, which would end the program.
  if (rlimit size{}; getrlimit(RLIMIT_FSIZE, &size) == 0 && offset + bytes.size() > size.rlim_cur) fail(EFBIG);
  move_all(bytes.size(),
           [&](uint64_t done) { return pwrite(file_.get(), &bytes[done], bytes.size() - done, offset + done); });
}

bool differ(Snapshot& first, Snapshot& second, uint64_t start, uint64_t bytes) {
  bool changed = false;
  for_each_block(bytes, kBlockBytes, [&](uint64_t offset, uint64_t size) {
    changed = changed || !std::ranges::equal(first.read(start + offset, size), second.read(start + offset, size));
  });
  return changed;
}

}  // namespace claro::capture
