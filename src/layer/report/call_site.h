#pragma once

#include <compare>
#include <cstdint>
#include <vector>

namespace claro::layer {

/// The innermost frames of a stack, in the size of a pointer. Equal stacks compare equal.
class CallSite {
 public:
  /// An unknown site.
  CallSite() = default;

  /// Unwinds a stack only the first time that it sees it. After that it costs a few loads a frame.
  static CallSite here() noexcept;

  /// Innermost first, the layer's own among them.
  [[nodiscard]] std::vector<uintptr_t> return_addresses() const;

  auto operator<=>(const CallSite&) const = default;

  struct Frame;

 private:
  explicit CallSite(const Frame* outermost) : outermost_(outermost) {}

  const Frame* outermost_ = nullptr;
};

}  // namespace claro::layer
