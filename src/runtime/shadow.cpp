#include "runtime/shadow.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "support/arithmetic.h"

namespace claro::runtime {
namespace {

constexpr int kWritten = 0xff;

/// Of flags and logs together.
constexpr size_t kMostTimesOwnSize = 3;

size_t in_pages(size_t bytes) { return round_up(bytes, kPageBytes); }

std::shared_ptr<Pages> make_pages(size_t bytes, bool is_dense) {
  auto pages = std::make_shared<Pages>(bytes);
  if (is_dense && bytes >= 2 * kHugePageBytes) madvise(pages->data(), bytes, MADV_HUGEPAGE);
  return pages;
}

}  // namespace

std::byte* Shadow::flags_at(size_t address) {
  if (!flags_) {
    make_room(in_pages(addresses_.end - addresses_.begin));
    flags_ = make_pages(addresses_.end - addresses_.begin, false);
    std::memset(flags_->data(), kWritten, written_end_ - addresses_.begin);
  }
  return flags_->data() + (address - addresses_.begin);
}

void Shadow::set_written(ByteRange range) {
  range.end = std::min(range.end, addresses_.end);
  if (range.end <= std::max(range.begin, written_end_)) return;
  const bool continues = range.begin <= written_end_;
  if (continues && range.end == addresses_.end) flags_.reset();
  if (flags_ || !continues) std::memset(flags_at(range.begin), kWritten, range.end - range.begin);
  if (continues) written_end_ = range.end;
}

void Shadow::add_to_hosts(ByteRange range) {
  by_host_ =
      by_host_.end == 0 ? range : ByteRange{std::min(by_host_.begin, range.begin), std::max(by_host_.end, range.end)};
}

void Shadow::note_write(ByteRange range) {
  const std::scoped_lock lock(mutex_);
  add_to_hosts(range);
  set_written(range);
}

void Shadow::assume_written(ByteRange range) {
  const std::scoped_lock lock(mutex_);
  set_written(range);
}

void Shadow::note_copy(Shadow& source, size_t from, ByteRange range) {
  const size_t bytes = std::min({range.end - range.begin, addresses_.end - range.begin, source.addresses_.end - from});
  const std::shared_ptr<Pages> theirs = source.written_flags();
  const std::byte* first = theirs ? theirs->data() + (from - source.addresses_.begin) : nullptr;
  if (!first || !std::memchr(first, 0, bytes)) return note_write(range);
  const std::scoped_lock lock(mutex_);
  add_to_hosts(range);
  std::memmove(flags_at(range.begin), first, bytes);
  written_end_ = std::min(written_end_, range.begin);
}

std::shared_ptr<Pages> Shadow::written_flags() {
  const std::scoped_lock lock(mutex_);
  if (written_end_ == addresses_.end) return nullptr;
  const std::byte* next = flags_at(written_end_);
  const auto* blank = static_cast<const std::byte*>(std::memchr(next, 0, addresses_.end - written_end_));
  written_end_ = blank ? written_end_ + (blank - next) : addresses_.end;
  if (!blank) flags_.reset();
  return flags_;
}

ByteRange Shadow::written_by_host() const {
  const std::scoped_lock lock(mutex_);
  return by_host_;
}

/// What the host does with the pointer is not seen.
void Shadow::note_map(const Mapping& mapping) {
  if (is_coherent_) return;
  if (mapping.may_write()) note_write(mapping.addresses());
  const std::scoped_lock lock(mutex_);
  mappings_.push_back(mapping);
}

void Shadow::note_unmap(const Mapping& mapping) {
  const std::scoped_lock lock(mutex_);
  if (const auto open = std::ranges::find(mappings_, mapping); open != mappings_.end()) mappings_.erase(open);
}

std::vector<Shadow::Mapped> Shadow::mapped() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Mapped> all;
  all.reserve(mappings_.size());
  for (const Mapping& mapping : mappings_) all.push_back({mapping.addresses(), mapping.may_write()});
  return all;
}

void Shadow::make_room(size_t bytes) {
  // A little more, since a log of bytes or shorts has a few stamps past its end.
  const size_t own = in_pages(addresses_.end - addresses_.begin), room = kMostTimesOwnSize * (own + own / 128);
  if (log_bytes_ + bytes + (flags_ ? own : 0) <= room) return;
  std::erase_if(logs_, [&](const auto& each) {
    const bool is_idle = each.second.use_count() == 1;
    if (is_idle) log_bytes_ -= each.second->size();
    return is_idle;
  });
}

std::shared_ptr<Pages> Shadow::log(const LogName& name, size_t bytes, uint64_t era, bool is_dense) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(era_, era) != era) {
    logs_.clear();
    log_bytes_ = 0;
  }
  if (const auto found = logs_.find(name); found != logs_.end()) return found->second;
  bytes = in_pages(bytes);
  make_room(bytes);
  const auto made = logs_.emplace(name, make_pages(bytes, is_dense)).first;
  log_bytes_ += bytes;
  return made->second;
}

void Shadow::trim() {
  written_flags();
  const std::scoped_lock lock(mutex_);
  make_room(0);
}

}  // namespace claro::runtime
