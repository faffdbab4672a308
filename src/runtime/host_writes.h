#pragma once

#include "runtime/mappings.h"

namespace claro::runtime {

class Buffer;
class Storage;

/// The mappings through which the host may have written what its device has not got yet. Commands tell it what they do
/// as they run. Any thread may use it.
class HostWrites {
 public:
  /// `buffer` is null for SVM. Returns the earlier mappings whose bytes the map must leave alone.
  std::vector<Mapping> note_map(const Mapping& mapping, const Buffer* buffer);
  /// An unmap names only a pointer, so this returns all that have it. After `is_last` of them they are forgotten.
  std::vector<Mapping> note_unmap(const void* pointer, const Buffer* buffer, bool is_last);
  [[nodiscard]] bool has(const void* pointer) const;

  // A program that never unmaps has commands write to what is mapped, and its next map gets that.
  void note_write(const Storage& storage, ByteRange offsets);
  /// A kernel may write anywhere in this SVM. It may also keep to what is not mapped, if there is any such part.
  void note_reach(ByteRange addresses);

  void drop(const Buffer& buffer);
  void drop(ByteRange addresses);

  [[nodiscard]] bool is_empty() const { return is_empty_.load(std::memory_order_relaxed); }

 private:
  struct Entry {
    Mapping mapping;
    const Buffer* buffer;
  };

  void forget_if(const auto& holds);

  mutable ForkSafeMutex mutex_;
  std::vector<Entry> entries_;
  std::atomic<bool> is_empty_ = true;
};

}  // namespace claro::runtime
