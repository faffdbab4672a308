#pragma once

#include <string>

#include "abi/printf_buffer.h"
#include "runtime/printf_output.h"
#include "support/pages.h"

namespace claro::cpu {

/// Serves one launch after another, and has no memory until the first.
class PrintfBuffer {
 public:
  /// Empties the buffer and returns its address. Throws std::bad_alloc.
  void* open() {
    if (!pages_.data()) pages_ = Pages(sizeof(abi::PrintfHeader) + runtime::kPrintfBytes);
    return new (pages_.data()) abi::PrintfHeader{.used = 0, .capacity = runtime::kPrintfBytes};
  }
  void print(const std::string& kernel) const { runtime::print_output(kernel, {pages_.data(), pages_.size()}); }

 private:
  Pages pages_;
};

}  // namespace claro::cpu
