#pragma once

// Follows what calls do to objects. All that a successful call pays for is here.

#include <cstring>

#include "layer/explain/objects.h"

namespace claro::layer {

/// Reports that `call` is passed an object after its last release, unless that may be harmless.
void report_released(const CallInfo& call, const Object& object) noexcept;
/// The same for an argument of a kernel.
void report_released_argument(const CallInfo& call, cl_kernel kernel, cl_uint index, SetArgument& argument) noexcept;

/// Looks at a call's arguments in turn, before the driver can crash on one.
class ReleaseCheck {
 public:
  explicit ReleaseCheck(const CallInfo& call) : call_(call) {}

  template <class T>
  void operator()(T value) {
    if constexpr (std::is_same_v<T, cl_uint>) {
      length_ = value;
    } else if constexpr (HandleList<T>) {
      for (cl_uint index = 0; value && index < length_; ++index) (*this)(value[index]);
    } else if constexpr (Handle<T>) {
      const Object* object = objects::find(value, *kHandleType<T>);
      if (object && object->released()) [[unlikely]]
        report_released(call_, *object);
    }
  }

 private:
  const CallInfo& call_;
  cl_uint length_ = 0;
};

inline void check_arguments_live(const CallInfo& call, cl_kernel kernel) {
  KernelState* state = objects::kernel_state(kernel);
  for (cl_uint index = 0; state && index < state->arguments.size(); ++index) {
    SetArgument& argument = state->arguments[index];
    if (argument.dangles()) [[unlikely]]
      report_released_argument(call, kernel, index, argument);
  }
}

inline void argument_set(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  KernelState* state = objects::kernel_state(kernel);
  if (!state || index >= state->arguments.size()) return;
  const void* handle = nullptr;
  if (value && size == sizeof handle) std::memcpy(&handle, value, sizeof handle);
  const Object* memory = handle ? objects::find(handle, ObjectType::memory) : nullptr;
  state->arguments[index] = {.set = true,
                             .local_bytes = value ? 0 : size,
                             .memory = memory,
                             .generation = memory ? memory->generation.load(std::memory_order_relaxed) : 0};
}

/// `original` is the kernel that it is a clone of, or null.
void kernel_made(cl_kernel kernel, const CallInfo& maker, cl_kernel original) noexcept;

/// Marks the handles in the answer to a query, if it is one that returns handles.
void answer_given(cl_uint name, size_t size, const void* answer) noexcept;

void extension_taken(std::string_view function) noexcept;

void report_leaks();

}  // namespace claro::layer
