#include "layer/record/session.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>

#include "claro/rank.hpp"
#include "layer/explain/vendor.h"
#include "layer/report/supervisor.h"
#include "support/files.h"
#include "support/fork.h"
#include "support/hash.h"
#include "support/text.h"

namespace claro::layer {

Dispatch untraced;
SessionPage* session = nullptr;

namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;

/// Beyond this, records are dropped rather than left to fill the temporary folder.
constexpr uint64_t kLargestBacklog = 1024 * kMiB;
constexpr uint64_t kIdsAtOnce = 1024;

/// Never destroyed: exit handlers still make calls.
struct Shared {
  int rank = -1;
  pthread_key_t thread_end{};
  ForkSafeMutex definitions_mutex;
  std::map<Digest, uint32_t> definitions;
}* shared = nullptr;

/// To write past the limit would kill the program with SIGXFSZ.
bool may_write_up_to(uint64_t offset) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset <= limit.rlim_cur;
}

/// It holds no descriptor, since the program may close or pass on any.
class Stream {
 public:
  void append(const RecordHeader& record, bool holds_definitions) noexcept {
    const uint64_t bytes = round_up(record.bytes, 8);
    if (written_ + bytes > room_until_ && !make_room(bytes, holds_definitions)) [[unlikely]] {
      session->lost_records.fetch_add(1, kRelaxed);
      return;
    }
    const uint64_t at = written_ % kRingBytes, first = std::min(bytes, kRingBytes - at);
    std::memcpy(ring() + at, &record, first);
    if (first < bytes) std::memcpy(ring(), reinterpret_cast<const char*>(&record) + first, bytes - first);
    header_->written.store(written_ += bytes, std::memory_order_release);
  }

  void close() {
    if (header_) {
      header_->closed = true;
      munmap(header_, kStreamBytes);
    }
    *this = {};
  }

 private:
  [[nodiscard]] char* ring() const { return reinterpret_cast<char*>(header_) + kPageBytes; }
  [[nodiscard]] std::string path(const char* prefix = "") const {
    return run_file(cat(kStreamFolder, '/', prefix, number_));
  }

  [[gnu::noinline]] bool make_room(uint64_t bytes, bool holds_definitions) noexcept {
    const auto has_room = [&] {
      if (header_) room_until_ = std::max(header_->read.load(), header_->spilled.load(kRelaxed)) + kRingBytes;
      return written_ + bytes <= room_until_;
    };
    if (has_room()) return true;
    if (bytes > kLargestRecord || Clock::now() < next_attempt_) return false;
    on_the_side([&] { header_ ? spill() : open_file(holds_definitions); });
    if (has_room()) return true;
    next_attempt_ = Clock::now() + std::chrono::milliseconds(100);
    return false;
  }

  void open_file(bool holds_definitions) {
    if (!may_write_up_to(kStreamBytes)) return;
    if (number_ == 0) number_ = new_id();
    const FileDescriptor file(open(path(".").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
    // Real blocks, since a full disk would otherwise show as SIGBUS. The lock lasts as long as the mapping.
    if (!file || posix_fallocate(file.get(), 0, kStreamBytes) != 0) return;
    flock(file.get(), LOCK_SH);
    void* memory = mmap(nullptr, kStreamBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    if (memory == MAP_FAILED) return;
    madvise(memory, kStreamBytes, MADV_DONTFORK);
    header_ = new (memory) StreamHeader{getpid(), gettid(), shared->rank, holds_definitions};
    std::string_view(program_invocation_short_name).copy(header_->program.data(), header_->program.size() - 1);
    prctl(PR_GET_NAME, header_->thread_name.data());
    if (rename(path(".").c_str(), path().c_str()) != 0) return close();
    ++session->streams_made;
    if (!holds_definitions) pthread_setspecific(shared->thread_end, this);
  }

  void spill() {
    if (written_ - header_->read > kLargestBacklog || !may_write_up_to(kStreamBytes + written_)) return;
    const FileDescriptor file(open(path().c_str(), O_WRONLY | O_CLOEXEC));
    for (uint64_t from = room_until_ - kRingBytes; from < written_;) {
      const uint64_t at = from % kRingBytes;
      const ssize_t done =
          pwrite(file.get(), ring() + at, std::min(written_ - from, kRingBytes - at), kStreamBytes + from);
      if (done <= 0) return;
      from += done;
    }
    header_->spilled = written_;
  }

  StreamHeader* header_ = nullptr;
  uint64_t number_ = 0, written_ = 0, room_until_ = 0;
  Clock::time_point next_attempt_;
};

constinit thread_local Stream own_stream;
constinit thread_local uint64_t next_id = 0;
constinit Stream definitions_stream;

void start_afresh_in_child() {
  own_stream = definitions_stream = {};
  next_id = 0;
}

std::string with_tail(const RecordHeader& header, std::string_view tail) {
  RecordHeader whole = header;
  whole.bytes += tail.size();
  std::string record = cat(std::string_view(reinterpret_cast<const char*>(&header), header.bytes), tail);
  std::memcpy(record.data(), &whole, sizeof whole);
  record.resize(round_up(record.size(), 8));
  return record;
}

}  // namespace

bool join_session() {
  void* page = map_run_file(kSessionFile, sizeof(SessionPage));
  if (!page) return false;
  const OwnCalls own;
  shared = new Shared{static_cast<int>(this_rank().in_job.value_or(-1))};
  if (pthread_key_create(&shared->thread_end, [](void*) { own_stream.close(); }) != 0) return false;
  pthread_atfork(nullptr, nullptr, start_afresh_in_child);
  session = static_cast<SessionPage*>(page);
  return true;
}

uint64_t new_id() noexcept {
  if (next_id % kIdsAtOnce == 0) next_id = session->ids_taken.fetch_add(kIdsAtOnce, kRelaxed);
  return ++next_id;
}

void write_record(const RecordHeader& header) noexcept { own_stream.append(header, false); }

void write_record(const RecordHeader& header, std::string_view tail) {
  write_record(*reinterpret_cast<const RecordHeader*>(with_tail(header, tail).data()));
}

uint32_t define(RecordKind kind, const std::function<std::string(uint32_t)>& json) {
  const Digest content = digest_of(json(0));
  const std::scoped_lock lock(shared->definitions_mutex);
  uint32_t& id = shared->definitions[content];
  if (id != 0) return id;
  id = ++session->definitions_made;
  const std::string record = with_tail({sizeof(RecordHeader), kind}, json(id));
  definitions_stream.append(*reinterpret_cast<const RecordHeader*>(record.data()), true);
  return id;
}

bool store_binary(const std::string& name, std::string_view contents) {
  const std::string path = run_file(cat(kBinaryFolder, '/', name));
  return access(path.c_str(), F_OK) == 0 || replace_file(path, contents);
}

}  // namespace claro::layer
