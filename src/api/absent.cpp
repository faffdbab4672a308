// The entry points of optional features that no device has. They refuse as the specification asks.

#include "api/entry.h"

namespace claro::api {
namespace {

using rules::Optional;

template <class Call, Optional Feature>
void refuse(rules::Dispatch& table) {
  serve<Call, [](auto...) -> std::nullptr_t { throw rules::feature_absent(Feature); }>(table);
}

void add_graphics_calls(rules::Dispatch& table) {
  refuse<call::clCreateFromGLBuffer, Optional::graphics_sharing>(table);
  refuse<call::clCreateFromGLTexture, Optional::graphics_sharing>(table);
  refuse<call::clCreateFromGLTexture2D, Optional::graphics_sharing>(table);
  refuse<call::clCreateFromGLTexture3D, Optional::graphics_sharing>(table);
  refuse<call::clCreateFromGLRenderbuffer, Optional::graphics_sharing>(table);
  refuse<call::clGetGLObjectInfo, Optional::graphics_sharing>(table);
  refuse<call::clGetGLTextureInfo, Optional::graphics_sharing>(table);
  refuse<call::clEnqueueAcquireGLObjects, Optional::graphics_sharing>(table);
  refuse<call::clEnqueueReleaseGLObjects, Optional::graphics_sharing>(table);
  refuse<call::clGetGLContextInfoKHR, Optional::graphics_sharing>(table);
  refuse<call::clCreateEventFromGLsyncKHR, Optional::graphics_sharing>(table);
  refuse<call::clCreateFromEGLImageKHR, Optional::graphics_sharing>(table);
  refuse<call::clEnqueueAcquireEGLObjectsKHR, Optional::graphics_sharing>(table);
  refuse<call::clEnqueueReleaseEGLObjectsKHR, Optional::graphics_sharing>(table);
  refuse<call::clCreateEventFromEGLSyncKHR, Optional::graphics_sharing>(table);
}

/// Outside Windows these slots have no type, so their parameters cannot be read.
void add_direct3d_calls(rules::Dispatch& table) {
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

void add_absent_calls(rules::Dispatch& table) {
  add_graphics_calls(table);
  add_direct3d_calls(table);
  refuse<call::clSetProgramReleaseCallback, Optional::program_destructors>(table);
  refuse<call::clSetCommandQueueProperty, Optional::changing_queues>(table);
}

}  // namespace claro::api
