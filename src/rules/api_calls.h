#pragma once

// Each call of the API as a type, so that a misspelt name does not compile.

#include <CL/cl_icd.h>

#include <concepts>
#include <cstddef>

#include "rules/calls.h"
#include "rules/undeclared.h"

namespace claro::rules {

/// The loaders' table as of OpenCL 3.1, which is later than the headers.
struct Dispatch : cl_icd_dispatch {
  clGetKernelSuggestedLocalWorkSizeKHR_fn clGetKernelSuggestedLocalWorkSize;
};
static_assert(sizeof(cl_icd_dispatch) == offsetof(cl_icd_dispatch, clSetContextDestructorCallback) + sizeof(void*),
              "these headers have the slots that Dispatch adds");

struct CallInfo {
  std::string_view name;        ///< a NUL follows it
  std::string_view parameters;  ///< their names, with a space between
};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace call {

// NOLINTBEGIN(readability-identifier-naming): each has the name of its call.
#define CLARO_CALL(name, parameters)                    \
  struct name {                                         \
    using Function = decltype(Dispatch::name);          \
    static constexpr CallInfo kInfo{#name, parameters}; \
    static constexpr auto kSlot = &Dispatch::name;      \
  };
#include "rules/api_calls.def"
#undef CLARO_CALL

#define CLARO_CALL(name, parameters)                    \
  struct name {                                         \
    using Function = name##_fn;                         \
    static constexpr CallInfo kInfo{#name, parameters}; \
  };
#include "rules/extension_calls.def"
#undef CLARO_CALL
// NOLINTEND(readability-identifier-naming)

}  // namespace call

#pragma GCC diagnostic pop

template <class Call, class... Calls>
concept OneOf = (std::same_as<Call, Calls> || ...);

template <class T>
inline constexpr std::optional<ObjectType> kHandleType;
#define CLARO_HANDLE(Handle, type) \
  template <>                      \
  inline constexpr std::optional<ObjectType> kHandleType<Handle> = ObjectType::type
CLARO_HANDLE(cl_platform_id, platform);
CLARO_HANDLE(cl_device_id, device);
CLARO_HANDLE(cl_context, context);
CLARO_HANDLE(cl_command_queue, queue);
CLARO_HANDLE(cl_mem, memory);
CLARO_HANDLE(cl_sampler, sampler);
CLARO_HANDLE(cl_program, program);
CLARO_HANDLE(cl_kernel, kernel);
CLARO_HANDLE(cl_command_buffer_khr, command_buffer);
CLARO_HANDLE(cl_event, event);
#undef CLARO_HANDLE

template <class T>
concept Handle = kHandleType<T>.has_value();

}  // namespace claro::rules
