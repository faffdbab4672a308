#include "layer/explain/by_name.h"

#include <claro/selector.hpp>
#include <memory>

#include "layer/explain/vendor.h"

namespace claro::layer {
namespace {

using Words = UnknownFunction::Words;
using EachWord = std::make_index_sequence<std::tuple_size_v<Words>>;
template <size_t>
using Word = uint64_t;

constexpr size_t kMostFunctions = 256;
constinit std::array<std::atomic<UnknownFunction*>, kMostFunctions> functions{};

template <class Sequence>
struct Untyped;

template <size_t... Index>
struct Untyped<std::index_sequence<Index...>> {
  using Function = uint64_t (*)(Word<Index>...);

  /// The words that the caller did not pass are whatever its registers and its frame hold.
  template <size_t Slot>
  [[clang::no_sanitize("address")]] static uint64_t thunk(Word<Index>... words) {
    UnknownFunction& function = *functions[Slot].load(std::memory_order_acquire);
    return function.around(function, {words...});
  }

  [[clang::no_sanitize("function")]] static uint64_t run(void* target, const Words& words) {
    return reinterpret_cast<Function>(target)(words[Index]...);
  }
};

constexpr auto kThunks = []<size_t... Slot>(std::index_sequence<Slot...>) {
  return std::array<Untyped<EachWord>::Function, kMostFunctions>{&Untyped<EachWord>::thunk<Slot>...};
}(std::make_index_sequence<kMostFunctions>());

}  // namespace

uint64_t UnknownFunction::run(const Words& words) const { return Untyped<EachWord>::run(target, words); }

void* wrap_unknown(std::string_view name, void* function, UnknownFunction::Around around) noexcept try {
  auto fresh = std::make_unique<UnknownFunction>(std::string(name), function, around);
  for (size_t slot = 0; slot < kMostFunctions; ++slot) {
    UnknownFunction* held = nullptr;
    if (functions[slot].compare_exchange_strong(held, fresh.get())) held = fresh.release();
    if (held->target == function && held->around == around && held->name == name)
      return reinterpret_cast<void*>(kThunks[slot]);
  }
  return nullptr;
} catch (const std::bad_alloc&) {
  return nullptr;
}

bool has_known_form(cl_platform_id platform, std::string_view name) noexcept {
  if (!name.starts_with("clCommand") && name.find("CommandBuffer") == std::string_view::npos) return true;
  bool is_known = false;
  on_the_side([&] {
    if (!platform) return;
    const auto devices = claro::detail::list_handles<cl_device_id>(
        [&](auto... list) { return vendor.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, list...); });
    is_known = std::ranges::any_of(
        devices, [](cl_device_id device) { return rules::has_command_buffers(vendor.clGetDeviceInfo, device); });
  });
  return is_known;
}

bool is_for_programs(std::string_view name) { return !name.starts_with("clIcd") && !name.ends_with("CLARO"); }

}  // namespace claro::layer
