#include "cli/trace/stream_reader.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "support/arithmetic.h"

namespace claro::cli {

using layer::kRingBytes, layer::kStreamBytes;

std::shared_ptr<void> map_shared(const FileDescriptor& file, size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (memory == MAP_FAILED) return nullptr;
  return {memory, [bytes](void* start) { munmap(start, bytes); }};
}

StreamReader::StreamReader(std::filesystem::path path)
    : path_(std::move(path)),
      header_(std::static_pointer_cast<layer::StreamHeader>(
          map_shared(FileDescriptor(open(path_.c_str(), O_RDWR | O_CLOEXEC)), kStreamBytes))) {}

bool StreamReader::fetch(char* out, uint64_t bytes) {
  const char* ring = reinterpret_cast<const char*>(header_.get()) + kPageBytes;
  if (header_->spilled < position_ + bytes) {
    const uint64_t at = position_ % kRingBytes, first = std::min(bytes, kRingBytes - at);
    std::memcpy(out, ring + at, first);
    std::memcpy(out + first, ring, bytes - first);
    std::atomic_thread_fence(std::memory_order_acquire);
  }
  // The writer spills before it overwrites, so only now is it known how much of that copy is good.
  const uint64_t spilled = header_->spilled;
  if (spilled <= position_) return true;
  const FileDescriptor file(open(path_.c_str(), O_RDWR | O_CLOEXEC));
  const auto wanted = static_cast<ssize_t>(std::min(bytes, spilled - position_));
  if (pread(file.get(), out, wanted, kStreamBytes + position_) != wanted) return false;
  const uint64_t done = round_down(position_, kRingBytes);
  if (done > freed_)
    fallocate(file.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, kStreamBytes + freed_, done - freed_);
  freed_ = done;
  return true;
}

bool StreamReader::read(std::string& buffer, const std::function<void(std::string_view)>& visit) {
  if (position_ >= mark_) return true;
  buffer.resize(layer::kLargestRecord);
  const std::string_view batch(buffer.data(), std::min<uint64_t>(mark_ - position_, buffer.size()));
  size_t at = 0;
  for (const bool fetched = fetch(buffer.data(), batch.size());
       fetched && at + sizeof(layer::RecordHeader) <= batch.size();) {
    const uint32_t bytes = reinterpret_cast<const layer::RecordHeader*>(&batch[at])->bytes;
    if (bytes < sizeof(layer::RecordHeader) || bytes > batch.size() - at) break;
    visit(batch.substr(at, bytes));
    at += round_up(bytes, 8);
  }
  // A program may scribble on any memory. The mark is the next place where a record is known to begin.
  position_ = at == 0 ? mark_ : position_ + at;
  header_->read = position_;
  return position_ >= mark_;
}

bool StreamReader::retire() {
  if (!header_->closed) {
    // The number of a process in another namespace means nothing here, but its lock does.
    if (kill(header_->process, 0) == 0 || errno != ESRCH) return false;
    if (flock(FileDescriptor(open(path_.c_str(), O_RDONLY | O_CLOEXEC)).get(), LOCK_EX | LOCK_NB) != 0) return false;
  }
  return position_ >= header_->written && unlink(path_.c_str()) == 0;
}

}  // namespace claro::cli
