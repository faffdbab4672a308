#include "api/loader_sorting.h"

#include <dlfcn.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <optional>
#include <span>

#include "support/loaded_object.h"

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

bool is_loader(const LoadedObject& object) {
  void* library = object.path ? dlopen(object.path, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  if (!library) return false;
  const auto entry = reinterpret_cast<uintptr_t>(dlsym(library, "clGetPlatformIDs"));
  dlclose(library);
  return LoadedObject(entry) == object;
}

/// The object that called the driver, and the frame that called into that. While a loader starts, it is pthread_once's.
std::optional<std::pair<LoadedObject, Frame>> callers_in(const Stack& stack) {
  const auto end = stack.frames.begin() + stack.count;
  const auto leave_object = [&](auto frame) {
    const LoadedObject object(frame == end ? 0 : frame->code);
    return std::find_if(frame, end, [&](const Frame& each) { return LoadedObject(each.code) != object; });
  };
  const auto loader = leave_object(stack.frames.begin()), caller = leave_object(loader);
  return caller != end ? std::optional(std::pair(LoadedObject(loader->code), *caller)) : std::nullopt;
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
  const auto callers = callers_in(Stack::here());
  return is_starting_thread = callers && callers == callers_in(at_start) && is_loader(callers->first);
}

}  // namespace claro::api
