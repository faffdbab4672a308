#pragma once

#include <exception>
#include <span>
#include <string>

#include "abi/printf_buffer.h"
#include "support/arithmetic.h"

namespace claro::runtime {

/// The text that one launch may print, unless a device states less.
constexpr size_t kPrintfTextBytes = 16 * kMiB;

/// Calls `allocate(bytes)` for a buffer that holds `text_bytes` of text however it is printed, and returns its header.
/// Where memory is short it settles for less, since few launches need it all.
abi::PrintfHeader allocate_printf_buffer(size_t text_bytes, const auto& allocate) {
  for (uint64_t capacity = text_bytes * abi::kPrintfRecordBytesPerCharacter;; capacity /= 4) {
    try {
      allocate(sizeof(abi::PrintfHeader) + capacity);
      return {.used = 0, .capacity = capacity};
    } catch (const std::exception&) {
      if (capacity <= text_bytes) throw;
    }
  }
}

/// Prints a launch's printf buffer through stdio, so that the text keeps its place among the application's own. Says
/// so on standard error if some is lost, or if it is more than the `text_bytes` that the device states.
/// Returns the bytes of text.
size_t print_output(const std::string& kernel, std::span<const std::byte> buffer, size_t text_bytes);

}  // namespace claro::runtime
