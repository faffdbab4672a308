#pragma once

#include <string>

#include "abi/printf_buffer.h"
#include "runtime/printf_output.h"
#include "support/pages.h"

namespace claro::cpu {

/// Serves one launch after another, and has no memory until the first. Only the pages that fill cost any.
class PrintfBuffer {
 public:
  /// Empties the buffer and returns its address. Throws std::bad_alloc.
  void* open() {
    if (!pages_.data())
      empty_ = runtime::allocate_printf_buffer(runtime::kPrintfTextBytes, [&](size_t bytes) { pages_ = Pages(bytes); });
    return new (pages_.data()) abi::PrintfHeader(empty_);
  }
  /// Returns the bytes of text.
  size_t print(const std::string& kernel) const {
    return runtime::print_output(kernel, {pages_.data(), pages_.size()}, runtime::kPrintfTextBytes);
  }

 private:
  Pages pages_;
  abi::PrintfHeader empty_{};
};

}  // namespace claro::cpu
