#pragma once

// AddressSanitizer has to be told when a thread moves to another stack. Without it, these do nothing.

#include <cstddef>
#include <span>

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define CLARO_HAS_ADDRESS_SANITIZER
#include <sanitizer/common_interface_defs.h>
#endif
#endif

namespace claro {

#ifdef CLARO_HAS_ADDRESS_SANITIZER
constexpr bool kHasAddressSanitizer = true;
#else
constexpr bool kHasAddressSanitizer = false;
#endif

/// Each move is announced on the old stack and confirmed on the new one.
class StackVisit {
 public:
#ifdef CLARO_HAS_ADDRESS_SANITIZER
  void depart(std::span<const std::byte> to) { __sanitizer_start_switch_fiber(&frames_, to.data(), to.size()); }
  void arrive() { __sanitizer_finish_switch_fiber(frames_, &home_, &home_bytes_); }
  void depart_for_home() { __sanitizer_start_switch_fiber(&frames_, home_, home_bytes_); }

 private:
  void* frames_ = nullptr;
  const void* home_ = nullptr;
  size_t home_bytes_ = 0;
#else
  void depart(std::span<const std::byte> /*to*/) {}
  void arrive() {}
  void depart_for_home() {}
#endif
};

}  // namespace claro
