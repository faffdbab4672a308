#pragma once

// The contents of a launch's memories at one moment, one after another in a temporary file. Everything reads and
// writes them in blocks, so no tool needs memory in proportion to a buffer.

#include <span>

#include "capture/launch.h"
#include "support/arithmetic.h"
#include "support/files.h"

namespace claro::capture {

inline constexpr uint64_t kBlockBytes = kMiB;

/// Where a memory's contents start in any snapshot of the launch.
uint64_t start_in_snapshot(const Launch& launch, size_t memory);

/// Calls `visit(offset, bytes)` for each piece of `total` bytes.
void for_each_block(uint64_t total, uint64_t block_bytes, const auto& visit) {
  for (uint64_t offset = 0; offset < total; offset += block_bytes) visit(offset, std::min(block_bytes, total - offset));
}

/// Every function throws std::system_error.
class Snapshot {
 public:
  static Snapshot to_read(const std::string& path);
  /// What an earlier one left in the file stays until it is overwritten, since its pages are dear.
  static Snapshot to_write(const std::string& path);

  /// The result lasts until the next call.
  std::span<char> read(uint64_t offset, uint64_t bytes);
  void write(uint64_t offset, std::span<const char> bytes);

 private:
  Snapshot(const std::string& path, int flags);

  FileDescriptor file_;
  std::vector<char> block_;
};

bool differ(Snapshot& first, Snapshot& second, uint64_t start, uint64_t bytes);

}  // namespace claro::capture
