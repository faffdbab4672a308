#pragma once

#include <string>

#include "support/arithmetic.h"
#include "support/pages.h"

namespace claro::cpu {

constexpr size_t kPrintfBytes = 16 * kMiB;

/// Serves one launch after another, and has no memory until the first.
class PrintfBuffer {
 public:
  /// Empties the buffer and returns its address. Throws std::bad_alloc.
  void* open();
  /// Through stdio, so that the text keeps its place among the application's own.
  void print(const std::string& kernel) const;

 private:
  Pages pages_;
};

}  // namespace claro::cpu
