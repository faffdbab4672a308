#pragma once

// The samples of `claro trace --lines`. Nothing here runs in a process that was not started by it.

#include <csignal>
#include <cstddef>
#include <ctime>
#include <memory>
#include <span>

#include "abi/debug_tables.h"

namespace claro::cpu {

/// How often each row of one piece of code was found running, in a file that outlasts the process.
class LineCounts {
 public:
  /// Null unless samples are wanted and can be stored.
  static std::unique_ptr<LineCounts> open(const std::string& kernel, const abi::LineTable& lines,
                                          std::span<const std::byte> image);

  LineCounts(const abi::LineTable& lines, std::span<const std::byte> image, uint64_t* mapped_counts);
  ~LineCounts();
  LineCounts(const LineCounts&) = delete;

  /// For a signal handler. An address outside the code is ignored.
  void add(uintptr_t address) const noexcept;

 private:
  std::span<const std::byte> image_;
  std::vector<uint64_t> starts_;
  uint64_t* counts_;
};

/// While it lives, a timer interrupts this thread. So the host's own code, whose system calls could fail with EINTR,
/// never gets the signal.
class Sampling {
 public:
  /// It does nothing if `counts` is null.
  explicit Sampling(LineCounts* counts) {
    if (counts) [[unlikely]]
      start(*counts);
  }
  ~Sampling() {
    if (signal_ != 0) [[unlikely]]
      stop();
  }
  Sampling(const Sampling&) = delete;

 private:
  void start(LineCounts& counts);
  void stop();

  int signal_ = 0;
  bool was_blocked_ = false;
  timer_t timer_ = nullptr;
};

}  // namespace claro::cpu
