#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace claro::layer {

struct ScriptFrame;

/// Return addresses, innermost first. Taking them allocates nothing, so a signal handler may.
struct RawStack {
  /// Enough for the program's own few, past the layer, the loader and opencl.hpp when unoptimised.
  static constexpr size_t kMostFrames = 24;

  /// Of the code that the running signal handler has interrupted, with `innermost` in place of its first address.
  static RawStack of_interrupted(const void* innermost) noexcept;

  std::array<uintptr_t, kMostFrames> addresses{};
  size_t count = 0;
};

/// The innermost frames of a stack, in the size of a pointer. Equal stacks compare equal.
class CallSite {
 public:
  /// An unknown site.
  CallSite() = default;

  /// Unwinds a stack only the first time that it sees it. After that it costs a few loads a frame.
  static CallSite native() noexcept;
  static CallSite of(const RawStack& stack) noexcept;
  /// Adds the calling thread's Python frames, if it has any. Hold no lock.
  [[nodiscard]] CallSite with_script() const noexcept;
  [[gnu::always_inline]] static CallSite here() noexcept { return native().with_script(); }

  /// Innermost first, the layer's own among them.
  [[nodiscard]] std::vector<uintptr_t> return_addresses() const;
  [[nodiscard]] std::vector<const ScriptFrame*> script_frames() const;

  auto operator<=>(const CallSite&) const = default;

  struct Frame;

 private:
  explicit CallSite(const Frame* outermost) : outermost_(outermost) {}

  const Frame* outermost_ = nullptr;
};

}  // namespace claro::layer
