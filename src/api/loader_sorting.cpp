#include "api/loader_sorting.h"

#include <dlfcn.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <optional>

namespace claro::api {
namespace {

struct Frame {
  uintptr_t code = 0, stack = 0;

  bool operator==(const Frame&) const = default;
};

/// The innermost frames of a thread.
struct Stack {
  std::array<Frame, 12> frames{};
  size_t count = 0;

  static Stack here() {
    Stack stack;
    _Unwind_Backtrace(
        [](_Unwind_Context* context, void* data) {
          auto& self = *static_cast<Stack*>(data);
          self.frames[self.count++] = {_Unwind_GetIP(context), _Unwind_GetCFA(context)};
          return self.count < self.frames.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
        },
        &stack);
    return stack;
  }
};

Dl_info object_at(uintptr_t address) {
  Dl_info object{};
  dladdr(reinterpret_cast<void*>(address), &object);
  return object;
}

bool is_loader(const Dl_info& object) {
  void* library = object.dli_fname ? dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  if (!library) return false;
  const auto entry = reinterpret_cast<uintptr_t>(dlsym(library, "clGetPlatformIDs"));
  dlclose(library);
  return object_at(entry).dli_fbase == object.dli_fbase;
}

/// The frame that called into the loader that called the driver. While a loader starts, that is pthread_once's.
std::optional<Frame> caller_of_loader(const Stack& stack) {
  const auto end = stack.frames.begin() + stack.count;
  const auto leave_object = [&](auto frame) {
    const void* base = frame == end ? nullptr : object_at(frame->code).dli_fbase;
    return std::find_if(frame, end, [&](const Frame& each) { return object_at(each.code).dli_fbase != base; });
  };
  const auto loader = leave_object(stack.frames.begin()), caller = leave_object(loader);
  return caller != end && is_loader(object_at(loader->code)) ? std::optional(*caller) : std::nullopt;
}

constinit Stack at_start;
constinit thread_local bool is_starting_thread = false;

}  // namespace

void note_loader_start() noexcept {
  static constinit std::atomic_flag is_noted;
  if (is_noted.test_and_set()) return;
  at_start = Stack::here();
  is_starting_thread = true;
}

bool is_loader_sorting() noexcept {
  if (!is_starting_thread) return false;
  const std::optional<Frame> caller = caller_of_loader(Stack::here());
  return is_starting_thread = caller && caller == caller_of_loader(at_start);
}

}  // namespace claro::api
