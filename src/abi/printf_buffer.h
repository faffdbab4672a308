#pragma once

// Kernels append printf records to a buffer, and the host turns them into text when the launch ends.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace claro::abi {

/// Starts the buffer; `capacity` bytes for records follow it. The host sets `used` to 0 before a launch.
struct PrintfHeader {
  uint64_t used, capacity;
};

struct PrintfOutput {
  std::string text;
  bool overflowed = false;  ///< some calls found the buffer full and printed nothing
};

/// `buffer` is the header and its records. Any contents are safe, since a kernel may have overwritten them.
PrintfOutput format_printf_buffer(std::span<const std::byte> buffer);

}  // namespace claro::abi
