#pragma once

#include <CL/cl.h>

#include <map>
#include <memory>
#include <vector>

#include "runtime/mappings.h"
#include "support/pages.h"

namespace claro::runtime {

/// What the checks keep about one buffer or shared allocation from launch to launch. Ranges are of its addresses. Any
/// thread may use it, and all that changes it may throw std::bad_alloc.
class Shadow {
 public:
  struct Mapped {
    ByteRange range;
    bool may_write;
  };

  struct LogName {
    unsigned number;
    uint32_t granule;
    size_t begin, end;  ///< the addresses that it is about

    auto operator<=>(const LogName&) const = default;
  };

  /// `buffer` is null for shared memory. If that starts as written, the host may use it at any time, mapped or not.
  Shadow(ByteRange addresses, bool is_written, cl_mem buffer = nullptr)
      : addresses_(addresses),
        buffer_(buffer),
        is_coherent_(is_written && !buffer),
        written_end_(is_written ? addresses.end : addresses.begin) {}

  [[nodiscard]] ByteRange addresses() const { return addresses_; }
  [[nodiscard]] cl_mem buffer() const { return buffer_; }

  /// By a command of the host.
  void note_write(ByteRange range);
  /// What is unwritten at `from` in `source` becomes so here.
  void note_copy(Shadow& source, size_t from, ByteRange range);
  /// For what may be written where no check sees it.
  void assume_written(ByteRange range);
  /// A byte for each of its own, which is 0 until that is written; kernels set them. Null once all are written.
  std::shared_ptr<Pages> written_flags();
  /// From the first byte that the host's commands have written to the last.
  [[nodiscard]] ByteRange written_by_host() const;

  void note_map(const Mapping& mapping);
  void note_unmap(const Mapping& mapping);
  [[nodiscard]] std::vector<Mapped> mapped() const;

  /// Room for one of the device's logs, whose name settles its `bytes`. It starts as 0 in each `era`, and may be lost
  /// whenever nobody holds it.
  std::shared_ptr<Pages> log(const LogName& name, size_t bytes, uint64_t era, bool is_dense);
  /// After a launch: frees flags that it has filled, and logs that take more than their share.
  void trim();

 private:
  // These need the mutex.
  std::byte* flags_at(size_t address);
  void set_written(ByteRange range);
  void add_to_hosts(ByteRange range);
  void make_room(size_t bytes);

  const ByteRange addresses_;
  _cl_mem* const buffer_;
  const bool is_coherent_;
  mutable ForkSafeMutex mutex_;
  size_t written_end_;  ///< all below it is written, and without flags nothing else is
  std::shared_ptr<Pages> flags_;
  ByteRange by_host_{};
  std::vector<Mapping> mappings_;
  std::map<LogName, std::shared_ptr<Pages>> logs_;
  size_t log_bytes_ = 0;
  uint64_t era_ = 0;
};

}  // namespace claro::runtime
