#include "layer/order/host_memory.h"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <span>
#include <vector>

#include "support/arithmetic.h"

namespace claro::layer {
namespace {

// The word before a block of glibc's heap has its size, and in its lowest bit whether the block before is in use.
constexpr uint64_t kHeaderBytes = 8, kBlockAlignment = 16, kFlagBits = 7, kPreviousInUse = 1, kMappedAlone = 2;

bool read_safely(std::span<const iovec> parts, void* to, size_t bytes) {
  const iovec whole{to, bytes};
  return process_vm_readv(gettid(), &whole, 1, parts.data(), parts.size(), 0) == static_cast<ssize_t>(bytes);
}

template <class T>
std::optional<T> value_at(uint64_t address) {
  T value{};
  const iovec part{reinterpret_cast<void*>(address), sizeof value};
  return read_safely({&part, 1}, &value, sizeof value) ? std::optional(value) : std::nullopt;
}

/// 0 unless a block that is in use starts there.
uint64_t block_bytes_at(uint64_t address, uint64_t expected_bytes) {
  const uint64_t header = value_at<uint64_t>(address - kHeaderBytes).value_or(0), bytes = header & ~kFlagBits;
  if ((header & kMappedAlone) || (bytes != expected_bytes && bytes != expected_bytes + kBlockAlignment)) return 0;
  return value_at<uint64_t>(address - kHeaderBytes + bytes).value_or(0) & kPreviousInUse ? bytes : 0;
}

uint64_t block_bytes_for(const Region& addresses) {
  return round_up(addresses.row_bytes + kHeaderBytes, kBlockAlignment);
}

}  // namespace

bool can_read_safely() {
  static const bool can = value_at<uint64_t>(reinterpret_cast<uintptr_t>(&kHeaderBytes)).has_value();
  return can;
}

std::optional<Digest> digest_at(const Region& addresses) {
  constexpr uint64_t kStepBytes = 64 * kKiB;
  // The digest so far comes first.
  std::string step(sizeof(Digest) + std::min(kStepBytes, addresses.row_bytes * addresses.row_count()), '\0');
  std::vector<iovec> parts;
  Digest digest;
  for (uint64_t row = 0, done = 0; row < addresses.row_count();) {
    uint64_t bytes = 0;
    for (parts.clear(); row < addresses.row_count() && bytes < kStepBytes && parts.size() < IOV_MAX;) {
      const uint64_t part = std::min(addresses.row_bytes - done, kStepBytes - bytes);
      parts.push_back({reinterpret_cast<void*>(addresses.row_start(row) + done), part});
      bytes += part;
      done = (done + part) % addresses.row_bytes;
      if (done == 0) ++row;
    }
    if (!read_safely(parts, &step[sizeof digest], bytes)) return std::nullopt;
    std::copy_n(reinterpret_cast<const char*>(&digest), sizeof digest, step.begin());
    digest = digest_of({step.data(), sizeof digest + bytes});
  }
  return digest;
}

Liveness::Liveness(const Region& addresses) : addresses_(addresses) {
  // A smaller size is too likely to stand before the data by chance.
  constexpr uint64_t kSmallestBytes = 256;
  if (addresses.is_line() && addresses.start % kBlockAlignment == 0 && addresses.row_bytes >= kSmallestBytes)
    block_bytes_ = block_bytes_at(addresses.start, block_bytes_for(addresses));
  if (block_bytes_ == 0 && !value_at<char>(addresses.start)) addresses_ = {};  // such as a device's own memory
}

bool Liveness::is_freed() const {
  if (block_bytes_ != 0) return block_bytes_at(addresses_.start, block_bytes_for(addresses_)) != block_bytes_;
  return !addresses_.empty() && !value_at<char>(addresses_.start);
}

}  // namespace claro::layer
