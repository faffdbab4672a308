// The entry points of optional features that no device has. Each checks its first handle, and then refuses as the
// specification asks.

#include <tuple>

#include "api/dispatch.h"
#include "api/guard.h"
#include "runtime/kernel.h"
#include "runtime/queue.h"

namespace claro::api {
namespace {

using rules::Optional;

template <size_t Size>
struct Name {
  consteval Name(const char (&literal)[Size]) { std::copy_n(literal, Size, text); }
  char text[Size]{};
};

void check(cl_context context) { unwrap<runtime::Context>(context); }
void check(cl_command_queue queue) { unwrap<runtime::Queue>(queue); }
void check(cl_mem buffer) { unwrap<runtime::Buffer>(buffer); }
void check(cl_program program) { unwrap<runtime::Program>(program); }
void check(const cl_context_properties*) {}

template <class First>
const runtime::Handle* as_handle(First first) {
  if constexpr (std::is_same_v<First, const cl_context_properties*>)
    return nullptr;
  else
    return reinterpret_cast<const runtime::Handle*>(first);
}

template <Name Call, Optional Reason, class Result, class First, class... Rest>
Result refuse(First first, [[maybe_unused]] Rest... rest) noexcept {
  const cl_int status = guard(Call.text, as_handle(first), [&] {
    check(first);
    throw rules::feature_absent(Reason);
  });
  if constexpr (std::is_pointer_v<Result>) {
    const auto last = std::get<sizeof...(Rest) - 1>(std::tuple(rest...));
    if constexpr (std::is_same_v<decltype(last), cl_int* const>)
      if (last) *last = status;
    return nullptr;
  } else {
    return status;
  }
}

#define REFUSE(call, reason) table.call = refuse<#call, reason>

void add_graphics_calls(cl_icd_dispatch& table) {
  REFUSE(clCreateFromGLBuffer, Optional::graphics_sharing);
  REFUSE(clCreateFromGLTexture, Optional::graphics_sharing);
  REFUSE(clCreateFromGLTexture2D, Optional::graphics_sharing);
  REFUSE(clCreateFromGLTexture3D, Optional::graphics_sharing);
  REFUSE(clCreateFromGLRenderbuffer, Optional::graphics_sharing);
  REFUSE(clGetGLObjectInfo, Optional::graphics_sharing);
  REFUSE(clGetGLTextureInfo, Optional::graphics_sharing);
  REFUSE(clEnqueueAcquireGLObjects, Optional::graphics_sharing);
  REFUSE(clEnqueueReleaseGLObjects, Optional::graphics_sharing);
  REFUSE(clGetGLContextInfoKHR, Optional::graphics_sharing);
  REFUSE(clCreateEventFromGLsyncKHR, Optional::graphics_sharing);
  REFUSE(clCreateFromEGLImageKHR, Optional::graphics_sharing);
  REFUSE(clEnqueueAcquireEGLObjectsKHR, Optional::graphics_sharing);
  REFUSE(clEnqueueReleaseEGLObjectsKHR, Optional::graphics_sharing);
  REFUSE(clCreateEventFromEGLSyncKHR, Optional::graphics_sharing);
}

/// Outside Windows these slots have no type, so their parameters cannot be read.
void add_direct3d_calls(cl_icd_dispatch& table) {
  static constexpr auto kRefuse = []() noexcept {
    return guard("Direct3D sharing", nullptr, [] { throw rules::feature_absent(Optional::graphics_sharing); });
  };
  constexpr auto kCreateNothing = []() noexcept -> cl_mem {
    kRefuse();
    return nullptr;
  };
  for (void** slot : {&table.clGetDeviceIDsFromD3D10KHR, &table.clEnqueueAcquireD3D10ObjectsKHR,
                      &table.clEnqueueReleaseD3D10ObjectsKHR, &table.clGetDeviceIDsFromD3D11KHR,
                      &table.clEnqueueAcquireD3D11ObjectsKHR, &table.clEnqueueReleaseD3D11ObjectsKHR,
                      &table.clGetDeviceIDsFromDX9MediaAdapterKHR, &table.clEnqueueAcquireDX9MediaSurfacesKHR,
                      &table.clEnqueueReleaseDX9MediaSurfacesKHR})
    *slot = reinterpret_cast<void*>(+kRefuse);
  for (void** slot :
       {&table.clCreateFromD3D10BufferKHR, &table.clCreateFromD3D10Texture2DKHR, &table.clCreateFromD3D10Texture3DKHR,
        &table.clCreateFromD3D11BufferKHR, &table.clCreateFromD3D11Texture2DKHR, &table.clCreateFromD3D11Texture3DKHR,
        &table.clCreateFromDX9MediaSurfaceKHR})
    *slot = reinterpret_cast<void*>(+kCreateNothing);
}

}  // namespace

void add_absent_calls(cl_icd_dispatch& table) {
  add_graphics_calls(table);
  add_direct3d_calls(table);
  REFUSE(clCreateProgramWithIL, Optional::intermediate_language);
  REFUSE(clSetProgramSpecializationConstant, Optional::intermediate_language);
  REFUSE(clSetProgramReleaseCallback, Optional::program_destructors);
  REFUSE(clSetCommandQueueProperty, Optional::changing_queues);
}

}  // namespace claro::api
