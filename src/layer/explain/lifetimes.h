#pragma once

// Follows what calls do to objects. All that a successful call pays for is here.

#include <cstring>

#include "layer/explain/objects.h"

namespace claro::layer {

/// Reports that `call` is passed an object after its last release, unless that may be harmless. True if it does.
bool report_released(const CallInfo& call, const Object& object) noexcept;
/// The same for an argument of a kernel.
bool report_released_argument(const CallInfo& call, cl_kernel kernel, cl_uint index, SetArgument& argument) noexcept;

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
        has_reported |= report_released(call_, *object);
    }
  }

  bool has_reported = false;

 private:
  const CallInfo& call_;
  cl_uint length_ = 0;
};

/// True if there are any.
inline bool report_released_arguments(const CallInfo& call, cl_kernel kernel) {
  bool has_reported = false;
  KernelState* state = objects::kernel_state(kernel);
  for (cl_uint index = 0; state && index < state->arguments.size(); ++index) {
    SetArgument& argument = state->arguments[index];
    if (argument.dangles()) [[unlikely]]
      has_reported |= report_released_argument(call, kernel, index, argument);
  }
  return has_reported;
}

inline void argument_set(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  KernelState* state = objects::kernel_state(kernel);
  if (!state || index >= state->arguments.size()) return;
  const void* handle = nullptr;
  if (value && size == sizeof handle) std::memcpy(&handle, value, sizeof handle);
  const Object* memory = handle ? objects::find(handle, ObjectType::memory) : nullptr;
  state->arguments[index] = {.set = true,
                             .takes_any_value = state->arguments[index].takes_any_value,
                             .local_bytes = value ? 0 : size,
                             .memory = memory,
                             .generation = memory ? memory->generation.load(std::memory_order_relaxed) : 0};
}

inline void pointer_set(cl_kernel kernel, cl_uint index, uintptr_t address) {
  if (KernelState* state = objects::kernel_state(kernel); state && index < state->arguments.size())
    state->arguments[index] = {
        .set = true, .takes_any_value = state->arguments[index].takes_any_value, .address = address};
}

inline void argument_refused(cl_kernel kernel, cl_uint index, FindingId refusal) {
  if (KernelState* state = objects::kernel_state(kernel); state && index < state->arguments.size())
    state->arguments[index].refusal = refusal;
}

/// `original` is the kernel that it is a clone of, or null.
void kernel_made(cl_kernel kernel, const CallInfo& maker, cl_kernel original) noexcept;

void command_buffer_made(cl_command_buffer_khr buffer, const CallInfo& maker, cl_command_queue queue) noexcept;

/// Marks the handles in the answer to a query, if it is one that returns handles.
void answer_given(cl_uint name, size_t size, const void* answer) noexcept;

/// The application calls an extension function that the layer cannot follow.
void unknown_function_used(std::string_view function) noexcept;

void report_leaks();

}  // namespace claro::layer
